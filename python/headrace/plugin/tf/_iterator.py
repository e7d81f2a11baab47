"""A pipeline as one op, which gives the next batch each time that it runs."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorflow as tf

from ...pipeline import Pipeline
from . import _placement
from ._delivery import deliver
from ._library import as_written
from ._outputs import Output, join_sparse, settle_outputs
from ._source import Source, serialize_pipeline, setting
from ._step import Step

_SPARSE_PARTS = 3  # the indices, the values and the dense shape

_identities: weakref.WeakKeyDictionary[Pipeline, int] = weakref.WeakKeyDictionary()
_new_identities = itertools.count(1)


def _as_shape(given: Any) -> Any:
    """Here the empty shape allows any, as None does."""
    shape = tf.TensorShape(given)
    return shape if shape.rank else tf.TensorShape(None)


def _run(
    serialized_pipeline: bytes,
    shapes: Sequence[Any],
    dtypes: Sequence[Any],
    sparse: Sequence[bool],
    identity: int,
    *,
    batch_size: int | None = -1,
    num_threads: int | None = -1,
    device_id: int | None = -1,
    exec_separated: bool = False,
    exec_dynamic: bool | None = False,
    gpu_prefetch_queue_depth: int | None = None,
    cpu_prefetch_queue_depth: int | None = None,
    enable_memory_stats: bool = False,
    on_device: bool | None = None,
    name: str | None = None,
) -> tuple[Sequence[Output], list[Any]]:
    shapes = [_as_shape(shape) for shape in shapes]
    leading_extent = shapes[0][0] if shapes and shapes[0].rank else None
    depth = gpu_prefetch_queue_depth
    if exec_separated:
        depth = max(depth or -1, cpu_prefetch_queue_depth or -1)
    source = Source(
        bytes(serialized_pipeline),
        setting("batch_size", batch_size) or leading_extent,
        setting("num_threads", num_threads),
        setting("device_id", device_id, least=0),
        setting("prefetch_queue_depth", depth),
    )
    device = _placement.choose_device(source)
    step = Step(source, settle_outputs(source, dtypes, shapes, sparse), identity=identity)
    if not _placement.stays_on_device(source, device, sparse, on_device):
        return step.outputs, step(name=name)[1]
    _, (ticket,) = step.giving_tickets()(name=name)
    with tf.device(device):
        return step.outputs, deliver(ticket, step.tensor_specs)


def _without_sparse_parts(items: Sequence[Any], sparse: Sequence[bool], kept: int) -> list[Any]:
    """Leaves one item for each output: of the three of a sparse one, that at ``kept``."""
    rest, flags = list(items), iter(sparse)
    one_each = []
    while rest:
        count = _SPARSE_PARTS if next(flags, False) else 1
        parts, rest = rest[:count], rest[count:]
        one_each.append(parts[min(kept, len(parts) - 1)])
    return one_each


@as_written
def _raw_op(
    serialized_pipeline: bytes,
    shapes: Sequence[Any] = (),
    dtypes: Sequence[Any] = (),
    *,
    sparse: Sequence[bool] = (),
    **settings: Any,
) -> list[Any]:
    """As ``DALIIteratorWrapper``, but a sparse output is three tensors, with three types.

    They are the indices, each led by its sample's number; the values; and the dense shape.
    """
    shapes = _without_sparse_parts(shapes, sparse, kept=0)
    dtypes = _without_sparse_parts(dtypes, sparse, kept=1)
    return _run(serialized_pipeline, shapes, dtypes, sparse, 0, **settings)[1]


@as_written
def DALIIteratorWrapper(
    pipeline: Pipeline | None = None,
    serialized_pipeline: bytes | None = None,
    sparse: Sequence[bool] = (),
    shapes: Sequence[Any] = (),
    dtypes: Sequence[Any] = (),
    batch_size: int = -1,
    prefetch_queue_depth: int | Mapping[str, int] | None = None,
    exec_dynamic: bool | None = None,
    **settings: Any,
) -> list[Any]:
    """Gives a tensor for each output of a pipeline, or a ``tf.SparseTensor`` where asked for.

    In a graph, each call adds an op with a pipeline of its own. Eager calls with equal arguments
    give the batches of one pipeline in turn.

    An empty shape allows any. ``batch_size`` is by default the first extent of the first shape,
    or else the pipeline's own. The other arguments are as for ``DALIDataset``.
    """
    identity = 0
    if serialized_pipeline is None:
        if pipeline is None:
            raise TypeError("give a pipeline or a serialized_pipeline")
        serialized_pipeline = serialize_pipeline(pipeline)
        identity = _identities.setdefault(pipeline, next(_new_identities))
        settings.setdefault("device_id", pipeline.device_id)
    if isinstance(prefetch_queue_depth, Mapping):
        prefetch_queue_depth = max(prefetch_queue_depth.values())
    settings = {"gpu_prefetch_queue_depth": prefetch_queue_depth, **settings}
    outputs, tensors = _run(
        serialized_pipeline, shapes, dtypes, sparse, identity, batch_size=batch_size, **settings
    )
    return join_sparse(outputs, tensors)


def DALIIterator() -> Callable[..., list[Any]]:
    """Gives ``DALIIteratorWrapper``."""
    return DALIIteratorWrapper


def DALIRawIterator() -> Callable[..., list[Any]]:
    """Gives the function that runs a serialized pipeline, and leaves sparse outputs in parts."""
    return _raw_op
