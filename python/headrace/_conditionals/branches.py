"""The splits and merges of a condition that is a DataNode."""

from __future__ import annotations

from typing import Any

from .. import _graph
from .._notices import user_line
from .._schema import OPERATORS
from ..data_node import DataNode

_SPLIT = "_conditional.split"
_MERGE = "_conditional.merge"

_Edge = tuple[_graph.Node, int]


def _edge(data: DataNode) -> _Edge:
    return data._node, data._output


class Branch:
    """The samples that take one side of a fork."""

    def __init__(self, fork: Fork, split_output: int) -> None:
        self._fork = fork
        self._split_output = split_output
        self._nodes: set[_graph.Node] = set()
        self._splits: set[_Edge] = set()

    def _holds(self, data: DataNode) -> bool:
        return data._node in self._nodes or _edge(data) in self._splits

    def restrict(self, data: DataNode) -> DataNode:
        """The same data, for this branch's samples alone."""
        if self._holds(data):
            return data
        restricted = DataNode(self._fork.split(data), self._split_output, data.device)
        self._splits.add(_edge(restricted))
        return restricted

    def adopt(self, node: _graph.Node) -> None:
        self._nodes.add(node)

    def admit(self, node: _graph.Node) -> None:
        """Confines a new node to this branch, which takes one operand that is.

        A node with no operand is a source, and makes every sample.
        """
        operands = node.operands()
        if not operands or node.operator.name in (_SPLIT, _MERGE):
            return
        if not any(map(self._holds, operands)):
            if node.inputs:
                node.inputs[0] = self.restrict(operands[0])
            else:
                node.per_sample[next(iter(node.per_sample))] = self.restrict(operands[0])
            node.move_to_end()
        self.adopt(node)


class Fork:
    """A condition in the current branch, and its two sides."""

    def __init__(self, predicate: DataNode) -> None:
        self.line = user_line()
        self.parent = _graph.scopes.branch
        self._predicate = self.parent.restrict(predicate) if self.parent else predicate
        self._splits: dict[_Edge, _graph.Node] = {}
        self.taken, self.not_taken = Branch(self, 0), Branch(self, 1)

    def split(self, data: DataNode) -> _graph.Node:
        if _edge(data) not in self._splits:
            outputs = _graph.add_node(OPERATORS[_SPLIT], [data, self._predicate], None, None, {})
            outputs[0]._node.location = self.line
            self._splits[_edge(data)] = outputs[0]._node
        return self._splits[_edge(data)]

    def merge(self, first: Any, second: Any) -> Any:
        """One value from each side's. Raises TypeError if samples cannot differ in that way."""
        if first is second or (isinstance(first, str) and type(second) is str and first == second):
            return first
        if isinstance(first, (tuple, list, dict)) or isinstance(second, (tuple, list, dict)):
            return self._merge_items(first, second)
        merged = _graph.call_operator(
            _MERGE,
            self.taken.restrict(_graph.as_data_node(first)),
            self.not_taken.restrict(_graph.as_data_node(second)),
        )
        if self.parent:
            self.parent.adopt(merged._node)
        return merged

    def _merge_items(self, first: Any, second: Any) -> Any:
        if type(first) is not type(second) or len(first) != len(second):
            raise TypeError(f"{first!r} and {second!r} differ in structure")
        if isinstance(first, dict):
            if first.keys() != second.keys():
                raise TypeError(f"the keys {list(first)} and {list(second)} differ")
            merged = first.copy()
            merged.update((key, self.merge(item, second[key])) for key, item in first.items())
            return merged
        items = [self.merge(*pair) for pair in zip(first, second)]
        return first._make(items) if hasattr(first, "_make") else type(first)(items)
