"""Runs each call in a small pipeline, which is kept for the next call of its kind."""

from __future__ import annotations

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Optional

from ... import _graph, _native, types
from ..._external_source import external_source
from ...pipeline import Pipeline
from ._context import EvalContext

MOST_PIPELINES = 128
MOST_THREADS = 1024

# From a DataNode for each operand, to a DataNode or a list of them.
Definition = Callable[..., Any]
_Settings = tuple[int, int, Optional[int]]  # batch size, threads, GPU


def _source_for(index: int, batch: _native.Batch) -> Any:
    dtype, ndim, layout = batch.spec()
    device = "cpu" if batch.gpu_id() is None else "gpu"
    return external_source(
        name=str(index), device=device, dtype=types.DALIDataType(dtype), ndim=ndim, layout=layout
    )


def _build(define: Definition, operands: Sequence[_native.Batch], settings: _Settings) -> Pipeline:
    # The call may come from a branch of a graph that is being defined.
    branch, _graph.scopes.branch = _graph.scopes.branch, None
    try:
        with Pipeline(*settings, seed=0, prefetch_queue_depth=1) as pipeline:
            sources = [_source_for(*each) for each in enumerate(operands)]
            for source in sources:
                pipeline.add_sink(source)
            pipeline._set_result(define(*sources))
    finally:
        _graph.scopes.branch = branch
    for node in pipeline._whole_graph().nodes:
        node.location = None  # other lines will use it too, and the traceback shows which
    pipeline.build()
    return pipeline


class _IdlePipelines:
    """Those that no thread is running, the longest unused first."""

    def __init__(self) -> None:
        self._by_key: OrderedDict[Hashable, list[Pipeline]] = OrderedDict()
        self._count = self._threads = 0
        self._lock = lock = threading.Lock()
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )

    def _remove(self, key: Hashable) -> Pipeline:
        pipeline = self._by_key[key].pop()
        if not self._by_key[key]:
            del self._by_key[key]
        self._count -= 1
        self._threads -= pipeline.num_threads or 0
        return pipeline

    def take(self, key: Hashable) -> Pipeline | None:
        with self._lock:
            return self._remove(key) if key in self._by_key else None

    def put(self, key: Hashable, pipeline: Pipeline) -> None:
        dropped = []  # so that their threads are joined after the lock is released
        with self._lock:
            self._by_key.setdefault(key, []).append(pipeline)
            self._by_key.move_to_end(key)
            self._count += 1
            self._threads += pipeline.num_threads or 0
            while self._count > MOST_PIPELINES or self._threads > MOST_THREADS:
                dropped.append(self._remove(next(iter(self._by_key))))


_idle = _IdlePipelines()


def run(
    identity: Hashable,
    define: Definition,
    operands: Sequence[_native.Batch],
    gpu_id: int | None,
    position: int | None,
) -> list[_native.Batch]:
    """Gives the outputs for one or more operands of equal size.

    Definitions with one ``identity`` must make the same graph. ``position`` decides random draws.
    """
    capacity = 1 << (len(operands[0]) - 1).bit_length()
    threads = 1 if capacity == 1 else min(capacity, EvalContext.current().num_threads)
    settings = (capacity, threads, gpu_id)
    forms = [(batch.spec(), batch.gpu_id()) for batch in operands]
    key = (identity, os.getpid(), *settings, *forms)
    pipeline = _idle.take(key) or _build(define, operands, settings)
    engine = pipeline._engine
    if position is not None:
        engine.set_position(position)
    for index, batch in enumerate(operands):
        engine.feed(str(index), batch)
    outputs: list[_native.Batch] = []
    while not outputs:
        engine.poll(outputs)
    _idle.put(key, pipeline)  # not after a failure, which may have left data in it
    return outputs
