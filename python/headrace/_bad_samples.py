"""The samples that a pipeline could not use, and the warnings about them."""

from __future__ import annotations

import time
from typing import NamedTuple

from . import _native
from ._log import logger
from ._notices import warn
from ._text import printable

_FIRST_WARNINGS = 5
_SECONDS_BETWEEN_WARNINGS = 60


class BadSample(NamedTuple):
    """A sample that could not be read or decoded."""

    source: str  # the file, and the member or record in it
    reason: str


def listed(native: _native.Pipeline, first: int = 0) -> list[BadSample]:
    return [BadSample(*pair) for pair in native.bad_samples(first)]


class Warner:
    """Names the first few replaced samples, and from then on gives a count now and then."""

    def __init__(self, native: _native.Pipeline) -> None:
        self._native = native
        self._seen = 0
        self._last_warning = 0.0

    def look(self) -> None:
        for sample in listed(self._native, self._seen):
            self._seen += 1
            logger.info("replaced the bad sample %s: %s", *map(printable, sample))
            now = time.monotonic()
            if (
                self._seen > _FIRST_WARNINGS
                and now - self._last_warning < _SECONDS_BETWEEN_WARNINGS
            ):
                continue
            self._last_warning = now
            message = f"replaced the bad sample {sample.source}: {sample.reason}"
            if self._seen >= _FIRST_WARNINGS:
                message += (
                    f" ({self._seen} so far; bad_samples() lists them all, "
                    f"and at most one a minute gets a warning)"
                )
            warn(message)
