"""How each framework takes a tensor. None is imported before a loader needs it."""

from __future__ import annotations

import importlib.util
from typing import Any

import numpy as np

from .. import _native
from .._names import suggestion


class Framework:
    holds_gpu_memory = True  # otherwise, a loader on the GPU copies its batches to the host

    def current_gpu(self) -> int | None:
        """None if the framework can use no GPU."""
        return _native.current_gpu() if _native.gpu_count() else None

    def convert(self, tensor: Any) -> Any:
        """A TensorCPU or a TensorGPU in the framework's form, in the same memory."""
        raise NotImplementedError


class _NumPy(Framework):
    holds_gpu_memory = False

    def convert(self, tensor: Any) -> Any:
        return np.asarray(tensor)


class _Torch(Framework):
    def __init__(self) -> None:
        import torch

        from ..plugin.pytorch.torch_utils import to_torch_tensor

        self._cuda, self._to_tensor = torch.cuda, to_torch_tensor

    def current_gpu(self) -> int | None:
        return self._cuda.current_device() if self._cuda.is_available() else None

    def convert(self, tensor: Any) -> Any:
        return self._to_tensor(tensor)


_FRAMEWORKS: dict[str, type[Framework]] = {"torch": _Torch, "numpy": _NumPy}


def chosen(name: str | None) -> type[Framework]:
    if name is None:
        name = "torch" if importlib.util.find_spec("torch") else "numpy"
    if name not in _FRAMEWORKS:
        advice = suggestion(str(name), _FRAMEWORKS)
        raise ValueError(f"framework must be one of {list(_FRAMEWORKS)}, not {name!r}{advice}")
    return _FRAMEWORKS[name]
