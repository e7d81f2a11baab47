"""Where DALI's programs find ``numba_function``."""

from .._numba_function import numba_function

__all__ = ["numba_function"]
