"""The ``source`` of an external_source, in each of the forms that it may have."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .types import BatchInfo, SampleInfo

_CYCLE_POLICIES = {
    None: "no",
    False: "no",
    "no": "no",
    True: "quiet",
    "quiet": "quiet",
    "raise": "raise",
}


class _IterableSource:
    """Gives an item of an iterable, or of a generator function, with each call."""

    def __init__(self, source: Any, cycle: str) -> None:
        self._source = source
        self._cycle = cycle
        self._items: Iterator[Any] | None = None

    def restarted(self) -> _IterableSource:
        return _IterableSource(self._source, self._cycle)

    def _start(self) -> Iterator[Any]:
        source = self._source
        items: Iterator[Any] = iter(source() if _is_generator_function(source) else source)
        return items

    def __call__(self) -> Any:
        if self._items is None:
            self._items = self._start()
        try:
            return next(self._items)
        except StopIteration:
            if self._cycle == "no":
                raise
            if self._cycle == "raise":
                self._items = None
                raise
        self._items = self._start()
        return next(self._items)


def _is_generator_function(source: Any) -> bool:
    """Whether calling it gives a generator, as an object's ``__call__`` may."""
    return callable(source) and any(map(inspect.isgeneratorfunction, (source, source.__call__)))


def _cycle_policy(cycle: bool | str | None) -> str:
    if cycle not in _CYCLE_POLICIES:
        raise ValueError(f"cycle must be a bool, 'no', 'quiet' or 'raise', not {cycle!r}")
    return _CYCLE_POLICIES[cycle]


def _takes_position(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(None)
    except (TypeError, ValueError):  # ValueError: a built-in function without a signature
        return False
    return True


def _as_callable(source: Any, cycle: bool | str | None) -> Callable[..., Any]:
    policy = _cycle_policy(cycle)
    if inspect.isgenerator(source) and policy != "no":
        raise TypeError("a generator cannot start again: to cycle, give the generator function")
    is_indexed = hasattr(type(source), "__getitem__") and not callable(source)
    if hasattr(type(source), "__iter__") or is_indexed or _is_generator_function(source):
        return _IterableSource(source, policy)
    if not callable(source):
        raise TypeError(f"source must be callable or iterable, not {type(source).__name__}")
    if policy != "no":
        raise ValueError("cycle needs an iterable or a generator function, not a callback")
    callback: Callable[..., Any] = source
    return callback


class Source:
    """The ``source`` of one call of external_source, which may serve several outputs.

    ``lead`` is how many batches worker processes make ahead, or 0 for a source that has none.
    """

    _peeked: tuple[tuple[int, int], Sequence[Any] | Exception] | None = None

    def __init__(
        self,
        source: Any,
        cycle: bool | str | None,
        num_outputs: int | None,
        batch: bool,
        batch_info: bool,
        lead: int,
    ) -> None:
        self._function = _as_callable(source, cycle)
        self.num_outputs = num_outputs
        self._batch_info = batch_info
        self.is_iterable = isinstance(self._function, _IterableSource)
        self.takes_position = _takes_position(self._function)
        self.gives_batches = batch
        self.ends_epochs = cycle == "raise"
        self.lead = lead

    def restarted(self) -> Source:
        """A copy that begins an iterable anew. A callback keeps whatever state it has."""
        source = copy.copy(self)
        source._peeked = None
        if isinstance(self._function, _IterableSource):
            source._function = self._function.restarted()
        return source

    def _check_count(self, item: Any) -> None:
        if len(item) != self.num_outputs:
            raise RuntimeError(
                f"external_source: num_outputs is {self.num_outputs}, "
                f"but the source gave {len(item)}"
            )

    def _fetch_batch(self, iteration: int, epoch: int) -> Sequence[Any]:
        if self.takes_position:
            item = self._function(BatchInfo(iteration, epoch) if self._batch_info else iteration)
        else:
            item = self._function()
        if self.num_outputs is None:
            return [item]
        self._check_count(item)
        return list(item)

    def peek(self, batch_size: int, iteration: int, epoch: int) -> Sequence[Any]:
        """What ``fetch`` will give next. The source is still asked only once for that batch."""
        try:
            data = self.fetch(batch_size, iteration, epoch)
        except Exception as error:
            self._peeked = (iteration, epoch), error
            raise
        self._peeked = (iteration, epoch), data
        return data

    def fetch(
        self, batch_size: int, iteration: int, epoch: int, part: range | None = None
    ) -> Sequence[Any]:
        """The data of one batch, or of a part of its samples, for each output."""
        if self._peeked is not None:
            (position, data), self._peeked = self._peeked, None
            if position == (iteration, epoch) or not self.takes_position:
                if isinstance(data, Exception):
                    raise data
                return data
        if self.gives_batches:
            return self._fetch_batch(iteration, epoch)
        function, indices, first = self._function, part or range(batch_size), iteration * batch_size
        if self.takes_position:
            items = [function(SampleInfo(first + at, at, iteration, epoch)) for at in indices]
        else:
            items = [function() for _ in indices]
        if self.num_outputs is None:
            return [items]
        for item in items:
            self._check_count(item)
        return list(zip(*items))
