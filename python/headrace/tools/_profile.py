"""Runs a pipeline or a loader for a while, to see what bounds it."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..pipeline import Pipeline
from ._statistics import Statistics

if TYPE_CHECKING:
    from ..loader import Loader

_FEWEST_BATCHES = 8  # twice what is prefetched by default


def _epoch(source: Pipeline | Loader) -> Iterator[Any]:
    if not isinstance(source, Pipeline):
        yield from source
        return
    with contextlib.suppress(StopIteration):
        while True:
            yield source.run()
    source.reset()


def _batches(source: Pipeline | Loader) -> Iterator[Any]:
    """One epoch after another, until one is empty."""
    while True:
        is_empty = True
        for batch in _epoch(source):
            is_empty = False
            yield batch
        if is_empty:
            return


def profile(
    source: Pipeline | Loader,
    seconds: float = 5,
    *,
    step_seconds: float = 0,
    trace: str | os.PathLike[str] | None = None,
    progress: bool = False,
) -> Statistics:
    """Takes batches from a pipeline or a loader, and gives their statistics.

    A pause of ``step_seconds`` after each batch stands in for the model. ``trace`` names a file
    for Perfetto. ``progress`` shows a bar, if the standard error is a terminal.
    """
    from tqdm import tqdm

    batches = _batches(source)
    if next(batches, None) is None:
        raise ValueError("the pipeline gave no batch")
    layout = "{percentage:3.0f}%|{bar}|"
    bar = tqdm(total=seconds, bar_format=layout, leave=False, disable=None if progress else True)
    with bar, contextlib.nullcontext() if trace is None else source.trace(trace):
        before, start = source.stats(), time.monotonic()
        time.sleep(step_seconds)
        for count, _ in enumerate(batches, start=1):
            elapsed = time.monotonic() - start
            if elapsed >= seconds and count >= _FEWEST_BATCHES:
                break
            bar.update(min(elapsed, seconds) - bar.n)
            if step_seconds:
                time.sleep(step_seconds)
        return source.stats(since=before)
