"""Lets Ctrl-C end the wait for a long call of the library."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_SIGNAL_CHECK_SECONDS = 0.05  # a signal that another thread takes wakes no wait


def call_interruptibly(function: Callable[..., Result], *arguments: object) -> Result:
    """Makes the call on another thread, as only Python's own waits give way to a signal.

    An interrupted call runs to its end there, and its result is dropped. It holds up no exit.
    """
    main = threading.main_thread()
    if threading.current_thread() is not main or not main.is_alive():
        return function(*arguments)  # no signal comes here, and at exit no thread can start
    results: list[Result] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(function(*arguments))
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=run, name="headrace-build", daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(_SIGNAL_CHECK_SECONDS)
    if errors:
        raise errors.pop()
    return results.pop()
