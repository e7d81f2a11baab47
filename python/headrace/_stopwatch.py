"""What the library cannot time: Python's callbacks, and when batches reach their consumer."""

from __future__ import annotations

import time
from collections import Counter
from typing import Any, NamedTuple

from . import _native

ITER_SETUP = "iter_setup"
MOST_TRACE_EVENTS = 1_000_000


class Reading(NamedTuple):
    """All totals at one moment."""

    nanoseconds: int  # when the latest batch was given
    processor_seconds: float
    run: tuple[Any, ...]
    operators: list[tuple[Any, ...]]
    callbacks: dict[str, int]


class Stopwatch:
    def __init__(self, native: _native.Pipeline) -> None:
        self._native = native
        self._latest_batch = time.monotonic_ns()
        self._callbacks: Counter[str] = Counter()
        self.first: Reading | None = None  # once the first batch, with its start-up, is over
        self.spans: list[tuple[str, int, int]] | None = None  # of callbacks, during a trace

    def charge(self, callback: str, since: int) -> None:
        now = time.monotonic_ns()
        self._callbacks[callback] += now - since
        if self.spans is not None and len(self.spans) < MOST_TRACE_EVENTS:
            self.spans.append((callback, since, now))

    def note_batch(self) -> None:
        self._latest_batch = time.monotonic_ns()
        if self.first is None:
            self.first = self.read()

    def read(self) -> Reading:
        totals = self._native.statistics()
        return Reading(self._latest_batch, time.process_time(), *totals, dict(self._callbacks))
