"""The arguments of Pipeline, and the properties that give them back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from . import types

_REWRITES = {"regions": 1 << 0, "stores": 1 << 1}


def refuse(**features: Any) -> None:
    for argument, value in features.items():
        if value:
            raise NotImplementedError(f"Headrace does not support {argument} yet")


def _rewrite_mask(names: Iterable[str]) -> int:
    chosen = {names} if isinstance(names, str) else set(names)
    if unknown := sorted(chosen - _REWRITES.keys()):
        raise ValueError(f"disabled_rewrites may hold {list(_REWRITES)}, not {unknown}")
    return sum(_REWRITES[name] for name in chosen)


class Settings:
    def __init__(
        self,
        batch_size: int | None = None,
        num_threads: int | None = None,
        device_id: int | None = None,
        seed: int | None = None,
        exec_pipelined: bool = True,
        prefetch_queue_depth: int | dict[str, int] = 2,
        exec_async: bool = True,
        bytes_per_sample: int = 0,
        set_affinity: bool = False,
        max_streams: int | None = None,
        default_cuda_stream_priority: int | None = None,
        *,
        enable_memory_stats: bool = False,
        enable_checkpointing: bool = False,
        checkpoint: bytes | None = None,
        py_num_workers: int = 1,
        py_start_method: str = "fork",
        py_callback_pickler: Any = None,
        output_dtype: Any = None,
        output_ndim: Any = None,
        output_layout: Any = None,
        exec_dynamic: bool | None = None,
        experimental_exec_dynamic: bool | None = None,
        stream_policy: Any = None,
        concurrency: Any = None,
        disabled_rewrites: Iterable[str] = (),
    ) -> None:
        refuse(
            enable_memory_stats=enable_memory_stats,
            enable_checkpointing=enable_checkpointing,
            checkpoint=checkpoint is not None,
        )
        self._max_batch_size = batch_size
        self._num_threads = num_threads
        self._device_id = device_id
        self._seed = seed
        self._prefetch_queue_depth = prefetch_queue_depth
        self._exec_pipelined = exec_pipelined
        self._exec_async = exec_async
        self._set_affinity = set_affinity
        self._py_num_workers = py_num_workers
        self._py_start_method = py_start_method
        self._disabled_rewrites = _rewrite_mask(disabled_rewrites)
        self._promises = (output_dtype, output_ndim, output_layout)
        self._depth = max(self.cpu_queue_size, self.gpu_queue_size) if exec_pipelined else 1

    @property
    def max_batch_size(self) -> int | None:
        return self._max_batch_size

    @property
    def batch_size(self) -> int | None:
        return self._max_batch_size

    @property
    def num_threads(self) -> int | None:
        return self._num_threads

    @property
    def device_id(self) -> int | None:
        return None if self._device_id == types.CPU_ONLY_DEVICE_ID else self._device_id

    @property
    def seed(self) -> int | None:
        return self._seed

    @property
    def prefetch_queue_depth(self) -> int | dict[str, int]:
        return self._prefetch_queue_depth

    @property
    def cpu_queue_size(self) -> int:
        depth = self._prefetch_queue_depth
        return depth["cpu_size"] if isinstance(depth, dict) else depth

    @property
    def gpu_queue_size(self) -> int:
        depth = self._prefetch_queue_depth
        return depth["gpu_size"] if isinstance(depth, dict) else depth

    @property
    def exec_separated(self) -> bool:
        return isinstance(self._prefetch_queue_depth, dict)

    @property
    def exec_pipelined(self) -> bool:
        return self._exec_pipelined

    @property
    def exec_async(self) -> bool:
        return self._exec_async

    @property
    def exec_dynamic(self) -> bool:
        """Always True: an output stays valid for as long as it is held."""
        return True

    @property
    def set_affinity(self) -> bool:
        return self._set_affinity

    @property
    def py_num_workers(self) -> int:
        return self._py_num_workers

    @property
    def py_start_method(self) -> str:
        return self._py_start_method
