"""The arguments of Pipeline, and the properties that give them back."""

from __future__ import annotations

import enum
import inspect
import operator
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar, cast

from . import _checkpoints, _native, types
from ._names import suggestion
from ._notices import warn

_REWRITES = {"regions": 1 << 0, "stores": 1 << 1, "expressions": 1 << 2}
_ON_ERROR = ("raise", "replace")  # in the order of hr_on_error
# The library's values for no seed, limit or GPU, and for the GPU that is current.
_ABSENT = -1
_CURRENT_GPU = -2

_Value = TypeVar("_Value")


class StreamPolicy(enum.Enum):
    """How DALI's executor spreads operators over CUDA streams. It has no effect here."""

    UNSPECIFIED = 0
    SINGLE = 1
    PER_BACKEND = 2
    PER_OPERATOR = 3


class OperatorConcurrency(enum.Enum):
    """Which operators DALI's executor runs at once. It has no effect here."""

    UNSPECIFIED = 0
    NONE = 1
    BACKEND = 2
    FULL = 3


class _Shadowable(Generic[_Value]):
    """A property that gives way to an attribute of its name, which an older subclass may have."""

    def __init__(self, getter: Callable[[Any], _Value]) -> None:
        self._getter = getter

    def __get__(self, instance: Any, owner: type | None = None) -> _Value:
        return cast(_Value, self) if instance is None else self._getter(instance)


def _check_on_error(on_error: str | None, max_bad_samples: int | None) -> None:
    if on_error is not None and on_error not in _ON_ERROR:
        raise ValueError(f"on_error must be 'raise' or 'replace', not {on_error!r}")
    if max_bad_samples is not None and on_error != "replace":
        raise ValueError("max_bad_samples needs on_error='replace'")
    if max_bad_samples is not None and max_bad_samples < 0:
        raise ValueError(f"max_bad_samples cannot be negative, but is {max_bad_samples}")


def _rewrite_mask(names: Iterable[str]) -> int:
    chosen = {names} if isinstance(names, str) else set(names)
    if unknown := sorted(chosen - _REWRITES.keys()):
        raise ValueError(f"disabled_rewrites may hold {list(_REWRITES)}, not {unknown}")
    return sum(_REWRITES[name] for name in chosen)


def settings_from(options: _native._Options) -> dict[str, Any]:
    """The arguments of Pipeline that give these options."""
    batch_size, threads, gpu_id, depth, seed, rewrites, max_bad_samples, on_error = options
    return {
        "batch_size": batch_size,
        "num_threads": threads or None,
        "device_id": {_ABSENT: types.CPU_ONLY_DEVICE_ID, _CURRENT_GPU: None}.get(gpu_id, gpu_id),
        "prefetch_queue_depth": depth,
        "seed": None if seed < 0 else seed,
        "disabled_rewrites": [name for name, flag in _REWRITES.items() if rewrites & flag],
        "on_error": _ON_ERROR[on_error],
        "max_bad_samples": max_bad_samples if on_error and max_bad_samples >= 0 else None,
    }


def _check_expectation(name: str, value: Any, kind: type) -> None:
    for item in value if isinstance(value, (list, tuple)) else [value]:
        if item is not None and not isinstance(item, kind):
            raise TypeError(f"{name} takes a {kind.__name__} or a list of them, not {item!r}")
        if isinstance(item, int) and item < 0:
            raise ValueError(f"{name} cannot be {item!s}; None allows any")


def _integer(name: str, value: Any, bits: int = 32) -> int:
    """The value, if the library can take it as a signed integer of that width."""
    try:
        integer = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None
    if not -(2 ** (bits - 1)) <= integer < 2 ** (bits - 1):
        raise ValueError(f"{name} must fit in a signed integer of {bits} bits, but is {value}")
    return integer


def _optional_integer(name: str, value: Any, bits: int = 32) -> int | None:
    return None if value is None else _integer(name, value, bits)


def check_setting_names(names: Iterable[str]) -> None:
    known = inspect.signature(Settings).parameters
    for name in names:
        if name not in known:
            raise TypeError(f"Pipeline has no argument {name!r}{suggestion(name, known)}")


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
        on_error: str | None = None,
        max_bad_samples: int | None = None,
    ) -> None:
        self._given_max_bad_samples = _optional_integer("max_bad_samples", max_bad_samples, bits=64)
        _check_on_error(on_error, self._given_max_bad_samples)
        self._given_on_error = on_error
        self._enable_checkpointing = enable_checkpointing
        self._checkpoint_to_restore = (
            None if checkpoint is None else _checkpoints.as_bytes(checkpoint)
        )
        if enable_memory_stats:
            warn("Headrace keeps no memory statistics in executor_statistics(): see stats()")
        _check_expectation("output_dtype", output_dtype, types.DALIDataType)
        _check_expectation("output_ndim", output_ndim, int)
        _check_expectation("output_layout", output_layout, str)
        self._max_batch_size = _optional_integer("batch_size", batch_size)
        self._num_threads = _optional_integer("num_threads", num_threads)
        device_id = _optional_integer("device_id", device_id)
        self._device_id = None if device_id == -1 else device_id  # DALI's default of old
        self._seed = _optional_integer("seed", seed, bits=64)
        self._prefetch_queue_depth = prefetch_queue_depth
        self._exec_pipelined = exec_pipelined
        self._exec_async = exec_async
        self._set_affinity = set_affinity
        self._py_num_workers = _integer("py_num_workers", py_num_workers)
        self._py_start_method = py_start_method
        self._py_callback_pickler = py_callback_pickler
        self._disabled_rewrites = _rewrite_mask(disabled_rewrites)
        self._output_promises = (output_dtype, output_ndim, output_layout)
        self._enable_memory_stats = enable_memory_stats
        self._max_streams = max_streams
        self._default_cuda_stream_priority = default_cuda_stream_priority
        self._stream_policy = stream_policy
        self._concurrency = concurrency
        sizes = (self.cpu_queue_size, self.gpu_queue_size) if exec_pipelined else (1,)
        self._batches_ahead = max(_integer("prefetch_queue_depth", size) for size in sizes)

    def _native_options(self) -> _native._Options:
        if self._max_batch_size is None or self._max_batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {self._max_batch_size}")
        gpu_id = _CURRENT_GPU if self._device_id is None else max(self._device_id, _ABSENT)
        seed = _ABSENT if self._seed is None else self._seed
        threads = max(self._num_threads or 0, 0)
        return (
            self._max_batch_size,
            threads,
            gpu_id,
            self._batches_ahead,
            seed,
            self._disabled_rewrites,
            _ABSENT if self._given_max_bad_samples is None else self._given_max_bad_samples,
            _ON_ERROR.index(self._given_on_error or "raise"),
        )

    def _fill_in(self, stored: dict[str, Any]) -> None:
        """Takes a serialized pipeline's settings where the constructor was given none."""
        if self._max_batch_size in (None, -1):
            self._max_batch_size = stored["batch_size"]
        if self._num_threads in (None, -1):
            self._num_threads = stored["num_threads"]
        if self._device_id is None:
            self._device_id = stored["device_id"]
        if self._seed in (None, -1):
            self._seed = stored["seed"]
        if self._given_on_error is None:
            self._given_on_error = stored["on_error"]
            self._given_max_bad_samples = stored["max_bad_samples"]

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

    @property
    def enable_memory_stats(self) -> bool:
        return self._enable_memory_stats

    @property
    def max_streams(self) -> int | None:
        return self._max_streams

    @property
    def default_cuda_stream_priority(self) -> int | None:
        return self._default_cuda_stream_priority

    @property
    def stream_policy(self) -> Any:
        return self._stream_policy

    @property
    def concurrency(self) -> Any:
        return self._concurrency

    @_Shadowable
    def on_error(self) -> str:
        return self._given_on_error or "raise"

    @_Shadowable
    def max_bad_samples(self) -> int | None:
        return self._given_max_bad_samples
