"""The user's Python function that sees each sample before it is decoded."""

from __future__ import annotations

import pickle
import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._graph import call_operator
from .._python_function import python_function
from .._records.fields import FileNode, FilesNode, ObjectNode, TextNode, as_tensor, marked
from .._records.reading import REJECTION, verdict
from .._records.text import decode_text
from ..data_node import DataNode
from ._batches import in_form

Hook = Callable[[Any, random.Random], Any]

_EMPTY = as_tensor(b"")
_NO_FIELDS = as_tensor(pickle.dumps({}))
_BATCHES_REMEMBERED = 16  # more than are under way at once


class ImageSize(NamedTuple):
    """What a hook sees of a file. Both are 0 if that is no image."""

    height: int
    width: int


def for_python(node: DataNode) -> DataNode:
    """The part of a field that Python looks at. A file's bytes stay in the engine."""
    if isinstance(node, (FileNode, FilesNode)):
        return call_operator("records.image_size", node, is_bundle=isinstance(node, FilesNode))
    return node.cpu()


def _python_value(kind: type[DataNode], array: Any) -> Any:
    """Of one sample of ``for_python``."""
    if kind is FileNode:
        return ImageSize(*array.tolist())
    if kind is FilesNode:
        return [ImageSize(*size) for size in array.tolist()]
    if kind is TextNode:
        return decode_text(array.tobytes())
    if kind is ObjectNode:
        return pickle.loads(array.data)
    return array.copy() if array.ndim else array.item()


def python_fields(kinds: Mapping[Any, type[DataNode]], arrays: Sequence[Any]) -> dict[Any, Any]:
    """Of one sample, which has an array for each kind."""
    return {key: _python_value(kind, array) for (key, kind), array in zip(kinds.items(), arrays)}


class _Caller:
    """A batch starts again after a rejection, so the answers for the latest tickets are kept."""

    def __init__(self, hook: Hook, fields: Mapping[Any, DataNode], batch_size: int) -> None:
        self._hook = hook
        self._kinds = {key: type(node) for key, node in fields.items()}
        self._capacity = _BATCHES_REMEMBERED * batch_size
        self._newer: dict[int, tuple[Any, Any]] = {}
        self._older: dict[int, tuple[Any, Any]] = {}
        self._rng = random.Random()

    def _ask(self, ticket: int, arrays: Sequence[Any]) -> tuple[Any, Any]:
        """The verdict, and the pickled fields."""
        self._rng.seed(ticket)
        try:
            answer = self._hook(in_form(python_fields(self._kinds, arrays)), self._rng)
            if isinstance(answer, Mapping):
                return _EMPTY, as_tensor(pickle.dumps(dict(answer), pickle.HIGHEST_PROTOCOL))
        except Exception as error:
            return verdict(error, "the hook raised "), _EMPTY
        if answer is not None and not isinstance(answer, (bool, np.bool_)):
            raise TypeError(
                f"a hook returns a dict of fields, True, False or None, not {type(answer).__name__}"
            )
        return (_EMPTY, _NO_FIELDS) if answer else (REJECTION, _EMPTY)

    def __call__(self, tickets: list[Any], *columns: list[Any]) -> tuple[Any, ...]:
        if len(self._newer) > self._capacity:
            self._older, self._newer = self._newer, {}
        answers = []
        for ticket, *arrays in zip(map(int, tickets), *columns):
            known = self._newer.get(ticket) or self._older.get(ticket)
            answers.append(known or self._ask(ticket, arrays))
            if answers[-1][0] is _EMPTY:  # the others leave, or are tried again after an outage
                self._newer[ticket] = answers[-1]
        return tuple(zip(*answers))


def hooked(
    fields: Mapping[Any, DataNode], hook: Hook, batch_size: int
) -> tuple[dict[Any, DataNode], DataNode]:
    """The fields of the samples that stay, and a node with a dict of those that the hook gave."""
    verdicts, answers = python_function(
        call_operator("records.ticket", next(iter(fields.values())), device="cpu"),
        *map(for_python, fields.values()),
        function=_Caller(hook, fields, batch_size),
        num_outputs=2,
        batch_processing=True,
    )
    answers = call_operator("records.check", answers, verdicts)
    gated = {
        key: marked(call_operator("records.gate", node, answers), type(node))
        for key, node in fields.items()
    }
    return gated, marked(answers, ObjectNode)
