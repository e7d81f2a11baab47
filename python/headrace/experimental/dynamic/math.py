"""The functions of ``headrace.math``, for tensors and batches."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

from ... import math as _graph_math
from ._expressions import apply as _apply

__all__ = list(_graph_math.__all__)


def _eager(function: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(function)

    @functools.wraps(function, assigned=("__name__", "__qualname__", "__doc__"))
    def compute(*operands: Any, **named: Any) -> Any:
        return _apply(function, *signature.bind(*operands, **named).args)

    return compute


globals().update({name: _eager(getattr(_graph_math, name)) for name in __all__})
