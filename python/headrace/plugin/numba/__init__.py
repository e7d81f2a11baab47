"""Operators that Numba compiles."""

from . import experimental, fn

__all__ = ["experimental", "fn"]
