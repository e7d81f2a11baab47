"""Copies data into the library's batches, whose memory comes from a pool for each device."""

from __future__ import annotations

import functools
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import _arrays, _native, types
from ..._schema import CPU, GPU
from ...tensors import _Tensor
from ._context import Device, EvalContext, device


@functools.cache
def _maker(kind: int, gpu_id: int, process: int) -> _native.BatchMaker:
    """A forked process makes its own."""
    return _native.BatchMaker(kind, gpu_id)


def _copy(samples: _arrays.Samples, target: Device | None) -> _native.Batch:
    """Without a target, the copy is on the samples' own device."""
    kind, gpu_id, _ = samples.place
    if target is not None:
        kind, gpu_id = (CPU, gpu_id) if target.device_id is None else (GPU, target.device_id)
    maker = _maker(kind, gpu_id, os.getpid())
    return maker.make(samples.spec, samples.items, samples.place, False)


def copy_samples(
    like: Any, items: list[Any], ndim: int, layout: str, target: Device | None = None
) -> _native.Batch:
    """Each item is an address and a shape, of the type and on the device of a tensor or list."""
    place = _arrays.place_of(like._batch.gpu_id())
    return _copy(_arrays.Samples((like.dtype, ndim, layout), items, place, like), target)


def gather(tensors: Sequence[_Tensor], target: Device | None = None) -> _native.Batch:
    """A batch of tensors that are on one device, with the first one's layout."""
    first = tensors[0]
    for other in dict.fromkeys(tensors):
        if (other.dtype, other.ndim()) != (first.dtype, first.ndim()):
            raise ValueError(f"a batch has one type and one rank, but got {first!r} and {other!r}")
    items = [(each._address, each._shape) for each in tensors]
    return copy_samples(first, items, first.ndim(), first.layout(), target)


def repeat(tensor: _Tensor, count: int) -> _native.Batch:
    """A batch whose samples all equal the tensor. It may share the tensor's memory."""
    batch, item = tensor._batch, (tensor._address, tensor._shape)
    if count == len(batch) == 1 and (batch.sample(0), batch.spec()[2]) == (item, tensor._layout):
        return batch
    return copy_samples(tensor, [item] * count, tensor.ndim(), tensor.layout())


def is_array(data: Any) -> bool:
    names = ("__array__", "__array_interface__", "__dlpack__", "__cuda_array_interface__")
    return any(hasattr(data, name) for name in names)


def copy_arrays(arrays: list[Any], target: Device | None) -> _native.Batch:
    """A sample for each NumPy array."""
    return _copy(_arrays.describe_batch(arrays, ""), target)


def copy_foreign(
    data: Any, dtype: types.DALIDataType | None, target: Device | None
) -> _native.Batch:
    """One sample. Python's numbers take ``dtype`` if NumPy has it, and otherwise 32 bits."""
    if isinstance(data, types.ScalarConstant):
        data, dtype = data.value, data.dtype
    if not (is_array(data) or isinstance(data, bytes)):
        if dtype is None or dtype == types.BFLOAT16:
            dtype = types._narrowed_type(np.asarray(data))
        data = np.array(data, types.to_numpy_type(dtype))
    gpu_id = device("gpu").device_id if hasattr(data, "__cuda_array_interface__") else None
    stream = _arrays.stream_handle(EvalContext.current().cuda_stream)
    return _copy(_arrays.describe_batch([data], "", gpu_id or 0, stream), target)
