"""The form of a sample in the graph, and of the batches that a loader gives."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from .._graph import as_data_node
from .._records.fields import FileNode, ObjectNode, RaggedNode, objects_in
from ..data_node import DataNode
from ._frameworks import Framework


def fields_of(sample: Any, giver: str) -> dict[Any, DataNode]:
    """By name, or by place. A lone node has the place 0."""
    if isinstance(sample, DataNode):
        return {0: sample}
    if not isinstance(sample, (Mapping, tuple, list)) or not sample:
        raise TypeError(f"{giver} must give a DataNode, or a tuple or dict of them, not {sample!r}")
    pairs = sample.items() if isinstance(sample, Mapping) else enumerate(sample)
    return {key: as_data_node(value) for key, value in pairs}


def in_form(fields: Mapping[Any, Any]) -> Any:
    """The opposite of ``fields_of``."""
    if list(fields) != list(range(len(fields))):
        return dict(fields)
    return fields[0] if len(fields) == 1 else tuple(fields.values())


class Collator:
    """Places a graph's outputs, and turns each of its batches into the framework's."""

    def __init__(
        self, fields: Mapping[Any, DataNode], ragged: Collection[Any], framework: Framework
    ) -> None:
        if unknown := [key for key in ragged if key not in fields]:
            raise ValueError(f"ragged names {unknown}, but a batch's fields are {list(fields)}")
        self._fields = fields
        self._ragged = {*ragged, *(k for k, node in fields.items() if isinstance(node, RaggedNode))}
        self._framework = framework
        self._is_tuple = isinstance(in_form(fields), tuple)

    def outputs(self, on_gpu: bool) -> list[DataNode]:
        on_gpu = on_gpu and self._framework.holds_gpu_memory
        return [
            node.gpu() if on_gpu and not isinstance(node, (FileNode, ObjectNode)) else node.cpu()
            for node in self._fields.values()
        ]

    def _collate(self, key: Any, batch: Any) -> Any:
        if isinstance(self._fields[key], ObjectNode):
            return objects_in(batch)
        if key in self._ragged:
            return [self._framework.convert(sample) for sample in batch]
        if not batch.is_dense_tensor():
            first, other, *_ = dict.fromkeys(batch.shape())
            raise RuntimeError(
                f"the samples of field {key!r} have the shapes {first} and {other}: resize or pad "
                f"them, or give ragged=[{key!r}] to get a list"
            )
        return self._framework.convert(batch.as_tensor())

    def __call__(self, batches: Sequence[Any]) -> Any:
        collated = map(self._collate, self._fields, batches)
        return tuple(collated) if self._is_tuple else in_form(dict(zip(self._fields, collated)))
