"""Finds the source that a path, a list, a data set or a function stands for."""

from __future__ import annotations

import glob
import itertools
import numbers
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._records import patterns
from .._records.manifest import JSON_ENDINGS
from ._sources import (
    LabelledFiles,
    Manifest,
    Parquet,
    Records,
    Source,
    SourceFunction,
    TFRecords,
    WebDataset,
)

# TensorFlow names its shards as in train-00001-of-01024, often with no ending.
_TFRECORD_NAME = re.compile(r"(\.tfrecords?(-.*|\*)?|-of-[\d*]+)$")
_LIST_ENDINGS = (".txt", ".csv", ".tsv", ".lst")
_ENTRIES_LOOKED_AT = 100
_SHARE_OF_SHARDS = 1 / 4  # a folder of shards may also hold their indexes and notes


def kind_of_shard(name: str) -> Callable[[Any], Source] | None:
    name = os.path.basename(patterns.without_query(name)).lower()
    if name.endswith(".parquet"):
        return Parquet
    if name.endswith((".tar", ".tar.gz", ".tgz")):  # the reader says how to unpack the last two
        return WebDataset
    return TFRecords if _TFRECORD_NAME.search(name) else None


def is_remote_folder(path: str) -> bool:
    """Only its ending tells a remote list from a folder."""
    is_list = patterns.without_query(path).lower().endswith(_LIST_ENDINGS)
    return patterns.is_remote(path) and not is_list


def from_folder(folder: str) -> Source:
    """One that has class folders holds images, whatever archives were left in it."""
    with os.scandir(folder) as found:
        shown = (entry for entry in found if not entry.name.startswith("."))
        entries = list(itertools.islice(shown, _ENTRIES_LOOKED_AT))
    kinds = [kind for entry in entries if (kind := kind_of_shard(entry.name))]
    if any(entry.is_dir() for entry in entries) or len(kinds) <= _SHARE_OF_SHARDS * len(entries):
        return LabelledFiles({"file_root": folder})
    paths = patterns.expand(os.path.join(glob.escape(folder), "*"), "")
    return kinds[0]([path for path in paths if kind_of_shard(path) is kinds[0]])


def _from_path(path: str) -> Source:
    if os.path.isdir(path):
        return from_folder(path)
    if kind := kind_of_shard(path):
        return kind(path)
    if patterns.is_remote(path):
        return LabelledFiles({"file_root" if is_remote_folder(path) else "file_list": path})
    if path.lower().endswith(JSON_ENDINGS):
        return Manifest(path)
    if os.path.isfile(path):
        return LabelledFiles({"file_list": path})
    return _from_list(patterns.expand(path, ""))


def _is_path(item: Any) -> bool:
    return isinstance(item, (str, os.PathLike))


def _is_labelled_path(item: Any) -> bool:
    is_pair = isinstance(item, (tuple, list)) and len(item) == 2 and _is_path(item[0])
    return is_pair and isinstance(item[1], numbers.Integral) and abs(int(item[1])) < 2**31


def _from_list(items: Sequence[Any]) -> Source:
    if not items:
        raise ValueError("the source is an empty list")
    if all(map(_is_path, items)):
        kind = kind_of_shard(os.fspath(items[0]))
        return kind(items) if kind else LabelledFiles({"files": items})
    if all(map(_is_labelled_path, items)):
        return LabelledFiles(dict(zip(("files", "labels"), zip(*items))))
    return Records(items)


def as_source(source: Any) -> Source:
    if isinstance(source, Source):
        return source
    if _is_path(source):
        return _from_path(os.path.expanduser(source))
    if isinstance(source, (list, tuple)):
        return _from_list(source)
    if isinstance(source, Mapping) and 0 not in source:
        raise TypeError(f"the source is a dict: choose one of its parts, {list(source)[:8]}")
    if hasattr(source, "__getitem__") and hasattr(source, "__len__"):
        return Records(source)
    if callable(source):
        return SourceFunction(source)
    raise TypeError(
        f"the source must be a path, a list, a data set with len and [], or a function that calls "
        f"a reader, not {type(source).__name__}"
    )
