"""Batches and their samples. Their memory lasts while any view of it is held."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from . import _arrays, _native, types
from ._batch_arithmetic import BatchArithmetic
from ._schema import CPU, GPU

__all__ = ["TensorCPU", "TensorGPU", "TensorListCPU", "TensorListGPU"]

_TensorT = TypeVar("_TensorT", bound="_Tensor")
_ListT = TypeVar("_ListT", bound="_TensorList[Any]")


def _moved(batch: _native.Batch, on_gpu: bool, gpu_id: int = 0) -> _native.Batch:
    if on_gpu == (batch.gpu_id() is not None):
        return batch
    return batch.copy_to(GPU if on_gpu else CPU, gpu_id)


class _View:
    """What tensors and tensor lists share."""

    _on_gpu: bool
    _batch: _native.Batch
    _layout: str

    @property
    def dtype(self) -> types.DALIDataType:
        """The type of the elements."""
        return types.DALIDataType(self._batch.spec()[0])

    def ndim(self) -> int:
        raise NotImplementedError

    def shape(self) -> list[Any]:
        raise NotImplementedError

    def layout(self) -> str:
        """One letter for each axis, such as "HWC"; or empty."""
        return self._layout

    def set_layout(self, layout: str | None) -> None:
        """Names the axes."""
        if layout and len(layout) != self.ndim():
            raise ValueError(f"the layout {layout!r} does not suit {self.ndim()} axes")
        self._layout = layout or ""

    def _samples(self) -> range:
        """Those of the batch that this view covers."""
        return range(len(self._batch))

    def copy_to_external(
        self,
        ptr: Any,
        cuda_stream: Any = None,
        non_blocking: bool = False,
        use_copy_kernel: bool = False,
    ) -> None:
        """Copies all elements, sample after sample, to an address: an int or a ctypes pointer.

        Host data goes to host memory. GPU data goes to either device, after the work that is
        queued on ``cuda_stream``; the call waits for that copy unless ``non_blocking``.
        """
        samples, stream = self._samples(), _arrays.stream_handle(cuda_stream)
        address = _arrays.address_of(ptr)
        self._batch.copy_out(samples.start, len(samples), address, stream, not non_blocking)

    def _retyped(self, dtype: types.DALIDataType, samples: list[Any]) -> _native.Batch:
        """A copy of the samples, each an address and a shape, as another type."""
        if _arrays.item_size(dtype) != _arrays.item_size(self.dtype):
            raise RuntimeError(f"{self.dtype!s} and {dtype!s} have elements of different sizes")
        place = _arrays.place_of(self._batch.gpu_id())
        return _native.Batch((dtype, self.ndim(), self._layout), samples, place)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(dtype={self.dtype!s}, shape={self.shape()}, "
            f"layout={self._layout!r})"
        )


class _OnGPU(_View):
    _on_gpu = True
    stream = None  # the data is complete, so there is none to wait for

    def device_id(self) -> int:
        """The number of the GPU that holds the data."""
        return self._batch.gpu_id() or 0

    def use_on_stream(self, stream: Any) -> None:
        """Declares that work on a CUDA stream reads this data.

        Once the last view is dropped, the memory is reused only after the work that is then
        queued on the stream. DLPack declares the consumer's current stream by itself.
        """
        handle = _arrays.stream_handle(stream)
        self._batch.use_on_stream(0 if handle == _arrays.LEGACY_STREAM else handle)


class _Tensor(_View):
    _address: int
    _shape: tuple[int, ...]
    _source = ""
    _index: int | None = None  # in the batch, unless this is all of it

    def __init__(self, data: Any, layout: str | None = None, device_id: int = -1) -> None:
        gpu_id = max(device_id, 0)
        batch = _arrays.copy_samples([_arrays.read_array(data, gpu_id)], layout or "")
        self._batch = _moved(batch, self._on_gpu, gpu_id)
        self._address, self._shape = self._batch.sample(0)
        self._layout = layout or ""

    @classmethod
    def _view(
        cls: type[_TensorT], batch: _native.Batch, address: int, shape: tuple[int, ...], layout: str
    ) -> _TensorT:
        tensor = cls.__new__(cls)
        tensor._batch = batch
        tensor._address = address
        tensor._shape = shape
        tensor._layout = layout
        return tensor

    def shape(self) -> list[int]:
        """The extent of each axis."""
        return list(self._shape)

    def ndim(self) -> int:
        """The number of axes."""
        return len(self._shape)

    def data_ptr(self) -> int:
        """The address of the first element."""
        return self._address

    def source_info(self) -> str:
        """The name of the file that the sample came from; or empty."""
        return self._source

    def get_property(self, key: str) -> str | None:
        """The tensor's "layout" or "source_info"; None for one that is empty or unknown."""
        return {"layout": self._layout, "source_info": self._source}.get(key) or None

    def reinterpret(self, new_type: types.DALIDataType) -> None:
        """Reads the same bytes as another type of the same size. Other views keep theirs."""
        self._batch = self._retyped(new_type, [(self._address, self._shape)])
        self._address, self._index = self._batch.sample(0)[0], None

    def _samples(self) -> range:
        return super()._samples() if self._index is None else range(self._index, self._index + 1)

    def squeeze(self, dim: int | None = None) -> bool:
        """Drops the axes of extent 1, or only axis ``dim``, in place. Tells whether any went."""
        axes = range(self.ndim())
        candidates = axes if dim is None else [axes[dim]]
        kept = [axis for axis in axes if self._shape[axis] != 1 or axis not in candidates]
        self._shape = tuple(self._shape[axis] for axis in kept)
        self._layout = self._layout and "".join(self._layout[axis] for axis in kept)
        return len(kept) < len(axes)

    def _interface(self) -> dict[str, Any]:
        return {
            "version": 3,
            "data": (self._address, False),
            "shape": self._shape,
            "strides": None,
            "typestr": np.dtype(types.to_numpy_type(self.dtype)).str,
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        gpu_id = self._batch.gpu_id()
        return (_arrays.DLPACK_CPU, 0) if gpu_id is None else (_arrays.DLPACK_CUDA, gpu_id)

    def __dlpack__(
        self,
        stream: int | None = None,
        *,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Lends the memory. The data is complete, so ``stream`` has nothing to wait for."""
        moves = dl_device is not None and tuple(dl_device) != self.__dlpack_device__()
        if moves and (copy is False or tuple(dl_device or ()) != (_arrays.DLPACK_CPU, 0)):
            raise BufferError("a tensor is lent on its own device, or copied to the host")
        kind = TensorCPU if moves else type(self)
        lent = kind(self) if moves or copy else self
        if isinstance(lent, _OnGPU) and stream != _arrays.NO_STREAM:
            lent.use_on_stream(stream)
        versioned = max_version is not None and max_version[0] >= 1
        return _native.export_dlpack(
            lent._batch, lent._address, lent._shape, versioned, lent is not self
        )


class TensorCPU(_Tensor):
    """One array in host memory, which NumPy and DLPack take without a copy.

    The constructor copies any array.
    """

    _on_gpu = False

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return self._interface()

    def as_cpu(self) -> TensorCPU:
        """This tensor itself."""
        return self

    def _as_gpu(self) -> TensorGPU:
        return TensorGPU(self, self._layout, _native.current_gpu())

    def __str__(self) -> str:
        return f"{self!r}\n{np.asarray(self)}" if self.dtype != types.BFLOAT16 else repr(self)


class TensorGPU(_Tensor, _OnGPU):
    """One array in GPU memory, which DLPack and the CUDA array interface take without a copy.

    The constructor copies any array.
    """

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        self.use_on_stream(None)
        return {**self._interface(), "stream": None}

    def as_cpu(self) -> TensorCPU:
        """A copy in host memory."""
        tensor = TensorCPU(self)
        tensor._layout = self._layout
        tensor._source = self._source
        return tensor


class _TensorList(_View, BatchArithmetic, Generic[_TensorT]):
    _tensor_type: type[_TensorT]

    def __init__(self, data: Any, layout: str | None = None, device_id: int = -1) -> None:
        gpu_id = max(device_id, 0)
        batch = _shared_batch(data, layout or "")
        if batch is None:
            batch = _describe(data, layout or "", gpu_id).copy()
        self._batch = _moved(batch, self._on_gpu, gpu_id)
        self._layout = self._batch.spec()[2]

    @classmethod
    def _view(cls: type[_ListT], batch: _native.Batch, layout: str) -> _ListT:
        tensors = cls.__new__(cls)
        tensors._batch = batch
        tensors._layout = layout
        return tensors

    @classmethod
    def broadcast(cls: type[_ListT], tensor: Any, num_samples: int) -> _ListT:
        """A batch of that many copies of a tensor."""
        return cls([tensor] * num_samples)

    def reinterpret(self, new_type: types.DALIDataType) -> None:
        """Reads the same bytes as another type of the same size. Other views keep theirs."""
        self._batch = self._retyped(new_type, list(map(self._batch.sample, self._samples())))

    def __len__(self) -> int:
        return len(self._batch)

    def _repr_html_(self) -> str:
        from .tools._preview import page

        return page.of_batch(self)

    def __getitem__(self, index: int) -> _TensorT:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"a batch of {len(self)} has no sample {index}")
        index %= len(self)
        tensor = self._tensor_type._view(self._batch, *self._batch.sample(index), self._layout)
        tensor._source = self._batch.source(index)
        tensor._index = index
        return tensor

    def __iter__(self) -> Iterator[_TensorT]:
        return (self[index] for index in range(len(self)))

    def shape(self) -> list[tuple[int, ...]]:
        """The shape of each sample."""
        return self._batch.shapes()

    def ndim(self) -> int:
        """The number of axes of a sample."""
        return self._batch.spec()[1]

    def data_ptr(self) -> int:
        """The address of the first sample."""
        return self._batch.sample(0)[0] if len(self) else 0

    def is_dense_tensor(self) -> bool:
        """Whether all samples have one shape, so that ``as_tensor`` works."""
        return self._batch.is_uniform()

    def as_tensor(self) -> _TensorT:
        """The batch as one tensor whose first axis counts the samples, without a copy."""
        batch = self._batch
        if not batch.is_uniform():
            first, *others = dict.fromkeys(self.shape())
            raise RuntimeError(
                f"samples must have the same shape to form one tensor, not {first} and {others[0]}"
            )
        address, shape = batch.sample(0) if len(batch) else (0, (0,) * self.ndim())
        layout = self._layout and "N" + self._layout
        return self._tensor_type._view(batch, address, (len(batch), *shape), layout)

    def as_reshaped_tensor(self, shape: Sequence[int]) -> _TensorT:
        """As ``as_tensor``, with another shape for the same elements."""
        tensor = self.as_tensor()
        if math.prod(shape) != math.prod(tensor._shape) or min(shape, default=0) < 0:
            raise RuntimeError(f"a batch of shape {tensor.shape()} cannot be reshaped to {shape}")
        return self._tensor_type._view(self._batch, tensor._address, tuple(shape), "")


class TensorListCPU(_TensorList[TensorCPU]):
    """A batch in host memory. Its samples share a type and a layout, but not a shape.

    The constructor copies a list of arrays, or one array whose first axis counts the samples.
    """

    _on_gpu = False
    _tensor_type = TensorCPU

    def at(self, index: int) -> np.ndarray[Any, Any]:
        """A copy of one sample, as a NumPy array."""
        return np.array(self[index], types.to_numpy_type(self.dtype))

    def as_array(self) -> np.ndarray[Any, Any]:
        """A copy of the batch, as one NumPy array. The samples must have one shape."""
        return np.array(self.as_tensor(), types.to_numpy_type(self.dtype))

    def as_cpu(self) -> TensorListCPU:
        """This batch itself."""
        return self

    def _as_gpu(self) -> TensorListGPU:
        return TensorListGPU(self, self._layout, _native.current_gpu())

    def __str__(self) -> str:
        is_array = self.is_dense_tensor() and self.dtype != types.BFLOAT16
        return f"{self!r}\n{np.asarray(self.as_tensor())}" if is_array else repr(self)


class TensorListGPU(_TensorList[TensorGPU], _OnGPU):
    """A batch in GPU memory. Its samples share a type and a layout, but not a shape.

    The constructor copies a list of arrays, or one array whose first axis counts the samples.
    """

    _tensor_type = TensorGPU

    def at(self, index: int) -> TensorGPU:
        """One sample, without a copy."""
        return self[index]

    def as_cpu(self) -> TensorListCPU:
        """A copy in host memory."""
        return TensorListCPU._view(_moved(self._batch, on_gpu=False), self._layout)


def _wrap(batch: _native.Batch) -> TensorListCPU | TensorListGPU:
    layout = batch.spec()[2]
    if batch.gpu_id() is None:
        return TensorListCPU._view(batch, layout)
    return TensorListGPU._view(batch, layout)


def _describe(data: Any, layout: str, gpu_id: int = 0, stream: int = 0) -> _arrays.Samples:
    """The samples of a batch in any of its forms. Tensors bring their layout."""
    if isinstance(data, _TensorList):
        data = list(data)
    if isinstance(data, (list, tuple)) and data and isinstance(data[0], _Tensor):
        layout = layout or data[0].layout()
    return _arrays.describe_batch(data, layout, gpu_id, stream)


def _shared_batch(data: Any, layout: str) -> _native.Batch | None:
    """That of a tensor list, unless it has another layout than is wanted."""
    if isinstance(data, _TensorList) and data._batch.spec()[2] == (layout or data.layout()):
        return data._batch
    return None
