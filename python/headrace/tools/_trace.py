"""Records what each thread did and when, in the JSON that Perfetto opens."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .._files import write_atomically
from .._notices import warn
from .._stopwatch import MOST_TRACE_EVENTS

if TYPE_CHECKING:
    from ..pipeline import Pipeline

# As in include/headrace/statistics.h.
_CONSUMER = -2
_THREADS = {_CONSUMER: "consumer", -1: "Python functions", -3: "GPU (one batch in sixteen)"}
_ACTIVITIES = {-1: "gathering and launching", -2: "waiting for a batch"}
_FIRST_WORKER_ID = 4  # so that all threads have positive numbers
_NANOSECONDS_PER_MICROSECOND = 1000


def _span(name: str, thread: int, begin: int, end: int, **details: Any) -> dict[str, Any]:
    return {
        "name": name,
        "ph": "X",
        "pid": os.getpid(),
        "tid": thread + _FIRST_WORKER_ID,
        "ts": begin / _NANOSECONDS_PER_MICROSECOND,
        "dur": (end - begin) / _NANOSECONDS_PER_MICROSECOND,
        "args": details,
    }


def _title(kind: str, name: str, **where: int) -> dict[str, Any]:
    return {"name": kind, "ph": "M", "pid": os.getpid(), **where, "args": {"name": name}}


def _events(pipeline: Pipeline) -> Iterator[dict[str, Any]]:
    names = {place: node.operator.name for place, node in enumerate(pipeline._whole_graph().nodes)}
    names.update(_ACTIVITIES)
    recorded = pipeline._engine.trace_events()
    if len(recorded) == MOST_TRACE_EVENTS:
        warn(f"the trace holds only its first {MOST_TRACE_EVENTS:,} events")
    yield _title("process_name", "Headrace")
    for thread in sorted({event[1] for event in recorded}):
        name = _THREADS.get(thread, f"worker {thread}")
        yield _title("thread_name", name, tid=thread + _FIRST_WORKER_ID)
    for node, thread, step, begin, end in recorded:
        yield _span(names[node], thread, begin, end, batch=step)
    for source, begin, end in pipeline._scheduler.stopwatch.spans or ():
        yield _span("callback", _CONSUMER, begin, end, source=source)


@contextlib.contextmanager
def tracing(pipeline: Pipeline, path: str | os.PathLike[str]) -> Iterator[None]:
    stopwatch = pipeline._scheduler.stopwatch
    if stopwatch.spans is not None:
        raise RuntimeError("this pipeline is being traced already")
    stopwatch.spans = []
    pipeline._engine.trace(MOST_TRACE_EVENTS)
    try:
        yield
    finally:
        pipeline._engine.trace(0)
        events = ",\n".join(map(json.dumps, _events(pipeline)))
        stopwatch.spans = None
        write_atomically(path, f'{{"traceEvents": [\n{events}\n]}}\n'.encode())
