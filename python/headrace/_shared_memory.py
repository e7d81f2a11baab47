"""The memory in which a worker process leaves its samples: a file with no name, cut into slots."""

from __future__ import annotations

import ctypes
import mmap
import os

_CLOSE_ON_EXEC = 1
_HEADROOM = 1.25  # so that a slot seldom grows twice


def create_file() -> int:
    """A descriptor. The file goes with its last user, and the size of /dev/shm is no limit."""
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"headrace", _CLOSE_ON_EXEC)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


class View:
    """The whole file, as long as it is now."""

    def __init__(self, descriptor: int) -> None:
        self.memory = mmap.mmap(descriptor, 0)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.memory))


class Slots:
    """The writer's side. A slot that is too small moves to the end of the file."""

    view: View

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._places: dict[int, tuple[int, int]] = {}
        self.file_size = 0

    def capacity(self, slot: int) -> int:
        return self._places[slot][1]

    def reserve(self, slot: int, size: int) -> int:
        """Gives the slot's offset in the file."""
        offset, capacity = self._places.get(slot, (0, 0))
        if size < capacity:
            return offset
        if capacity:
            self.view.memory.madvise(mmap.MADV_REMOVE, offset, capacity)
        offset = self.file_size
        capacity = (int(size * _HEADROOM) // mmap.PAGESIZE + 1) * mmap.PAGESIZE
        os.ftruncate(self._descriptor, offset + capacity)
        self.view = View(self._descriptor)
        self.file_size = offset + capacity
        self._places[slot] = offset, capacity
        return offset
