"""Functions that make tensors and batches.

Each converts to the ``dtype``, ``device`` and ``layout`` that it is given. Python's numbers become
int32 or float32; arrays keep their types and devices.
"""

from __future__ import annotations

from typing import Any

from ._data import Batch, Tensor


def _unbatched(data: Any, pad: bool) -> Any:
    return data._stacked(pad) if isinstance(data, Batch) else data


def tensor(
    data: Any, dtype: Any = None, device: Any = None, layout: str | None = None, pad: bool = False
) -> Tensor:
    """A copy of a number, a nested list, any framework's array, or a batch.

    A batch's samples must have one shape, unless ``pad`` lets zeros make up the difference.
    """
    return Tensor(_unbatched(data, pad), dtype, device, layout, copy=True)


def as_tensor(
    data: Any, dtype: Any = None, device: Any = None, layout: str | None = None, pad: bool = False
) -> Tensor:
    """As ``tensor``, but shares the memory of a tensor or batch that needs no conversion."""
    return Tensor(_unbatched(data, pad), dtype, device, layout)


def batch(tensors: Any, dtype: Any = None, device: Any = None, layout: str | None = None) -> Batch:
    """A copy of a batch, of a list of samples, or of an array whose first axis counts them."""
    return Batch(tensors, dtype, device, layout, copy=True)


def as_batch(
    tensors: Any, dtype: Any = None, device: Any = None, layout: str | None = None
) -> Batch:
    """As ``batch``, but shares the memory of a batch or tensor list that needs no conversion."""
    return Batch(tensors, dtype, device, layout)
