"""Subscripts of DataNodes, and their shapes."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from . import types

if TYPE_CHECKING:
    from .data_node import DataNode

_INT64_LIMIT = 2**63 - 1


@dataclass(frozen=True)
class _NewAxis:
    """In a subscript, adds an axis of extent 1. ``newaxis("C")`` also gives it a letter."""

    name: str | None = None

    def __call__(self, name: str | None = None) -> _NewAxis:
        if name is not None and not isinstance(name, str):
            raise TypeError(f"an axis's name must be a letter, not {name!r}")
        if name is not None and len(name) != 1:
            raise ValueError(f"an axis's name must be one letter, not {name!r}")
        return _NewAxis(name)


newaxis = _NewAxis()


def _call(name: str, node: Indexing, **arguments: Any) -> DataNode:
    from ._graph import call_operator  # which itself needs DataNode

    return call_operator(name, node, **arguments)


def _number(value: Any) -> Any:
    if isinstance(value, Indexing):
        return value
    if isinstance(value, types.ScalarConstant):
        return _number(value.value)
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"an index must be an integer or a DataNode, not {value!r}") from None
    return max(-_INT64_LIMIT, min(number, _INT64_LIMIT))


def _keeps_axis(item: Any) -> bool:
    return item is None or isinstance(item, (slice, _NewAxis))


def _parts(item: Any) -> dict[str, Any]:
    if isinstance(item, slice):
        return {"lo": item.start, "hi": item.stop, "step": item.step}
    return {"at": item}


def _select(node: Indexing, leading: list[Any], trailing: list[Any]) -> DataNode:
    trailing = [item for item in trailing if not isinstance(item, _NewAxis)]
    subscripts = [item for item in leading if not isinstance(item, _NewAxis)] + trailing
    arguments = {
        f"{part}_{number}": _number(value)
        for number, item in enumerate(subscripts)
        for part, value in _parts(item).items()
        if value is not None
    }
    count = len(subscripts)
    if arguments:
        arguments.update(num_subscripts=count, num_trailing=len(trailing))
        return _call("tensor_subscript", node, **arguments)
    if count:
        return _call("subscript_dim_check", node, num_subscripts=count)
    return cast("DataNode", node)


def _expand(node: DataNode, leading: list[Any], trailing: list[Any]) -> DataNode:
    front = [item for item in leading if _keeps_axis(item)]
    back = [item for item in trailing if _keeps_axis(item)]
    places = [*enumerate(front), *enumerate(back, -len(back))]
    new_axes = {place: item.name for place, item in places if isinstance(item, _NewAxis)}
    if not new_axes:
        return node
    names = "".join(name or "" for name in new_axes.values())
    if names and len(names) != len(new_axes):
        raise ValueError("either all new axes have a name, or none has")
    return _call("expand_dims", node, axes=list(new_axes), new_axis_names=names)


class Indexing:
    """The subscripts of DataNode."""

    # Without this, a loop over a node would take subscripts for ever.
    __iter__ = None

    def __getitem__(self, key: Any) -> DataNode:
        """Indexes each sample as NumPy does, with integers, slices, ``...`` and ``newaxis``.

        Any number may be a DataNode with each sample's own. As in DALI, None is the same as ``:``.
        """
        items = list(key) if isinstance(key, tuple) else [key]
        ellipses = [place for place, item in enumerate(items) if item is Ellipsis]
        if len(ellipses) > 1:
            raise IndexError("a subscript can have only one ellipsis")
        split = ellipses[0] if ellipses else len(items)
        leading, trailing = items[:split], items[split + 1 :]
        return _expand(_select(self, leading, trailing), leading, trailing)

    def shape(self, *, dtype: types.DALIDataType | None = None, device: str = "cpu") -> DataNode:
        """Each sample's shape, by default as int64. It does not wait for data on the GPU."""
        return _call("shapes", self, dtype=dtype, device=device)
