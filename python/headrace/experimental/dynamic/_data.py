"""Tensors and batches."""

from __future__ import annotations

import copy as copying
import importlib
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from ... import _native, fn, tensors, types
from ..._indexing import _NewAxis
from ..._notices import warn
from . import _context, _storage, _types
from ._context import Device
from ._expressions import Arithmetic, apply, subscript

_DataT = TypeVar("_DataT", bound="_Data")


class _Data(Arithmetic):
    _view: Any  # a tensor or a tensor list of ``headrace.tensors``

    @classmethod
    def _of(cls: type[_DataT], batch: _native.Batch) -> _DataT:
        """Shares the batch, or for a tensor its first sample."""
        data = cls.__new__(cls)
        samples = tensors._wrap(batch)
        data._view = samples if cls is Batch else samples[0]
        return data

    def _copy_to(self, target: Device) -> _native.Batch:
        raise NotImplementedError

    def _adopt(self, view: Any, dtype: Any, device: Any, layout: str | None, copy: bool) -> None:
        """Becomes the view, converted as far as the other arguments ask."""
        from ._calls import evaluate  # which itself needs this module

        self._view = copying.copy(view)
        if layout:
            self._view.set_layout(layout)
        if device is not None or copy:
            self._view = self.to_device(device or self.device, copy)._view
        if dtype is not None and (wanted := _types.type_id(dtype)) != self._view.dtype:
            cast = evaluate(("cast", wanted), lambda node: fn.cast(node, dtype=wanted), [self])
            self._view = cast._view

    @property
    def dtype(self) -> _types.DType:
        return _types.dtype(self._view.dtype)

    @property
    def device(self) -> Device:
        gpu_id = self._view._batch.gpu_id()
        return Device("cpu" if gpu_id is None else "gpu", gpu_id)

    @property
    def layout(self) -> str | None:
        """A letter for each axis of a sample, or None."""
        return self._view.layout() or None

    @property
    def ndim(self) -> int:
        """The number of axes of a sample."""
        return int(self._view.ndim())

    def evaluate(self: _DataT) -> _DataT:
        """Gives itself, as it is computed already."""
        return self

    def to_device(self: _DataT, device: Any, force_copy: bool = False) -> _DataT:
        """A copy on that device; or itself, if it is there."""
        target = _context.device(device)
        return self if target == self.device and not force_copy else self._of(self._copy_to(target))

    def cpu(self: _DataT) -> _DataT:
        return self.to_device("cpu")

    def gpu(self: _DataT, index: int | None = None) -> _DataT:
        return self.to_device(Device("gpu", index))


class Tensor(_Data):
    """One array, on either device. The constructor is ``as_tensor``, or with copy ``tensor``."""

    def __init__(
        self,
        data: Any,
        dtype: Any = None,
        device: Any = None,
        layout: str | None = None,
        *,
        copy: bool = False,
    ) -> None:
        view = data._view if isinstance(data, Tensor) else data
        if not isinstance(view, tensors._Tensor):
            wanted = None if dtype is None else _types.type_id(dtype)
            target = None if device is None else _context.device(device)
            view, copy = tensors._wrap(_storage.copy_foreign(data, wanted, target))[0], False
        self._adopt(view, dtype, device, layout, copy)

    def _copy_to(self, target: Device) -> _native.Batch:
        return _storage.gather([self._view], target)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._view.shape())

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.bytes

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    def item(self) -> Any:
        """The only element, as a Python number."""
        return self._readable().item()

    def _readable(self) -> Any:
        dtype = types.FLOAT if self._view.dtype == types.BFLOAT16 else None
        return np.asarray(Tensor(self, dtype, "cpu"))

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __getitem__(self, key: Any) -> Tensor:
        """Takes integers, slices, ``...`` and ``newaxis``. The result is a copy."""
        items = key if isinstance(key, tuple) else [key]
        axes = iter(self.shape)
        for item in (each for each in items if not isinstance(each, _NewAxis)):
            if item is Ellipsis:
                break
            extent = next(axes, None)
            if extent is None or (isinstance(item, int) and not -extent <= item < extent):
                raise IndexError(f"a tensor of shape {self.shape} has no element at {key}")
        selected: Tensor = subscript(self, key)
        return selected

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if self._view._on_gpu:
            raise TypeError("NumPy cannot read a tensor on the GPU; call .cpu() first")
        return (np.array if copy else np.asarray)(self._view, dtype)

    @property
    def __cuda_array_interface__(self) -> Any:
        return self._view.__cuda_array_interface__

    def __dlpack__(self, stream: int | None = None, **keywords: Any) -> Any:
        return self._view.__dlpack__(stream, **keywords)

    def __dlpack_device__(self) -> Any:
        return self._view.__dlpack_device__()

    def torch(self, copy: bool | None = False) -> Any:
        """A PyTorch tensor on the same device, which shares the memory unless ``copy``."""
        shared = importlib.import_module("torch").from_dlpack(self._view)
        return shared.clone() if copy else shared

    def __repr__(self) -> str:
        return (
            f"Tensor({self._readable()}, dtype={self.dtype}, device='{self.device}', "
            f"layout={self.layout!r}, shape={self.shape})"
        )


def _has_fraction(value: Any) -> bool:
    return isinstance(value, float) and not value.is_integer()


def _list_of(samples: Any, dtype: Any, device: Any) -> Any:
    """A new tensor list, of an iterable's items or of the slices along an array's first axis."""
    target = None if device is None else _context.device(device)
    if _storage.is_array(samples) or isinstance(samples, tensors._Tensor):
        whole = Tensor(samples)
        if whole.ndim == 0:
            raise ValueError("a batch needs an axis that counts its samples, and a scalar has none")
        count, shape, view = whole.shape[0], whole.shape[1:], whole._view
        step = math.prod(shape) * whole.itemsize
        items = [(view.data_ptr() + index * step, shape) for index in range(count)]
        batch = _storage.copy_samples(view, items, len(shape), view.layout()[1:], target)
        return tensors._wrap(batch)
    members = list(samples)
    if not members:
        raise ValueError("a batch needs at least one sample")
    if all(isinstance(each, np.ndarray) for each in members):
        forms = {(each.dtype, each.ndim) for each in members}
        if len(forms) == 1:  # the usual case takes one copy
            return tensors._wrap(_storage.copy_arrays(members, target))
    if dtype is None and isinstance(members[0], int) and any(map(_has_fraction, members)):
        warn("a batch takes its first sample's type, so fractions are lost; give a dtype")
    first = Tensor(members[0], dtype)
    others = [Tensor(each, first.dtype, first.device)._view for each in members[1:]]
    return tensors._wrap(_storage.gather([first._view, *others], target))


class Batch(_Data):
    """Samples that share a type, a rank, a layout and a device, but not a shape.

    The constructor is ``as_batch``, or with copy ``batch``.
    """

    def __init__(
        self,
        tensors: Any,
        dtype: Any = None,
        device: Any = None,
        layout: str | None = None,
        *,
        copy: bool = False,
    ) -> None:
        view = tensors._view if isinstance(tensors, Batch) else tensors
        if not is_tensor_list(view):
            view, copy = _list_of(tensors, dtype, device), False
        self._adopt(view, dtype, device, layout, copy)

    @staticmethod
    def broadcast(sample: Any, batch_size: int, device: Any = None, dtype: Any = None) -> Batch:
        """That many copies of one sample."""
        return Batch._of(_storage.repeat(Tensor(sample, dtype, device)._view, batch_size))

    def _copy_of(self, indices: Sequence[int], target: Device | None = None) -> _native.Batch:
        items = list(map(self._view._batch.sample, indices))
        return _storage.copy_samples(self._view, items, self.ndim, self._view.layout(), target)

    def _copy_to(self, target: Device) -> _native.Batch:
        return self._copy_of(range(self.batch_size), target)

    def _as_native(self) -> _native.Batch:
        batch: _native.Batch = self._view._batch
        return batch if batch.spec()[2] == self._view.layout() else self._copy_to(self.device)

    @property
    def batch_size(self) -> int:
        return len(self._view)

    @property
    def shape(self) -> list[tuple[int, ...]]:
        """That of each sample."""
        return list(self._view.shape())

    @property
    def tensors(self) -> Samples:
        """The samples, as a sequence of tensors that share the batch's memory."""
        return Samples(self, range(self.batch_size))

    @property
    def slice(self) -> SampleSubscripts:
        """``batch.slice[key]`` indexes every sample. A number in the key may itself be a batch."""
        return SampleSubscripts(self)

    def select(self, sample_range: Any) -> Any:
        """A tensor for an index; a batch for a slice or a list of indices."""
        chosen = self if sample_range is Ellipsis else self.tensors[sample_range]
        return chosen.as_batch() if isinstance(chosen, Samples) else chosen

    def __iter__(self) -> Iterator[Tensor]:
        return map(Tensor, self._view)

    def __bool__(self) -> bool:
        raise TypeError("a batch has no single truth value; use one of its tensors")

    def _stacked(self, pad: bool) -> Tensor:
        if self._view.is_dense_tensor():
            return Tensor(self._view.as_tensor())
        if not pad:
            raise ValueError("the samples differ in shape, so one tensor of them needs pad=True")
        return Tensor(apply(fn.pad, self)._view.as_tensor())

    def torch(self, copy: bool | None = None, pad: bool = False) -> Any:
        """One PyTorch tensor. With ``pad``, zeros make up for differences in shape."""
        if copy is False and not self._view.is_dense_tensor():
            raise ValueError("the samples differ in shape, so one tensor of them needs a copy")
        return self._stacked(pad).torch(copy)

    def __repr__(self) -> str:
        return (
            f"Batch(batch_size={self.batch_size}, dtype={self.dtype}, device='{self.device}', "
            f"layout={self.layout!r}, shape={self.shape})"
        )


def is_tensor_list(value: Any) -> bool:
    return isinstance(value, tensors._TensorList)


class Samples:
    """Some samples of a batch. A slice or a list of indices narrows them."""

    def __init__(self, batch: Batch, indices: Sequence[int]) -> None:
        self._batch = batch
        self._indices = indices

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, selection: Any) -> Any:
        if isinstance(selection, slice):
            return Samples(self._batch, self._indices[selection])
        if isinstance(selection, list):
            return Samples(self._batch, [self._indices[index] for index in selection])
        return Tensor(self._batch._view[self._indices[operator.index(selection)]])

    select = __getitem__

    def tolist(self) -> list[Tensor]:
        return [self[index] for index in range(len(self))]

    def as_batch(self, copy: bool = False) -> Batch:
        """A batch of its own, which is always a copy."""
        return Batch._of(self._batch._copy_of(self._indices))


class SampleSubscripts:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch

    def __getitem__(self, key: Any) -> Batch:
        selected: Batch = subscript(self._batch, key)
        return selected
