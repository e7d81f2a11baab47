"""The names that DALI programs take from its ``backend`` module."""

from . import _native
from .tensors import TensorCPU, TensorGPU, TensorListCPU, TensorListGPU

__all__ = [
    "GetCUDACurrentDevice",
    "GetCUDADeviceCount",
    "PreallocateDeviceMemory",
    "PreallocatePinnedMemory",
    "ReleaseUnusedMemory",
    "SetBufferGrowthFactor",
    "SetDeviceBufferGrowthFactor",
    "SetHostBufferGrowthFactor",
    "SetHostBufferShrinkThreshold",
    "TensorCPU",
    "TensorGPU",
    "TensorListCPU",
    "TensorListGPU",
]


def GetCUDADeviceCount() -> int:
    """The number of GPUs that Headrace can use: 0 without a driver. Opens the driver."""
    return _native.gpu_count()


def GetCUDACurrentDevice() -> int:
    """The GPU that this thread last chose, as with ``torch.cuda.set_device``; or 0."""
    return _native.current_gpu()


def _memory_hint(*arguments: object, **keywords: object) -> None:
    """Tunes DALI's shared allocator. It has no effect: a pipeline's memory ends with it."""


PreallocateDeviceMemory = PreallocatePinnedMemory = ReleaseUnusedMemory = _memory_hint
SetBufferGrowthFactor = SetDeviceBufferGrowthFactor = SetHostBufferGrowthFactor = _memory_hint
SetHostBufferShrinkThreshold = _memory_hint
