"""Readers. Each has a pipeline of its own, which reads ahead."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from ... import _features, _graph
from ..._schema import Operator
from ...pipeline import Pipeline
from . import _context
from ._context import EvalContext
from ._data import Batch, Tensor

_NODE_NAME = "reader"


class Reader:
    """Gives batches of one size, or without a size single samples."""

    _operator: ClassVar[Operator]
    _constants_of: ClassVar[Callable[[dict[str, Any]], dict[str, Any]]]

    def __init__(
        self,
        max_batch_size: int | None = None,
        name: str | None = None,
        device: Any = "cpu",
        **arguments: Any,
    ) -> None:
        self._batch_size = max_batch_size
        self._device = _context.device(device)
        self._keys: list[str] = []
        if self._operator.name == _features.OPERATOR:
            self._keys, arguments = _features.flatten(arguments)
        constants = type(self)._constants_of(arguments)
        self._name = name or _NODE_NAME
        self._outputs = _graph.add_node(
            self._operator, [], self._device.device_type, self._name, constants
        )
        self._pipeline: Pipeline | None = None
        self._epochs = 0

    def _started(self, batch_size: int | None, context: EvalContext | None = None) -> Pipeline:
        if batch_size is not None and batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {batch_size}")
        size = batch_size or self._batch_size
        if self._pipeline is None:
            self._pipeline, self._batch_size = self._build(size or 1, context), size
        elif size != self._batch_size:
            began = f"batches of {self._batch_size}" if self._batch_size else "single samples"
            raise ValueError(f"this reader gives {began}, so batch_size cannot now be {size}")
        return self._pipeline

    def _build(self, size: int, context: EvalContext | None) -> Pipeline:
        threads = min(size, (context or EvalContext.current()).num_threads)
        pipeline = Pipeline(size, threads, self._device.device_id)
        pipeline.set_outputs(*self._outputs)
        pipeline.build()
        return pipeline

    def _next(self, pipeline: Pipeline) -> tuple[Any, ...] | dict[str, Any]:
        single = self._batch_size is None
        outputs = tuple(Tensor(batch[0]) if single else Batch(batch) for batch in pipeline.run())
        return dict(zip(self._keys, outputs)) if self._keys else outputs

    def __call__(self, *, batch_size: int | None = None) -> Any:
        """The next batch or sample, with no regard for epochs."""
        outputs = self._next(self._started(batch_size))
        return outputs[0] if isinstance(outputs, tuple) and len(outputs) == 1 else outputs

    def get_metadata(self, batch_size: int | None = None) -> dict[str, Any]:
        """The size and the sharding, as in ``Pipeline.reader_meta``."""
        if self._pipeline is None and not (batch_size or self._batch_size):
            return self._build(1, None).reader_meta(self._name)  # the size can still be chosen
        return self._started(batch_size).reader_meta(self._name)

    def next_epoch(
        self, batch_size: int | None = None, ctx: EvalContext | None = None
    ) -> Iterator[Any]:
        """Yields the reader's outputs until a shard is covered. The last batch is a full one."""
        pipeline = self._started(batch_size, ctx)
        meta = pipeline.reader_meta(self._name)
        total, shards = meta["epoch_size_padded"], meta["number_of_shards"]
        shard = (meta["shard_id"] + (0 if meta["stick_to_shard"] else self._epochs)) % shards
        first, end = total * shard // shards, total * (shard + 1) // shards
        for _ in range(first, end, self._batch_size or 1):
            yield self._next(pipeline)
        self._epochs += 1
