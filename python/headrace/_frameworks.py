"""The kinds of array that a Python function in a pipeline takes and gives."""

from __future__ import annotations

import contextlib
import math
import threading
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from . import _native, types
from ._schema import CPU
from .tensors import TensorCPU, TensorGPU


class Place(NamedTuple):
    device: int
    gpu_id: int
    stream: int


class _Current(threading.local):
    stream = 0


current = _Current()


def _elements(batch: _native.Batch, address: int, count: int) -> Any:
    whole = TensorCPU._view(batch, address, (count,), "")
    return np.asarray(whole, types.to_numpy_type(whole.dtype))


def numpy_arrays(batch: _native.Batch) -> list[Any]:
    """Views of the samples of a batch on the host. They lie in one block, but in any order."""
    first, shape = batch.sample(0)
    if batch.is_uniform() and shape:
        elements = _elements(batch, first, len(batch) * math.prod(shape))
        return list(elements.reshape(len(batch), *shape))
    addresses, shapes = zip(*map(batch.sample, range(len(batch))))
    lowest = min(addresses)
    item_size = _elements(batch, lowest, 0).itemsize
    begins = [(address - lowest) // item_size for address in addresses]
    ends = [begin + math.prod(shape) for begin, shape in zip(begins, shapes)]
    elements = _elements(batch, lowest, max(ends))
    return [elements[begin:end].reshape(shape) for begin, end, shape in zip(begins, ends, shapes)]


def cuda_arrays(batch: _native.Batch) -> list[Any]:
    """Objects that offer the samples of a batch on the GPU, and hold on to it."""
    tensors = [TensorGPU._view(batch, *batch.sample(index), "") for index in range(len(batch))]
    return [
        SimpleNamespace(__cuda_array_interface__=tensor._interface(), owner=tensor)
        for tensor in tensors
    ]


class Framework:
    """Lends DLPack capsules, and receives any array."""

    def lend(self, batch: _native.Batch) -> list[Any]:
        """The samples of an input, without a copy."""
        samples = map(batch.sample, range(len(batch)))
        return [_native.export_dlpack(batch, *sample, False) for sample in samples]

    def receive(self, data: Any) -> Any:
        """An output in a form that can be fed."""
        return data

    def default_layout(self, output: Any, like: _native.Batch | None) -> str:
        """Of an output that was given none. ``like`` is the input that has its number."""
        return ""

    @contextlib.contextmanager
    def working_on(self, place: Place) -> Iterator[int]:
        """Surrounds the calls for one batch. Gives the stream that the outputs are written on."""
        current.stream = place.stream
        yield place.stream


class NumPyOrCuPy(Framework):
    def lend(self, batch: _native.Batch) -> list[Any]:
        if batch.gpu_id() is None:
            return numpy_arrays(batch)
        import cupy

        return [cupy.asarray(array) for array in cuda_arrays(batch)]

    @contextlib.contextmanager
    def working_on(self, place: Place) -> Iterator[int]:
        with contextlib.ExitStack() as contexts:
            if place.device != CPU:
                import cupy

                contexts.enter_context(cupy.cuda.Device(place.gpu_id))
                contexts.enter_context(cupy.cuda.ExternalStream(place.stream))
            yield contexts.enter_context(super().working_on(place))
