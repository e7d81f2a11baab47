"""Finds this process's place in a job: its rank and its GPU."""

from __future__ import annotations

import re
import sys
from typing import Any, NamedTuple

from ._frameworks import Framework


class Ranks(NamedTuple):
    rank: int
    world_size: int


def _ranks_of_torch(group: Any) -> Ranks | None:
    """A program that has not imported torch.distributed has not started it."""
    distributed = sys.modules.get("torch.distributed")
    if distributed is None or not (distributed.is_available() and distributed.is_initialized()):
        return None
    ranks = Ranks(distributed.get_rank(group), distributed.get_world_size(group))
    if ranks.rank < 0:
        raise ValueError("this process is no member of the group that the loader was given")
    return ranks


def find_ranks(rank: int | None, world_size: int | None, group: Any) -> Ranks:
    if rank is not None and world_size is not None:
        return Ranks(rank, world_size)
    found = _ranks_of_torch(group)
    if found is None and group is not None:
        raise ValueError("group needs torch.distributed to be initialised")
    return found or Ranks(0, 1)


def check_ranks(rank: int | None, world_size: int | None, group: Any) -> None:
    if (rank is None) != (world_size is None) or (rank is not None and group is not None):
        raise ValueError("give both rank and world_size, or a group, or none of them")
    if rank is not None and world_size is not None and not 0 <= rank < world_size:
        raise ValueError(f"rank must be from 0 to world_size - 1, not {rank} of {world_size}")


def find_gpu(device: Any, framework: Framework) -> int | None:
    """The number of the GPU, or None for the CPU."""
    if device is None:
        return framework.current_gpu()
    name = f"cuda:{device}" if isinstance(device, int) else str(device)
    if name == "cpu":
        return None
    if not (match := re.fullmatch(r"(?:cuda|gpu)(?::(\d+))?", name)):
        raise ValueError(f"device must be 'cpu', 'cuda' or such as 'cuda:1', not {device!r}")
    return (framework.current_gpu() or 0) if match[1] is None else int(match[1])
