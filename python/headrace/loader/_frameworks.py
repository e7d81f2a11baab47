"""How each framework takes a tensor. None is imported before a loader needs it."""

from __future__ import annotations

import importlib.util
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _native
from .._names import suggestion
from ..tensors import TensorGPU

_ALIGNMENT = 64  # which the kernels of TensorFlow and XLA take for granted


def _aligned(tensor: Any) -> Any:
    """A whole batch is aligned, but one sample of it may need a copy."""
    if tensor.data_ptr() % _ALIGNMENT == 0:
        return tensor
    return type(tensor)(tensor, device_id=tensor.__dlpack_device__()[1])


class Framework:
    holds_gpu_memory = True  # otherwise, a loader on the GPU copies its batches to the host

    def current_gpu(self) -> int | None:
        """None if the framework can use no GPU."""
        return _native.current_gpu() if _native.gpu_count() else None

    def convert(self, tensor: Any) -> Any:
        """A TensorCPU or a TensorGPU in the framework's form, if possible in the same memory."""
        raise NotImplementedError

    def convert_together(self, tensors: Sequence[Any]) -> list[Any]:
        """A batch's fields, for a framework whose cost is for each call."""
        return list(map(self.convert, tensors))


class _NumPy(Framework):
    holds_gpu_memory = False

    def convert(self, tensor: Any) -> Any:
        return np.asarray(tensor)


class _CuPy(Framework):
    def __init__(self) -> None:
        import cupy

        self._cupy = cupy

    def convert(self, tensor: Any) -> Any:
        if not isinstance(tensor, TensorGPU):
            return np.asarray(tensor)
        with self._cupy.cuda.Device(tensor.device_id()):
            return self._cupy.from_dlpack(tensor)


class _Torch(Framework):
    def __init__(self) -> None:
        import torch

        from ..plugin.pytorch.torch_utils import to_torch_tensor

        self._cuda, self._to_tensor = torch.cuda, to_torch_tensor

    def current_gpu(self) -> int | None:
        return self._cuda.current_device() if self._cuda.is_available() else None

    def convert(self, tensor: Any) -> Any:
        return self._to_tensor(tensor)


class _Jax(Framework):
    def __init__(self) -> None:
        import jax

        from ..plugin.jax._handover import Handover

        self._device, self._handover = jax.local_devices()[0], Handover()

    def current_gpu(self) -> int | None:
        return self._device.local_hardware_id if self._device.platform == "gpu" else None

    def convert(self, tensor: Any) -> Any:
        return self.convert_together([tensor])[0]

    def convert_together(self, tensors: Sequence[Any]) -> list[Any]:
        return self._handover.arrays(list(map(_aligned, tensors)))


class _TensorFlow(Framework):
    # DLPack cannot tell when TensorFlow's kernels have read GPU memory. plugin.tf can.
    holds_gpu_memory = False

    def __init__(self) -> None:
        import tensorflow

        self._tf = tensorflow

    def convert(self, tensor: Any) -> Any:
        if 0 in tensor.shape():  # TensorFlow refuses the strides of an empty tensor
            return self._tf.constant(np.asarray(tensor))
        return self._tf.experimental.dlpack.from_dlpack(_aligned(tensor).__dlpack__())


class _Paddle(Framework):
    def __init__(self) -> None:
        import paddle

        from ..plugin.paddle import to_paddle_type

        self._paddle, self._check_type = paddle, to_paddle_type

    def current_gpu(self) -> int | None:
        kind, _, number = self._paddle.device.get_device().partition(":")
        return int(number or 0) if kind == "gpu" else None

    def convert(self, tensor: Any) -> Any:
        self._check_type(tensor)
        stream = None
        if isinstance(tensor, TensorGPU):
            stream = self._paddle.device.cuda.current_stream(tensor.device_id()).cuda_stream
        return self._paddle.utils.dlpack.from_dlpack(tensor.__dlpack__(stream))


_FRAMEWORKS: dict[str, type[Framework]] = {
    "torch": _Torch,
    "jax": _Jax,
    "tensorflow": _TensorFlow,
    "paddle": _Paddle,
    "cupy": _CuPy,
    "numpy": _NumPy,
}


def chosen(name: str | None) -> type[Framework]:
    if name is None:
        name = "torch" if importlib.util.find_spec("torch") else "numpy"
    if name not in _FRAMEWORKS:
        advice = suggestion(str(name), _FRAMEWORKS)
        raise ValueError(f"framework must be one of {list(_FRAMEWORKS)}, not {name!r}{advice}")
    return _FRAMEWORKS[name]
