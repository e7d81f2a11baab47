"""The values that a graph definition passes from one operator to the next."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from ._arithmetic import Arithmetic
from ._indexing import Indexing, newaxis

if TYPE_CHECKING:
    from ._graph import Node

__all__ = ["DataNode", "newaxis"]


class DataNode(Arithmetic, Indexing):
    """One output of an operator. It stands for the batches to come, and holds no data."""

    def __init__(self, node: Node, output: int, device: str) -> None:
        self._node = node
        self._output = output
        self.device = device

    @property
    def name(self) -> str:
        name = self._node.name or f"__{self._node.operator.name}_{self._node.serial}"
        return f"{name}[{self._output}]" if self._output else name

    def gpu(self) -> DataNode:
        """The same data, copied to the GPU if it is not there."""
        return DataNode(self._node, self._output, "gpu")

    def cpu(self) -> DataNode:
        """The same data, copied to the host if it is not there."""
        return DataNode(self._node, self._output, "cpu")

    def source_info(self, *, device: str = "cpu") -> Any:
        """The name of each sample's file, as bytes."""
        return self.property("source_info", device=device)

    def property(self, key: str, *, device: str = "cpu") -> Any:
        """The same as ``fn.get_property``."""
        fn = importlib.import_module("headrace.fn")  # which itself needs DataNode
        return fn.get_property(self, key=key, device=device)

    def get(self) -> Any:
        """In debug mode: the tensor list of the batch that is being made."""
        from ._debugging import DebugPipeline  # which itself needs DataNode

        pipeline = DebugPipeline.current()
        if not isinstance(pipeline, DebugPipeline):
            raise RuntimeError("get() needs pipeline.experimental.pipeline_def(debug=True)")
        return pipeline._value_of(self)

    def __bool__(self) -> bool:
        raise TypeError(
            "a DataNode has no value while the graph is defined, so it cannot decide an 'if', "
            "'and', 'or' or 'not' here. That takes a pipeline_def with enable_conditionals=True, "
            "and a function whose source can be found; the operators & | ^ work anywhere"
        )

    def __repr__(self) -> str:
        return f"DataNode(name={self.name!r}, device={self.device!r})"
