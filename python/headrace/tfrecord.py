"""Descriptions of the features in a TFRecord file, under DALI's names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

__all__ = ["Feature", "FixedLenFeature", "VarLenFeature", "float32", "int64", "string"]

int64, string, float32 = range(3)


@dataclass(frozen=True)
class Feature:
    """``shape`` is that of the whole value if ``is_fixed``, and else that of each of its items."""

    is_fixed: bool
    shape: tuple[int, ...]
    dtype: int
    default_value: Any


def FixedLenFeature(shape: Sequence[int], dtype: int, default_value: Any) -> Feature:
    """A feature that has the same shape in every record."""
    return Feature(True, tuple(shape), dtype, default_value)


def VarLenFeature(*arguments: Any) -> Feature:
    """A feature of any length, from ``(dtype, default_value)``, perhaps after an item's shape."""
    *shape, dtype, default_value = arguments
    return Feature(False, tuple(*shape), dtype, default_value)
