"""A whole pipeline in the extension's terms: to build it, serialize it, or draw it."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _native, types
from ._external_source import external_source
from ._feeding import Feed
from ._graph import Node, edge
from ._schema import CPU, GPU, OPERATORS, OperatorFlag
from .data_node import DataNode

_ANY_RANK = -1
# What the Python side of an external source needs, beside the arguments of its node.
_FEED_FLAGS = ("blocking", "repeat_last")


class Expectation(NamedTuple):
    """What the pipeline's arguments say of one output."""

    dtype: types.DALIDataType | None
    ndim: int | None
    layout: str | None

    def describe(self) -> _native._Spec:
        dtype = types.NO_TYPE if self.dtype is None else types.to_dali_type(self.dtype)
        return dtype, _ANY_RANK if self.ndim is None else self.ndim, self.layout or ""

    @classmethod
    def read(cls, dtype: int, ndim: int, layout: str) -> Expectation:
        known_type = None if dtype == types.NO_TYPE else types.DALIDataType(dtype)
        return cls(known_type, None if ndim < 0 else ndim, layout or None)


class Graph(NamedTuple):
    nodes: list[Node]  # each after those that it reads
    outputs: list[DataNode]
    expectations: Sequence[Expectation]

    def feeds(self) -> dict[str, Feed]:
        """Of the external sources, by name."""
        return {node.name: node.feed for node in self.nodes if node.name and node.feed}

    def uses_gpu(self) -> bool:
        has_gpu_output = any(output.device == "gpu" for output in self.outputs)
        return has_gpu_output or any(node.on_gpu for node in self.nodes)

    def describe(self) -> tuple[list[_native._Call], list[_native._Output]]:
        places = {node: place for place, node in enumerate(self.nodes)}
        outputs = [
            (edge(output, places), GPU if output.device == "gpu" else CPU, expected.describe())
            for output, expected in zip(self.outputs, self.expectations)
        ]
        return [node.describe(places) for node in self.nodes], outputs


def serialize(graph: Graph, options: _native._Options) -> bytes:
    if any(node.function for node in graph.nodes):
        raise TypeError("a pipeline that calls a Python function cannot be serialized")
    calls, outputs = graph.describe()
    for node, (_, _, _, _, arguments, _) in zip(graph.nodes, calls):
        arguments += [(flag, int, [1]) for flag in _FEED_FLAGS if getattr(node.feed, flag, False)]
    return _native.serialize(calls, outputs, options)


def _restore_input(name: str | None, on_gpu: bool, constants: list[Any]) -> Node:
    given = {key: values[0] for key, _, values in constants if values}
    given["layout"] = os.fsdecode(given.get("layout", b""))
    output: DataNode = external_source(name=name, device="gpu" if on_gpu else "cpu", **given)
    return output._node


def _restore_edge(nodes: Sequence[Node], place: int, output: int) -> DataNode:
    return nodes[place].output(output)


def _restore_node(nodes: Sequence[Node], call: Any) -> Node:
    operator_name, name, device, inputs, arguments = call
    operator = OPERATORS[operator_name]
    if OperatorFlag.FED in operator.flags:
        return _restore_input(name, device == GPU, arguments)
    node = Node(operator, name, device == GPU, [_restore_edge(nodes, *each) for each in inputs])
    for key, kind, value in arguments:
        if kind is None:
            node.per_sample[key] = _restore_edge(nodes, *value)
        else:
            node.constants.append((key, kind, value))
    return node


def deserialize(serialized: bytes) -> tuple[Graph, _native._Options]:
    calls, described, options = _native.deserialize(bytes(memoryview(serialized)))
    nodes: list[Node] = []
    for call in calls:
        nodes.append(_restore_node(nodes, call))
    outputs = [
        DataNode(nodes[place], output, "gpu" if device == GPU else "cpu")
        for (place, output), device, _ in described
    ]
    return Graph(nodes, outputs, [Expectation.read(*spec) for _, _, spec in described]), options


def to_dot(graph: Graph, show_tensors: bool, use_colors: bool) -> str:
    """The graph in the language of Graphviz. The edge of a per-sample argument is dashed."""
    places = {node: place for place, node in enumerate(graph.nodes)}
    lines = []

    def connect(data: DataNode, target: str, argument: str = "") -> None:
        label = " ".join(filter(None, [data.name if show_tensors else "", argument]))
        style = "dashed" if argument else "solid"
        lines.append(f"n{places[data._node]} -> {target} [label={_quote(label)} style={style}]")

    for node, place in places.items():
        label = "\n".join(filter(None, [node.operator.name, node.name]))
        color = ("darkgreen" if node.on_gpu else "blue") if use_colors else "black"
        lines.append(f"n{place} [label={_quote(label)} shape=box color={color}]")
        for data in node.inputs:
            connect(data, f"n{place}")
        for argument, data in node.per_sample.items():
            connect(data, f"n{place}", argument)
    for index, data in enumerate(graph.outputs):
        lines.append(f'output{index} [label="output {index} ({data.device})"]')
        connect(data, f"output{index}")
    return "digraph pipeline {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
