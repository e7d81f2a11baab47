"""How the sources of parallel external sources reach worker processes that are not forked."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

__all__ = ["pickle_by_value"]

_FunctionT = TypeVar("_FunctionT", bound=Callable[..., Any])
_BY_VALUE = "_headrace_pickle_by_value"


def pickle_by_value(fun: _FunctionT) -> _FunctionT:
    """Marks a global function, so that a worker gets its code and does not import it by name."""
    if not inspect.isfunction(fun):
        raise TypeError(f"pickle_by_value takes a function, not {type(fun).__name__}")
    setattr(fun, _BY_VALUE, True)
    return fun
