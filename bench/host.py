"""The machine: what it is, and how fast it can move the files with no decoding at all."""

from __future__ import annotations

import multiprocessing
import os
import platform
import random
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from bench import cuda
from bench.cases import Job, Result

READ_BUFFER_BYTES = 1 << 20
COLD_READERS_PER_CORE = 4  # storage needs many requests in flight


def core_count() -> int:
    return len(os.sched_getaffinity(0))


def in_own_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """A fork has the imports done, and leaves no thread, CUDA context or freed memory behind."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        return process.submit(function, *arguments).result()


def describe() -> Result:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return {
        "gpu": cuda.gpu_name(),
        "cpu": models[0] if models else platform.machine(),
        "cores": core_count(),
        "memory_gib": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30),
        "kernel": platform.release(),
    }


def list_files(folder: str) -> list[str]:
    return [entry.path for group in os.scandir(folder) for entry in os.scandir(group)]


def _read(paths: list[str], seconds: float) -> tuple[int, int, float, float]:
    buffers = [bytearray(READ_BUFFER_BYTES)]
    files = size = 0
    start = time.monotonic()
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        while (count := os.readv(descriptor, buffers)) == READ_BUFFER_BYTES:
            size += count
        os.close(descriptor)
        size += count
        files += 1
        if time.monotonic() - start > seconds:
            break
    return files, size, start, time.monotonic()


def read_files(folder: str, readers: int, seconds: float) -> Result:
    """Opens, reads and closes each file once, in random order, or as many as there is time for."""
    paths = list_files(folder)
    random.shuffle(paths)
    shares = [(paths[reader::readers], seconds) for reader in range(readers)]
    with multiprocessing.get_context("fork").Pool(readers) as pool:
        files, sizes, starts, ends = zip(*pool.starmap(_read, shares, chunksize=1))
    return {"rate": sum(files) / (max(ends) - min(starts)), "file_bytes": sum(sizes) / sum(files)}


def limits(job: Job) -> Result:
    if job.measure == "cold":
        return read_files(job.folder, core_count() * COLD_READERS_PER_CORE, job.seconds)
    result = read_files(job.folder, core_count(), job.seconds)
    if cuda.gpu_name():
        result["pcie_bytes_per_second"] = cuda.upload_bytes_per_second()
        result["pcie_rate"] = result["pcie_bytes_per_second"] / result["file_bytes"]
    return result


def _evict(paths: list[str]) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
        os.close(descriptor)


def evict(folder: str) -> None:
    """Drops the folder's files, and no others, from the page cache."""
    os.sync()  # dirty pages would stay
    paths, workers = list_files(folder), core_count()
    with multiprocessing.get_context("fork").Pool(workers) as pool:
        pool.map(_evict, [paths[worker::workers] for worker in range(workers)])
