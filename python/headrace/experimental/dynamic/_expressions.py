"""Python's operators and subscripts on tensors and batches. They mean what they do in a graph."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from ..._indexing import _NewAxis

_NUMBER = object()  # stands in a subscript's pattern for what is fed


def apply(function: Callable[..., Any], *operands: Any) -> Any:
    """Computes a function of DataNodes. It must be the same object from call to call."""
    from ._calls import evaluate  # which itself needs the tensors

    return evaluate(function, function, operands)


def _both_ways(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return (
        lambda self, other: apply(function, self, other),
        lambda self, other: apply(function, other, self),
    )


def _unary(function: Callable[[Any], Any]) -> Any:
    return lambda self: apply(function, self)


class Arithmetic:
    __array_priority__ = 1  # has NumPy leave `array + tensor` to the tensor

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __pow__, __rpow__ = _both_ways(operator.pow)
    __and__, __rand__ = _both_ways(operator.and_)
    __or__, __ror__ = _both_ways(operator.or_)
    __xor__, __rxor__ = _both_ways(operator.xor)
    __lshift__, __rlshift__ = _both_ways(operator.lshift)
    __rshift__, __rrshift__ = _both_ways(operator.rshift)
    __lt__, __gt__ = _both_ways(operator.lt)
    __le__, __ge__ = _both_ways(operator.le)
    __eq__ = _both_ways(operator.eq)[0]
    __ne__ = _both_ways(operator.ne)[0]
    __hash__ = object.__hash__

    __neg__ = _unary(operator.neg)
    __abs__ = _unary(operator.abs)
    __invert__ = _unary(operator.invert)

    def __pos__(self) -> Any:
        return self


def subscript(data: Any, key: Any) -> Any:
    """Indexes each sample. The numbers are fed, so all keys of one pattern share a pipeline."""
    from ._calls import evaluate  # which itself needs the tensors

    numbers = []

    def pattern_of(item: Any) -> Any:
        if item is None or item is Ellipsis or isinstance(item, _NewAxis):
            return item
        if isinstance(item, slice):
            return tuple(map(pattern_of, (item.start, item.stop, item.step)))
        numbers.append(item if isinstance(item, Arithmetic) else operator.index(item))
        return _NUMBER

    pattern = tuple(map(pattern_of, key if isinstance(key, tuple) else [key]))

    def define(node: Any, *fed: Any) -> Any:
        remaining = iter(fed)

        def restore(item: Any) -> Any:
            if isinstance(item, tuple):
                return slice(*map(restore, item))
            return next(remaining) if item is _NUMBER else item

        return node[tuple(map(restore, pattern))]

    return evaluate((subscript, pattern), define, [data, *numbers])
