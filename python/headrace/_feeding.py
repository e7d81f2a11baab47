"""Brings the data of external sources into a pipeline, and keeps count of its batches."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native, types
from ._arrays import stream_handle
from ._function_runner import cause_of
from ._intake import Intake, Taken
from ._notices import at, user_line
from ._schema import CPU, GPU
from ._sources import Source
from ._stopwatch import ITER_SETUP, Stopwatch

if TYPE_CHECKING:
    from ._workers import ParallelSource

ParallelSources = Mapping[Source, "ParallelSource"]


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
    on_gpu: bool = False
    no_copy: bool = False
    location: str | None = field(default_factory=user_line)
    # Turns what is fed, and the batch size, into many batches for this node and others, by name.
    split: Callable[[Any, int], Iterable[tuple[str, Any]]] | None = None


def start_workers(
    feeds: Sequence[Feed], count: int, start_method: str, pickler: Any
) -> ParallelSources:
    if count < 0:
        raise ValueError(f"py_num_workers cannot be negative, but is {count}")
    if count == 0 or not any(feed.source and feed.source.lead for feed in feeds):
        return {}
    from . import _workers  # importing multiprocessing takes longer than all the rest

    return _workers.start(feeds, count, start_method, pickler)


def close(native: _native.Pipeline, lenders: dict[int, list[object]]) -> None:
    """Ends a pipeline's threads. Until then, ``lenders`` keeps the memory that they read alive."""
    if _native.is_running_function():
        # The garbage collector has run on the very thread that closing would wait for.
        threading.Thread(target=close, args=(native, lenders)).start()
    else:
        native.close()


def _copy_of(batch: _native.Batch) -> _native.Batch:
    """A batch that is fed may itself become an output, which its holder may change."""
    gpu_id = batch.gpu_id()
    return batch.copy_to(CPU if gpu_id is None else GPU, gpu_id or 0)


class _Inlet:
    """An external_source node of a built pipeline."""

    def __init__(self, name: str, feed: Feed, batch_size: int, gpu_id: int) -> None:
        self.name = name
        self.feed = feed
        self.fed = 0
        self.last: Taken | None = None
        self.is_repeating = False  # a run has lacked data since it was last fed
        self._batch_size = batch_size
        self._intake = Intake(feed.on_gpu, gpu_id, borrows=feed.no_copy)
        self._stream = max(stream_handle(feed.cuda_stream), 0)
        self._expected: tuple[Any, ...] = (feed.dtype, feed.ndim, feed.layout)

    def _check_spec(self, spec: tuple[int, int, str]) -> None:
        found = (types.DALIDataType(spec[0]), *spec[1:])
        for what, expected, actual in zip(("dtype", "ndim", "layout"), self._expected, found):
            if expected is not None and expected != actual:
                raise RuntimeError(f"expects {what} {expected!s}, not {actual!s}")
        self._expected = found

    def convert(self, data: Any, layout: str | None = None, stream: Any = None) -> Taken:
        """Checks come before any feeding, so that a bad batch leaves all inlets in step."""
        try:
            return self._convert(data, layout, stream)
        except (TypeError, ValueError, RuntimeError) as error:
            error.args = (f"external_source {self.name!r}: {error}{at(self.feed.location)}",)
            raise

    def _convert(self, data: Any, layout: str | None, stream: Any) -> Taken:
        if data is None:
            raise TypeError("got None, not a batch")
        handle = self._stream if stream is None else max(stream_handle(stream), 0)
        batch, lender = self._intake.take(data, layout or self._expected[2] or "", handle)
        if len(batch) > self._batch_size:
            raise RuntimeError(
                f"got {len(batch)} samples, but batch_size is {self._batch_size}; "
                "a source that gives one sample at a time needs batch=False"
            )
        if batch.spec() != self._expected:
            self._check_spec(batch.spec())
        return batch, lender


class _Scheduled(NamedTuple):
    iteration: int
    epoch: int
    failure: Exception | None  # what a source raised


class Scheduler:
    """Asks the sources for batches ahead of the consumer, and hands out the results in order."""

    def __init__(
        self,
        native: _native.Pipeline,
        feeds: Mapping[str, Feed],
        batch_size: int,
        gpu_id: int,
        parallel: ParallelSources,
    ) -> None:
        self._native = native
        self._batch_size = batch_size
        self._inlets = {
            name: _Inlet(name, feed, batch_size, gpu_id) for name, feed in feeds.items()
        }
        self._manual = [inlet for inlet in self._inlets.values() if inlet.feed.source is None]
        self._sources: dict[Source | ParallelSource, list[_Inlet]] = {}
        for inlet in self._inlets.values():
            if inlet.feed.source is not None:
                source = parallel.get(inlet.feed.source) or inlet.feed.source
                self._sources.setdefault(source, []).append(inlet)
        self._lock = threading.RLock()  # guards feeding, and is quicker to enter than its condition
        self._fed = threading.Condition(self._lock)
        self._repeats_ahead = any(inlet.feed.repeat_last for inlet in self._manual)
        self._arrived: list[_native.Batch] = []
        self._taken = 0
        self._epoch = 0
        self.stopwatch = Stopwatch(native)
        self.iteration = 0
        self.exhausted = False
        self.pending: deque[_Scheduled] = deque()
        # What owns the memory that each batch has borrowed, by the batch's number.
        self.lenders: dict[int, list[object]] = {}

    def _push(self, inlet: _Inlet, taken: Taken) -> None:
        """The lock is held."""
        batch, lender = taken
        if lender is not None:
            self.lenders.setdefault(inlet.fed, []).append(lender)
        self._native.feed(inlet.name, batch)
        inlet.fed += 1

    def feed(self, name: str, data: Any, layout: str | None, stream: Any) -> None:
        if name not in self._inlets:
            raise KeyError(f"no output of the pipeline needs an external_source named {name!r}")
        inlet = self._inlets[name]
        if inlet.feed.source is not None:
            raise RuntimeError(f"external_source {name!r} has a source, so it cannot be fed")
        if inlet.feed.split is None:
            self._feed_one(inlet, data, layout, stream)
            return
        for part_name, part in inlet.feed.split(data, self._batch_size):
            self._feed_one(self._inlets[part_name], part, None, None)

    def _feed_one(self, inlet: _Inlet, data: Any, layout: str | None, stream: Any) -> None:
        batch, lender = inlet.convert(data, layout, stream)
        with self._lock:
            if inlet.feed.repeat_last:
                inlet.last = (_copy_of(batch) if lender is None else batch), lender
                inlet.is_repeating = False
            self._push(inlet, (batch, lender))
            if inlet.feed.blocking:
                self._fed.notify_all()

    def feed_next_run(self, inputs: Mapping[str, Any]) -> None:
        """Such data is for the very next batch, so from now on no repeat may get ahead of it."""
        for inlet in self._manual:
            if inlet.name in inputs and inlet.is_repeating and inlet.fed > self._taken:
                raise RuntimeError(
                    f"the next batch has already begun with the last data of {inlet.name!r}: "
                    f"give run() its inputs from the first call, or set prefetch_queue_depth=1"
                )
        self._repeats_ahead = False
        for name, data in inputs.items():
            self.feed(name, data, None, None)

    def _feed_sources(self) -> Exception | None:
        """Asks every source even if one fails, which keeps them in step."""
        batches: list[tuple[_Inlet, Taken]] = []
        failure = None
        for source, inlets in self._sources.items():
            began = time.monotonic_ns()
            try:
                data = source.fetch(self._batch_size, self.iteration, self._epoch)
                batches += [(inlet, inlet.convert(data[inlet.feed.output])) for inlet in inlets]
            except Exception as error:
                failure = failure or error
            self.stopwatch.charge(inlets[0].name, began)
        if failure is None:
            with self._lock:
                for inlet, batch in batches:
                    self._push(inlet, batch)
        return failure

    def schedule(self, iter_setup: Callable[[], None]) -> None:
        """Schedules one more batch, unless the data has ended."""
        began = time.monotonic_ns()
        try:
            iter_setup()
        except StopIteration:
            self.exhausted = True
            return
        if self._manual:
            self.stopwatch.charge(ITER_SETUP, began)
        failure = self._feed_sources() if self._sources else None
        if isinstance(failure, StopIteration):
            self.exhausted = True
        else:
            self.pending.append(_Scheduled(self.iteration, self._epoch, failure))
            self.iteration += 1

    def _await_data(self, inlet: _Inlet) -> None:
        """The lock is held."""
        while inlet.fed <= self._taken:
            if inlet.last is not None:
                inlet.is_repeating = True
                self._push(inlet, inlet.last)
            elif inlet.feed.blocking:
                self._fed.wait()
            else:
                raise RuntimeError(
                    f"external_source {inlet.name!r} has no data for the next batch: "
                    f"call feed_input first"
                )

    def _repeat_ahead(self) -> None:
        """Starts the scheduled batches that lack only repeated data. The lock is held."""
        end = self._taken + sum(batch.failure is None for batch in self.pending)
        for inlet in self._manual:
            if not inlet.is_repeating:
                end = min(end, inlet.fed)
        for inlet in self._manual:
            while inlet.fed < end and inlet.last is not None:
                self._push(inlet, inlet.last)

    def _await_outputs(self) -> BaseException | None:
        """Gives a failure and does not raise it, so that an exception keeps its own context."""
        try:
            while not self._arrived:
                self._native.poll(self._arrived)
        except (RuntimeError, MemoryError, KeyError) as error:
            self._count_taken()
            return cause_of(error)
        self._count_taken()
        return None

    def take(self) -> list[_native.Batch]:
        """Waits for the oldest scheduled batch. An interrupted wait loses nothing."""
        if not self.pending:
            raise StopIteration
        if (failure := self.pending[0].failure) is not None:
            self.pending.popleft()
            raise failure
        with self._lock:
            for inlet in self._manual:
                self._await_data(inlet)
            if self._repeats_ahead:
                self._repeat_ahead()
        if (raised := self._await_outputs()) is not None:
            try:
                raise raised
            finally:
                del raised  # a cycle through this frame would keep the pipeline alive
        batches, self._arrived = self._arrived, []
        return batches

    def _count_taken(self) -> None:
        self.lenders.pop(self._taken, None)
        self._taken += 1
        self.pending.popleft()
        self.stopwatch.note_batch()

    def upcoming(self) -> tuple[int, int]:
        """The iteration and the epoch that the sources are asked for next."""
        return (0, self._epoch + 1) if self.exhausted else (self.iteration, self._epoch)

    def reset(self) -> None:
        if self.exhausted:
            self.exhausted = False
            self.iteration = 0
            self._epoch += 1

    @property
    def is_fed(self) -> bool:
        return bool(self._inlets)

    def queued_inputs(self) -> list[str]:
        """Those that hold data from ``feed_input`` which no batch has taken yet."""
        return [inlet.name for inlet in self._manual if inlet.fed > self._taken]

    def why_not_resumable(self) -> str | None:
        """Only a callback that is told its position can go straight to another."""
        for name, inlet in self._inlets.items():
            source = inlet.feed.source
            if source is not None and not source.takes_position:
                kind = "an iterable" if source.is_iterable else "a callback with no argument"
                return (
                    f"external_source {name!r} cannot resume, as its source is {kind}: give a "
                    f"callback that takes the iteration, a BatchInfo or a SampleInfo"
                    f"{at(inlet.feed.location)}"
                )
        return None

    def position(self) -> tuple[int, int]:
        """The iteration and the epoch of the batch that the consumer gets next."""
        return self.pending[0][:2] if self.pending else (self.iteration, self._epoch)

    def restart(self, iteration: int, epoch: int) -> None:
        """Follows a move of the pipeline, which has dropped all that was fed or prefetched."""
        with self._lock:
            for inlet in self._inlets.values():
                inlet.fed, inlet.is_repeating = 0, False
            self.lenders.clear()
            self.pending.clear()
            self._arrived, self._taken = [], 0
            self.iteration, self._epoch, self.exhausted = iteration, epoch, False
