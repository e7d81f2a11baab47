"""The operator that calls a Python function on JAX arrays."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
from jax.sharding import Sharding

from ... import _native, tensors
from ..._frameworks import Framework, Place
from ..._python_function import add_function
from ..._schema import CPU
from ._handover import Handover
from ._sharding import BatchShards

__all__ = ["jax_function"]


class _JAX(Framework):
    def __init__(self, sharding: Sharding | None) -> None:
        self._handover = Handover()
        self._shards = None if sharding is None else BatchShards(sharding)
        if sharding is not None and len(sharding.addressable_devices) != 1:
            raise ValueError("jax_function's sharding must have one device in each process")

    def lend(self, batch: _native.Batch) -> Any:
        (array,) = self._handover.arrays([tensors._wrap(batch).as_tensor()])
        return self._shards.join([array]) if self._shards else array

    def default_layout(self, output: Any, like: _native.Batch | None) -> str:
        _, ndim, layout = (None, None, "") if like is None else like.spec()
        return layout if isinstance(output, jax.Array) and output.ndim - 1 == ndim else ""

    def receive(self, data: Any) -> Any:
        if not isinstance(data, jax.Array):
            raise TypeError(f"jax_function must return JAX arrays, not {type(data).__name__}")
        if len(data.addressable_shards) != 1:
            raise ValueError("jax_function must return arrays that are on one local device")
        return data.addressable_data(0).block_until_ready()

    @contextlib.contextmanager
    def working_on(self, place: Place) -> Iterator[int]:
        if place.device == CPU:
            device = jax.local_devices(backend="cpu")[0]
        else:
            gpus = jax.local_devices(backend="gpu")
            device = {gpu.local_hardware_id: gpu for gpu in gpus}[place.gpu_id]
        with jax.default_device(device):
            yield place.stream


def jax_function(
    function: Callable[..., Any] | None = None,
    num_outputs: int = 1,
    output_layouts: str | Sequence[str] | None = None,
    sharding: Sharding | None = None,
    device: str | None = None,
    preserve: bool = True,
) -> Any:
    """Decorates a function of JAX arrays, so that it takes and gives DataNodes.

    Each array is a whole batch, so an input's samples must have one shape. The function is called
    as ``fn.python_function`` calls its own, and may be compiled with ``jax.jit``.

    Parameters
    ----------
    num_outputs : int
        Several are returned in a tuple or a list.
    output_layouts : str or list of str
        By default, an output has that of the input with its number, if their ranks are equal.
    sharding : jax.sharding.Sharding
        The function sees the batch of all processes together, which have one device each.
    device : 'cpu' or 'gpu'
        By default, the GPU if an input is there.
    preserve : bool
        Has no effect: the function runs even if nothing uses its outputs.
    """

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arrays: jax.Array) -> Any:
            result = function(*arrays)
            return tuple(result) if isinstance(result, list) else result

        @functools.wraps(function, updated=())
        def add(*inputs: Any) -> Any:
            return add_function(
                inputs,
                call,
                _JAX(sharding),
                num_outputs=num_outputs,
                batch_processing=True,
                output_layouts=output_layouts,
                device=device,
                name=None,
                hints={},
            )

        return add

    return decorate if function is None else decorate(function)
