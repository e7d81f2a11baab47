"""Devices, and the settings that a ``with`` statement gives to one thread's calls."""

from __future__ import annotations

import enum
import os
import threading
from dataclasses import dataclass
from typing import Any, TypeVar

from ... import _native

_ScopeT = TypeVar("_ScopeT", bound="_Scope")
_MOST_DEFAULT_THREADS = 32  # each cached pipeline has its own


class _Entered(threading.local):
    def __init__(self) -> None:
        self.stack: list[_Scope] = []


_entered = _Entered()


class _Scope:
    def __enter__(self: _ScopeT) -> _ScopeT:
        _entered.stack.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _entered.stack.pop()

    @classmethod
    def _innermost(cls: type[_ScopeT]) -> _ScopeT | None:
        return next((each for each in reversed(_entered.stack) if isinstance(each, cls)), None)


def _current_gpu() -> int:
    for scope in reversed(_entered.stack):
        if (gpu_id := getattr(scope, "device_id", None)) is not None:
            return int(gpu_id)
    return _native.current_gpu()


@dataclass(frozen=True, init=False)
class Device(_Scope):
    """ "cpu", "gpu" or "gpu:1"; "cuda" means "gpu". Inside ``with``, "gpu" stands for this one."""

    device_type: str
    device_id: int | None

    def __init__(self, name: str, device_id: int | None = None) -> None:
        kind, colon, number = name.partition(":")
        if colon and (device_id is not None or not number.isdecimal()):
            raise ValueError(f"{name!r} must end in a number, and then excludes device_id")
        device_id = int(number) if colon else device_id
        if kind in ("gpu", "cuda", "mixed"):
            kind, device_id = "gpu", _current_gpu() if device_id is None else device_id
            if not 0 <= device_id < _native.gpu_count():
                raise ValueError(f"there is no GPU {device_id}, of {_native.gpu_count()} in all")
        elif kind != "cpu" or device_id is not None:
            raise ValueError(f"a device is 'cpu', or 'gpu' with perhaps a number, not {name!r}")
        vars(self).update(device_type=kind, device_id=device_id)

    @staticmethod
    def current() -> Device:
        """That of the innermost ``with``; or else the current GPU, if there is any."""
        return Device._innermost() or Device("gpu" if _native.gpu_count() else "cpu")

    def __str__(self) -> str:
        return self.device_type if self.device_id is None else f"gpu:{self.device_id}"


def device(obj: Any, id: int | None = None) -> Device:
    """The device that a name, a Device or a ``torch.device`` stands for."""
    return obj if isinstance(obj, Device) and id is None else Device(str(obj), id)


class EvalMode(_Scope, enum.Enum):
    """When a result may be computed. In every mode it is complete when the call returns."""

    deferred = 1
    eager = 2
    sync_cpu = 3
    sync_full = 4
    default = eager

    @staticmethod
    def current() -> EvalMode:
        return EvalMode._innermost() or EvalMode.default


_thread_count: int | None = None


def _checked(count: int | None) -> int | None:
    if count is not None and not isinstance(count, int):
        raise TypeError(f"the number of threads must be an integer, not {count!r}")
    if count is not None and count < 1:
        raise ValueError(f"the number of threads must be at least 1, not {count}")
    return count


def get_num_threads() -> int:
    """How many threads work on a batch, where no EvalContext says otherwise."""
    chosen = _thread_count or _checked(int(os.environ.get("DALI_NUM_THREADS") or 0) or None)
    return chosen or min(_native.default_threads(), _MOST_DEFAULT_THREADS)


def set_num_threads(n: int | None) -> None:
    """None restores the default: DALI_NUM_THREADS, or one for each core, up to 32."""
    global _thread_count
    _thread_count = _checked(n)


class EvalContext(_Scope):
    """Settings for the calls inside a ``with`` statement.

    ``device_id`` is the GPU that "gpu" stands for. Another framework's GPU data is read after the
    work that is queued on ``cuda_stream``.
    """

    def __init__(
        self,
        *,
        num_threads: int | None = None,
        device_id: int | None = None,
        cuda_stream: Any = None,
    ) -> None:
        self._num_threads = _checked(num_threads)
        self.device_id = None if device_id is None else Device("gpu", device_id).device_id
        self.cuda_stream = cuda_stream

    @property
    def num_threads(self) -> int:
        return self._num_threads or get_num_threads()

    @staticmethod
    def default() -> EvalContext:
        return _DEFAULT_CONTEXT

    @staticmethod
    def current() -> EvalContext:
        return EvalContext._innermost() or _DEFAULT_CONTEXT

    def evaluate_all(self) -> None:
        """Does nothing, as no result is ever pending."""


_DEFAULT_CONTEXT = EvalContext()
