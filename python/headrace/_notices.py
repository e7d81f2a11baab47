"""Warnings and messages that point at the user's own line."""

from __future__ import annotations

import contextlib
import inspect
import warnings
from collections.abc import Iterator
from types import FrameType

_AT = "\n  at "  # as in the library's messages


class UnknownName(KeyError):
    """A KeyError, as DALI raises, whose message is printed as it is."""

    __str__ = Exception.__str__


def _is_ours(frame: FrameType) -> bool:
    module = frame.f_globals.get("__name__", "")
    return bool(module == "contextlib" or module.startswith(f"{__package__}."))


def _user_frame() -> tuple[FrameType | None, int]:
    """The innermost frame outside this package, and how far it is from this one."""
    frame = inspect.currentframe()
    distance = 0
    while frame and _is_ours(frame):
        frame = frame.f_back
        distance += 1
    return frame, distance


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    warnings.warn(message, category, stacklevel=_user_frame()[1])


def user_line() -> str | None:
    """Where the user's code called into this package, as "file:line"."""
    frame = _user_frame()[0]
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else None


def at(line: str | None) -> str:
    """The end of a message that points at a line."""
    return f"{_AT}{line}" if line else ""


def without_line(error: Exception) -> str:
    """The message, for a user who wrote no program."""
    return str(error).partition(_AT)[0]


@contextlib.contextmanager
def located() -> Iterator[None]:
    """Ends the message of a wrong call with the user's line, unless it has one."""
    try:
        yield
    except (TypeError, ValueError, UnknownName) as error:
        if len(error.args) == 1 and _AT not in str(error):
            error.args = (f"{error}{at(user_line())}",)
        raise
