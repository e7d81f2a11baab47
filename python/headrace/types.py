"""Element types, enumerations and constants, under DALI's names."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ._names import suggestion

if TYPE_CHECKING:
    from .data_node import DataNode


class _Enumeration(enum.IntEnum):
    def __str__(self) -> str:
        return f"{type(self).__name__}.{self.name}"


class DALIDataType(_Enumeration):
    """The type of a tensor's elements."""

    NO_TYPE = -1
    UINT8 = 0
    UINT16 = 1
    UINT32 = 2
    UINT64 = 3
    INT8 = 4
    INT16 = 5
    INT32 = 6
    INT64 = 7
    FLOAT16 = 8
    FLOAT = 9
    FLOAT64 = 10
    BOOL = 11
    BFLOAT16 = 64


class DALIInterpType(_Enumeration):
    """A resampling filter."""

    INTERP_NN = 0
    INTERP_LINEAR = 1
    INTERP_CUBIC = 2
    INTERP_LANCZOS3 = 3
    INTERP_TRIANGULAR = 4
    INTERP_GAUSSIAN = 5


class DALIImageType(_Enumeration):
    """A colour space. ANY_DATA keeps the channels that a file has."""

    RGB = 0
    BGR = 1
    GRAY = 2
    YCbCr = 3
    ANY_DATA = 4


class PipelineAPIType(enum.Enum):
    """The ways to drive a pipeline: ``run``, ``schedule_run``, or an iterator."""

    BASIC = 0
    ITERATOR = 1
    SCHEDULED = 2


NO_TYPE = DALIDataType.NO_TYPE
UINT8 = DALIDataType.UINT8
UINT16 = DALIDataType.UINT16
UINT32 = DALIDataType.UINT32
UINT64 = DALIDataType.UINT64
INT8 = DALIDataType.INT8
INT16 = DALIDataType.INT16
INT32 = DALIDataType.INT32
INT64 = DALIDataType.INT64
FLOAT16 = DALIDataType.FLOAT16
FLOAT = DALIDataType.FLOAT
FLOAT64 = DALIDataType.FLOAT64
BOOL = DALIDataType.BOOL
BFLOAT16 = DALIDataType.BFLOAT16

INTERP_NN = DALIInterpType.INTERP_NN
INTERP_LINEAR = DALIInterpType.INTERP_LINEAR
INTERP_CUBIC = DALIInterpType.INTERP_CUBIC
INTERP_LANCZOS3 = DALIInterpType.INTERP_LANCZOS3
INTERP_TRIANGULAR = DALIInterpType.INTERP_TRIANGULAR
INTERP_GAUSSIAN = DALIInterpType.INTERP_GAUSSIAN

RGB = DALIImageType.RGB
BGR = DALIImageType.BGR
GRAY = DALIImageType.GRAY
YCbCr = DALIImageType.YCbCr
ANY_DATA = DALIImageType.ANY_DATA

# A layout describes one sample, so it has no N.
NCHW = "CHW"
NHWC = "HWC"
NFCHW = "FCHW"
NFHWC = "FHWC"
SAME = ""
TensorLayout = str

CPU_ONLY_DEVICE_ID = -99999

_NUMPY_TYPES: dict[DALIDataType, type[np.generic]] = {
    UINT8: np.uint8,
    UINT16: np.uint16,
    UINT32: np.uint32,
    UINT64: np.uint64,
    INT8: np.int8,
    INT16: np.int16,
    INT32: np.int32,
    INT64: np.int64,
    FLOAT16: np.float16,
    FLOAT: np.float32,
    FLOAT64: np.float64,
    BOOL: np.bool_,
}
_TYPES_BY_NAME = {np.dtype(scalar).name: dtype for dtype, scalar in _NUMPY_TYPES.items()}
_TYPES_BY_NAME["bfloat16"] = BFLOAT16


def to_numpy_type(dali_type: DALIDataType) -> type[np.generic]:
    """The NumPy scalar type that matches an element type."""
    if dali_type not in _NUMPY_TYPES:
        raise TypeError(f"NumPy has no {dali_type}: cast the data, or take it through DLPack")
    return _NUMPY_TYPES[dali_type]


def to_dali_type(framework_type: Any) -> DALIDataType:
    """The element type that matches a NumPy or PyTorch type."""
    if isinstance(framework_type, int):
        return DALIDataType(framework_type)
    if isinstance(framework_type, (type, np.dtype)):
        framework_type = np.dtype(framework_type).name
    name = str(framework_type).removeprefix("torch.")
    if name not in _TYPES_BY_NAME:
        raise TypeError(f"{name} is not a supported element type")
    return _TYPES_BY_NAME[name]


@dataclass(frozen=True)
class CUDAStream:
    """A stream, by the value of its CUstream."""

    ptr: int = 0


def _raw_cuda_stream(stream: Any) -> int | None:
    """Programs that copied DALI's ``feed_ndarray`` call this."""
    from ._arrays import stream_handle  # which itself needs this module

    return None if stream is None else stream_handle(stream)


@dataclass
class SampleInfo:
    """Tells the callback of an ``external_source`` with ``batch=False`` which sample to give."""

    idx_in_epoch: int
    idx_in_batch: int
    iteration: int
    epoch_idx: int


@dataclass
class BatchInfo:
    """Tells the callback of an ``external_source`` with ``batch_info=True`` which batch to give."""

    iteration: int
    epoch_idx: int


def _narrowed_type(array: np.ndarray[Any, Any]) -> DALIDataType:
    """The type of a constant that names none. 64 bits narrow to 32, unless integers need them."""
    dtype = to_dali_type(array.dtype)
    narrow = {FLOAT64: FLOAT, INT64: INT32, UINT64: UINT32}.get(dtype, dtype)
    fits = narrow in (dtype, FLOAT) or np.array_equal(array.astype(to_numpy_type(narrow)), array)
    return narrow if fits else dtype


class ScalarConstant:
    """A number with an element type, which decides the result type of an expression."""

    def __init__(self, value: Any, dtype: DALIDataType | None = None) -> None:
        if isinstance(value, ScalarConstant):
            value, dtype = value.value, value.dtype if dtype is None else dtype
        self.dtype = _narrowed_type(np.asarray(value)) if dtype is None else to_dali_type(dtype)
        self.value: int | float
        if self.dtype == BOOL:
            self.value = bool(value)
        elif self.dtype in (FLOAT16, BFLOAT16, FLOAT, FLOAT64):
            self.value = float(value)
        else:
            self.value = int(value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __int__(self) -> int:
        return int(self.value)

    def __float__(self) -> float:
        return float(self.value)

    def __repr__(self) -> str:
        return f"ScalarConstant({self.value}, {self.dtype!s})"

    def bool(self) -> ScalarConstant:
        return ScalarConstant(self, BOOL)

    def int8(self) -> ScalarConstant:
        return ScalarConstant(self, INT8)

    def int16(self) -> ScalarConstant:
        return ScalarConstant(self, INT16)

    def int32(self) -> ScalarConstant:
        return ScalarConstant(self, INT32)

    def int64(self) -> ScalarConstant:
        return ScalarConstant(self, INT64)

    def uint8(self) -> ScalarConstant:
        return ScalarConstant(self, UINT8)

    def uint16(self) -> ScalarConstant:
        return ScalarConstant(self, UINT16)

    def uint32(self) -> ScalarConstant:
        return ScalarConstant(self, UINT32)

    def uint64(self) -> ScalarConstant:
        return ScalarConstant(self, UINT64)

    def float16(self) -> ScalarConstant:
        return ScalarConstant(self, FLOAT16)

    def float32(self) -> ScalarConstant:
        return ScalarConstant(self, FLOAT)

    def float64(self) -> ScalarConstant:
        return ScalarConstant(self, FLOAT64)


def Constant(
    value: Any,
    dtype: DALIDataType | None = None,
    shape: Any = None,
    layout: str | None = None,
    device: str | None = None,
    **kwargs: Any,
) -> ScalarConstant | DataNode:
    """A value that is the same for every sample.

    A lone number gives a ScalarConstant. An array, or any of ``shape``, ``layout`` and
    ``device``, gives a graph node. Without ``dtype``, 64-bit values narrow to 32 bits,
    but for integers that do not fit.
    """
    from ._graph import constant  # which itself needs this module

    if np.ndim(value) == 0 and shape is None and not (layout or device or kwargs):
        return ScalarConstant(value, dtype)
    return constant(value, dtype, shape=shape, layout=layout, device=device, **kwargs)


def ConstantNode(
    device: str | None,
    value: Any,
    dtype: DALIDataType | None,
    shape: Any,
    layout: Any,
    **kwargs: Any,
) -> Any:
    """As ``Constant``, but a lone number gives a graph node too."""
    return Constant(value, dtype, shape, layout, device or "cpu", **kwargs)


if not TYPE_CHECKING:  # which would then accept any name

    def __getattr__(name: str) -> Any:
        public = [each for each in globals() if not each.startswith("_")]
        raise AttributeError(
            f"module {__name__!r} has no attribute {name!r}{suggestion(name, public)}"
        )
