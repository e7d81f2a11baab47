"""Warnings and messages that point at the user's own line."""

from __future__ import annotations

import inspect
import warnings
from types import FrameType


def _user_frame() -> tuple[FrameType | None, int]:
    """The innermost frame outside this package, and how far it is from this one."""
    frame = inspect.currentframe()
    distance = 0
    while frame and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        frame = frame.f_back
        distance += 1
    return frame, distance


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    warnings.warn(message, category, stacklevel=_user_frame()[1])


def user_line() -> str | None:
    """Where the user's code called into this package, as "file:line"."""
    frame = _user_frame()[0]
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else None
