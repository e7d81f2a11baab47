"""A data set that has ``len`` and ``[]``, as a table. A few items show what fields it has."""

from __future__ import annotations

import copy
import mimetypes
import os
import sys
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .fields import BYTES, Field, File, Files, Numbers, Object, is_file_struct
from .patterns import without_query
from .reading import Table, attempt, is_outage

_PROBES = 16
_MEDIA = ("image/", "audio/", "video/")
_OTHER_MEDIA_SUFFIXES = (".webp", ".jfif", ".jp2", ".flac", ".ogg", ".opus", ".mkv", ".npy")


def _without_decoding(dataset: Any) -> Any:
    """A Hugging Face data set that gives its images and sounds as they are stored."""
    kind: Any = getattr(sys.modules.get("datasets"), "Dataset", None)
    if kind not in type(dataset).__mro__:
        return dataset
    for name, feature in dataset.features.items():
        stored = copy.deepcopy(feature)
        item = getattr(stored, "feature", stored)  # of a list
        if getattr(item, "decode", False):
            item.decode = False
            dataset = dataset.cast_column(name, stored)
    return dataset


def _as_record(item: Any) -> Any:
    """A lone value is a record of one field."""
    is_record = isinstance(item, (Mapping, tuple, list, Exception)) and not is_file_struct(item)
    return item if is_record else (item,)


def _keys_of(record: Any) -> tuple[Any, ...]:
    return tuple(record if isinstance(record, Mapping) else range(len(record)))


def _is_file(value: Any) -> bool:
    return isinstance(value, (*BYTES, os.PathLike)) or is_file_struct(value)


def names_media(value: Any) -> bool:
    if not isinstance(value, str):
        return False
    name = without_query(value)
    kind = mimetypes.guess_type("file" + os.path.splitext(name)[1])[0] or ""
    return kind.startswith(_MEDIA) or name.lower().endswith(_OTHER_MEDIA_SUFFIXES)


def _file_keys(columns: Mapping[Any, list[Any]]) -> list[Any]:
    """Text is taken for a path only where nothing else is a file."""
    columns = {key: flattened(values) for key, values in columns.items()}
    keys = [key for key, values in columns.items() if any(map(_is_file, values))]
    return keys or [key for key, values in columns.items() if _mostly_media(values)][:1]


def flattened(values: Sequence[Any]) -> list[Any]:
    """A list among the values gives its items."""
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def _file_field(values: Sequence[Any]) -> Field:
    return Files() if any(isinstance(value, list) for value in values) else File()


def _mostly_media(values: Sequence[Any]) -> bool:
    return 2 * sum(map(names_media, values)) > len(values)


def as_numbers(value: Any) -> Any:
    """None for what is no number or array. Python's own floats become float32."""
    is_plain = isinstance(value, (bool, int, float, list, tuple)) and not hasattr(value, "dtype")
    array = attempt(np.asarray, value) if is_plain or hasattr(value, "__array__") else None
    if not isinstance(array, np.ndarray) or array.dtype.kind not in "buif":
        return None
    return array.astype(np.float32) if is_plain and array.dtype.kind == "f" else array


def _field_for(key: Any, values: Sequence[Any]) -> Field:
    if any(type(value).__module__.startswith("PIL.") for value in values):
        raise TypeError(
            f"field {key!r} of the data set is an image that Pillow has opened: give its path or "
            f"its encoded bytes instead. For torchvision's ImageFolder, give dataset.samples"
        )
    arrays = [as_numbers(value) for value in values]
    filled = [array for array in arrays if array is not None and array.size]
    if not filled or any(array is None for array in arrays) or len({a.ndim for a in filled}) > 1:
        return Object()
    floats = [array for array in filled if array.dtype.kind == "f"]
    dtype = np.result_type(*(array.dtype for array in floats or filled))
    shape = (0, *filled[0].shape[1:]) if filled[0].ndim else ()
    return Numbers(dtype, shape, is_ragged=len({array.shape for array in arrays}) > 1)


def _file_identity(value: Any) -> object:
    """It stays the same when the files move to another folder."""
    if is_file_struct(value):
        value = value["bytes"] or value["path"]
    if isinstance(value, (str, os.PathLike)):
        return os.path.basename(os.fsdecode(value).partition("?")[0])
    return zlib.crc32(value) if isinstance(value, BYTES) else None


class Indexable:
    def __init__(self, dataset: Any) -> None:
        self._name = type(dataset).__name__
        self._dataset = _without_decoding(dataset)

    def fetch(self, indices: list[int]) -> Iterable[Any]:
        items = None
        if hasattr(self._dataset, "__getitems__"):
            items = attempt(self._dataset.__getitems__, indices)
        if not isinstance(items, list):  # one at a time, to learn which of them fail
            items = [attempt(self._dataset.__getitem__, index) for index in indices]
        return map(_as_record, items)

    def _probe(self) -> list[Any]:
        size = len(self._dataset)
        if size == 0:
            raise ValueError(f"the data set, a {self._name}, is empty")
        results = list(self.fetch(sorted({size * step // _PROBES for step in range(_PROBES)})))
        failures = [result for result in results if isinstance(result, Exception)]
        if len(failures) == len(results) or any(map(is_outage, failures)):
            raise next(filter(is_outage, failures), failures[0])
        return [result for result in results if not isinstance(result, Exception)]

    def _labels(self) -> Any:
        for attribute in ("targets", "labels"):
            if hasattr(self._dataset, attribute):
                return getattr(self._dataset, attribute)
        has_column = "label" in getattr(self._dataset, "column_names", ())
        return list(self._dataset["label"]) if has_column else None

    def table(
        self, files: Collection[Any] | None, labels: Any, fingerprint: Any, needs_labels: bool
    ) -> Table:
        """The keys of its fields are the items' own, or 0, 1, 2 and so on."""
        records = self._probe()
        keys = list(Counter(map(_keys_of, records)).most_common(1)[0][0])  # some may be damaged
        columns = {key: _present(records, key) for key in keys}
        files = _file_keys(columns) if files is None else files
        if unknown := [key for key in files if key not in keys]:
            raise ValueError(f"files names {unknown}, but the data set's fields are {keys}")
        fields = {
            key: _file_field(values) if key in files else _field_for(key, values)
            for key, values in columns.items()
        }
        if fingerprint is None:
            found = (flattened(columns[key]) for key in keys if key in files)
            fingerprint = [list(map(_file_identity, values)) for values in found]
        if labels is None and needs_labels:
            labels = self._labels()
        parts = [(self._name, len(self._dataset))]
        return Table(parts, "item", fields, self.fetch, (keys, fingerprint), labels)


def _present(records: Sequence[Any], key: Any) -> list[Any]:
    values = (attempt(record.__getitem__, key) for record in records)
    return [value for value in values if value is not None and not isinstance(value, Exception)]
