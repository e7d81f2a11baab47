"""Datasets and Python sources as the data of a pipeline's external sources."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from ..._feeding import Feed
from ..._sources import Source
from ...pipeline import Pipeline
from ._library import as_written
from ._outputs import PROBED_BATCHES, to_our_type


class Input:
    """A dataset that feeds an ``external_source``.

    Parameters
    ----------
    dataset : tf.data.Dataset
        Gives one tensor at a time. A scalar string becomes a vector of its bytes.
    layout : str
        Of a sample. By default, that of the ``external_source``.
    batch : bool
        Whether a tensor is a whole batch, as with None too; or one sample, of any shape.
    """

    def __init__(self, dataset: Any, *, layout: str | None = None, batch: bool | None = False):
        if not isinstance(dataset, tf.data.Dataset):
            raise TypeError(f"an input must be a tf.data.Dataset, not {type(dataset).__name__}")
        self.dataset = dataset
        self.layout = layout
        self.batch = batch


class Inlet(NamedTuple):
    """An element of ``batches`` holds all its samples' values, and a matrix of their shapes."""

    name: str
    layout: str
    batches: Any
    first_batches: Any = None  # where looking at `batches` would use them up


@as_written
def _flatten_batch(batch: Any) -> tuple[Any, Any]:
    if batch.dtype == tf.string:
        lengths = tf.cast(tf.strings.length(batch), tf.int64)
        return tf.io.decode_raw(tf.strings.reduce_join(batch), tf.uint8), lengths[:, None]
    shape = tf.shape(batch, tf.int64)
    return tf.reshape(batch, [-1]), tf.repeat(shape[None, 1:], shape[0], axis=0)


@as_written
def _flatten_sample(sample: Any) -> tuple[Any, Any]:
    # A ragged tensor of one row can be batched with others of any length.
    values = tf.RaggedTensor.from_row_starts(tf.reshape(sample, [-1]), [0], validate=False)
    return values, tf.shape(sample, tf.int64)


def _batches_of(name: str, given: Input, batch_size: int) -> Any:
    dataset, spec = given.dataset, given.dataset.element_spec
    if not isinstance(spec, tf.TensorSpec):
        raise TypeError(f"the input {name!r} must give one dense tensor at a time, not {spec}")
    if spec.dtype != tf.string:
        to_our_type(spec.dtype)
    if given.batch or given.batch is None:
        return dataset.map(_flatten_batch)
    if spec.dtype == tf.string or spec.shape.is_fully_defined():
        return dataset.batch(batch_size, drop_remainder=True).map(_flatten_batch)
    rows = dataset.map(_flatten_sample).batch(batch_size, drop_remainder=True)
    return rows.map(as_written(lambda values, shapes: (values.flat_values, shapes)))


class _SourceBatches:
    """Makes generators of a Python source's batches. The first begins with those that were read
    to learn their type; each later one starts the source again, as far as it can be."""

    def __init__(self, source: Source, batch_size: int) -> None:
        self._source = source
        self._batch_size = batch_size
        rest = self._read()
        self.first = list(itertools.islice(rest, PROBED_BATCHES))
        self._begun = [itertools.chain(self.first, rest)]

    def _read(self) -> Iterator[tuple[Any, Any]]:
        source = self._source.restarted()
        for iteration in itertools.count():
            try:
                (batch,) = source.fetch(self._batch_size, iteration, 0)
            except StopIteration:
                return
            samples = [np.asarray(sample) for sample in batch]
            shapes = np.array([sample.shape for sample in samples], np.int64)
            yield np.concatenate([sample.ravel() for sample in samples]), shapes

    def __call__(self) -> Iterator[tuple[Any, Any]]:
        return self._begun.pop() if self._begun else self._read()


def _source_inlet(name: str, feed: Feed, source: Source, batch_size: int) -> Inlet:
    if source.num_outputs is not None:
        raise ValueError("a dataset cannot take an external_source that has num_outputs")
    if source.ends_epochs:
        raise NotImplementedError(f"{name!r} has cycle='raise', but a dataset has only one end")
    batches = _SourceBatches(source, batch_size)
    if not batches.first:
        raise ValueError(f"the source of {name!r} gives no whole batch")
    dtype = tf.as_dtype(batches.first[0][0].dtype)
    signature = tf.TensorSpec([None], dtype), tf.TensorSpec([None, None], tf.int64)
    dataset = tf.data.Dataset.from_generator(batches, output_signature=signature)
    return Inlet(name, feed.layout or "", dataset, batches.first)


def _dataset_inlet(name: str, feed: Feed, given: Any, batch_size: int) -> Inlet:
    described = given if isinstance(given, Input) else Input(given)
    layout = described.layout or feed.layout or ""
    if feed.layout and layout != feed.layout:
        raise ValueError(f"the input {name!r} has the layout {layout!r}, not {feed.layout!r}")
    return Inlet(name, layout, _batches_of(name, described, batch_size))


def connect(pipeline: Pipeline, datasets: Mapping[str, Any], batch_size: int) -> list[Inlet]:
    """An inlet for each external source of the pipeline."""
    if not isinstance(datasets, Mapping):
        raise TypeError(f"input_datasets must map names to datasets, but is {datasets!r}")
    feeds = pipeline._whole_graph().feeds()
    open_names = [name for name, feed in feeds.items() if feed.source is None]
    if unknown := [name for name in datasets if name not in open_names]:
        raise ValueError(
            f"input_datasets names {unknown}, but the external sources that have no source of "
            f"their own are {open_names}"
        )
    if unfed := [name for name in open_names if name not in datasets]:
        raise ValueError(f"the external sources {unfed} need a name that is in input_datasets")
    return [
        _source_inlet(name, feed, feed.source, batch_size)
        if feed.source
        else _dataset_inlet(name, feed, datasets[name], batch_size)
        for name, feed in feeds.items()
    ]


def _samples(values: Any, shapes: Any) -> list[Any]:
    parts = np.split(np.asarray(values), np.cumsum(np.prod(shapes, axis=1))[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, np.asarray(shapes))]


def first_inputs(inlets: list[Inlet]) -> Iterator[dict[str, tuple[Any, str]]]:
    """The first batches, as ``feed_input`` takes them."""
    if not tf.executing_eagerly() and not all(inlet.first_batches for inlet in inlets):
        raise TypeError("give output_dtypes: only eager code can look at the input datasets")
    for batches in zip(*(inlet.first_batches or inlet.batches for inlet in inlets)):
        yield {
            inlet.name: (_samples(*batch), inlet.layout) for inlet, batch in zip(inlets, batches)
        }
