"""Brings the data of external sources into a pipeline, and keeps count of its batches."""

from __future__ import annotations

import inspect
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from . import _native, types
from ._arrays import stream_handle
from .tensors import _as_batch


class _IterableSource:
    """Gives an item with each call. ``restart`` makes a new iterator."""

    def __init__(self, restart: Callable[[], Iterable[Any]], cycle: str) -> None:
        self._restart = restart
        self._cycle = cycle
        self._items: Iterator[Any] | None = None

    def __call__(self) -> Any:
        if self._items is None:
            self._items = iter(self._restart())
        try:
            return next(self._items)
        except StopIteration:
            if self._cycle == "no":
                raise
            if self._cycle == "raise":
                self._items = None
                raise
        self._items = iter(self._restart())
        return next(self._items)


def _cycle_policy(cycle: bool | str | None) -> str:
    policies = {None: "no", False: "no", "no": "no", True: "quiet", "quiet": "quiet"}
    if cycle != "raise" and cycle not in policies:
        raise ValueError(f"cycle must be a bool, 'no', 'quiet' or 'raise', not {cycle!r}")
    return policies.get(cycle, "raise")


def _takes_position(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(None)
    except (TypeError, ValueError):  # ValueError: a built-in function without a signature
        return False
    return True


def _as_callable(source: Any, cycle: bool | str | None) -> Callable[..., Any]:
    policy = _cycle_policy(cycle)
    if inspect.isgenerator(source) and policy != "no":
        raise TypeError("a generator cannot start again: to cycle, give the generator function")
    if isinstance(source, Iterable):
        return _IterableSource(lambda: source, policy)
    if inspect.isgeneratorfunction(source):
        return _IterableSource(source, policy)
    if callable(source):
        if policy != "no":
            raise ValueError("cycle needs an iterable or a generator function, not a callback")
        callback: Callable[..., Any] = source
        return callback
    if hasattr(source, "__getitem__"):
        return _IterableSource(lambda: source, policy)
    raise TypeError(f"source must be callable or iterable, not {type(source).__name__}")


class Source:
    """The ``source`` of one call of external_source, which may serve several outputs."""

    def __init__(
        self,
        source: Any,
        cycle: bool | str | None,
        num_outputs: int | None,
        batch: bool,
        batch_info: bool,
    ) -> None:
        self._function = _as_callable(source, cycle)
        self._takes_position = _takes_position(self._function)
        self._num_outputs = num_outputs
        self._batch = batch
        self._batch_info = batch_info

    def _outputs(self, position: object) -> Sequence[Any]:
        item = self._function(position) if self._takes_position else self._function()
        if self._num_outputs is None:
            return [item]
        if len(item) != self._num_outputs:
            raise RuntimeError(
                f"external_source: num_outputs is {self._num_outputs}, "
                f"but the source gave {len(item)}"
            )
        return list(item)

    def fetch(self, batch_size: int, iteration: int, epoch: int) -> Sequence[Any]:
        """The data of one batch, for each output."""
        if self._batch:
            info = types.BatchInfo(iteration, epoch)
            return self._outputs(info if self._batch_info else iteration)
        samples = [
            self._outputs(types.SampleInfo(iteration * batch_size + index, index, iteration, epoch))
            for index in range(batch_size)
        ]
        return list(zip(*samples))


@dataclass(frozen=True)
class Feed:
    """Where one external_source node gets its data, and what it promises about it."""

    source: Source | None
    output: int
    dtype: types.DALIDataType | None
    ndim: int | None
    layout: str | None
    cuda_stream: Any
    blocking: bool
    repeat_last: bool


class _Inlet:
    """An external_source node of a built pipeline."""

    def __init__(self, name: str, feed: Feed, batch_size: int, gpu_id: int) -> None:
        self.name = name
        self.feed = feed
        self.fed = 0
        self.last: _native.Batch | None = None
        self._batch_size = batch_size
        self._gpu_id = gpu_id
        self._expected: list[Any] = [feed.dtype, feed.ndim, feed.layout]

    def convert(self, data: Any, layout: str | None = None, stream: Any = None) -> _native.Batch:
        """Checks come before any feeding, so that a bad batch leaves all inlets in step."""
        handle = stream_handle(self.feed.cuda_stream if stream is None else stream)
        batch = _as_batch(data, layout or self._expected[2], self._gpu_id, max(handle, 0))
        if len(batch) > self._batch_size:
            raise RuntimeError(
                f"external_source {self.name!r} got {len(batch)} samples, "
                f"but batch_size is {self._batch_size}"
            )
        dtype, ndim, layout = batch.spec()
        found = [types.DALIDataType(dtype), ndim, layout]
        for what, expected, actual in zip(("dtype", "ndim", "layout"), self._expected, found):
            if expected is not None and expected != actual:
                raise RuntimeError(
                    f"external_source {self.name!r} expects {what} {expected!s}, not {actual!s}"
                )
        self._expected = found
        return batch


class Scheduler:
    """Asks the sources for batches ahead of the consumer, and hands out the results in order."""

    def __init__(
        self, native: _native.Pipeline, feeds: dict[str, Feed], batch_size: int, gpu_id: int
    ) -> None:
        self._native = native
        self._batch_size = batch_size
        self._inlets = {
            name: _Inlet(name, feed, batch_size, gpu_id) for name, feed in feeds.items()
        }
        self._manual = [inlet for inlet in self._inlets.values() if inlet.feed.source is None]
        self._sources: dict[Source, list[_Inlet]] = {}
        for inlet in self._inlets.values():
            if inlet.feed.source is not None:
                self._sources.setdefault(inlet.feed.source, []).append(inlet)
        self._fed = threading.Condition()
        self._arrived: list[_native.Batch] = []
        self._taken = 0
        self._epoch = 0
        self.iteration = 0
        self.exhausted = False
        # One entry for each scheduled batch: None, or what its source raised.
        self.pending: deque[Exception | None] = deque()

    def _push(self, inlet: _Inlet, batch: _native.Batch) -> None:
        with self._fed:
            self._native.feed(inlet.name, batch)
            inlet.fed += 1
            inlet.last = batch if inlet.feed.repeat_last else None
            self._fed.notify_all()

    def feed(self, name: str, data: Any, layout: str | None, stream: Any) -> None:
        if name not in self._inlets:
            raise KeyError(f"no output of the pipeline needs an external_source named {name!r}")
        inlet = self._inlets[name]
        if inlet.feed.source is not None:
            raise RuntimeError(f"external_source {name!r} has a source, so it cannot be fed")
        self._push(inlet, inlet.convert(data, layout, stream))

    def _feed_sources(self) -> Exception | None:
        """Asks every source even if one fails, which keeps them in step."""
        batches: list[tuple[_Inlet, _native.Batch]] = []
        failure = None
        for source, inlets in self._sources.items():
            try:
                data = source.fetch(self._batch_size, self.iteration, self._epoch)
                batches += [(inlet, inlet.convert(data[inlet.feed.output])) for inlet in inlets]
            except Exception as error:
                failure = failure or error
        if failure is None:
            for inlet, batch in batches:
                self._push(inlet, batch)
        return failure

    def schedule(self, iter_setup: Callable[[], None]) -> None:
        """Schedules one more batch, unless the data has ended."""
        try:
            iter_setup()
        except StopIteration:
            self.exhausted = True
            return
        failure = self._feed_sources()
        if isinstance(failure, StopIteration):
            self.exhausted = True
        else:
            self.pending.append(failure)
            self.iteration += 1

    def _await_data(self, inlet: _Inlet) -> None:
        with self._fed:
            while inlet.fed <= self._taken:
                if inlet.last is not None:
                    self._push(inlet, inlet.last)
                elif inlet.feed.blocking:
                    self._fed.wait()
                else:
                    raise RuntimeError(
                        f"external_source {inlet.name!r} has no data for the next batch: "
                        f"call feed_input first"
                    )

    def take(self) -> list[_native.Batch]:
        """Waits for the oldest scheduled batch. An interrupted wait loses nothing."""
        if not self.pending:
            raise StopIteration
        if (failure := self.pending[0]) is not None:
            self.pending.popleft()
            raise failure
        for inlet in self._manual:
            self._await_data(inlet)
        try:
            while not self._arrived:
                self._native.poll(self._arrived)
        except (RuntimeError, MemoryError, KeyError):
            self._count_taken()
            raise
        self._count_taken()
        batches, self._arrived = self._arrived, []
        return batches

    def _count_taken(self) -> None:
        self._taken += 1
        self.pending.popleft()

    def reset(self) -> None:
        if self.exhausted:
            self.exhausted = False
            self.iteration = 0
            self._epoch += 1
