"""Finds out what a path holds, and which reader takes it."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import tarfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .. import fn, tfrecord
from .._graph import call_operator
from .._records import patterns
from ..data_node import DataNode
from ..loader import _members, _recognition, _sources

_JPEG, _NETPBM = ("jpg", "jpeg", "jpe", "jfif"), ("pnm", "ppm", "pgm", "pbm")
ENDINGS = {
    "image": [*_JPEG, "png", "bmp", "gif", "tif", "tiff", "jp2", "webp", *_NETPBM],
    "audio": ["wav", "flac", "ogg", "opus", "mp3", "m4a", "aac"],
    "video": ["mp4", "mkv", "webm", "mov", "avi", "m4v", "mpg", "mpeg", "ts"],
    "array": ["npy"],
}
_KIND_OF_ENDING = {ending: kind for kind, endings in ENDINGS.items() for ending in endings}
# A reader at its defaults takes these for samples too, so an image's decoder would meet them.
_DEFAULT_AUDIO_ENDINGS = ["flac", "ogg", "wav"]
_ORDER: dict[str, Any] = {"sampling": "sequential", "last_batch": "exact"}
_TAR_OPTIONS: dict[str, Any] = {
    "missing_component_behavior": "error",
    "case_sensitive_extensions": False,
}
_NAMES_LOOKED_AT = 1000
_BYTES_LOOKED_AT = 1 << 16
_ENDING_IN_TEXT = re.compile(rb"\.\w+")


class Fields(NamedTuple):
    data: DataNode
    labels: DataNode | None = None
    sample_rate: DataNode | None = None  # of data that the reader has decoded


@dataclass(frozen=True)
class Dataset:
    form: str  # as a report names it
    kind: str
    read: Callable[[list[str]], Fields]  # takes some of the shards
    shards: list[str] = field(default_factory=list)
    root: str = ""  # what the names of its samples start from


def _kind_of_name(name: str) -> str | None:
    return _KIND_OF_ENDING.get(name.rpartition(".")[2].lower())


def _usual_kind(names: Iterable[str]) -> str:
    kinds = Counter(filter(None, map(_kind_of_name, itertools.islice(names, _NAMES_LOOKED_AT))))
    return max(ENDINGS, key=kinds.__getitem__)


def _names_under(folder: str) -> Iterator[str]:
    for _, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (name for name in names if not name.startswith("."))


def _start_of(path: str) -> bytes:
    """Without the zeros of UTF-16."""
    if patterns.is_remote(path):
        return b""
    with open(path, "rb") as file:
        return file.read(_BYTES_LOOKED_AT).replace(b"\0", b"")


def _folder(path: str, kind: str | None) -> Dataset:
    kind = kind or _usual_kind(_names_under(path))
    endings = ENDINGS[kind] + (_DEFAULT_AUDIO_ENDINGS if kind == "image" else [])
    filters = [f"*.{ending}" for ending in endings]

    def read(_: list[str]) -> Fields:
        return Fields(*fn.readers.file(file_root=path, file_filters=filters, **_ORDER))

    return Dataset("folder", kind, read, root=path)


def _list(path: str, kind: str | None, root: str | None) -> Dataset:
    def read(_: list[str]) -> Fields:
        return Fields(*fn.readers.file(file_list=path, file_root=root, **_ORDER))

    endings = map(bytes.decode, _ENDING_IN_TEXT.findall(_start_of(path)))
    folder = root or os.path.dirname(patterns.without_query(path))
    return Dataset("list", kind or _usual_kind(endings), read, root=folder)


def _coco_root(path: str) -> str:
    """COCO keeps the images of annotations/instances_val2017.json in val2017."""
    folder, split = Path(path).absolute().parent, Path(path).stem.rpartition("_")[2]
    places = [
        base / name for base in (folder, folder.parent) for name in (split, f"images/{split}")
    ]
    return str(next(filter(Path.is_dir, [*places, folder / "images"]), folder))


def _coco(path: str, root: str | None) -> Dataset:
    if root is None and patterns.is_remote(path):
        raise ValueError("remote annotations need a root, the folder of their images")
    folder = root or _coco_root(path)

    def read(_: list[str]) -> Fields:
        files, _boxes, labels = fn.readers.coco(
            annotations_file=path,
            file_root=folder,
            avoid_class_remapping=True,
            **_ORDER,
        )
        return Fields(files, labels)

    return Dataset("COCO annotations", "image", read, root=folder)


def _nemo(path: str) -> Dataset:
    def read(_: list[str]) -> Fields:
        signal, rate = fn.readers.nemo_asr(
            manifest_filepaths=[path], read_text=False, downmix=False, **_ORDER
        )
        return Fields(signal, sample_rate=rate)

    return Dataset("NeMo manifest", "audio", read)


def _member_endings(shards: list[str]) -> list[str]:
    """Those of the first members of the first shard that can be read here."""
    endings: list[str] = []
    for shard in shards:
        with contextlib.suppress(OSError, tarfile.TarError), tarfile.open(shard, "r:") as archive:
            for member in itertools.islice(archive, _NAMES_LOOKED_AT):
                name = os.path.basename(member.name)
                if member.isfile() and not name.startswith("."):
                    endings.append(name.partition(".")[2].lower())
        if endings:
            break
    return endings


def _tars(shards: list[str], kind: str | None) -> Dataset:
    found = _member_endings(shards)
    kind = kind or _usual_kind(found)
    own = [ending for ending in found if _kind_of_name(ending) == kind]
    members = [";".join(dict.fromkeys(own + ENDINGS[kind]))]
    members += [ending for ending in _members.LABEL_ENDINGS if ending in found][:1]

    def read(paths: list[str]) -> Fields:
        nodes = fn.readers.webdataset(paths=paths, ext=members, **_TAR_OPTIONS, **_ORDER)
        if len(members) == 1:
            return Fields(nodes)
        return Fields(nodes[0], call_operator("records.label", nodes[1]))

    return Dataset("tar shards", kind, read, shards)


def _read_tfrecords(paths: list[str]) -> Fields:
    features = {
        "image/encoded": tfrecord.FixedLenFeature((), tfrecord.string, None),
        "image/class/label": tfrecord.VarLenFeature(tfrecord.int64, 0),
    }
    found = fn.readers.tfrecord(path=paths, features=features, **_ORDER)
    return Fields(*(found[name] for name in features))


def _read_recordio(paths: list[str]) -> Fields:
    return Fields(*fn.readers.mxnet(path=paths, **_ORDER))


def _read_parquet(paths: list[str]) -> Fields:
    source = _sources.Parquet(paths)
    fields = source.read(**_ORDER)
    labels = fields.get(source.label_column)
    return Fields(fields[source.image_key(fields)], labels if type(labels) is DataNode else None)


def _shards(paths: list[str], kind: str | None) -> Dataset | None:
    if paths[0].endswith(".rec"):
        return Dataset("RecordIO shards", kind or "image", _read_recordio, paths)
    source = _recognition.kind_of_shard(paths[0])
    if source is _sources.WebDataset:
        return _tars(paths, kind)
    if source is _sources.Parquet:
        return Dataset("Parquet files", kind or "image", _read_parquet, paths)
    return source and Dataset("TFRecord shards", kind or "image", _read_tfrecords, paths)


def _shards_at(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [name for name in patterns.expand(path, "") if not name.endswith(".idx")]
    if found := getattr(_recognition.from_folder(path), "paths", None):
        return [name for name in found if not name.endswith(".idx")]
    return sorted(map(str, Path(path).glob("*.rec")))


def find_dataset(path: str, kind: str | None, root: str | None) -> Dataset:
    if kind is not None and kind not in ENDINGS:
        raise ValueError(f"kind must be one of {list(ENDINGS)}, not {kind!r}")
    paths = _shards_at(path)
    if paths and (dataset := _shards(paths, kind)):
        return dataset
    ending = patterns.without_query(path).rpartition(".")[2].lower()
    if ending in ("json", "jsonl"):
        is_manifest = ending == "jsonl" or b'"audio_filepath"' in _start_of(path)
        return _nemo(path) if is_manifest else _coco(path, root)
    if os.path.isdir(path) or _recognition.is_remote_folder(path):
        return _folder(path, kind)
    if paths == [path] and not _kind_of_name(path):
        return _list(path, kind, root)

    def read(_: list[str]) -> Fields:
        return Fields(fn.readers.file(files=paths, **_ORDER)[0])

    return Dataset("files", kind or _usual_kind(paths), read)
