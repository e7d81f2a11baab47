"""Times a stream of batches, without crediting work that was done before the clock started."""

from __future__ import annotations

import math
import multiprocessing
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from bench import cuda
from bench.loader import Loader

WARM_UP_SHARE = 0.4  # of the timed window
MIN_BATCHES = 4

Synchronize = Callable[[], None]


@dataclass(frozen=True)
class Window:
    batches_per_second: float
    busy_cores: float


def _process_ids() -> list[int | None]:
    return [os.getpid(), *(child.pid for child in multiprocessing.active_children())]


def _cpu_seconds() -> float:
    """User and system time of this process and its workers."""
    ticks = 0
    for pid in _process_ids():
        after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2]
        user, system = after_name.split()[11:13]
        ticks += int(user) + int(system)
    return ticks / os.sysconf("SC_CLK_TCK")


def host_mib() -> float:
    """Resident memory of this process and its workers, with shared pages counted once."""
    kib = 0
    for pid in _process_ids():
        lines = Path(f"/proc/{pid}/smaps").read_bytes().splitlines()
        kib += sum(int(line.split()[1]) for line in lines if line.startswith(b"Pss:"))
    return kib / 1024


def memory(on_gpu: bool) -> dict[str, float]:
    figures = {"host_mib": host_mib()}
    if on_gpu:
        figures["gpu_mib"] = cuda.used_mib()
    return figures


def _consume(loader: Loader, at_least: int, seconds: float) -> int:
    """Takes whole bursts of batches, until both bounds are met."""
    deadline = time.perf_counter() + seconds
    count = 0
    while count < at_least or time.perf_counter() < deadline:
        for _ in range(loader.period):
            loader.next()
        count += loader.period
    return count


def steady(loader: Loader, seconds: float, synchronize: Synchronize) -> Window:
    """Empties the prefetch queue, then times a window.

    The GPU is waited for at both ends, so as much is finished ahead at one as at the other.
    """
    _consume(loader, loader.ahead + 1, seconds * WARM_UP_SHARE)
    synchronize()
    cpu_start, start = _cpu_seconds(), time.perf_counter()
    count = _consume(loader, MIN_BATCHES, seconds)
    synchronize()
    elapsed = time.perf_counter() - start
    return Window(count / elapsed, (_cpu_seconds() - cpu_start) / elapsed)


def first_epoch(
    loader: Loader, batches: int, synchronize: Synchronize, limit: float = math.inf
) -> tuple[float, Window]:
    """Gives the time at which a fresh loader's first batch came, and a window over its first epoch.

    An epoch can be neither warmed up nor made longer, so the rate is the better of two lower
    bounds: from the first batch on, less all that may have been prefetched by then; and every
    batch, from before any work began.
    """
    start = time.perf_counter()
    loader.next()
    cpu_first, first = _cpu_seconds(), time.perf_counter()
    count = 1
    while count < batches and time.perf_counter() - first < limit:
        loader.next()
        count += 1
    synchronize()
    end = time.perf_counter()
    rate = max((count - 1 - loader.ahead) / (end - first), count / (end - start))
    return first, Window(rate, (_cpu_seconds() - cpu_first) / (end - first))
