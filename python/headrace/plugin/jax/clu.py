"""The JAX iterator, with the methods of CLU's PeekableDatasetIterator."""

from __future__ import annotations

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import jax
import numpy as np
from clu.data.dataset_iterator import ArraySpec

from ..._notices import warn
from .iterator import DALIGenericIterator, _make_decorator

__all__ = ["DALIGenericPeekableIterator", "get_spec_for_array", "peekable_data_iterator"]

_Element = dict[str, jax.Array]


def get_spec_for_array(jax_array: jax.Array) -> ArraySpec:
    """The array's type and shape."""
    return ArraySpec(dtype=jax_array.dtype, shape=jax_array.shape)


class _Peeked(NamedTuple):
    outcome: Future[_Element]  # the end of an epoch and a failure are kept too
    checkpoints: list[bytes] | None  # from before it


class DALIGenericPeekableIterator(DALIGenericIterator):
    """A DALIGenericIterator that can show its next batch. Shapes and types may not change."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._lock = threading.RLock()
        self._peeked: _Peeked | None = None
        self._spec: dict[str, ArraySpec] | None = None
        self._real_samples: list[int] | None = None
        self._peeker = ThreadPoolExecutor(1, "headrace-peek")
        super().__init__(*args, **kwargs)

    def _take(self) -> _Element:
        element = super().__next__()
        self._real_samples = self._samples_in_epoch() if self._counts_samples() else None
        spec = {name: get_spec_for_array(array) for name, array in element.items()}
        self._spec = self._spec or spec
        if spec != self._spec:
            raise ValueError(f"shapes and types may not change, but {spec} follows {self._spec}")
        return element

    def _has_peeked_batch(self) -> bool:
        """Or a failure: anything but the end of an epoch."""
        peeked = self._peeked
        return peeked is not None and not isinstance(peeked.outcome.exception(), StopIteration)

    def __next__(self) -> _Element:  # type: ignore[override]
        with self._lock:
            peeked, self._peeked = self._peeked, None
            return peeked.outcome.result() if peeked else self._take()

    def __iter__(self) -> DALIGenericPeekableIterator:
        with self._lock:
            if self._has_peeked_batch():
                return self
            self._peeked = None
            return super().__iter__()

    def reset(self) -> None:
        """Starts the next epoch. Before the end of this one, it only warns."""
        with self._lock:
            if self._has_peeked_batch():
                warn("an iterator cannot be reset while it has a batch that was only peeked at")
                return
            self._peeked = None
            super().reset()

    def peek(self) -> _Element:
        """What ``next`` will give or raise."""
        with self._lock:
            if self._peeked is None:
                checkpoints = super().checkpoints() if self._can_resume() else None
                outcome: Future[_Element] = Future()
                try:
                    outcome.set_result(self._take())
                except Exception as error:
                    outcome.set_exception(error)
                self._peeked = _Peeked(outcome, checkpoints)
            return self._peeked.outcome.result()

    def peek_async(self) -> Future[_Element]:
        """Runs ``peek`` on another thread."""
        return self._peeker.submit(self.peek)

    def checkpoints(self) -> list[bytes]:
        """A checkpoint for each pipeline. A batch that was only peeked at comes again."""
        with self._lock:
            before_peek = self._peeked and self._peeked.checkpoints
            return list(before_peek or super().checkpoints())

    @property
    def element_spec(self) -> dict[str, ArraySpec]:
        """The type and shape of each output."""
        if self._spec is None:
            self.peek()
        return self._spec or {}

    @property
    def is_nonpadding(self) -> Any:
        """For each sample of the batch last given or peeked at: whether it is of this epoch."""
        if not self._counts_samples():
            raise RuntimeError("is_nonpadding needs size or reader_name, and no sampling")
        counts = self._real_samples or self._samples_in_epoch()
        masks = [np.arange(self.batch_size) < count for count in counts]
        return self._shards.join(masks) if self._shards else np.concatenate(masks)


peekable_data_iterator = _make_decorator(DALIGenericPeekableIterator)
