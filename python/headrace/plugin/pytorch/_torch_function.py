"""The operator that calls a Python function on PyTorch's tensors."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch.utils import dlpack

from ... import _native
from ..._frameworks import Framework, Place
from ..._python_function import FunctionClass, add_function, describe_parameters
from ..._schema import CPU


class _PyTorch(Framework):
    def __init__(self) -> None:
        # PyTorch's allocator remembers streams for ever, so it gets one of its own.
        self._streams: dict[int, Any] = {}

    def lend(self, batch: _native.Batch) -> list[Any]:
        return [dlpack.from_dlpack(capsule) for capsule in super().lend(batch)]

    def receive(self, data: Any) -> Any:
        if isinstance(data, (list, tuple)):
            return [self.receive(item) for item in data]
        return dlpack.to_dlpack(data.detach()) if isinstance(data, torch.Tensor) else data

    @contextlib.contextmanager
    def working_on(self, place: Place) -> Iterator[int]:
        if place.device == CPU:
            yield 0
            return
        if place.gpu_id not in self._streams:
            self._streams[place.gpu_id] = torch.cuda.Stream(place.gpu_id)
        stream = self._streams[place.gpu_id]
        own_place = place._replace(stream=stream.cuda_stream)
        try:
            with (
                torch.cuda.device(place.gpu_id),
                torch.cuda.stream(stream),
                super().working_on(own_place),
            ):
                yield own_place.stream
        finally:
            stream.synchronize()  # the inputs are reused next


def torch_python_function(
    *inputs: Any,
    function: Callable[..., Any],
    num_outputs: int = 1,
    batch_processing: bool = False,
    output_layouts: str | Sequence[str] | None = None,
    device: str | None = None,
    name: str | None = None,
    **hints: Any,
) -> Any:
    """Calls a Python function on PyTorch's tensors. On the GPU, it has a stream of its own."""
    return add_function(
        inputs,
        function,
        _PyTorch(),
        num_outputs=num_outputs,
        batch_processing=batch_processing,
        output_layouts=output_layouts,
        device=device,
        name=name,
        hints=hints,
    )


describe_parameters(torch_python_function)


class TorchPythonFunction(FunctionClass):
    """``fn.torch_python_function`` as a class."""

    _add = staticmethod(torch_python_function)
