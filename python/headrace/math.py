"""Element-wise functions of DataNodes, numbers and arrays.

These and Python's operators broadcast as NumPy does, and run on the GPU if an operand is there.
The result has the operands' common type, in which Python's numbers count as int32 and float32.
``/`` and all functions but abs, min, max, clamp and pow turn integers into float32. Integers wrap,
``//`` and ``%`` truncate towards zero, and an integer divided by zero is 0.
"""

from __future__ import annotations

from typing import Any

from ._arithmetic import apply as _apply
from .data_node import DataNode

__all__ = [
    "abs",
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "ceil",
    "clamp",
    "cos",
    "cosh",
    "exp",
    "fabs",
    "floor",
    "fpow",
    "log",
    "log2",
    "log10",
    "max",
    "min",
    "pow",
    "rsqrt",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
]


def abs(input: Any) -> DataNode:
    """The magnitude, in the input's own type."""
    return _apply("abs", input)


def fabs(input: Any) -> DataNode:
    """The magnitude, as a float."""
    return _apply("fabs", input)


def floor(input: Any) -> DataNode:
    """Rounds down, giving a float."""
    return _apply("floor", input)


def ceil(input: Any) -> DataNode:
    """Rounds up, giving a float."""
    return _apply("ceil", input)


def sqrt(input: Any) -> DataNode:
    """The square root."""
    return _apply("sqrt", input)


def rsqrt(input: Any) -> DataNode:
    """One over the square root."""
    return _apply("rsqrt", input)


def cbrt(input: Any) -> DataNode:
    """The cube root."""
    return _apply("cbrt", input)


def exp(input: Any) -> DataNode:
    """The number e raised to the input."""
    return _apply("exp", input)


def log(input: Any) -> DataNode:
    """The natural logarithm."""
    return _apply("log", input)


def log2(input: Any) -> DataNode:
    """The logarithm to base 2."""
    return _apply("log2", input)


def log10(input: Any) -> DataNode:
    """The logarithm to base 10."""
    return _apply("log10", input)


def sin(input: Any) -> DataNode:
    """The sine of an angle in radians."""
    return _apply("sin", input)


def cos(input: Any) -> DataNode:
    """The cosine of an angle in radians."""
    return _apply("cos", input)


def tan(input: Any) -> DataNode:
    """The tangent of an angle in radians."""
    return _apply("tan", input)


def asin(input: Any) -> DataNode:
    """The inverse sine, in radians."""
    return _apply("asin", input)


def acos(input: Any) -> DataNode:
    """The inverse cosine, in radians."""
    return _apply("acos", input)


def atan(input: Any) -> DataNode:
    """The inverse tangent, in radians."""
    return _apply("atan", input)


def sinh(input: Any) -> DataNode:
    """The hyperbolic sine."""
    return _apply("sinh", input)


def cosh(input: Any) -> DataNode:
    """The hyperbolic cosine."""
    return _apply("cosh", input)


def tanh(input: Any) -> DataNode:
    """The hyperbolic tangent."""
    return _apply("tanh", input)


def asinh(input: Any) -> DataNode:
    """The inverse hyperbolic sine."""
    return _apply("asinh", input)


def acosh(input: Any) -> DataNode:
    """The inverse hyperbolic cosine."""
    return _apply("acosh", input)


def atanh(input: Any) -> DataNode:
    """The inverse hyperbolic tangent."""
    return _apply("atanh", input)


def atan2(x: Any, y: Any) -> DataNode:
    """The angle whose tangent is ``x / y``, from -pi to pi. The numerator comes first."""
    return _apply("atan2", x, y)


def min(left: Any, right: Any) -> DataNode:
    """The smaller operand; ``right`` where either is NaN."""
    return _apply("min", left, right)


def max(left: Any, right: Any) -> DataNode:
    """The larger operand; ``right`` where either is NaN."""
    return _apply("max", left, right)


def clamp(value: Any, lo: Any, hi: Any) -> DataNode:
    """Raises ``value`` to at least ``lo``, then lowers it to at most ``hi``."""
    return _apply("clamp", value, lo, hi)


def pow(base: Any, exponent: Any) -> DataNode:
    """As ``base ** exponent``. Integers give an integer, which is 0 for a negative exponent."""
    return _apply("pow", base, exponent)


def fpow(base: Any, exponent: Any) -> DataNode:
    """As ``base ** exponent``, but always as a float."""
    return _apply("fpow", base, exponent)
