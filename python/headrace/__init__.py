"""A data-loading engine for deep learning, with the interface of ``nvidia.dali``."""

from . import (
    _debugging,  # noqa: F401 (it gives pipeline.experimental)
    _native,
    backend,
    backend_impl,
    external_source,
    fn,
    loader,
    math,
    ops,
    pickling,
    plugin_manager,
    sysconfig,
    tensors,
    tfrecord,
    types,
)
from ._switch import install_as_dali
from .data_node import newaxis
from .loader import Loader
from .pipeline import OperatorConcurrency, Pipeline, StreamPolicy, pipeline_def

__all__ = [
    "Loader",
    "OperatorConcurrency",
    "Pipeline",
    "StreamPolicy",
    "backend",
    "backend_impl",
    "external_source",
    "fn",
    "install_as_dali",
    "loader",
    "math",
    "newaxis",
    "ops",
    "pickling",
    "pipeline_def",
    "plugin_manager",
    "sysconfig",
    "tensors",
    "tfrecord",
    "types",
]
__version__ = _native.version()
