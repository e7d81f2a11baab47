"""Hands tensors to JAX."""

from __future__ import annotations

import weakref
from collections import deque
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp

from ..._arrays import NO_STREAM
from ...tensors import TensorGPU

# With this many copies queued, the host waits for the oldest.
_MOST_PENDING = 4


def _copy(arrays: dict[int, jax.Array]) -> tuple[dict[int, jax.Array], jax.Array]:
    """The second result is ready when the copies are. Unlike them, nobody can donate it."""
    return jax.tree_util.tree_map(jnp.copy, arrays), jnp.zeros((), bool)


_compiled_copy = jax.jit(_copy)


def _finish(pending: deque[Any]) -> None:
    while pending:
        pending[0][0].block_until_ready()
        pending.popleft()


class _Unfenced:
    """Lends a tensor without declaring JAX's stream, which is not the one that reads it."""

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor
        self.__dlpack_device__ = tensor.__dlpack_device__

    def __dlpack__(self, stream: int | None = None, **options: Any) -> object:
        return self._tensor.__dlpack__(NO_STREAM, **options)


class Handover:
    """Shares host memory with JAX, and copies GPU memory on the GPU.

    XLA lets go of borrowed GPU memory once the kernels that read it are queued, and does not say on
    which stream. So each batch is copied into XLA's own memory, and held until that has happened.
    """

    def __init__(self, senders: int = 1) -> None:
        self._limit = senders * _MOST_PENDING
        self._pending: deque[tuple[jax.Array, Sequence[Any]]] = deque()
        weakref.finalize(self, _finish, self._pending)

    def arrays(self, tensors: Sequence[Any]) -> list[jax.Array]:
        """Those that are on a GPU are on the same one."""
        arrays = dict(enumerate(map(jax.dlpack.from_dlpack, map(_Unfenced, tensors))))
        borrowed = {i: arrays[i] for i, each in enumerate(tensors) if isinstance(each, TensorGPU)}
        if borrowed:
            copies, done = _compiled_copy(borrowed)
            arrays.update(copies)
            self._pending.append((done, tensors))
            self._release_copied()
        return list(arrays.values())

    def _release_copied(self) -> None:
        pending = self._pending
        while pending and (len(pending) > self._limit or pending[0][0].is_ready()):
            pending[0][0].block_until_ready()
            pending.popleft()
