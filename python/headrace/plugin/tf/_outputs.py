"""The types and shapes of a pipeline's outputs: as they are given, or else as they are found."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import tensorflow as tf

from ... import _graph, types
from ...data_node import DataNode
from ._source import Source

# A probe looks at no fewer batches and samples than these, and gives up after so many failures.
PROBED_BATCHES = 2
_PROBED_SAMPLES = 16
_PROBED_FAILURES = 8

_TYPES = {
    types.UINT8: tf.uint8,
    types.UINT16: tf.uint16,
    types.UINT32: tf.uint32,
    types.UINT64: tf.uint64,
    types.INT8: tf.int8,
    types.INT16: tf.int16,
    types.INT32: tf.int32,
    types.INT64: tf.int64,
    types.FLOAT16: tf.float16,
    types.FLOAT: tf.float32,
    types.FLOAT64: tf.float64,
    types.BOOL: tf.bool,
    types.BFLOAT16: tf.bfloat16,
}

# Gives the first batches of the pipeline's inputs: for each, the data and the layout by name.
FirstInputs = Callable[[], Iterator[Mapping[str, tuple[Any, str]]]]


def to_our_type(dtype: Any) -> types.DALIDataType:
    for ours, theirs in _TYPES.items():
        if theirs == dtype:
            return ours
    raise TypeError(f"a pipeline has no data of type {dtype!r}")


class Output(NamedTuple):
    dtype: Any
    shape: Any  # a TensorShape, whose first axis counts the samples
    sparse: bool

    def tensor_specs(self) -> list[Any]:
        """Of the op's tensors: the output itself; or its indices, values and dense shape."""
        if not self.sparse:
            return [tf.TensorSpec(self.shape, self.dtype)]
        rank = self.shape.rank
        return [
            tf.TensorSpec([None, rank], tf.int64),
            tf.TensorSpec([None], self.dtype),
            tf.TensorSpec([rank], tf.int64),
        ]


def _sample_batches(source: Source, first_inputs: FirstInputs | None) -> list[Sequence[Any]]:
    """The outputs of the first sound batches of a pipeline that is built for the purpose."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the op gives them when it builds its own pipeline
        pipeline = source.build()
        wanted = max(PROBED_BATCHES, math.ceil(_PROBED_SAMPLES / (pipeline.max_batch_size or 1)))
        batches: list[Sequence[Any]] = []
        failures: list[RuntimeError] = []
        for inputs in first_inputs() if first_inputs else itertools.repeat({}):
            for name, (data, layout) in inputs.items():
                pipeline.feed_input(name, data, layout)
            try:
                batches.append(pipeline.run())
            except RuntimeError as error:
                failures.append(error)
            if len(batches) == wanted or len(failures) == _PROBED_FAILURES:
                break
    if not batches:
        raise failures[0] if failures else RuntimeError("the inputs have no batch to look at")
    return batches


def _is_padded(output: DataNode) -> bool:
    """Whether its extents may follow a batch's largest sample."""
    return any(node.operator.name == "pad" for node in _graph.needed_nodes([output]))


def _describe(batches: Sequence[Any], is_padded: bool) -> tuple[Any, Any]:
    shapes = [tuple(shape) for batch in batches for shape in batch.shape()]
    extents = [
        None if is_padded or len(set(along_axis)) > 1 else along_axis[0]
        for along_axis in zip(*shapes)
    ]
    return _TYPES[batches[0].dtype], tf.TensorShape([None, *extents])


@functools.lru_cache(maxsize=16)  # an eager program may call DALIIterator for each batch
def _probe(source: Source, first_inputs: FirstInputs | None) -> list[tuple[Any, Any]]:
    try:
        batches = _sample_batches(source, first_inputs)
    except (RuntimeError, KeyError) as error:
        raise tf.errors.InvalidArgumentError(None, None, str(error)) from None
    return [
        _describe(of_output, _is_padded(output))
        for output, of_output in zip(source.graph.outputs, zip(*batches))
    ]


def _for_each_output(name: str, given: Sequence[Any], count: int) -> list[Any]:
    if len(given) > count:
        raise ValueError(f"{name} has {len(given)} items, but the pipeline has {count} outputs")
    return [*given, *[None] * (count - len(given))]


def settle_outputs(
    source: Source,
    dtypes: Sequence[Any],
    shapes: Sequence[Any],
    sparse: Sequence[bool],
    first_inputs: FirstInputs | None = None,
) -> list[Output]:
    """Fills in what is absent, or None.

    A program that gives the types is written for DALI, where an absent shape allows any extents,
    and no input is read twice. So it gets only ranks, and only those that come without harm.
    """
    count = len(source.graph.outputs)
    if dtypes and len(dtypes) != count:
        raise ValueError(f"{len(dtypes)} types are given, but the pipeline has {count} outputs")
    flags = [bool(flag) for flag in _for_each_output("sparse", sparse, count)]
    given = [
        tf.TensorShape(None if flag else shape)
        for shape, flag in zip(_for_each_output("shapes", shapes, count), flags)
    ]
    found = [(dtype, tf.TensorShape(None)) for dtype in dtypes]
    if not dtypes:
        found = _probe(source, first_inputs)
    elif first_inputs is None and any(shape.rank is None for shape in given):
        with contextlib.suppress(tf.errors.InvalidArgumentError):  # the op reports it
            ranks = [shape.rank for _, shape in _probe(source, None)]
            found = [(dtype, tf.TensorShape([None] * rank)) for dtype, rank in zip(dtypes, ranks)]
    return [
        Output(tf.as_dtype(dtype), inferred if shape.rank is None else shape, flag)
        for (dtype, inferred), shape, flag in zip(found, given, flags)
    ]


def join_sparse(outputs: Sequence[Output], tensors: Sequence[Any]) -> list[Any]:
    """One value for each output, from the op's tensors."""
    rest = iter(tensors)
    return [
        tf.SparseTensor(next(rest), next(rest), next(rest)) if output.sparse else next(rest)
        for output in outputs
    ]
