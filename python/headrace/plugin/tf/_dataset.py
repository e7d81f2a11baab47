"""Pipelines as datasets."""

from __future__ import annotations

import functools
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from ..._notices import warn
from ...pipeline import Pipeline
from . import _placement
from ._delivery import DeliveringIterator, delivering_dataset
from ._inputs import Inlet, connect, first_inputs
from ._library import as_written
from ._outputs import join_sparse, settle_outputs
from ._source import Source, serialize_pipeline, setting
from ._step import HOST, Step, dataset_options

_SEED_BITS = 63


def _renamed(name: str, value: Any, old_value: Any) -> Any:
    if old_value is None:
        return value
    if value is not None:
        raise ValueError(f"give output_{name} alone: {name} is its old name")
    warn(f"{name} is deprecated: use output_{name}", DeprecationWarning)
    return tuple(old_value) if isinstance(old_value, list) else old_value


def _as_dtypes(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    dtypes = given if isinstance(given, tuple) else (given,)
    if not all(isinstance(dtype, tf.DType) for dtype in dtypes):
        raise TypeError(f"output_dtypes must be a tf.DType or a tuple of them, not {given!r}")
    return dtypes


def _as_shapes(given: Any, dtypes: Any, count: int) -> Sequence[Any]:
    """The shape of a pipeline's only output needs no tuple around it."""
    if given is None:
        return ()
    is_listed = isinstance(given, (tuple, list))
    extent_types: tuple[type, ...] = (int, np.integer)
    if isinstance(dtypes, tf.DType):
        extent_types += (type(None),)
    is_wrapped = is_listed and len(given) == 1 and not isinstance(given[0], extent_types)
    if count == 1 and not is_wrapped:
        return (given,)
    if not is_listed or len(given) != count:
        raise ValueError(f"output_shapes must be a tuple of {count} shapes, not {given!r}")
    return tuple(given)


def _start_position(pipeline: Pipeline, start_step: int) -> Any:
    if start_step < 0:
        raise ValueError(f"start_step cannot be negative, but is {start_step}")
    if pipeline._checkpoint_to_restore is None and not pipeline.is_restored_from_checkpoint:
        return np.empty(0, np.uint8)
    if start_step:
        raise ValueError("a pipeline that was restored from a checkpoint takes no start_step")
    return np.frombuffer(pipeline.checkpoint(), np.uint8)


def _run_steps(step: Step, inlets: Sequence[Inlet], start: Any) -> Any:
    """The dataset on the host: of the outputs, or of their tickets."""

    @as_written
    def advance(state: Any, inputs: Any) -> tuple[Any, Any]:
        position, seed = state
        position, tensors = step(position, seed, tf.nest.flatten(inputs) if inlets else ())
        element = tensors[0] if step.by_ticket else tuple(join_sparse(step.outputs, tensors))
        return (position, seed), element

    with tf.device(HOST):
        if inlets:
            batches = tuple(inlet.batches for inlet in inlets)
            clock = tf.data.Dataset.zip(batches).skip(step.start_step)
        else:
            clock = tf.data.Dataset.range(tf.int64.max).repeat()
        dataset = clock.scan(start, advance)
        if inlets and not step.by_ticket:
            # The pipeline gets each input only when its outputs are asked for.
            dataset = dataset.prefetch(step.source.prefetch_queue_depth)
        return dataset.with_options(dataset_options())


class DALIDataset(tf.data.Dataset):  # type: ignore[misc]
    """An endless dataset of a pipeline's batches, each a tuple with a tensor for each output.

    Each iterator runs its own copy of the pipeline from the start, and can be saved in a
    ``tf.train.Checkpoint``. The dataset is on the device of the enclosing ``tf.device``, or else
    where the pipeline's outputs are.

    Parameters
    ----------
    pipeline : Pipeline
        It may call no Python function, and have no external source.
    output_dtypes : tf.DType, or a tuple with one for each output
        If absent, the first batches show the types, and the extents that do not vary.
    output_shapes : a tuple with a shape or None for each output
        The first axis counts the samples. Axes of extent 1 are dropped or added to fit.
    fail_on_device_mismatch : bool
        Refuses an output that would have to move between the host and a GPU.
    batch_size, num_threads, device_id, prefetch_queue_depth
        Replace the pipeline's own. With ``exec_separated``, the depth is the larger of
        ``cpu_prefetch_queue_depth`` and ``gpu_prefetch_queue_depth``.
    sparse : sequence of bool
        The outputs to give as a ``tf.SparseTensor``, whose samples may differ in shape.
    start_step : int or tf.Variable
        The batches to pass over, at no cost. It is read when the dataset is made.
    on_device : bool
        Whether GPU batches stay on the device, or pass through the host.

    ``dtypes`` and ``shapes`` are old names, and ``exec_dynamic`` has no effect.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        output_dtypes: Any = None,
        output_shapes: Any = None,
        fail_on_device_mismatch: bool = True,
        *,
        batch_size: int | None = None,
        num_threads: int | None = None,
        device_id: int | None = None,
        exec_separated: bool = False,
        exec_dynamic: bool = False,
        prefetch_queue_depth: int | None = None,
        cpu_prefetch_queue_depth: int = 2,
        gpu_prefetch_queue_depth: int = 2,
        sparse: Sequence[bool] = (),
        start_step: Any = 0,
        on_device: bool | None = None,
        dtypes: Any = None,
        shapes: Any = None,
    ) -> None:
        output_dtypes = _renamed("dtypes", output_dtypes, dtypes)
        output_shapes = _renamed("shapes", output_shapes, shapes)
        if exec_separated:
            prefetch_queue_depth = max(cpu_prefetch_queue_depth, gpu_prefetch_queue_depth)
        gpu_id = setting("device_id", device_id, least=0)
        source = Source(
            serialize_pipeline(pipeline),
            setting("batch_size", batch_size) or pipeline.max_batch_size,
            setting("num_threads", num_threads),
            pipeline.device_id if gpu_id is None else gpu_id,
            setting("prefetch_queue_depth", prefetch_queue_depth) or pipeline._batches_ahead,
        )
        device = _placement.choose_device(source)
        if fail_on_device_mismatch:
            _placement.check_devices(source, device)
        source = _placement.beside(source, device)

        with tf.device(HOST):
            inlets = self._connect(pipeline, source.batch_size or 1)
            outputs = settle_outputs(
                source,
                _as_dtypes(output_dtypes),
                _as_shapes(output_shapes, output_dtypes, pipeline.num_outputs),
                sparse,
                functools.partial(first_inputs, inlets) if inlets else None,
            )
        feeds = [(inlet.name, inlet.layout) for inlet in inlets]
        step = Step(source, outputs, resumable=True, start_step=int(start_step), feeds=feeds)
        # The seed is drawn now, so that even a checkpoint before the first batch holds it.
        start = _start_position(pipeline, step.start_step), np.int64(secrets.randbits(_SEED_BITS))
        self._delivery = None
        if _placement.stays_on_device(source, device, sparse, on_device):
            tickets = _run_steps(step.giving_tickets(), inlets, start)
            self._delivery = (tickets, step.tensor_specs, device)
        # TensorFlow can distribute, or save, only what is made from a dataset on the host.
        if self._delivery and _placement.is_requested():
            self._dataset = delivering_dataset(*self._delivery)
        else:
            self._dataset = _run_steps(step, inlets, start)
        super().__init__(self._dataset._variant_tensor)

    def _connect(self, pipeline: Pipeline, batch_size: int) -> list[Inlet]:
        if pipeline._whole_graph().feeds():
            raise ValueError("external sources need experimental.DALIDatasetWithInputs")
        return []

    @property
    def element_spec(self) -> Any:
        return self._dataset.element_spec

    def _inputs(self) -> list[Any]:
        return [self._dataset]

    def __iter__(self) -> Any:
        if self._delivery and tf.executing_eagerly():
            return DeliveringIterator(*self._delivery)
        return super().__iter__()


class DALIDatasetWithInputs(DALIDataset):
    """A ``DALIDataset`` whose pipeline has external sources. It ends when one of them does.

    ``input_datasets`` maps the name of each that has no ``source`` to an ``Input``, or to a dataset
    of single samples. The other arguments are those of ``DALIDataset``.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        *args: Any,
        input_datasets: Mapping[str, Any] | None = None,
        **arguments: Any,
    ) -> None:
        self._given_inputs = {} if input_datasets is None else input_datasets
        super().__init__(pipeline, *args, **arguments)

    def _connect(self, pipeline: Pipeline, batch_size: int) -> list[Inlet]:
        return connect(pipeline, self._given_inputs, batch_size)
