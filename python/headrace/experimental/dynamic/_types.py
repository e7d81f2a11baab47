"""Element types."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import Any

from ... import types


@dataclass(frozen=True, repr=False)
class DType:
    """An element type. Calling it makes a tensor of that type."""

    class Kind(enum.Enum):
        signed = enum.auto()
        unsigned = enum.auto()
        float = enum.auto()
        bool = enum.auto()

    name: str
    type_id: types.DALIDataType
    kind: Kind
    bits: int
    exponent_bits: int | None = None
    significand_bits: int | None = None

    @property
    def bytes(self) -> int:
        return self.bits // 8

    @staticmethod
    def parse(name: Any) -> DType:
        """The same as ``dtype``."""
        return dtype(name)

    from_type_id = from_fw_type = parse

    def __call__(self, data: Any, **keywords: Any) -> Any:
        from ._creation import tensor  # which itself needs the types

        return tensor(data, self, **keywords)

    def __repr__(self) -> str:
        return self.name


int8 = DType("i8", types.INT8, DType.Kind.signed, 8)
int16 = DType("i16", types.INT16, DType.Kind.signed, 16)
int32 = DType("i32", types.INT32, DType.Kind.signed, 32)
int64 = DType("i64", types.INT64, DType.Kind.signed, 64)
uint8 = DType("u8", types.UINT8, DType.Kind.unsigned, 8)
uint16 = DType("u16", types.UINT16, DType.Kind.unsigned, 16)
uint32 = DType("u32", types.UINT32, DType.Kind.unsigned, 32)
uint64 = DType("u64", types.UINT64, DType.Kind.unsigned, 64)
float16 = DType("f16", types.FLOAT16, DType.Kind.float, 16, 5, 10)
float32 = DType("f32", types.FLOAT, DType.Kind.float, 32, 8, 23)
float64 = DType("f64", types.FLOAT64, DType.Kind.float, 64, 11, 52)
bfloat16 = DType("bfloat16", types.BFLOAT16, DType.Kind.float, 16, 8, 7)
boolean = DType("bool", types.BOOL, DType.Kind.bool, 8)

_ALL = [each for each in dict(globals()).values() if isinstance(each, DType)]
_BY_NAME = {each.name: each for each in _ALL}
_BY_ID = {each.type_id: each for each in _ALL}

# An enumeration in a tensor is an integer.
DataType = ImageType = InterpType = int32


def dtype(like: Any) -> DType:
    """The type that a name such as "u8", a DALIDataType, or a NumPy or PyTorch type stands for."""
    if isinstance(like, DType):
        return like
    if isinstance(like, str) and like in _BY_NAME:
        return _BY_NAME[like]
    return _BY_ID[types.to_dali_type(like)]


def type_id(like: Any) -> types.DALIDataType:
    """The same type as a DALIDataType."""
    return dtype(like).type_id
