"""Where DALI's programs find ``NumbaFunction``."""

from ._numba_function import NumbaFunction

__all__ = ["NumbaFunction"]
