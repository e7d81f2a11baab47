"""What runs in a worker process of the parallel external sources."""

from __future__ import annotations

import contextlib
import ctypes
import math
import os
import pickle
import queue
import signal
import threading
import traceback
from collections.abc import Callable, Iterable
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from . import types
from ._arrays import Samples, item_size
from ._schema import CPU
from ._shared_memory import Slots
from ._sources import Source
from .tensors import _describe

_PARENT_CHECK_SECONDS = 0.25
_ALIGNMENT = 64


class Job(NamedTuple):
    """A source, and the layout of each of its outputs that the pipeline needs."""

    source: Source
    layouts: dict[int, str]


class Request(NamedTuple):
    job: int
    slot: int
    batch_size: int
    iteration: int
    epoch: int
    part: range | None


class Result(NamedTuple):
    """For each needed output, a spec and a list of (offset in the shared file, shape)."""

    file_size: int
    capacity: int  # of the slot
    outputs: dict[int, tuple[tuple[int, int, str], list[tuple[int, tuple[int, ...]]]]]


class WorkerTraceback(Exception):
    """Stands as the cause of an exception that was raised in a worker process."""


class Failure(NamedTuple):
    """An exception on its way to the parent."""

    pickled: bytes
    text: str

    @staticmethod
    def of(error: Exception) -> Failure:
        text = "".join(traceback.format_exception(type(error), error, error.__traceback__))
        try:
            return Failure(pickle.dumps(error), text)
        except Exception:
            return Failure(b"", text)

    def exception(self) -> Exception:
        """The exception itself, unless it does not survive pickling."""
        try:
            error: Exception = pickle.loads(self.pickled)
        except Exception:
            error = RuntimeError(self.text.splitlines()[-1])
        error.__cause__ = WorkerTraceback(f"in a worker process:\n{self.text}")
        return error


def _sizes(samples: Samples) -> list[int]:
    size = item_size(types.DALIDataType(samples.spec[0]))
    return [math.prod(shape) * size for _, shape in samples.items]


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT


def _answer(request: Request, job: Job, slots: Slots) -> Result:
    data = job.source.fetch(request.batch_size, request.iteration, request.epoch, request.part)
    batches = {output: _describe(data[output], layout) for output, layout in job.layouts.items()}
    if any(samples.place[0] != CPU for samples in batches.values()):
        raise TypeError("external_source: with parallel=True, the data must be on the host")
    sizes = {output: _sizes(samples) for output, samples in batches.items()}
    offset = slots.reserve(request.slot, sum(sum(map(_aligned, each)) for each in sizes.values()))
    result = Result(slots.file_size, slots.capacity(request.slot), {})
    for output, samples in batches.items():
        places = []
        for (address, shape), size in zip(samples.items, sizes[output]):
            ctypes.memmove(slots.view.address + offset, address, size)
            places.append((offset, shape))
            offset += _aligned(size)
        result.outputs[output] = samples.spec, places
    return result


def _listen(connection: Connection, requests: queue.SimpleQueue[Any], parent: int) -> None:
    """Keeps the parent from waiting to send, and ends the process if the parent is gone.

    Other children may hold the parent's end of the connection, so its closing would not tell.
    """
    try:
        while os.getppid() == parent:
            if connection.poll(_PARENT_CHECK_SECONDS):
                requests.put(connection.recv())
    finally:
        os._exit(0)


def _reply_to_all(
    connection: Connection,
    requests: Iterable[Request],
    slots: Slots,
    load: Callable[[], list[Job]],
) -> None:
    try:
        jobs = load()
    except Exception as error:
        connection.send(Failure.of(error))
        return
    connection.send(Result(0, 0, {}))
    for request in requests:
        try:
            connection.send(_answer(request, jobs[request.job], slots))
        except Exception as error:
            connection.send(Failure.of(error))


def serve(
    connection: Connection, file: Connection, parent: int, load: Callable[[], list[Job]]
) -> None:
    """Replies once when it is ready, and then to each request in turn, up to one that is None."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(connection, requests, parent), daemon=True).start()
    with contextlib.suppress(ConnectionError):  # the parent has gone
        _reply_to_all(connection, iter(requests.get, None), Slots(file.fileno()), load)
