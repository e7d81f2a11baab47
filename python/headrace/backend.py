"""The names that DALI programs take from its ``backend`` module."""

from . import _native
from .tensors import TensorCPU, TensorGPU, TensorListCPU, TensorListGPU

__all__ = [
    "GetCUDACurrentDevice",
    "GetCUDADeviceCount",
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
