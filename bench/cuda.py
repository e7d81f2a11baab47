"""The few CUDA driver calls that measuring needs, so that any interpreter can make them."""

from __future__ import annotations

import ctypes
import functools
import time

MIB = 1 << 20
COPY_BYTES = 256 * MIB
COPY_COUNT = 8


def _call(driver: ctypes.CDLL, name: str, *arguments: object) -> None:
    status = getattr(driver, name)(*arguments)
    if status != 0:
        raise OSError(f"{name} failed with CUDA error {status}")


@functools.cache
def _driver() -> ctypes.CDLL:
    """Joins GPU 0's primary context, which every measured system uses too."""
    driver = ctypes.CDLL("libcuda.so.1")
    context = ctypes.c_void_p()
    _call(driver, "cuInit", 0)
    _call(driver, "cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    _call(driver, "cuCtxSetCurrent", context)
    return driver


def gpu_name() -> str | None:
    name = ctypes.create_string_buffer(256)
    try:
        _call(_driver(), "cuDeviceGetName", name, len(name), 0)
    except (OSError, AttributeError):  # no driver, no GPU, or the tests' emulator
        return None
    return name.value.decode()


def synchronize() -> None:
    """Waits for the work on all streams."""
    _call(_driver(), "cuCtxSynchronize")


def used_mib() -> float:
    """Memory in use on the whole GPU, contexts included. Containers hide a process's share."""
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    _call(_driver(), "cuMemGetInfo_v2", ctypes.byref(free), ctypes.byref(total))
    return (total.value - free.value) / MIB


def upload_bytes_per_second() -> float:
    """Times copies from pinned memory. The buffers last until the process ends."""
    driver = _driver()
    size = ctypes.c_size_t(COPY_BYTES)
    host, device = ctypes.c_void_p(), ctypes.c_uint64()
    _call(driver, "cuMemHostAlloc", ctypes.byref(host), size, 0)
    _call(driver, "cuMemAlloc_v2", ctypes.byref(device), size)

    def copy_seconds() -> float:
        start = time.perf_counter()
        _call(driver, "cuMemcpyHtoDAsync_v2", device, host, size, None)
        synchronize()
        return time.perf_counter() - start

    return COPY_BYTES / min(copy_seconds() for _ in range(COPY_COUNT))
