"""Python's operators on DataNodes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from . import types

if TYPE_CHECKING:
    from .data_node import DataNode

_INT32 = np.iinfo(np.int32)
_Node = TypeVar("_Node")


def _operand(value: Any) -> Any:
    """Keeps an integer scalar from narrowing to int32 where that would lose its type or value."""
    if isinstance(value, np.integer):
        return types.ScalarConstant(value, types.to_dali_type(value.dtype))
    if isinstance(value, int) and not _INT32.min <= value <= _INT32.max:
        return types.ScalarConstant(value, types.INT64)
    return value


def apply(function: str, *operands: Any) -> DataNode:
    """Adds a node for one function. It runs on the GPU if an operand is there."""
    from ._graph import call_operator, constant  # which itself needs DataNode

    inputs = [_operand(value) for value in operands]
    if any(isinstance(value, Arithmetic) and value.device == "gpu" for value in inputs):
        # Made on the host, an array would be uploaded for each sample.
        inputs = [constant(x, device="gpu") if isinstance(x, np.ndarray) else x for x in inputs]
    return call_operator("_arithmetic", *inputs, function=function)


def _unary(function: str) -> Callable[[Arithmetic], DataNode]:
    return lambda self: apply(function, self)


def _binary(function: str) -> Callable[[Arithmetic, Any], DataNode]:
    return lambda self, other: apply(function, self, other)


def _reflected(function: str) -> Callable[[Arithmetic, Any], DataNode]:
    return lambda self, other: apply(function, other, self)


class Arithmetic:
    """The operators of DataNode. ``headrace.math`` describes their types and results."""

    device: str

    # Has NumPy leave `array + node` to the node, rather than add the node to each element.
    __array_ufunc__ = None

    __add__, __radd__ = _binary("add"), _reflected("add")
    __sub__, __rsub__ = _binary("subtract"), _reflected("subtract")
    __mul__, __rmul__ = _binary("multiply"), _reflected("multiply")
    __truediv__, __rtruediv__ = _binary("divide"), _reflected("divide")
    __floordiv__, __rfloordiv__ = _binary("quotient"), _reflected("quotient")
    __mod__, __rmod__ = _binary("remainder"), _reflected("remainder")
    __pow__, __rpow__ = _binary("pow"), _reflected("pow")
    __and__, __rand__ = _binary("and"), _reflected("and")
    __or__, __ror__ = _binary("or"), _reflected("or")
    __xor__, __rxor__ = _binary("xor"), _reflected("xor")
    __lshift__, __rlshift__ = _binary("shift_left"), _reflected("shift_left")
    __rshift__, __rrshift__ = _binary("shift_right"), _reflected("shift_right")

    __neg__ = _unary("negate")
    __abs__ = _unary("abs")
    __invert__ = _unary("invert")

    __eq__ = _binary("equal")  # type: ignore[assignment]
    __ne__ = _binary("not_equal")  # type: ignore[assignment]
    __lt__ = _binary("less")
    __le__ = _binary("less_equal")
    __gt__ = _binary("greater")
    __ge__ = _binary("greater_equal")
    __hash__ = object.__hash__

    def __pos__(self: _Node) -> _Node:
        return self
