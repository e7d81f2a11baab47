"""Iterators that give a pipeline's batches as PyTorch tensors, without a copy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from .. import types
from .._arrays import stream_handle
from ..pipeline import Pipeline
from ..tensors import TensorGPU, TensorListCPU, TensorListGPU
from .base_iterator import LastBatchPolicy, _DaliBaseIterator

__all__ = [
    "DALIClassificationIterator",
    "DALIGenericIterator",
    "LastBatchPolicy",
    "feed_ndarray",
    "to_torch_type",
]

to_torch_type = {
    types.to_dali_type(dtype): dtype
    for dtype in (
        torch.uint8,
        torch.int8,
        torch.int16,
        torch.int32,
        torch.int64,
        torch.float16,
        torch.bfloat16,
        torch.float32,
        torch.float64,
        torch.bool,
    )
}


def _share(data: Any) -> torch.Tensor:
    tensor = data.as_tensor() if isinstance(data, (TensorListCPU, TensorListGPU)) else data
    if isinstance(tensor, TensorGPU):
        # DLPack declares the current stream. Prefetchers take a batch on a stream of their own
        # and use it on the default one, and Tensor.record_stream ignores borrowed memory.
        tensor.use_on_stream(None)
    return torch.from_dlpack(tensor)


def feed_ndarray(dali_tensor: Any, arr: torch.Tensor, cuda_stream: Any = None) -> torch.Tensor:
    """Copies a tensor or a tensor list into ``arr``, which has its shape and type, and returns it.

    A copy on the GPU is queued on ``cuda_stream``, by default PyTorch's current stream.
    """
    stream = None
    if arr.is_cuda and cuda_stream is not None:
        handle = stream_handle(cuda_stream)
        stream = torch.cuda.default_stream(arr.device)
        if handle:
            stream = torch.cuda.ExternalStream(handle, arr.device)
    with torch.cuda.stream(stream):
        source = _share(dali_tensor)
        if (source.dtype, source.shape) != (arr.dtype, arr.shape):
            raise ValueError(
                f"cannot copy {source.dtype} {list(source.shape)} "
                f"into {arr.dtype} {list(arr.shape)}"
            )
        return arr.copy_(source)


class DALIGenericIterator(_DaliBaseIterator):
    """Gives a list with one dict of tensors for each pipeline, epoch by epoch.

    A tensor shares the memory of its batch, and stays valid for as long as it is held. On the GPU,
    use it on the stream that is current when it is taken, or on the default stream.

    Parameters
    ----------
    pipelines : Pipeline or list of Pipeline
    output_map : list of str
        The key of each output. An output's samples must have one shape.
    size : int
        Samples in an epoch, over all pipelines. With neither this nor ``reader_name``, an epoch
        lasts until an external source ends.
    reader_name : str
        The reader whose shard makes an epoch.
    auto_reset : bool
        Starts the next epoch at the end of each. A new ``for`` loop does so in any case.
    fill_last_batch : bool, deprecated
        True for FILL, and False for PARTIAL.
    dynamic_shape : bool
        Has no effect: shapes may always change from batch to batch.
    last_batch_padded : bool
        With ``size``: whether the reader pads its last batch, or runs on into the next epoch.
    last_batch_policy : LastBatchPolicy
    prepare_first_batch : bool
        Whether the constructor waits for the first batch.
    """

    def __init__(
        self,
        pipelines: Pipeline | Sequence[Pipeline],
        output_map: Sequence[str],
        size: int = -1,
        reader_name: str | None = None,
        auto_reset: bool | str | None = False,
        fill_last_batch: bool | None = None,
        dynamic_shape: bool | None = False,
        last_batch_padded: bool = False,
        last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
        prepare_first_batch: bool = True,
    ) -> None:
        if len(set(output_map)) != len(output_map):
            raise ValueError(f"the names in output_map must differ: {list(output_map)}")
        self.output_map = output_map
        self._output_categories = set(output_map)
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

    def _convert(self, outputs: tuple[Any, ...], keep: int | None) -> dict[str, torch.Tensor]:
        if len(outputs) != len(self.output_map):
            raise ValueError(
                f"output_map has {len(self.output_map)} names for {len(outputs)} outputs"
            )
        tensors = {name: _share(output) for name, output in zip(self.output_map, outputs)}
        if keep is None:
            return tensors
        return {name: tensor[:keep] for name, tensor in tensors.items()}


class DALIClassificationIterator(DALIGenericIterator):
    """A DALIGenericIterator for two outputs, with the keys "data" and "label"."""

    def __init__(
        self,
        pipelines: Pipeline | Sequence[Pipeline],
        size: int = -1,
        reader_name: str | None = None,
        auto_reset: bool | str | None = False,
        fill_last_batch: bool | None = None,
        dynamic_shape: bool | None = False,
        last_batch_padded: bool = False,
        last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
        prepare_first_batch: bool = True,
    ) -> None:
        super().__init__(
            pipelines,
            ["data", "label"],
            size,
            reader_name,
            auto_reset,
            fill_last_batch,
            dynamic_shape,
            last_batch_padded,
            last_batch_policy,
            prepare_first_batch,
        )
