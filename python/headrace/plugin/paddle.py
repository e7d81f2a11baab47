"""Iterators that give a pipeline's batches as PaddlePaddle's tensors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import paddle

from .. import types
from ..pipeline import Pipeline
from ..tensors import TensorListGPU
from ._outputs import check_output_map, dense
from .base_iterator import LastBatchPolicy, _as_list, _DaliBaseIterator

__all__ = [
    "DALIClassificationIterator",
    "DALIGenericIterator",
    "LastBatchPolicy",
    "feed_ndarray",
    "to_paddle_type",
]

_core = paddle.framework.core
_TYPE_NAMES = {
    types.BOOL: "BOOL",
    types.UINT8: "UINT8",
    types.INT8: "INT8",
    types.INT16: "INT16",
    types.INT32: "INT32",
    types.INT64: "INT64",
    types.FLOAT16: "FP16",
    types.BFLOAT16: "BF16",
    types.FLOAT: "FP32",
    types.FLOAT64: "FP64",
}


def to_paddle_type(tensor: Any) -> Any:
    """PaddlePaddle's name for the type of a tensor or a tensor list."""
    if tensor.dtype not in _TYPE_NAMES:
        raise TypeError(f"PaddlePaddle has no tensors of {tensor.dtype!s}: cast the output")
    return getattr(_core.VarDesc.VarType, _TYPE_NAMES[tensor.dtype])


def feed_ndarray(dali_tensor: Any, ptr: int, cuda_stream: Any = None) -> int:
    """Copies a tensor or a tensor list to an address. With a stream, it does not wait."""
    dali_tensor.copy_to_external(ptr, cuda_stream, non_blocking=cuda_stream is not None)
    return ptr


def _current_stream(batch: Any) -> int | None:
    if not isinstance(batch, TensorListGPU):
        return None
    return int(paddle.device.cuda.current_stream(batch.device_id()).cuda_stream)


def _as_sequences(name: str, batch: Any, levels: int, keep: int | None) -> Any:
    """A copy in which the first ``levels`` axes of all samples are one, with their lengths."""
    shapes = batch.shape()
    if levels > batch.ndim() or len({shape[levels:] for shape in shapes}) > 1:
        raise RuntimeError(f"the samples of {name!r} may differ only in their first {levels} axes")
    item_shape, shapes = shapes[0][levels:], shapes[:keep]
    lengths = [
        [shape[level] for shape in shapes for _ in range(math.prod(shape[:level]))]
        for level in range(levels)
    ]
    stream = _current_stream(batch)
    place = paddle.CPUPlace() if stream is None else paddle.CUDAPlace(batch.device_id())
    tensor = _core.LoDTensor()
    tensor._set_dims([sum(lengths[-1]), *item_shape])
    address = tensor._mutable_data(place, to_paddle_type(batch))
    if shapes:
        batch._batch.copy_out(0, len(shapes), address, stream or 0, False)
        tensor.set_recursive_sequence_lengths(lengths)
    return tensor


class DALIGenericIterator(_DaliBaseIterator):
    """Gives a list with one dict of dense tensors for each pipeline, epoch by epoch.

    A tensor shares the memory of its batch, and stays valid for as long as it is held.
    ``paddle.to_tensor`` takes it.

    Parameters
    ----------
    pipelines : Pipeline or list of Pipeline
    output_map : list of str, or of pairs of str and int
        The key of each output, perhaps with its level of detail (LoD): the number of leading axes
        in which its samples may differ. Such an output is copied.

    The other parameters are those of PyTorch's iterator.
    """

    def __init__(
        self,
        pipelines: Pipeline | Sequence[Pipeline],
        output_map: Sequence[str | tuple[str, int]],
        size: int = -1,
        reader_name: str | None = None,
        auto_reset: bool | str | None = False,
        fill_last_batch: bool | None = None,
        dynamic_shape: bool | None = False,
        last_batch_padded: bool = False,
        last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
        prepare_first_batch: bool = True,
    ) -> None:
        pairs = [(each, 0) if isinstance(each, str) else each for each in output_map]
        self.output_map = [name for name, _ in pairs]
        self.normalized_map = dict(pairs)
        check_output_map(self.output_map, _as_list(pipelines))
        super().__init__(
            pipelines,
            size,
            reader_name,
            auto_reset,
            fill_last_batch,
            last_batch_padded,
            last_batch_policy,
            prepare_first_batch,
        )

    def _convert(self, outputs: tuple[Any, ...], keep: int | None) -> dict[str, Any]:
        named = zip(self.output_map, outputs)
        return {name: self._convert_output(name, batch, keep) for name, batch in named}

    def _convert_output(self, name: str, batch: Any, keep: int | None) -> Any:
        if self.normalized_map[name] > 0:
            return _as_sequences(name, batch, self.normalized_map[name], keep)
        to_paddle_type(batch)  # refuses a type that PaddlePaddle lacks
        return _core.from_dlpack(dense(name, batch, keep).__dlpack__(_current_stream(batch)))


class DALIClassificationIterator(DALIGenericIterator):
    """A DALIGenericIterator for two outputs, with the keys "data" and "label"."""

    def __init__(self, pipelines: Pipeline | Sequence[Pipeline], *args: Any, **kwargs: Any) -> None:
        super().__init__(pipelines, ["data", "label"], *args, **kwargs)
