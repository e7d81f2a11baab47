"""Calls the op that runs a pipeline for one step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import tensorflow as tf

from ._library import ops
from ._outputs import Output, to_our_type
from ._source import Source

HOST = "/device:CPU:0"
TICKET = tf.TensorSpec([], tf.int64)

# As in plugins/tensorflow.
_MAX_RANK = 9
_ANY = -1


def dataset_options() -> Any:
    """The options of our datasets. TensorFlow reads no batch ahead, so checkpoints stay small."""
    options = tf.data.Options()
    options.autotune.enabled = False
    options.experimental_optimization.apply_default_optimizations = False
    # The op counts as having outside state, but all of that is in the position, which is saved.
    options.experimental_external_state_policy = tf.data.experimental.ExternalStatePolicy.IGNORE
    return options


def _or_any(value: int | None) -> int:
    return _ANY if value is None else value


def _expectation_row(output: Output) -> list[int]:
    rank = output.shape.rank
    if (rank or 0) > _MAX_RANK:
        raise ValueError(f"an output has at most {_MAX_RANK} axes, unlike {output.shape}")
    extents = [_or_any(extent) for extent in output.shape.as_list()] if rank else []
    padding = [0] * (_MAX_RANK - len(extents))
    return [int(to_our_type(output.dtype)), int(output.sparse), _or_any(rank), *extents, *padding]


def with_specs(tensors: Sequence[Any], specs: Sequence[Any]) -> list[Any]:
    for tensor, spec in zip(tensors, specs):
        tensor.set_shape(spec.shape)
    return list(tensors)


@dataclass(frozen=True)
class Step:
    """``by_ticket`` leaves the batches on the GPU, and gives one ticket for them instead."""

    source: Source
    outputs: Sequence[Output]
    by_ticket: bool = False
    resumable: bool = False
    start_step: int = 0
    feeds: Sequence[tuple[str, str]] = ()  # the name and the layout of each
    identity: int = 0

    @property
    def tensor_specs(self) -> list[Any]:
        return [spec for output in self.outputs for spec in output.tensor_specs()]

    def giving_tickets(self) -> Step:
        return replace(self, source=self.source.with_gpu_outputs(), by_ticket=True)

    def __call__(
        self,
        position: Any = (),
        seed: Any = _ANY,
        inputs: Sequence[Any] = (),
        name: str | None = None,
    ) -> tuple[Any, list[Any]]:
        """Gives the position after the step, and the tensors."""
        specs = [TICKET] if self.by_ticket else self.tensor_specs
        with tf.device(HOST):
            position, tensors = ops.headrace_next(
                tf.convert_to_tensor(position, tf.uint8),
                tf.convert_to_tensor(seed, tf.int64),
                list(inputs),
                pipeline=self.source.serialized,
                batch_size=_or_any(self.source.batch_size),
                threads=_or_any(self.source.num_threads),
                gpu_id=_or_any(self.source.device_id),
                prefetch_depth=_or_any(self.source.prefetch_queue_depth),
                start_step=self.start_step,
                resumable=self.resumable,
                by_ticket=self.by_ticket,
                expectations=[item for each in self.outputs for item in _expectation_row(each)],
                output_types=[spec.dtype for spec in specs],
                feed_names="".join(f"{feed}\0{layout}\0" for feed, layout in self.feeds),
                identity=self.identity,
                name=name,
            )
        position.set_shape([None])
        return position, with_specs(tensors, specs)
