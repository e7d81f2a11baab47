"""Runs a copy of a pipeline for one batch, and keeps a few samples of every value in it."""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import pickle
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from ... import _graph, _native, tensors, types
from ..._frameworks import Place
from ..._function_runner import Function
from ..._graph import Node
from ..._schema import OPERATORS
from ..._settings import settings_from
from ...data_node import DataNode
from ...pipeline import Pipeline
from .._statistics import NodeTotals

Value = tuple[Node, int]  # a node, and one of its outputs
SPLIT, MERGE, MIX = "_conditional.split", "_conditional.merge", "readers.mix"


class Sample(NamedTuple):
    data: np.ndarray[Any, Any]
    layout: str
    source: str
    type_name: str


def samples_of(batch: Any, count: int) -> list[Sample]:
    found = []
    for index in range(min(count, len(batch))):
        tensor = batch[index].as_cpu()
        if batch.dtype == types.BFLOAT16:  # the upper half of a float32
            tensor.reinterpret(types.UINT16)
            data = (np.array(tensor).astype(np.uint32) << 16).view(np.float32)
        else:
            data = np.array(tensor)
        found.append(Sample(data, batch.layout(), tensor.source_info(), batch.dtype.name.lower()))
    return found


class _Tap(Function):
    """Sees a value inside a conditional, which not all samples reach, so it can be no output."""

    def __init__(self, count: int) -> None:
        self.samples: list[Sample] = []
        self._count = count
        self._register()

    def run(self, batches: list[_native.Batch], size: int, place: Place) -> list[_native.Batch]:
        self.samples = self.samples or samples_of(tensors._wrap(batches[0]), self._count)
        return []


def _own_function(function: Function) -> Function:
    """With a copy of its state, where that can be had."""
    twin = copy.copy(function)
    with contextlib.suppress(TypeError, ValueError, RuntimeError, pickle.PicklingError):
        twin._function = pickle.loads(cloudpickle.dumps(function._function))
    return twin


class _Copy:
    """It shares no state with its original, and its external sources are fed by hand."""

    def __init__(self, original: Pipeline) -> None:
        self.graph = original._whole_graph()
        self.pipeline = Pipeline(**settings_from(original._native_options()))
        self.twins: dict[Node, Node] = {}
        for node in self.graph.nodes:
            self.twins[node] = self._twin(node)
        self.pipeline._preserved[:] = self.twins.values()

    def edge(self, data: DataNode) -> DataNode:
        return DataNode(self.twins[data._node], data._output, data.device)

    def _twin(self, node: Node) -> Node:
        twin = dataclasses.replace(
            node,
            inputs=list(map(self.edge, node.inputs)),
            per_sample={name: self.edge(data) for name, data in node.per_sample.items()},
        )
        if node.feed:
            twin.feed = dataclasses.replace(node.feed, source=None, blocking=False, no_copy=False)
        if node.function:
            function = _own_function(node.function)
            function.adopt(self.pipeline)
            twin.set_function(function)
        return twin

    def build(self, outputs: Sequence[DataNode]) -> Pipeline:
        self.pipeline.set_outputs(*outputs)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the original gives them
            self.pipeline.build()
        return self.pipeline


def placement(pipeline: Pipeline) -> list[NodeTotals]:
    """Where each node runs, and what it is fused with."""
    if not pipeline._built:
        twin = _Copy(pipeline)
        pipeline = twin.build(list(map(twin.edge, twin.graph.outputs)))
    return list(map(NodeTotals._make, pipeline._engine.statistics()[1]))


def _inputs(pipeline: Pipeline, given: Mapping[str, Any]) -> dict[str, Any]:
    position = pipeline._scheduler.upcoming() if pipeline._built else (0, 0)
    batch_size = pipeline._native_options()[0]
    inputs, fetched = dict(given), {}
    for name, feed in pipeline._whole_graph().feeds().items():
        source = feed.source
        if source is None or name in inputs:
            continue
        if source not in fetched:
            asked = source.restarted() if source.lead else source
            try:
                fetched[source] = asked.peek(batch_size, *position)
            except StopIteration:
                raise RuntimeError(f"external_source {name!r} has no next batch") from None
        inputs[name] = fetched[source][feed.output]
    return inputs


def _branch_depths(nodes: Sequence[Node]) -> dict[Node, int]:
    depths: dict[Node, int] = {}
    for node in nodes:
        depth = max((depths[parent] for parent in node.parents()), default=0)
        depths[node] = depth + (node.operator.name == SPLIT) - (node.operator.name == MERGE)
    return depths


def _values(nodes: Sequence[Node]) -> list[Value]:
    """The sets of a mixture are seen in its own outputs."""
    mixed = [data for node in nodes if node.operator.name == MIX for data in node.inputs]
    hidden = set(_graph.needed_nodes(mixed))
    return [
        (node, output)
        for node in nodes
        if node not in hidden and node.operator.name != SPLIT
        for output in range(node.count_outputs())
    ]


def capture(pipeline: Pipeline, count: int, given: Mapping[str, Any]) -> dict[Value, list[Sample]]:
    twin = _Copy(pipeline)
    depths, values = _branch_depths(twin.graph.nodes), _values(twin.graph.nodes)
    edges = {(node, output): twin.twins[node].output(output) for node, output in values}
    taps = {value: _Tap(count) for value in values if depths[value[0]] > 0}
    for value, tap in taps.items():
        arguments = {"function_id": tap.number, "num_outputs": 0, "preserve": True}
        with twin.pipeline:
            _graph.add_node(OPERATORS["python_function"], [edges[value]], None, None, arguments)
    whole = [value for value in values if value not in taps]
    running = twin.build([edges[value] for value in whole])
    inputs = _inputs(pipeline, given)
    for name, data in inputs.items():
        running.feed_input(name, data)
    if unfed := set(running._input_names()) - set(inputs) - {*running._scheduler.queued_inputs()}:
        raise ValueError(f"a preview needs a batch for {sorted(unfed)}: give it in inputs")
    batches = dict(zip(whole, running.run()))
    return {
        value: taps[value].samples if value in taps else samples_of(batches[value], count)
        for value in values
    }
