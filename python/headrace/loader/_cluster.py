"""A loader's ranks and GPU: those that it was given, or else those of its job."""

from __future__ import annotations

import re
from typing import Any

from .. import cluster
from ._frameworks import Framework

Ranks = cluster._Ranks


def find_ranks(rank: int | None, world_size: int | None, group: Any) -> Ranks:
    if rank is not None and world_size is not None:
        return Ranks(rank, world_size)
    return cluster._find_ranks(group)


def check_ranks(rank: int | None, world_size: int | None, group: Any) -> None:
    if (rank is None) != (world_size is None) or (rank is not None and group is not None):
        raise ValueError("give both rank and world_size, or a group, or none of them")
    if rank is not None and world_size is not None and not 0 <= rank < world_size:
        raise ValueError(f"rank must be from 0 to world_size - 1, not {rank} of {world_size}")


def find_gpu(device: Any, framework: Framework) -> int | None:
    """The number of the GPU, or None for the CPU."""
    if device is None:
        current = framework.current_gpu()
        return None if current is None else cluster._find_gpu(current)
    name = f"cuda:{device}" if isinstance(device, int) else str(device)
    if name == "cpu":
        return None
    if not (match := re.fullmatch(r"(?:cuda|gpu)(?::(\d+))?", name)):
        raise ValueError(f"device must be 'cpu', 'cuda' or such as 'cuda:1', not {device!r}")
    return cluster._find_gpu(framework.current_gpu() or 0) if match[1] is None else int(match[1])


def with_threads(settings: dict[str, Any]) -> dict[str, Any]:
    return {**settings, "num_threads": settings["num_threads"] or cluster._find_threads()}
