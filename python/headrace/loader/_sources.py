"""What a loader reads. Each source calls a reader, and gives a sample's fields."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .. import fn, tfrecord, types
from .._graph import call_operator
from .._records import patterns
from .._records.fields import FileNode, Object, marked
from .._records.indexable import Indexable
from .._records.manifest import ManifestFile
from .._records.parquet import ParquetFiles, as_names
from .._records.reading import storage_arguments
from ..data_node import DataNode
from ._batches import fields_of
from ._members import Member, by_key, endings_of, member_fields

Fields = dict[Any, DataNode]

_IMAGE_MEMBERS = "jpg;jpeg;png;webp"


class Source:
    def read(self, **arguments: Any) -> Fields:
        """Takes the arguments that all readers share."""
        raise NotImplementedError

    def image_key(self, fields: Fields) -> Any:
        """Of the field that a transform is for."""
        for key, node in fields.items():
            if isinstance(node, FileNode):
                return key
        raise ValueError(
            f"a transform needs an image, but none of the fields {list(fields)} is a file: "
            f"name it, as in Records(dataset, files=[...]) or Parquet(paths, files=[...])"
        )


def _labelled(files: DataNode, labels: DataNode) -> Fields:
    """Labels become what a loss takes: one int64 for each sample."""
    return {0: marked(files, FileNode), 1: fn.cast(labels[0], dtype=types.INT64)}


@dataclass(frozen=True)
class LabelledFiles(Source):
    where: Mapping[str, Any]

    def read(self, **arguments: Any) -> Fields:
        return _labelled(*fn.readers.file(**self.where, **arguments))


@dataclass(frozen=True)
class SourceFunction(Source):
    function: Callable[..., Any]

    def read(self, **arguments: Any) -> Fields:
        return fields_of(self.function(**arguments), "a source function")

    def image_key(self, fields: Fields) -> Any:
        files = (key for key, node in fields.items() if isinstance(node, FileNode))
        return next(files, next(iter(fields)))


@dataclass(frozen=True)
class Records(Source):
    """A data set with ``len`` and ``[]``, where the loader needs to be told more about it.

    Parameters
    ----------
    dataset
        Each item is a tuple or a dict.
    files : list of names or places
        The fields that hold a path or a file's bytes. By default, those of bytes or of ``Path``;
        or else the first whose text is the name of an image, a sound or a video.
    labels : list of int
        For ``sampling="balanced"``. By default, its ``targets``, ``labels`` or "label" column.
    fingerprint : str
        Tells this data from other data in a state. By default, the files of a few items do.
    """

    dataset: Any
    files: Collection[Any] | None = None
    labels: Any = None
    fingerprint: str | None = None

    def read(self, **arguments: Any) -> Fields:
        files = [self.files] if isinstance(self.files, (str, int)) else self.files
        is_balanced = arguments.get("sampling") == "balanced"
        table = Indexable(self.dataset).table(files, self.labels, self.fingerprint, is_balanced)
        return table.read(**arguments)


@dataclass(frozen=True)
class Parquet(Source):
    """Parquet files, each row a dict. It takes the arguments of ``fn.readers.parquet``."""

    paths: patterns.Paths
    columns: Sequence[str] | None = None
    files: Sequence[str] | None = None
    label_column: str = "label"

    def read(self, **arguments: Any) -> Fields:
        found = ParquetFiles(self.paths, as_names(self.columns), as_names(self.files), Object())
        return found.read(self.label_column, **arguments)


@dataclass(frozen=True)
class Manifest(Source):
    """A CSV, TSV, JSON Lines or JSON file, each row a dict. It is held in memory.

    Parameters
    ----------
    path
    root
        The folder that relative paths start from. By default, the manifest's.
    columns : list of str
        By default, all.
    files : list of str
        The columns that hold a path or a list of paths. By default, those whose text mostly ends
        like an image, a sound or a video, and is no URL.
    text : list of str
        Columns of a CSV file that stay text, even if all their cells look like numbers; and
        those of a JSON file that may mix text with numbers.
    encoding : str
        By default UTF-8, or UTF-16 with its mark. Excel's plain "CSV" is often "cp1252".
    label_column : str
        For ``sampling="balanced"``.
    """

    path: patterns.Path
    root: patterns.Path | None = None
    columns: Sequence[str] | None = None
    files: Sequence[str] | None = None
    text: Sequence[str] = ()
    encoding: str | None = None
    label_column: str = "label"

    def read(self, **arguments: Any) -> Fields:
        root = None if self.root is None else os.fspath(self.root)
        names = as_names(self.columns), as_names(self.files), as_names(self.text) or ()
        found = ManifestFile(os.fspath(self.path), root, self.encoding, *names)
        is_balanced = arguments.get("sampling") == "balanced"
        return found.table(self.label_column if is_balanced else None).read(**arguments)


@dataclass(frozen=True)
class WebDataset(Source):
    """Tar shards, in which a sample's members differ only in their endings.

    ``members`` is a tuple or a dict of endings, such as ``{"image": "jpg;png", "text": "txt"}``,
    and a sample has the same form. "cls" gives a number, "txt" text, "json" its value and
    "json:name" one field of that. Any other gives a file, and a list of endings those that exist.
    Text is UTF-8, or UTF-16 with its mark, unless it has an ``encoding``.
    """

    paths: patterns.Paths
    members: Sequence[Member] | Mapping[str, Member] = (_IMAGE_MEMBERS, "cls")
    encoding: str | None = None

    def read(self, **arguments: Any) -> Fields:
        members = by_key(self.members)
        endings = endings_of(members)
        has_lists = not all(isinstance(member, str) for member in members.values())
        defaults = {
            "missing_component_behavior": "empty" if has_lists else "error",
            "case_sensitive_extensions": False,
        }
        nodes = fn.readers.webdataset(
            paths=patterns.expand_globs(self.paths, ".tar"),
            ext=endings,
            **{**defaults, **arguments},
        )
        files = dict(zip(endings, fields_of(nodes, "the reader").values()))
        return member_fields(members, files, self.encoding)


@dataclass(frozen=True)
class SideFiles(Source):
    """A local folder and those below it, where files that differ only in their endings go together.

    ``members`` is as for WebDataset. Each file with one of the first member's endings is a sample.
    """

    folder: patterns.Path
    members: Sequence[str] | Mapping[str, str] = (_IMAGE_MEMBERS, "txt")
    encoding: str | None = None

    def _names(self, endings: str) -> list[str]:
        suffixes = tuple(f".{ending}" for ending in endings.lower().split(";"))
        names: list[str] = []
        for folder, below, files in os.walk(self.folder):
            below[:] = [name for name in below if not name.startswith((".", "__MACOSX"))]
            start = os.path.relpath(folder, self.folder)
            shown = (name for name in files if name[0] != "." and name.lower().endswith(suffixes))
            names += shown if start == "." else (f"{start}/{name}" for name in shown)
        if not names:
            raise FileNotFoundError(f"no file in {os.fspath(self.folder)} ends in {suffixes}")
        return sorted(names)

    def read(self, **arguments: Any) -> Fields:
        members = by_key(self.members)
        first, *others = endings_of(members)
        if any(";" in ending for ending in others):
            raise ValueError(f"only the first member may have a choice of endings: {others}")
        root = os.path.abspath(self.folder)
        files = {first: fn.readers.file(file_root=root, files=self._names(first), **arguments)[0]}
        for ending in others:
            files[ending] = call_operator(
                "records.side_file", files[first], ending=ending, **storage_arguments(arguments)
            )
        return member_fields(members, files, self.encoding)


@dataclass(frozen=True)
class TFRecords(Source):
    """With the features of TensorFlow's own ImageNet files."""

    paths: patterns.Paths

    def read(self, **arguments: Any) -> Fields:
        features = {
            "image/encoded": tfrecord.FixedLenFeature((), tfrecord.string, None),
            "image/class/label": tfrecord.FixedLenFeature([1], tfrecord.int64, None),
        }
        paths = patterns.expand_globs(self.paths, ".tfrecord")
        found = fn.readers.tfrecord(path=paths, features=features, **arguments)
        return _labelled(*(found[name] for name in features))
