"""What rewritten code calls. Where no condition is a DataNode, each does what Python would."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from .._graph import scopes
from ..data_node import DataNode
from .branches import Fork
from .conversion import convert

__all__ = ["Frame", "both", "choose", "compare", "convert", "either", "negate", "read"]

_Lazy = Callable[[], Any]


class _Unusable:
    """Stands in a variable that has no one value. That is an error only if it is read."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def __repr__(self) -> str:
        return f"<{self.reason}>"


def read(value: Any) -> Any:
    if type(value) is _Unusable:
        raise RuntimeError(value.reason)
    return value


class _Statement:
    """One run of an ``if``. ``variables`` reads each that its blocks assign to, by name."""

    def __init__(self, condition: Any, variables: Mapping[str, _Lazy], frame: Frame) -> None:
        self.forks = isinstance(condition, DataNode)
        self.runs_body = self.forks or bool(condition)
        self.runs_else = self.forks or not self.runs_body
        if self.forks:
            self.fork = Fork(condition)
            self.line = self.fork.line
            self._variables = variables
            self._frame = frame
            self._values = self._read_all()
            frame.unfinished.append(self)
            scopes.branch = self.fork.taken

    def _read(self, name: str) -> Any:
        try:
            return self._variables[name]()
        except (NameError, AttributeError, LookupError):
            return _Unusable(f"{name} is not set in both branches of the if at {self.line}")

    def _read_all(self) -> list[Any]:
        return [self._read(name) for name in self._variables]

    def switch(self) -> list[Any]:
        """Goes from the body to the else block, and gives the values from before the body."""
        self._frame.check_finished(self)
        before, self._values = self._values, self._read_all()
        scopes.branch = self.fork.not_taken
        return before

    def _merge(self, name: str, first: Any, second: Any) -> Any:
        for value in (first, second):
            if type(value) is _Unusable:
                return value
        try:
            return self.fork.merge(first, second)
        except TypeError as error:
            return _Unusable(f"the if at {self.line} cannot choose {name} for each sample: {error}")

    def finish(self) -> list[Any]:
        """Gives the merged values."""
        self._frame.check_finished(self)
        self._frame.unfinished.pop()
        scopes.branch = self.fork.parent
        return list(map(self._merge, self._variables, self._values, self._read_all()))


class Frame:
    """Surrounds one call of a function, to notice a branch that was left by a jump."""

    def __init__(self) -> None:
        self.unfinished: list[_Statement] = []

    def begin(self, condition: Any, variables: Mapping[str, _Lazy]) -> _Statement:
        return _Statement(condition, variables, self)

    def check_finished(self, but: _Statement | None = None) -> None:
        if self.unfinished and self.unfinished[-1] is not but:
            raise RuntimeError(
                f"the if at {self.unfinished[-1].line} decides for each sample, so break or an "
                "exception cannot leave it; return and continue can, where they end one of its "
                "blocks and it is not inside another statement that goes on"
            )

    def __enter__(self) -> Frame:
        return self

    def __exit__(self, exception_type: type | None, *details: object) -> None:
        if self.unfinished:
            scopes.branch = self.unfinished[0].fork.parent
        if exception_type is None:
            self.check_finished()


def choose(condition: Any, if_true: _Lazy, if_false: _Lazy) -> Any:
    if not isinstance(condition, DataNode):
        return if_true() if condition else if_false()
    fork = Fork(condition)
    try:
        scopes.branch = fork.taken
        first = if_true()
        scopes.branch = fork.not_taken
        second = if_false()
    finally:
        scopes.branch = fork.parent
    return fork.merge(first, second)


def both(left: Any, right: _Lazy) -> Any:
    return choose(left, right, lambda: left)


def either(left: Any, right: _Lazy) -> Any:
    return choose(left, lambda: left, right)


def negate(value: Any) -> Any:
    return choose(value, lambda: False, lambda: True)


def compare(left: Any, *links: tuple[Callable[[Any, Any], Any], _Lazy]) -> Any:
    """A chain such as ``a < b < c``. Each link is a comparison and its right side."""
    (holds, operand), *rest = links
    right = operand()
    result = holds(left, right)
    return both(result, lambda: compare(right, *rest)) if rest else result
