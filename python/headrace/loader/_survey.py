"""One pass over a whole data set, for what must be known before it can be put into buckets."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .. import fn, types
from .._frameworks import numpy_arrays
from .._records.fields import FileNode, marked
from ..data_node import DataNode
from ..pipeline import Pipeline
from . import _cluster
from ._hook import for_python, python_fields
from ._recognition import as_source
from ._sources import Fields, Source

_BATCH_SIZE = 512
_IN_ORDER = {"sampling": "sequential", "last_batch": "exact"}


class Survey:
    """A bad sample is passed over: the loader will report it when its turn comes."""

    def __init__(self, source: Source, arguments: Mapping[str, Any], threads: int | None) -> None:
        self._source = source
        self._arguments = {**arguments, **_IN_ORDER}
        self._settings = _cluster.with_threads({"batch_size": _BATCH_SIZE, "num_threads": threads})

    def _build(
        self, choose: Callable[[Fields], Fields]
    ) -> tuple[Pipeline, dict[Any, type[DataNode]]]:
        with Pipeline(
            device_id=types.CPU_ONLY_DEVICE_ID,
            on_error="replace",
            max_bad_samples=sys.maxsize,
            **self._settings,
        ) as pipeline:
            fields = choose(self._source.read(**self._arguments))
            indices = fn.get_property(next(iter(fields.values())), key="index")
            pipeline.set_outputs(indices, *map(for_python, fields.values()))
        return pipeline, {key: type(node) for key, node in fields.items()}

    @staticmethod
    def _batches(pipeline: Pipeline) -> Iterator[tuple[Any, list[Any]]]:
        while pipeline.progress().epoch == 0:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "replaced the bad sample")
                indices, *columns = pipeline.run()
            yield indices.as_array(), columns

    def image_sizes(self) -> Any:
        """A row of height and width for each sample, from its header. A bad one has zeros."""

        def choose(fields: Fields) -> Fields:
            return {0: marked(fields[self._source.image_key(fields)], FileNode)}

        pipeline, _ = self._build(choose)
        sizes = np.zeros((max(pipeline.epoch_size().values()), 2), np.int32)
        for indices, (found,) in self._batches(pipeline):
            sizes[indices] = found.as_array()
        return sizes

    def values(
        self, keys: Sequence[Any] | None, function: Callable[[dict[Any, Any]], Any]
    ) -> list[Any]:
        """The function of those fields, or of all, for each sample. A bad one has None."""

        def choose(fields: Fields) -> Fields:
            if unknown := [key for key in keys or () if key not in fields]:
                raise ValueError(f"buckets name {unknown}, but the fields are {list(fields)}")
            return {key: fields[key] for key in keys or fields}

        pipeline, kinds = self._build(choose)
        values: list[Any] = [None] * max(pipeline.epoch_size().values())
        for indices, columns in self._batches(pipeline):
            for index, *arrays in zip(indices, *(numpy_arrays(each._batch) for each in columns)):
                values[index] = function(python_fields(kinds, arrays))
        return values


def read_image_sizes(source: Any, *, num_threads: int | None = None, **reader_options: Any) -> Any:
    """An array with the height and width of each sample's image, for ``AspectBuckets``.

    Save it to spare later runs the reading. A file that is no image has zeros.
    """
    return Survey(as_source(source), reader_options, num_threads).image_sizes()
