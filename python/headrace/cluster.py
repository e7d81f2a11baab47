"""Finds this process's part of a job that spans processes. See docs/clusters.md.

No framework is imported here: a program that has not imported one has not started it either.
"""

from __future__ import annotations

import os
import sys
from typing import Any, NamedTuple

from . import _native

__all__ = ["Placement", "placement"]

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Placement(NamedTuple):
    """A reader's ``shard_id`` and ``num_shards``, and two of a Pipeline's arguments."""

    rank: int
    world_size: int
    device_id: int | None  # None where there is no GPU
    num_threads: int


class _Ranks(NamedTuple):
    rank: int
    world_size: int


class _Launcher(NamedTuple):
    """The names of the variables that it sets."""

    rank: str
    world_size: str
    local_rank: str
    local_size: str  # hr_default_threads() reads these too


# The innermost comes first: Slurm may start mpirun or torchrun, whose ranks inherit its variables.
_LAUNCHERS = (
    _Launcher("RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE"),
    _Launcher(
        "OMPI_COMM_WORLD_RANK",
        "OMPI_COMM_WORLD_SIZE",
        "OMPI_COMM_WORLD_LOCAL_RANK",
        "OMPI_COMM_WORLD_LOCAL_SIZE",
    ),
    _Launcher("PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"),
    # Only srun sets the step's size. A batch script has SLURM_NTASKS, but is one process.
    _Launcher("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"),
)


def _number_in(variable: str) -> int | None:
    text = os.environ.get(variable, "").strip()
    if text and not text.isdecimal():
        raise ValueError(f"the variable {variable} must be a number from 0 up, not {text!r}")
    return int(text) if text else None


def _ranks_of_launcher() -> _Ranks | None:
    for launcher in _LAUNCHERS:
        if os.environ.get(launcher.rank) and (size := _number_in(launcher.world_size)) is not None:
            rank = _number_in(launcher.rank) or 0
            if rank >= size:
                raise ValueError(f"{launcher.rank} is {rank}, but {launcher.world_size} is {size}")
            return _Ranks(rank, size)
    return None


def _ranks_of_torch(group: Any) -> _Ranks | None:
    distributed = sys.modules.get("torch.distributed")
    if distributed is None or not (distributed.is_available() and distributed.is_initialized()):
        if group is not None:
            raise ValueError("group needs torch.distributed to be initialised")
        return None
    ranks = _Ranks(distributed.get_rank(group), distributed.get_world_size(group))
    if ranks.rank < 0:
        raise ValueError("this process is no member of the group that was given")
    return ranks


def _ray_context() -> Any:
    """None outside a worker of Ray Train, where Ray raises one of these."""
    train = sys.modules.get("ray.train")
    try:
        return None if train is None else train.get_context()
    except (RuntimeError, DeprecationWarning):
        return None


def _ranks_of_ray() -> _Ranks | None:
    context = _ray_context()
    if context is None or (context.get_world_size() or 1) == 1:
        return None
    return _Ranks(context.get_world_rank(), context.get_world_size())


def _distributed_jax() -> Any:
    """Asking JAX for its rank any sooner would keep it from joining the others."""
    jax = sys.modules.get("jax")
    is_initialized = getattr(getattr(jax, "distributed", None), "is_initialized", None)
    return jax if is_initialized and is_initialized() else None


def _ranks_of_jax() -> _Ranks | None:
    jax = _distributed_jax()
    return None if jax is None else _Ranks(jax.process_index(), jax.process_count())


def _find_ranks(group: Any = None) -> _Ranks:
    found = _ranks_of_torch(group) or _ranks_of_jax() or _ranks_of_ray() or _ranks_of_launcher()
    return found or _Ranks(0, 1)


def _local_rank() -> int:
    if (context := _ray_context()) is not None:
        return context.get_local_rank() or 0
    numbers = (_number_in(launcher.local_rank) for launcher in _LAUNCHERS)
    return next((number for number in numbers if number is not None), 0)


def _gpu_of_ray() -> int | None:
    """Ray Train shows a worker all the job's GPUs on its host, of which some are its own."""
    if _ray_context() is None:
        return None
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
    own = map(str, sys.modules["ray"].get_gpu_ids())
    return next((visible.index(name) for name in own if name in visible), None)


def _gpu_of_jax() -> int | None:
    jax = _distributed_jax()
    if jax is None or jax.default_backend() != "gpu":
        return None
    return int(jax.local_devices()[0].local_hardware_id)


def _find_gpu(current: int) -> int:
    """GPU 0 is current in a process that has chosen none, so only another one shows a choice."""
    if current > 0:
        return current
    for assigned in (_gpu_of_ray(), _gpu_of_jax()):
        if assigned is not None:
            return assigned
    return _local_rank() % max(_native.gpu_count(), 1)


def _ranks_on_host() -> int:
    """Where no launcher says, as under Lightning or torch.multiprocessing: one for each GPU."""
    if (context := _ray_context()) is not None:
        return context.get_local_world_size() or 1
    world_size = _find_ranks().world_size
    if world_size == 1 or os.environ.get("MASTER_ADDR") in _LOOPBACK:
        return world_size
    gpus_each: int = jax.local_device_count() if (jax := _distributed_jax()) else 1
    return min(max(_native.gpu_count() // gpus_each, 1), world_size)


def _find_threads() -> int:
    threads = _native.default_threads()
    is_shared_out = any(os.environ.get(launcher.local_size) for launcher in _LAUNCHERS)
    return threads if is_shared_out else max(threads // _ranks_on_host(), 1)


def placement(group: Any = None) -> Placement:
    """This process's rank, its GPU and its share of the cores, as a Loader finds them.

    It asks torch.distributed, JAX and Ray Train, where the program has started them; and then the
    variables of torchrun, MPI and Slurm. Outside any job, it gives rank 0 of 1.

    Parameters
    ----------
    group : torch.distributed.ProcessGroup
        The ranks that share the data. By default, all.
    """
    gpu = _find_gpu(_native.current_gpu()) if _native.gpu_count() else None
    return Placement(*_find_ranks(group), gpu, _find_threads())
