"""Loads the ops of plugins/tensorflow."""

from __future__ import annotations

import atexit
import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import tensorflow as tf

from ... import _native

_OLDEST_VERSION = (2, 9)

_Function = TypeVar("_Function", bound=Callable[..., Any])


def as_written(function: _Function) -> _Function:
    """Keeps AutoGraph, which is slow and knows only part of Python, from rewriting a function."""
    return cast(_Function, tf.autograph.experimental.do_not_convert(function))


def _load(path: str) -> Any:
    if tuple(map(int, tf.__version__.split(".")[:2])) < _OLDEST_VERSION:
        raise ImportError(f"Headrace needs TensorFlow 2.9 or later, not {tf.__version__}")
    # TensorFlow makes functions only for the ops of a library that it is the first to open.
    functions = tf.load_op_library(path)
    library = ctypes.CDLL(path)
    library.hr_tensorflow_obstacle.restype = ctypes.c_char_p
    if obstacle := library.hr_tensorflow_obstacle().decode():
        raise ImportError(f"Headrace cannot use TensorFlow {tf.__version__}, which {obstacle}")
    atexit.register(library.hr_tensorflow_shut_down)
    return functions


ops = _load(str(Path(_native.__file__).with_name("tensorflow-ops.so")))
