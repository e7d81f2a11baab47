"""A serialized pipeline, with the settings that a dataset or an op replaces."""

from __future__ import annotations

import functools
import operator
from dataclasses import dataclass, replace
from typing import Any

from ... import _description
from ...pipeline import Pipeline
from ._library import as_written


@as_written
def serialize_pipeline(pipeline: Pipeline) -> bytes:
    """The pipeline as bytes, from which TensorFlow builds a copy of its own."""
    try:
        return pipeline.serialize()
    except TypeError as error:
        raise RuntimeError(f"TensorFlow runs a serialized copy of a pipeline: {error}") from error


def setting(name: str, value: Any, least: int = 1) -> int | None:
    """None and DALI's negative defaults both leave the pipeline's own setting."""
    if value is None or operator.index(value) < 0:
        return None
    if value < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    return operator.index(value)


@dataclass(frozen=True)
class Source:
    """None stands for the serialized pipeline's own setting."""

    serialized: bytes
    batch_size: int | None
    num_threads: int | None
    device_id: int | None
    prefetch_queue_depth: int | None

    @functools.cached_property
    def graph(self) -> _description.Graph:
        return _description.deserialize(self.serialized)[0]

    @property
    def output_devices(self) -> list[str]:
        return [output.device for output in self.graph.outputs]

    def with_gpu_outputs(self) -> Source:
        graph, options = _description.deserialize(self.serialized)
        moved = graph._replace(outputs=[output.gpu() for output in graph.outputs])
        return replace(self, serialized=_description.serialize(moved, options))

    def build(self) -> Pipeline:
        return Pipeline.deserialize(
            self.serialized,
            batch_size=self.batch_size,
            num_threads=self.num_threads,
            device_id=self.device_id,
            prefetch_queue_depth=1,
        )
