"""A choice among many functions, for each sample."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ...data_node import DataNode


def select(
    ops: Sequence[Callable[..., Any]], selected_op_idx: DataNode, *op_args: Any, **op_kwargs: Any
) -> Any:
    """Gives each sample the result of ``ops[selected_op_idx](*op_args, **op_kwargs)``.

    An index that is out of range picks the nearer end.
    """
    if not ops:
        raise ValueError("select needs at least one function to choose from")

    def among(first: int, end: int) -> Any:
        if end - first == 1:
            return ops[first](*op_args, **op_kwargs)
        middle = (first + end) // 2
        return among(first, middle) if selected_op_idx < middle else among(middle, end)

    return among(0, len(ops))
