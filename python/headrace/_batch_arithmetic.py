"""Python's operators on tensor lists, computed at once by a pipeline of one expression."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any


def _evaluate(function: Callable[..., Any], *operands: Any) -> Any:
    from ._external_source import external_source  # these need the tensor lists themselves
    from .pipeline import Pipeline

    batches: dict[str, Any] = {
        f"operand_{index}": operand
        for index, operand in enumerate(operands)
        if isinstance(operand, BatchArithmetic)
    }
    gpu_id = next((each.device_id() for each in batches.values() if each._on_gpu), None)
    device = "cpu" if gpu_id is None else "gpu"
    with Pipeline(max(map(len, batches.values())), 1, gpu_id, prefetch_queue_depth=1) as pipeline:
        nodes = [
            external_source(name=f"operand_{index}", device=device)
            if isinstance(operand, BatchArithmetic)
            else operand
            for index, operand in enumerate(operands)
        ]
        pipeline.set_outputs(function(*nodes))
    return pipeline.run(**batches)[0]


def _both_ways(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return (
        lambda self, other: _evaluate(function, self, other),
        lambda self, other: _evaluate(function, other, self),
    )


class BatchArithmetic:
    """Types and results are those of the same expression in a graph."""

    __array_priority__ = 1  # has NumPy leave `array + batch` to the batch

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __pow__, __rpow__ = _both_ways(operator.pow)
    __and__, __rand__ = _both_ways(operator.and_)
    __or__, __ror__ = _both_ways(operator.or_)
    __xor__, __rxor__ = _both_ways(operator.xor)

    def __neg__(self) -> Any:
        return _evaluate(operator.neg, self)
