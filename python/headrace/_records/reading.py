"""The part of a graph that reads records, and gives a verdict on each."""

from __future__ import annotations

import errno
import functools
import hashlib
import itertools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .._graph import call_operator
from .._python_function import python_function
from .._schema import OPERATORS
from ..data_node import DataNode
from .fields import Field, Object, as_tensor

# For each input, the record or the exception that reading it raised.
Fetch = Callable[[list[Any]], Iterable[Any]]

_MOST_TENSORS = 31  # and the verdict: the outputs that one node may have
_FILES_REMEMBERED = 2048  # for a batch that starts again
_BAD_SAMPLE, _OUTAGE = b"B", b"O"  # as records.check reads them
_GOOD, REJECTION = as_tensor(b""), as_tensor(b"R")
_OUTAGE_NUMBERS = {
    errno.EHOSTDOWN,
    errno.EHOSTUNREACH,
    errno.EIO,
    errno.EMFILE,
    errno.ENETDOWN,
    errno.ENETUNREACH,
    errno.ENFILE,
    errno.ENOMEM,
    errno.ENOSPC,
    errno.ENOTCONN,
    errno.ESTALE,
}
# Libraries such as requests and botocore have their own classes, with the same names.
_OUTAGE_ENDINGS = ("ConnectionError", "TimeoutError", "Timeout", "timeout", "gaierror")


def is_outage(error: BaseException) -> bool:
    """Whether storage failed, through no fault of the sample."""
    reason = getattr(error, "reason", None)  # of a URLError
    for each in (error, error.__cause__, reason):
        if isinstance(each, OSError) and each.errno in _OUTAGE_NUMBERS:
            return True
        if any(kind.__name__.endswith(_OUTAGE_ENDINGS) for kind in type(each).__mro__):
            return True
    return isinstance(error, MemoryError)


def verdict(error: Exception, subject: str = "") -> Any:
    cause = f"{subject}{type(error).__name__}: {error}".encode(errors="backslashreplace")
    return as_tensor((_OUTAGE if is_outage(error) else _BAD_SAMPLE) + cause)


def _failed(fields: Mapping[Any, Field], cause: Any) -> list[Any]:
    return [cause, *(tensor for field in fields.values() for tensor in field.blank())]


def _row(fields: Mapping[Any, Field], record: Any) -> list[Any]:
    """A sample's verdict, and its tensors."""
    if isinstance(record, Exception):
        return _failed(fields, verdict(record))
    row = [_GOOD]
    for key, field in fields.items():
        try:
            row += field.tensors(record[key])
        except Exception as error:
            return _failed(fields, verdict(error, f"field {key!r}: "))
    return row


def _fetch_batch(fetch: Fetch, fields: Mapping[Any, Field], inputs: list[Any]) -> tuple[Any, ...]:
    return tuple(zip(*(_row(fields, record) for record in fetch(inputs))))


def fetched(
    node: DataNode, fetch: Fetch, fields: Mapping[Any, Field], **storage: Any
) -> dict[Any, DataNode]:
    """The fields of the record that ``fetch`` gives for each sample of ``node``."""
    return _checked(node, functools.partial(_fetch_batch, fetch, fields), fields, storage)


def parsed(
    node: DataNode, parse: Callable[[bytes], Any], keys: Sequence[Any]
) -> dict[Any, DataNode]:
    """Fields of Python objects. ``parse`` gives them by key, from a sample's bytes."""
    fields = dict.fromkeys(keys, Object())

    @functools.lru_cache(_FILES_REMEMBERED)
    def row(data: bytes) -> list[Any]:
        return _row(fields, attempt(parse, data))

    def batch(files: list[Any]) -> tuple[Any, ...]:
        return tuple(zip(*(row(file.tobytes()) for file in files)))

    return _checked(node, batch, fields, {})


def _checked(
    node: DataNode,
    batch: Callable[[list[Any]], tuple[Any, ...]],
    fields: Mapping[Any, Field],
    storage: Mapping[str, Any],
) -> dict[Any, DataNode]:
    counts = [len(field.blank()) for field in fields.values()]
    if not 0 < sum(counts) <= _MOST_TENSORS:
        raise ValueError(
            f"a record may have from 1 to {_MOST_TENSORS} fields, of which a file counts twice, "
            f"but has {sum(counts)}: choose among {list(fields)}"
        )
    verdicts, *tensors = python_function(
        node,
        function=batch,
        num_outputs=1 + sum(counts),
        batch_processing=True,
    )
    tensors = [call_operator("records.check", tensor, verdicts) for tensor in tensors]
    ends = itertools.accumulate(counts)
    return {
        key: field.node(tensors[end - count : end], storage)
        for (key, field), count, end in zip(fields.items(), counts, ends)
    }


def attempt(function: Callable[[Any], Any], argument: Any) -> Any:
    """The result, or the exception."""
    try:
        return function(argument)
    except Exception as error:
        return error


def numbered(keys: Iterable[Hashable]) -> list[int]:
    """Equal keys get equal numbers, which count from 0 in the order that they first appear."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def storage_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a reader's arguments that tell how files are reached."""
    names = arguments.keys() & OPERATORS["records.file"].arguments.keys() - {"seed"}
    return {name: arguments[name] for name in names}


class Table(NamedTuple):
    """Records that can be read by their index."""

    parts: Sequence[tuple[str, int]]  # the name of what holds them, and their count
    unit: str
    fields: Mapping[Any, Field]
    fetch: Callable[[list[int]], Iterable[Any]]
    identity: object  # its repr tells this data from other data
    labels: Any = None

    def read(self, **arguments: Any) -> dict[Any, DataNode]:
        """Takes the arguments that all readers share."""
        digest = hashlib.blake2b(ascii(self.identity).encode(), digest_size=8).digest()
        indices = call_operator(
            "readers.indices",
            parts=[name for name, _ in self.parts],
            part_ends=list(itertools.accumulate(count for _, count in self.parts)),
            unit=self.unit,
            labels=self.labels,
            fingerprint=int.from_bytes(digest, "little", signed=True),
            **arguments,
        )
        storage = storage_arguments(arguments)
        fetch = self.fetch
        return fetched(indices, lambda batch: fetch(list(map(int, batch))), self.fields, **storage)
