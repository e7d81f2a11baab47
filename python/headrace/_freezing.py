"""Pickles sources for the worker processes that are not forked."""

from __future__ import annotations

import functools
import io
import pickle
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

import cloudpickle

from .pickling import _BY_VALUE


def _is_global_of_main_script(value: Any) -> bool:
    main = sys.modules["__main__"]
    return hasattr(main, "__file__") and getattr(main, value.__qualname__, None) is value


def _without_name(function: FunctionType) -> FunctionType:
    copy = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    copy.__qualname__ = f"<by value>.{function.__qualname__}"
    vars(copy).update(vars(function))
    return copy


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Sends lambdas and closures by value. A worker has the globals of the main script."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType) and getattr(value, _BY_VALUE, False):
            return super().reducer_override(_without_name(value))
        if isinstance(value, (FunctionType, type)) and _is_global_of_main_script(value):
            return NotImplemented
        return super().reducer_override(value)


def freeze(value: Any, pickler: Any) -> Callable[[], Any]:
    """A function that can be pickled, and that gives a copy of the value.

    ``pickler`` is None, has ``dumps`` and ``loads``, or is a tuple of that and their keywords.
    """
    if pickler is None:
        file = io.BytesIO()
        _Pickler(file).dump(value)
        return functools.partial(pickle.loads, file.getvalue())
    given: list[Any] = list(pickler) if isinstance(pickler, (tuple, list)) else [pickler]
    given += [None, None]
    module, for_dumps, for_loads = given[:3]
    if not (hasattr(module, "dumps") and hasattr(module, "loads")):
        raise ValueError(f"py_callback_pickler needs dumps and loads, which {module!r} lacks")
    pickled = module.dumps(value, **(for_dumps or {}))
    return functools.partial(module.loads, pickled, **(for_loads or {}))
