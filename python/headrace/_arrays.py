"""Copies the arrays of NumPy and of other frameworks into batches."""

from __future__ import annotations

import ctypes
import itertools
import math
import operator
import reprlib
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from . import _native, types
from ._schema import CPU, GPU

DLPACK_VERSION = (1, 0)
DLPACK_CPU = 1
DLPACK_CUDA = 2
DLPACK_PINNED = 3

# DLPack and the CUDA array interface give the default streams numbers of their own.
NO_STREAM = -1
LEGACY_STREAM = 1


class Array(NamedTuple):
    """Memory that lasts as long as ``owner``. On the host it is row-major."""

    address: int
    shape: tuple[int, ...]
    dtype: types.DALIDataType
    owner: object
    gpu_id: int | None = None
    stream: int = 0  # whose work must end before the memory is read
    strides: tuple[int, ...] | None = None  # in elements; None for row-major memory


class Samples(NamedTuple):
    """A batch in someone else's memory, described as the extension takes it."""

    spec: tuple[int, int, str]
    items: list[Any]
    place: tuple[int, int, int]
    owner: object

    def copy(self) -> _native.Batch:
        """A batch in the same place."""
        if self.items and len(self.items[0]) > 2:
            maker = _native.BatchMaker(*self.place[:2])
            return maker.make(self.spec, self.items, self.place, False)
        return _native.Batch(self.spec, self.items, self.place)


def item_size(dtype: types.DALIDataType) -> int:
    return np.dtype(np.uint16 if dtype == types.BFLOAT16 else types.to_numpy_type(dtype)).itemsize


def place_of(gpu_id: int | None, stream: int = 0) -> tuple[int, int, int]:
    """As the extension takes it. No GPU means the host."""
    return (CPU, 0, 0) if gpu_id is None else (GPU, gpu_id, stream)


def address_of(pointer: Any) -> int:
    """The address in an integer or a ctypes pointer."""
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def stream_handle(stream: Any) -> int:
    """The CUstream behind an integer, a ctypes pointer, or a framework's stream."""
    if stream is None or type(stream) is int:
        return stream or 0
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    for attribute in ("cuda_stream", "ptr", "value"):
        if hasattr(stream, attribute):
            return int(getattr(stream, attribute) or 0)
    return int(stream or 0)


def _row_major(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(itertools.accumulate(shape[:0:-1], operator.mul, initial=1))[::-1][: len(shape)]


def _unless_row_major(shape: Sequence[int], strides: tuple[int, ...]) -> tuple[int, ...] | None:
    return strides if strides and strides != _row_major(shape) else None


def _from_numpy(value: Any, dtype: types.DALIDataType | None = None) -> Array:
    array = np.asarray(value)
    if array.dtype.kind in "OSU":
        raise TypeError(f"expected an array of numbers, not {reprlib.repr(value)}")
    if dtype is None:
        dtype = types.to_dali_type(array.dtype)
    array = np.asarray(array, array.dtype.newbyteorder("="), order="C")
    return Array(array.__array_interface__["data"][0], array.shape, dtype, array)


def _from_capsule(capsule: object, stream: int) -> Array:
    address, shape, strides, number, device_type, device_id = _native.describe_dlpack(capsule)
    dtype = types.DALIDataType(number)
    if device_type == DLPACK_CUDA:
        unusual = _unless_row_major(shape, strides)
        return Array(address, shape, dtype, capsule, device_id, stream, unusual)
    if device_type not in (DLPACK_CPU, DLPACK_PINNED):
        raise TypeError(f"DLPack's device type {device_type} is neither the host nor CUDA")
    if 0 in shape or not _unless_row_major(shape, strides):
        return Array(address, shape, dtype, capsule)
    # NumPy gathers strided data. It sees unsigned integers, as it lacks bfloat16.
    size = item_size(dtype)
    interface = {
        "version": 3,
        "data": (address, True),
        "shape": shape,
        "strides": tuple(stride * size for stride in strides) or None,
        "typestr": f"u{size}",
    }
    return _from_numpy(SimpleNamespace(__array_interface__=interface, owner=capsule), dtype)


def _ask_for_capsule(value: Any, **options: int) -> object:
    """Read-only arrays come only in versioned capsules, which older producers do not know."""
    try:
        return value.__dlpack__(max_version=DLPACK_VERSION, **options)
    except TypeError:
        return value.__dlpack__(**options)


def _from_cuda_interface(value: Any, gpu_id: int, stream: int) -> Array:
    interface = value.__cuda_array_interface__
    dtype = np.dtype(interface["typestr"])
    if not dtype.isnative or interface.get("mask") is not None:
        raise TypeError("a GPU array must have the machine's byte order, and no mask")
    shape = tuple(interface["shape"])
    steps = interface.get("strides") or ()
    if any(step % dtype.itemsize for step in steps):
        raise RuntimeError(f"a GPU array's strides must be whole elements, not {steps} bytes")
    strides = _unless_row_major(shape, tuple(step // dtype.itemsize for step in steps))
    stream = stream or interface.get("stream") or 0
    address = interface["data"][0]
    return Array(address, shape, types.to_dali_type(dtype), value, gpu_id, stream, strides)


def read_array(value: Any, gpu_id: int = 0, stream: int = 0) -> Array:
    """``gpu_id`` serves the CUDA array interface, which does not say where its memory is."""
    if isinstance(value, (np.ndarray, np.generic)):
        return _from_numpy(value)
    if isinstance(value, bytes):
        return _from_numpy(np.frombuffer(value, np.uint8))
    if hasattr(value, "__dlpack__"):
        if value.__dlpack_device__()[0] == DLPACK_CUDA:
            return _from_capsule(_ask_for_capsule(value, stream=stream or LEGACY_STREAM), stream)
        return _from_capsule(_ask_for_capsule(value), 0)
    if hasattr(value, "__cuda_array_interface__"):
        return _from_cuda_interface(value, gpu_id, stream)
    if type(value).__name__ == "PyCapsule":
        return _from_capsule(value, stream)
    return _from_numpy(value)


def _describe(like: Array, items: list[Any], layout: str, owner: object) -> Samples:
    ndim = len(like.shape)
    if layout and len(layout) != ndim:
        raise RuntimeError(f"the layout {layout!r} does not suit samples of {ndim} axes")
    return Samples((like.dtype, ndim, layout), items, place_of(like.gpu_id, like.stream), owner)


def _describe_list(arrays: Sequence[Array], layout: str) -> Samples:
    if not arrays:
        raise RuntimeError("an empty list has no element type, so it cannot be a batch")
    first = arrays[0]
    for index, array in enumerate(arrays):
        if (array.dtype, len(array.shape)) != (first.dtype, len(first.shape)):
            raise RuntimeError(
                f"the samples of a batch must share a type and a number of axes, but sample 0 is "
                f"{first.dtype.name} {first.shape} and sample {index} is "
                f"{array.dtype.name} {array.shape}"
            )
        if (array.gpu_id, array.stream) != (first.gpu_id, first.stream):
            raise RuntimeError("the samples of a batch must be on one device and one stream")
    items: list[Any] = [(array.address, array.shape) for array in arrays]
    if any(array.strides for array in arrays):
        items = [
            (*item, each.strides or _row_major(each.shape)) for item, each in zip(items, arrays)
        ]
    return _describe(first, items, layout, arrays)


def describe_batch(value: Any, layout: str, gpu_id: int = 0, stream: int = 0) -> Samples:
    """The samples in a list of arrays, or in one array whose first axis counts them."""
    if isinstance(value, (list, tuple)):
        return _describe_list([read_array(item, gpu_id, stream) for item in value], layout)
    array = read_array(value, gpu_id, stream)
    if not array.shape:
        raise RuntimeError("a batch needs an axis that counts its samples, and a scalar has none")
    count, shape = array.shape[0], array.shape[1:]
    step = (array.strides[0] if array.strides else math.prod(shape)) * item_size(array.dtype)
    form = (shape, array.strides[1:]) if array.strides else (shape,)
    items = [(array.address + index * step, *form) for index in range(count)]
    return _describe(array._replace(shape=shape), items, layout, array)


def copy_samples(arrays: Sequence[Array], layout: str) -> _native.Batch:
    """A batch with one sample for each array."""
    return _describe_list(arrays, layout).copy()
