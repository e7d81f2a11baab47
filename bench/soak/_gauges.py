"""What a process holds, and whether that has grown."""

from __future__ import annotations

import ctypes
import gc
from collections.abc import Sequence
from typing import NamedTuple

import psutil

from bench import cuda

MIB = 1 << 20


class Reading(NamedTuple):
    host_mib: float  # resident
    heap_mib: float  # what malloc has given out, without what it keeps for reuse
    gpu_mib: float  # in use on the whole GPU
    threads: int
    descriptors: int


# A pool takes memory in blocks, and the driver in pages of 2 MiB.
LEVEL = Reading(host_mib=4, heap_mib=4, gpu_mib=4, threads=0, descriptors=0)


class Finding(NamedTuple):
    text: str
    is_fault: bool


class _Mallinfo(ctypes.Structure):
    _fields_ = (
        ("earlier", ctypes.c_size_t * 4),
        ("mapped", ctypes.c_size_t),  # hblkhd
        ("between", ctypes.c_size_t * 2),
        ("in_arenas", ctypes.c_size_t),  # uordblks
        ("later", ctypes.c_size_t * 2),
    )


def _heap_mib() -> float:
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = _Mallinfo
    heap = mallinfo2()
    return (heap.mapped + heap.in_arenas) / MIB


def read(on_gpu: bool) -> Reading:
    gc.collect()
    process = psutil.Process()
    gpu_mib = cuda.used_mib() if on_gpu and cuda.gpu_name() else 0
    host_mib = process.memory_info().rss / MIB
    return Reading(host_mib, _heap_mib(), gpu_mib, process.num_threads(), process.num_fds())


def compare(early: Sequence[Reading], late: Sequence[Reading], allowed: Reading) -> list[Finding]:
    """A gauge has grown if its lowest late reading is above its highest early one.

    Single readings rise and fall with the batches under way, and with the files that are open.
    """
    findings = []
    for name, before, after, margin in zip(Reading._fields, zip(*early), zip(*late), allowed):
        text = f"{name:12} {_span(before):>16}  then {_span(after):>16}"
        findings.append(Finding(text, min(after) - max(before) > margin))
    return findings


def judge_run(readings: Sequence[Reading], allowed: Reading) -> list[Finding]:
    """Compares the last quarter with the second. The first is the warm-up."""
    quarter = len(readings) // 4
    return compare(readings[quarter : 2 * quarter], readings[-quarter:], allowed)


def _span(values: Sequence[float]) -> str:
    low, high = (f"{round(value, 1):g}" for value in (min(values), max(values)))
    return low if low == high else f"{low} to {high}"
