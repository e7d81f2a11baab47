"""A data-loading engine for deep learning, with the interface of ``nvidia.dali``."""

from . import _native, backend, fn, math, ops, tensors, types
from .pipeline import Pipeline, pipeline_def

__all__ = ["Pipeline", "backend", "fn", "math", "ops", "pipeline_def", "tensors", "types"]
__version__ = _native.version()
