"""Runs users' Python functions for the library, which calls from a thread of its own."""

from __future__ import annotations

import itertools
import re
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from . import _graph, _native
from ._frameworks import Framework, Place
from ._intake import Intake
from ._schema import GPU

_functions: weakref.WeakValueDictionary[int, Function] = weakref.WeakValueDictionary()
_numbers = itertools.count()

# The library passes on only a failure's message, so that says where the exception is kept.
_MESSAGE = "function {} raised exception {}"
_MESSAGE_PATTERN = re.compile("python_function: " + _MESSAGE.format(r"(\d+)", r"(\d+)"))


class Function:
    """The function of one node. The library can call it by its number while the node holds it."""

    def __init__(
        self,
        function: Callable[..., Any],
        framework: Framework,
        takes_batches: bool,
        layouts: Sequence[str],
    ) -> None:
        self._function = function
        self._framework = framework
        self._takes_batches = takes_batches
        self._layouts = layouts
        self._intakes: dict[tuple[int, int], Intake] = {}
        self._pipelines = [weakref.proxy(pipeline) for pipeline in _graph.scopes.stack[-1:]]
        self.failures: dict[int, BaseException] = {}
        self._register()

    def _register(self) -> None:
        self.number = next(_numbers)
        _functions[self.number] = self

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has a number of its own, and belongs to no pipeline until it is adopted."""
        return Function, (self._function, self._framework, self._takes_batches, self._layouts)

    def adopt(self, pipeline: Any) -> None:
        self._pipelines = self._pipelines or [weakref.proxy(pipeline)]

    def imitate(self, other: Function) -> None:
        """From now on, calls what the other would. Debug mode makes a new one for each batch."""
        self._function, self._framework = other._function, other._framework

    def _split(self, result: Any) -> Sequence[Any]:
        """What one call returned, with an item for each output."""
        count = len(self._layouts)
        if isinstance(result, tuple):
            if len(result) != count:
                raise ValueError(f"num_outputs is {count}, but the function gave {len(result)}")
            return result
        if count != (0 if result is None else 1):
            expected = {0: "None", 1: "its output"}.get(count, "a tuple")
            raise TypeError(
                f"num_outputs is {count}, so the function must return {expected}, "
                f"not {type(result).__name__}"
            )
        return [result] * count

    def _call(self, inputs: Sequence[list[Any]], size: int) -> Sequence[Any]:
        function = self._function
        if self._takes_batches:
            return self._split(function(*inputs))
        results = [function(*each) for each in (zip(*inputs) if inputs else [()] * size)]
        return list(zip(*map(self._split, results)))

    def _intake(self, place: Place) -> Intake:
        if place[:2] not in self._intakes:
            self._intakes[place[:2]] = Intake(place.device == GPU, max(place.gpu_id, 0))
        return self._intakes[place[:2]]

    def run(self, batches: list[_native.Batch], size: int, place: Place) -> list[_native.Batch]:
        framework, intake = self._framework, self._intake(place)
        _graph.scopes.stack[:] = self._pipelines
        with framework.working_on(place) as stream:
            outputs = self._call([framework.lend(batch) for batch in batches], size)
            likes = itertools.chain(batches, itertools.repeat(None))
            layouts = [
                given or framework.default_layout(data, like)
                for data, given, like in zip(outputs, self._layouts, likes)
            ]
            return [
                intake.take(framework.receive(data), layout, stream)[0]
                for data, layout in zip(outputs, layouts)
            ]


def _run(
    number: int, batches: list[_native.Batch], size: int, place: tuple[int, int, int]
) -> list[_native.Batch] | bytes:
    function = _functions.get(number)
    if function is None:
        return b"its function no longer exists"
    try:
        return function.run(batches, size, Place(*place))
    except BaseException as error:
        token = next(_numbers)
        function.failures[token] = error
        return _MESSAGE.format(number, token).encode()


def cause_of(error: Exception) -> BaseException:
    """The exception of the function that made a batch fail; or else ``error`` itself."""
    match = _MESSAGE_PATTERN.search(str(error))
    function = _functions.get(int(match[1])) if match else None
    return function.failures.pop(int(match[2]), error) if match and function else error


_native.set_function_runner(_run)
