"""The operators of the Numba plugin, as functions."""

from . import experimental

__all__ = ["experimental"]
