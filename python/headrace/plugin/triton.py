"""Marks the pipeline that a model's Python file defines, so that a server can serialize it."""

from __future__ import annotations

from collections.abc import Callable

from ..pipeline import Pipeline

__all__ = ["autoserialize"]


def autoserialize(dali_pipeline: Callable[..., Pipeline]) -> Callable[..., Pipeline]:
    """Decorates the one ``pipeline_def`` of a model's file. It must need no arguments."""
    if not getattr(dali_pipeline, "_is_pipeline_def", False):
        raise TypeError("autoserialize goes above pipeline_def, and takes nothing else")
    vars(dali_pipeline)["_is_autoserialize"] = True
    return dali_pipeline
