"""What a loader reads. Each source calls a reader, and gives a sample's fields."""

from __future__ import annotations

import glob
import itertools
import numbers
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .. import fn, tfrecord, types
from .._graph import call_operator
from .._records import patterns
from .._records.fields import FileNode, FilesNode, Object, ObjectNode, RaggedNode, TextNode, marked
from .._records.indexable import Indexable
from .._records.manifest import ManifestFile
from .._records.parquet import ParquetFiles, as_names
from .._records.reading import parsed, storage_arguments
from .._records.text import decode_text
from ..data_node import DataNode
from ._batches import fields_of
from ._members import Member, by_key, endings_of, member_fields

Fields = dict[Any, DataNode]

_IMAGE_MEMBERS = "jpg;jpeg;png;webp"
# TensorFlow names its shards as in train-00001-of-01024, often with no ending.
_TFRECORD_NAME = re.compile(r"(\.tfrecords?(-.*|\*)?|-of-[\d*]+)$")
_OF_THE_MIXTURE = ("shard_id", "num_shards", "last_batch", "epoch_size")
_ENTRIES_LOOKED_AT = 100
_SHARE_OF_SHARDS = 1 / 4  # a folder of shards may also hold their indexes and notes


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
class _Files(Source):
    where: Mapping[str, Any]

    def read(self, **arguments: Any) -> Fields:
        return _labelled(*fn.readers.file(**self.where, **arguments))


@dataclass(frozen=True)
class _Function(Source):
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
        Columns of a CSV file that stay text, even if all their cells look like numbers.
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
class _TFRecords(Source):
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


def _in_order_of(first: Fields, fields: Fields) -> list[DataNode]:
    """A tuple goes with a dict by place, and two dicts go together by name."""
    if fields.keys() == first.keys():
        return [fields[key] for key in first]
    if len(fields) == len(first) and (0 in first or 0 in fields):
        return list(fields.values())
    raise ValueError(f"a mixture's sets have different fields: {list(first)} and {list(fields)}")


def _in_one_form(parts: Sequence[DataNode]) -> Sequence[DataNode]:
    """Of one field in each set. A text file goes with objects, and a file with lists of them."""
    kinds = set(map(type, parts))

    def converted(node: DataNode) -> DataNode:
        if isinstance(node, TextNode) and ObjectNode in kinds:
            return parsed(node, lambda data: [decode_text(data)], [0])[0]
        if isinstance(node, FileNode) and FilesNode in kinds:
            return marked(call_operator("records.bundle", node), FilesNode)
        return node

    return list(map(converted, parts))


def _marked_like(node: DataNode, key: Any, parts: Sequence[DataNode]) -> DataNode:
    kinds = set(map(type, parts))
    if kinds & {ObjectNode, TextNode, FilesNode} and len(kinds) > 1:
        raise ValueError(f"field {key!r} is text or an object in only some of a mixture's sets")
    known = ObjectNode, TextNode, FilesNode, FileNode, RaggedNode
    shared = (kind for kind in known if kind in kinds)
    return marked(node, next(shared, DataNode))


@dataclass(frozen=True)
class Mixture(Source):
    """Takes each sample from one of several sources, whose samples have the same fields.

    ``weights`` gives each one's share of an epoch, whatever its size.
    """

    sources: Sequence[Any]
    weights: Sequence[float]

    def read(self, **arguments: Any) -> Fields:
        if not self.sources or len(self.sources) != len(self.weights):
            raise ValueError("a mixture needs some sources, and one weight for each")
        if any(isinstance(source, Mixture) for source in self.sources):
            raise ValueError("a mixture cannot hold another: list all the sources in one")
        if arguments["last_batch"] == "exact" or "sample_weights" in arguments:
            raise ValueError("a mixture goes with neither train=False nor sample_weights")
        own = {name: arguments.pop(name) for name in _OF_THE_MIXTURE if name in arguments}
        seed = arguments.pop("sampling_seed")
        sets = [
            chosen(source).read(sampling_seed=seed + number, **arguments)
            for number, source in enumerate(self.sources)
        ]
        columns = zip(*(_in_order_of(sets[0], fields) for fields in sets))
        aligned = list(zip(*map(_in_one_form, columns)))
        turns = "sequential" if arguments["sampling"] == "sequential" else "shuffled"
        mixed = fn.readers.mix(
            *itertools.chain(*aligned),
            weights=self.weights,
            sampling=turns,
            sampling_seed=seed,
            **own,
        )
        outputs = fields_of(mixed, "the mixture").values()
        return dict(zip(sets[0], map(_marked_like, outputs, sets[0], zip(*aligned))))


def _kind_of_shard(name: str) -> Callable[[Any], Source] | None:
    name = os.path.basename(name.partition("?")[0] if patterns.is_remote(name) else name).lower()
    if name.endswith(".parquet"):
        return Parquet
    if name.endswith((".tar", ".tar.gz", ".tgz")):  # the reader says how to unpack the last two
        return WebDataset
    return _TFRecords if _TFRECORD_NAME.search(name) else None


def _from_folder(folder: str) -> Source:
    """One that has class folders holds images, whatever archives were left in it."""
    with os.scandir(folder) as found:
        shown = (entry for entry in found if not entry.name.startswith("."))
        entries = list(itertools.islice(shown, _ENTRIES_LOOKED_AT))
    kinds = [kind for entry in entries if (kind := _kind_of_shard(entry.name))]
    if any(entry.is_dir() for entry in entries) or len(kinds) <= _SHARE_OF_SHARDS * len(entries):
        return _Files({"file_root": folder})
    paths = patterns.expand(os.path.join(glob.escape(folder), "*"), "")
    return kinds[0]([path for path in paths if _kind_of_shard(path) is kinds[0]])


def _from_path(path: str) -> Source:
    if os.path.isdir(path):
        return _from_folder(path)
    if kind := _kind_of_shard(path):
        return kind(path)
    if patterns.is_remote(path):
        is_list = path.lower().endswith((".txt", ".csv", ".tsv", ".lst"))
        return _Files({"file_list" if is_list else "file_root": path})
    if path.lower().endswith((".jsonl", ".ndjson", ".json")):
        return Manifest(path)
    if os.path.isfile(path):
        return _Files({"file_list": path})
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
        kind = _kind_of_shard(os.fspath(items[0]))
        return kind(items) if kind else _Files({"files": items})
    if all(map(_is_labelled_path, items)):
        return _Files(dict(zip(("files", "labels"), zip(*items))))
    return Records(items)


def chosen(source: Any) -> Source:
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
        return _Function(source)
    raise TypeError(
        f"the source must be a path, a list, a data set with len and [], or a function that calls "
        f"a reader, not {type(source).__name__}"
    )
