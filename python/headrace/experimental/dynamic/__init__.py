"""Dynamic mode: each operator of ``fn`` is a function of tensors and batches, and runs at once."""

from . import _operators, math, random
from ._context import Device, EvalContext, EvalMode, device, get_num_threads, set_num_threads
from ._creation import as_batch, as_tensor, batch, tensor
from ._data import Batch, Tensor
from ._operators import imread
from ._types import (
    DataType,
    DType,
    ImageType,
    InterpType,
    bfloat16,
    dtype,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    type_id,
    uint8,
    uint16,
    uint32,
    uint64,
)
from ._types import boolean as bool

_operators.add_to(__name__)
