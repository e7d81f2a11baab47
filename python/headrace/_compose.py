"""``ops.Compose``."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any


class Compose:
    """Chains operator objects, or any functions of DataNodes: each takes the outputs of the last.

    The keyword arguments of a call go to the first.
    """

    def __init__(self, op_list: Iterable[Callable[..., Any]]) -> None:
        self._steps = list(op_list)
        if not self._steps:
            raise ValueError("Compose needs at least one operator")

    def __call__(self, *inputs: Any, **arguments: Any) -> Any:
        first, *others = self._steps
        result = first(*inputs, **arguments)
        for step in others:
            result = step(*result) if isinstance(result, (list, tuple)) else step(result)
        return result
