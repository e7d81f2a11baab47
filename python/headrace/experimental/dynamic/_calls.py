"""Computes a function of DataNodes on tensors and batches."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from . import _engines, _storage
from ._context import Device
from ._data import Batch, Tensor, is_tensor_list


def as_operand(value: Any) -> Tensor | Batch:
    if isinstance(value, (Tensor, Batch)):
        return value
    return Batch(value) if is_tensor_list(value) else Tensor(value)


def _common_size(operands: Sequence[Tensor | Batch], batch_size: int | None) -> int | None:
    sizes = {each.batch_size for each in operands if isinstance(each, Batch)}
    if batch_size is not None:
        if batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {batch_size}")
        sizes.add(batch_size)
    if len(sizes) > 1:
        raise ValueError(f"the batches of one call must have one size, not {sorted(sizes)}")
    return sizes.pop() if sizes else None


def evaluate(
    identity: Hashable,
    define: _engines.Definition,
    values: Sequence[Any],
    batch_size: int | None = None,
    device: Device | None = None,
    position: int | None = None,
) -> Any:
    """Gives batches if there is a batch or a batch size, and otherwise tensors.

    Several results come as a tuple. A tensor among the values serves every sample.
    """
    operands = [as_operand(value) for value in values]
    size = _common_size(operands, batch_size)
    count = 1 if size is None else size
    batches = [
        each._as_native() if isinstance(each, Batch) else _storage.repeat(each._view, count)
        for each in operands
    ]
    gpu_ids = [device and device.device_id, *(batch.gpu_id() for batch in batches)]
    gpu_id = next((each for each in gpu_ids if isinstance(each, int)), None)
    outputs = _engines.run(identity, define, batches, gpu_id, position)
    results = tuple(map((Tensor if size is None else Batch)._of, outputs))
    return results[0] if len(results) == 1 else results
