"""Reads and adjusts the library's limits on input."""

from __future__ import annotations

import operator
from typing import NamedTuple

from . import _native
from ._names import suggestion


class Limit(NamedTuple):
    name: str
    help: str
    value: int
    default: int
    ceiling: int


def table() -> dict[str, Limit]:
    return {limit.name: limit for limit in map(Limit._make, _native.limits())}


def limits(**changes: int) -> dict[str, int]:
    """Sets limits on input, for the whole process, and gives all of them as they were before.

    So ``limits()`` reads them, and ``limits(**before)`` undoes ``before = limits(json_depth=200)``.
    If one change is refused, none is made.
    """
    known = table()
    for name, value in changes.items():
        if name not in known:
            raise TypeError(f"there is no limit named {name!r}{suggestion(name, list(known))}")
        if not 1 <= operator.index(value) <= known[name].ceiling:
            raise ValueError(
                f"the limit {name} must be from 1 to {known[name].ceiling}, not {value}"
            )
    for name, value in changes.items():
        _native.set_limit(name, value)
    return {name: limit.value for name, limit in known.items()}
