"""Runs the external sources that have ``parallel=True`` in worker processes."""

from __future__ import annotations

import contextlib
import itertools
import multiprocessing
import os
import signal
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from multiprocessing.connection import Connection
from typing import Any

from . import _shared_memory, types
from ._arrays import Samples
from ._feeding import Feed
from ._schema import CPU
from ._sources import Source
from ._worker_process import Failure, Job, Request, Result, serve

_LIFE_CHECK_SECONDS = 0.25
_GRACE_SECONDS = 0.5  # for a worker to end by itself


class _Task:
    """One request to a worker. Its slot is free again when nothing holds the task."""

    view: _shared_memory.View

    def __init__(self, slot: int, free_slots: list[int]) -> None:
        self.slot = slot
        self.reply: Result | Failure | None = None
        self._free_slots = free_slots

    def __del__(self) -> None:
        self._free_slots.append(self.slot)


class _Worker:
    """The parent's side of one process, which replies in the order of the requests."""

    _view: _shared_memory.View

    def __init__(self, context: Any, load: Callable[[], list[Job]]) -> None:
        self._connection, other_end = context.Pipe()
        # As a Connection, the descriptor reaches the child with either start method.
        self._file: Any = Connection(_shared_memory.create_file())
        arguments = other_end, self._file, os.getpid(), load
        self._process = context.Process(target=serve, args=arguments, name="headrace", daemon=True)
        self._process.start()
        other_end.close()
        self._mapped_size = 0
        self.capacities: dict[int, tuple[int, int]] = {}  # by slot: bytes, and samples held
        self._free_slots: list[int] = []
        self._new_slots = itertools.count()
        self._unanswered: deque[_Task] = deque()
        self.start_up = self._add_task()

    def _add_task(self) -> _Task:
        slot = self._free_slots.pop() if self._free_slots else next(self._new_slots)
        self._unanswered.append(_Task(slot, self._free_slots))
        return self._unanswered[-1]

    def _send(self, request: Request | None) -> None:
        with contextlib.suppress(ConnectionError):  # a death is reported when its reply is due
            self._connection.send(request)

    def ask(self, job: int, position: tuple[int, int, int], part: range | None) -> _Task:
        task = self._add_task()
        self._send(Request(job, task.slot, *position, part))
        return task

    def _death(self) -> RuntimeError:
        self._process.join(_GRACE_SECONDS)
        code = self._process.exitcode or 0
        if code < 0:
            how = f"was killed by signal {-code} ({signal.strsignal(-code)})"
        else:
            how = f"ended with status {code}"
        advice = "; the system may have run out of memory" if code == -signal.SIGKILL else ""
        return RuntimeError(f"external_source: worker process {self._process.pid} {how}{advice}")

    def _receive(self) -> Result | Failure:
        with contextlib.suppress(EOFError, OSError):
            while self._process.is_alive() and not self._connection.poll(_LIFE_CHECK_SECONDS):
                pass
            if self._connection.poll():
                reply: Result | Failure = self._connection.recv()
                return reply
        raise self._death()

    def wait_for(self, task: _Task) -> Result:
        while task.reply is None:
            reply = self._receive()
            self._unanswered.popleft().reply = reply
        if isinstance(task.reply, Failure):
            raise task.reply.exception()
        if task.reply.file_size > self._mapped_size:
            self._view = _shared_memory.View(self._file.fileno())
            self._mapped_size = len(self._view.memory)
        for _, places in task.reply.outputs.values():
            task.view = self._view
            self.capacities[task.slot] = task.reply.capacity, len(places)
        return task.reply

    def ask_to_end(self) -> None:
        self._send(None)

    def end_by(self, deadline: float) -> None:
        self._process.join(max(deadline - time.monotonic(), 0))
        self._process.kill()
        self._process.join()
        self._connection.close()
        self._file.close()


def _end(workers: list[_Worker], owner: int) -> None:
    if os.getpid() != owner:
        return
    for worker in workers:
        worker.ask_to_end()
    deadline = time.monotonic() + _GRACE_SECONDS
    for worker in workers:
        worker.end_by(deadline)


class _Crew:
    """The workers of one pipeline. They end when nothing holds this."""

    def __init__(self, jobs: list[Job], count: int, start_method: str, pickler: Any) -> None:
        load: Callable[[], list[Job]] = jobs.copy
        if start_method != "fork":
            from ._freezing import freeze

            load = freeze(jobs, pickler)
        self.workers: list[_Worker] = []
        end = weakref.finalize(self, _end, self.workers, os.getpid())
        try:
            for _ in range(count):
                self.workers.append(_Worker(multiprocessing.get_context(start_method), load))
            for worker in self.workers:
                worker.wait_for(worker.start_up)
        except BaseException:
            end()
            raise


def _join(parts: Sequence[tuple[_Task, Result]], output: int) -> Samples:
    spec = parts[0][1].outputs[output][0]
    items: list[Any] = []
    for task, result in parts:
        own_spec, places = result.outputs[output]
        if own_spec[:2] != spec[:2]:
            first, other = (f"{types.DALIDataType(s[0]).name} of {s[1]}" for s in (spec, own_spec))
            raise RuntimeError(
                f"the samples of a batch must share a type and a number of axes, but sample 0 is "
                f"{first} and sample {len(items)} is {other}"
            )
        start = task.view.address
        items += [(start + offset, shape) for offset, shape in places]
    return Samples(spec, items, (CPU, 0, 0), parts)


class ParallelSource:
    """Stands in for a source, and keeps the workers ahead of the batch that is fetched."""

    def __init__(self, crew: _Crew, number: int, job: Job) -> None:
        self._crew = crew
        self._number = number
        self._source, self._outputs = job
        self._ahead: deque[list[tuple[_Worker, _Task]]] = deque()
        self._next = (0, 0)  # the iteration and epoch of the first batch that is asked for

    def slots(self) -> list[tuple[int, int]]:
        """The bytes of each of the pipeline's slots, and the samples that it last held."""
        return [slot for worker in self._crew.workers for slot in worker.capacities.values()]

    def _shares(self, batch_size: int, iteration: int) -> Iterable[tuple[_Worker, range | None]]:
        workers = self._crew.workers
        if self._source.gives_batches:
            turn = self._number + (0 if self._source.is_iterable else iteration)
            return [(workers[turn % len(workers)], None)]
        count = min(len(workers), batch_size)
        cuts = [batch_size * share // count for share in range(count + 1)]
        return [
            (workers[(iteration * count + share) % len(workers)], range(*cuts[share : share + 2]))
            for share in range(count)
        ]

    def _ask_ahead(self, batch_size: int) -> None:
        while len(self._ahead) < self._source.lead:
            iteration, epoch = self._next[0] + len(self._ahead), self._next[1]
            self._ahead.append(
                [
                    (worker, worker.ask(self._number, (batch_size, iteration, epoch), part))
                    for worker, part in self._shares(batch_size, iteration)
                ]
            )

    def _wait_for_first(self) -> list[tuple[_Task, Result]]:
        try:
            parts = [(task, worker.wait_for(task)) for worker, task in self._ahead[0]]
        except Exception:  # but not an interrupt, after which the same batch is fetched again
            self._advance()
            raise
        self._advance()
        return parts

    def _advance(self) -> None:
        self._ahead.popleft()
        self._next = self._next[0] + 1, self._next[1]

    def fetch(self, batch_size: int, iteration: int, epoch: int) -> dict[int, Samples]:
        """The samples of one batch, for each needed output."""
        # An iterable's items do not depend on the position, so none of them is ever dropped.
        if self._next != (iteration, epoch) and not self._source.is_iterable:
            self._ahead.clear()
        self._next = iteration, epoch
        self._ask_ahead(batch_size)
        parts = self._wait_for_first()
        self._ask_ahead(batch_size)
        return {output: _join(parts, output) for output in self._outputs}


def start(
    feeds: Iterable[Feed], count: int, start_method: str, pickler: Any
) -> dict[Source, ParallelSource]:
    """Starts the processes for those feeds whose sources are parallel."""
    if start_method not in ("fork", "spawn"):
        raise ValueError(f"py_start_method must be 'fork' or 'spawn', not {start_method!r}")
    layouts: dict[Source, dict[int, str]] = {}
    for feed in feeds:
        if feed.source is not None and feed.source.lead:
            layouts.setdefault(feed.source, {})[feed.output] = feed.layout or ""
    jobs = [Job(*pair) for pair in layouts.items()]
    if all(job.source.is_iterable for job in jobs):
        count = min(count, len(jobs))
    crew = _Crew(jobs, count, start_method, pickler)
    return {job.source: ParallelSource(crew, number, job) for number, job in enumerate(jobs)}
