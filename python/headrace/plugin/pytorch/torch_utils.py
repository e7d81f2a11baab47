"""Hands tensors and tensor lists to PyTorch."""

from __future__ import annotations

from typing import Any

import torch

from ... import types
from ..._arrays import stream_handle
from ...tensors import TensorGPU, TensorListCPU, TensorListGPU

__all__ = ["feed_ndarray", "to_torch_tensor", "to_torch_type"]

to_torch_type = {
    dtype: getattr(torch, name)
    for name, dtype in types._TYPES_BY_NAME.items()
    if hasattr(torch, name)  # the wide unsigned types came with PyTorch 2.3
}


def to_torch_tensor(dali_tensor: Any, copy: bool = False) -> torch.Tensor:
    """A tensor or a uniform tensor list as a PyTorch tensor, by default in the same memory."""
    is_list = isinstance(dali_tensor, (TensorListCPU, TensorListGPU))
    tensor = dali_tensor.as_tensor() if is_list else dali_tensor
    if isinstance(tensor, TensorGPU):
        # DLPack declares the current stream. Prefetchers take a batch on a stream of their own
        # and use it on the default one, and Tensor.record_stream ignores borrowed memory.
        tensor.use_on_stream(None)
    shared = torch.from_dlpack(tensor)
    return shared.clone() if copy else shared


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
        source = to_torch_tensor(dali_tensor)
        if (source.dtype, source.shape) != (arr.dtype, arr.shape):
            raise ValueError(
                f"cannot copy {source.dtype} {list(source.shape)} "
                f"into {arr.dtype} {list(arr.shape)}"
            )
        return arr.copy_(source)
