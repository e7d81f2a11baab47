"""Turns the data that a user's code gives, batch after batch, into the library's batches."""

from __future__ import annotations

from typing import Any

from . import _native
from ._arrays import Samples
from ._schema import CPU, GPU
from .tensors import _describe, _shared_batch

# A batch, and None or the object that owns the memory which it has borrowed.
Taken = tuple[_native.Batch, object]


class Intake:
    """Makes batches on one device. With ``borrows``, those on the host point to the given data."""

    def __init__(self, on_gpu: bool, gpu_id: int, *, borrows: bool = False) -> None:
        self._maker = _native.BatchMaker(GPU if on_gpu else CPU, gpu_id)
        self._gpu_id = gpu_id
        self._borrows = borrows and not on_gpu

    def take(self, data: Any, layout: str, stream: int) -> Taken:
        """GPU data is read after the work that is queued on ``stream``."""
        if isinstance(data, Samples):  # in a worker's shared memory
            return self._make(data, borrows=True)
        if isinstance(data, list):
            data = tuple(data)  # which no other thread can change while it is read
        batch = self._maker.from_plain(data, layout, stream, self._borrows)
        if batch is not None:
            return batch, data if self._borrows else None
        if (batch := _shared_batch(data, layout)) is not None:
            return batch, None
        samples = _describe(data, layout, self._gpu_id, stream)
        return self._make(samples, self._borrows and samples.place[0] == CPU)

    def _make(self, samples: Samples, borrows: bool) -> Taken:
        batch = self._maker.make(samples.spec, samples.items, samples.place, borrows)
        return batch, samples.owner if borrows else None
