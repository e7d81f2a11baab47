"""The kinds of field that a record may have, and how each becomes tensors."""

from __future__ import annotations

import ctypes
import os
import pickle
import reprlib
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from .._graph import call_operator
from ..data_node import DataNode

_NodeT = TypeVar("_NodeT", bound=DataNode)
_NO_BYTES = np.empty(0, np.uint8)
_BUNDLED_SIZE = struct.Struct("=q")
BYTES = (bytes, bytearray, memoryview)


class RaggedNode(DataNode):
    """A value whose samples may differ in shape."""


class FileNode(RaggedNode):
    """The bytes of a file, such as an encoded image."""


class FilesNode(DataNode):
    """Any number of files for each sample, in a bundle (src/ops/readers/records/bundle.h)."""


class PackedNode(DataNode):
    """A value whose samples are joined along their first axis."""


class TextNode(DataNode):
    """The bytes of a text file."""


class ObjectNode(DataNode):
    """A Python object for each sample, which this process has pickled."""


def marked(node: DataNode, kind: type[_NodeT]) -> _NodeT:
    return kind(node._node, node._output, node.device)


def as_tensor(data: Any) -> Any:
    return np.frombuffer(data, np.uint8)


def is_file_struct(value: Any) -> bool:
    """Hugging Face's form for an image or a sound that is not decoded."""
    return isinstance(value, Mapping) and value.keys() == {"bytes", "path"}


class Field:
    def blank(self) -> Sequence[Any]:
        """What stands in for the tensors of a sample that has failed."""
        return [_NO_BYTES]

    def tensors(self, value: Any) -> Sequence[Any]:
        raise NotImplementedError

    def node(self, tensors: Sequence[DataNode], storage: Mapping[str, Any]) -> DataNode:
        return tensors[0]


class File(Field):
    """Encoded bytes or a path, as each sample has it."""

    def blank(self) -> Sequence[Any]:
        return [_NO_BYTES, _NO_BYTES]

    def tensors(self, value: Any) -> Sequence[Any]:
        if is_file_struct(value):
            value = value["bytes"] or value["path"]
        if isinstance(value, (str, os.PathLike)) and value:
            return [_NO_BYTES, as_tensor(os.fsencode(value))]
        is_array = isinstance(value, np.ndarray) and (value.dtype, value.ndim) == (np.uint8, 1)
        if is_array or isinstance(value, BYTES):
            return [value if is_array else as_tensor(value), _NO_BYTES]
        raise ValueError(f"expected a path or a file's bytes, not {reprlib.repr(value)}")

    def node(self, tensors: Sequence[DataNode], storage: Mapping[str, Any]) -> DataNode:
        return marked(call_operator("records.file", *tensors, **storage), FileNode)


class Files(Field):
    """A list of files; or one, or None."""

    def tensors(self, value: Any) -> Sequence[Any]:
        if not isinstance(value, (list, tuple)):
            value = [] if value is None else [value]
        parts = []
        for contents, path in map(File().tensors, value):
            parts += [_BUNDLED_SIZE.pack(contents.size - path.size), contents.tobytes(), path]
        return [as_tensor(b"".join(parts))]

    def node(self, tensors: Sequence[DataNode], storage: Mapping[str, Any]) -> DataNode:
        return marked(call_operator("records.read_bundle", *tensors, **storage), FilesNode)


@dataclass(frozen=True)
class Numbers(Field):
    dtype: np.dtype[Any]
    shape: tuple[int, ...]  # of a sample that has no items, or () for a single number
    is_ragged: bool = False

    def blank(self) -> Sequence[Any]:
        return [np.zeros(self.shape, self.dtype)]

    def tensors(self, value: Any) -> Sequence[Any]:
        array = np.asarray(value)
        if self.shape and array.shape == (0,):
            return self.blank()
        if array.ndim == len(self.shape) and array.dtype.kind in "buif":
            converted = array.astype(self.dtype, copy=False)
            if converted is array or self.dtype.kind == "f" or np.array_equal(converted, array):
                return [converted]
        raise ValueError(
            f"expected {self.dtype} with {len(self.shape)} axes, not {reprlib.repr(value)}"
        )

    def node(self, tensors: Sequence[DataNode], storage: Mapping[str, Any]) -> DataNode:
        return marked(tensors[0], RaggedNode) if self.is_ragged else tensors[0]


class Object(Field):
    def tensors(self, value: Any) -> Sequence[Any]:
        return [as_tensor(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))]

    def node(self, tensors: Sequence[DataNode], storage: Mapping[str, Any]) -> DataNode:
        return marked(tensors[0], ObjectNode)


def bytes_in(batch: Any) -> list[bytes]:
    """Of each sample, where those are uint8 with one axis, on the host."""
    samples = map(batch._batch.sample, range(len(batch)))
    return [ctypes.string_at(address, size) for address, (size,) in samples]


def objects_in(batch: Any) -> list[Any]:
    """What an ObjectNode has given."""
    return list(map(pickle.loads, bytes_in(batch)))


def files_in(bundle: bytes) -> list[bytes]:
    files, end = [], 0
    while end < len(bundle):
        start = end + _BUNDLED_SIZE.size
        end = start + _BUNDLED_SIZE.unpack_from(bundle, end)[0]
        files.append(bundle[start:end])
    return files
