"""A data-loading engine for deep learning, with the interface of ``nvidia.dali``."""

import importlib as _importlib
import typing as _typing

from . import (
    _debugging,  # noqa: F401 (it gives pipeline.experimental)
    _native,
    backend,
    backend_impl,
    cluster,
    external_source,
    fn,
    math,
    ops,
    pickling,
    plugin_manager,
    sysconfig,
    tensors,
    tfrecord,
    types,
)
from ._limits import limits
from ._switch import install_as_dali
from .data_node import newaxis
from .pipeline import OperatorConcurrency, Pipeline, StreamPolicy, pipeline_def

if _typing.TYPE_CHECKING:
    from . import loader, tools
    from ._torchvision import from_torchvision
    from .loader import Loader

__all__ = [
    "Loader",
    "OperatorConcurrency",
    "Pipeline",
    "StreamPolicy",
    "backend",
    "backend_impl",
    "cluster",
    "external_source",
    "fn",
    "from_torchvision",
    "install_as_dali",
    "limits",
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
    "tools",
    "types",
]
__version__ = _native.version()


def __getattr__(name: str) -> _typing.Any:
    """Imports these on first use, which keeps the import of the package quick."""
    if name == "from_torchvision":
        return _importlib.import_module("._torchvision", __name__).from_torchvision
    if name not in ("Loader", "loader", "tools"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = _importlib.import_module(f".{name.lower()}", __name__)
    return module.Loader if name == "Loader" else module
