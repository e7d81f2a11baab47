"""The form of a sample in the graph, and of the batches that a loader gives."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from .._arrays import item_size
from .._graph import as_data_node
from .._records import fields as kinds
from .._records.indexable import as_numbers
from .._records.text import decode_text
from ..data_node import DataNode
from ..tensors import TensorCPU, TensorGPU, TensorListCPU, TensorListGPU
from ._frameworks import Framework

_ON_THE_HOST = (kinds.FileNode, kinds.FilesNode, kinds.ObjectNode, kinds.TextNode)
_TENSORS = (TensorCPU, TensorGPU)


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


def _packed(batch: Any) -> Any:
    """One tensor of all the samples' rows. On the host they may lie apart, and are then copied."""
    samples = [batch._batch.sample(index) for index in range(len(batch))]
    address, (_, *row) = samples[0]
    whole = (sum(shape[0] for _, shape in samples), *row)
    size = item_size(batch.dtype)
    ends = (start + math.prod(shape) * size for start, shape in samples)
    if all(end == start for end, (start, _) in zip(ends, samples[1:])):
        return batch._tensor_type._view(batch._batch, address, whole, "")
    return TensorCPU(np.concatenate([np.asarray(sample) for sample in batch]))


def _as_arrays(values: list[Any]) -> Any:
    """One array if the shapes agree, or else a list of one type. None if they are no numbers."""
    is_plain = isinstance(values[0], (int, float, list, tuple))
    if is_plain and (whole := as_numbers(values)) is not None and whole.size:
        return whole
    arrays = list(map(as_numbers, values))
    if any(array is None for array in arrays):
        return None
    filled = {array.dtype for array in arrays if array.size} or {np.dtype(np.int64)}
    dtype = np.result_type(*([each for each in filled if each.kind == "f"] or filled))
    return [array.astype(dtype, copy=False) for array in arrays]


class Collator:
    """Places a graph's outputs, and turns each of its batches into the framework's.

    ``answers`` gives, for each sample, a dict of the fields that a hook has made.
    """

    def __init__(
        self,
        fields: Mapping[Any, DataNode],
        answers: DataNode | None,
        ragged: Collection[Any],
        framework: Framework,
        gpu: int | None,
    ) -> None:
        if answers is None and (unknown := [key for key in ragged if key not in fields]):
            raise ValueError(f"ragged names {unknown}, but a batch's fields are {list(fields)}")
        self._fields = fields
        self._answers = answers
        self._ragged = set(ragged)
        self._framework = framework
        self._gpu = gpu if framework.holds_gpu_memory else None

    def outputs(self) -> list[DataNode]:
        nodes = [*self._fields.values(), *([] if self._answers is None else [self._answers])]
        return [
            node.cpu() if self._gpu is None or isinstance(node, _ON_THE_HOST) else node.gpu()
            for node in nodes
        ]

    def _tensors(self, key: Any, batch: Any, is_ragged: bool) -> Any:
        if is_ragged or key in self._ragged:
            return [self._framework.convert(sample) for sample in batch]
        if not batch.is_dense_tensor():
            first, other, *_ = dict.fromkeys(batch.shape())
            raise RuntimeError(
                f"the samples of field {key!r} have the shapes {first} and {other}: resize or pad "
                f"them, or give ragged=[{key!r}] to get a list"
            )
        return batch.as_tensor()

    def _collate(self, key: Any, batch: Any) -> Any:
        node = self._fields[key]
        if isinstance(node, kinds.ObjectNode):
            return kinds.objects_in(batch)
        if isinstance(node, kinds.TextNode):
            return list(map(decode_text, kinds.bytes_in(batch)))
        if isinstance(node, kinds.FilesNode):
            return list(map(kinds.files_in, kinds.bytes_in(batch)))
        if isinstance(node, kinds.PackedNode) and key not in self._ragged:
            return _packed(batch)
        return self._tensors(key, batch, isinstance(node, kinds.RaggedNode))

    def _collate_answers(self, key: Any, answers: Sequence[Mapping[Any, Any]]) -> Any:
        if not all(key in answer for answer in answers):
            raise ValueError(f"the hook gave the field {key!r} to only some samples")
        values = [answer[key] for answer in answers]
        if (arrays := _as_arrays(values)) is None:
            return values
        if self._gpu is None:
            return self._tensors(key, TensorListCPU(arrays), is_ragged=False)
        return self._tensors(key, TensorListGPU(arrays, device_id=self._gpu), is_ragged=False)

    def __call__(self, batches: Sequence[Any]) -> Any:
        collated = dict(zip(self._fields, map(self._collate, self._fields, batches)))
        if self._answers is not None:
            answers = kinds.objects_in(batches[-1])
            for key in dict.fromkeys(key for answer in answers for key in answer):
                collated[key] = self._collate_answers(key, answers)
        whole = {key: value for key, value in collated.items() if isinstance(value, _TENSORS)}
        collated.update(zip(whole, self._framework.convert_together(list(whole.values()))))
        return in_form(collated)
