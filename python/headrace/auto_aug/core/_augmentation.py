"""A function of data and a parameter, together with the parameters that it may be given."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any, overload

import numpy as np

from ... import _graph
from ...data_node import DataNode
from ._bins import Bin, SignedBin, check_integer, signed_bin

_KEPT: Any = object()
_Parameter = inspect.Parameter
_BY_POSITION = (_Parameter.POSITIONAL_ONLY, _Parameter.POSITIONAL_OR_KEYWORD)
_BY_NAME = (_Parameter.POSITIONAL_OR_KEYWORD, _Parameter.KEYWORD_ONLY)


def _keywords_of(function: Callable[..., Any]) -> dict[str, bool]:
    """The parameters after the first two, and whether each is required."""
    parameters = list(inspect.signature(function).parameters.values())
    if sum(each.kind in _BY_POSITION for each in parameters) < 2:
        raise TypeError(f"{function!r} must take the data and a parameter, both by position")
    return {
        each.name: each.default is each.empty for each in parameters[2:] if each.kind in _BY_NAME
    }


class Augmentation:
    """What the decorator ``augmentation`` makes. Its attributes are that function's arguments."""

    def __init__(
        self,
        op: Callable[..., DataNode],
        mag_range: Any = None,
        randomly_negate: bool | None = None,
        mag_to_param: Callable[[Any], Any] | None = None,
        param_device: str | None = None,
        name: str | None = None,
    ) -> None:
        if param_device not in (None, "cpu", "gpu", "auto"):
            raise ValueError(f"param_device must be 'cpu', 'gpu' or 'auto', not {param_device!r}")
        self._keywords = _keywords_of(op)
        self.op = op
        self.mag_range = mag_range
        self.randomly_negate = bool(randomly_negate)
        self.mag_to_param: Callable[[Any], Any] = mag_to_param or np.asarray
        self.param_device = param_device or "cpu"
        self.name: str = name or getattr(op, "__name__", repr(op))
        self.__doc__ = op.__doc__

    def augmentation(
        self,
        mag_range: Any = _KEPT,
        randomly_negate: bool | None = _KEPT,
        mag_to_param: Callable[[Any], Any] | None = _KEPT,
        param_device: str | None = _KEPT,
        name: str | None = _KEPT,
        augmentation_cls: type[Augmentation] | None = None,
    ) -> Augmentation:
        """A copy, in which the given settings replace this one's."""
        given: dict[str, Any] = {
            "mag_range": mag_range,
            "randomly_negate": randomly_negate,
            "mag_to_param": mag_to_param,
            "param_device": param_device,
            "name": name,
        }
        settings = {key: getattr(self, key) if new is _KEPT else new for key, new in given.items()}
        return (augmentation_cls or type(self))(self.op, **settings)

    def __call__(
        self,
        data: DataNode,
        *,
        magnitude_bin: Bin | SignedBin | None = None,
        num_magnitude_bins: int | None = None,
        **kwargs: Any,
    ) -> DataNode:
        """Applies the function. Of ``kwargs``, it gets only those that it names."""
        missing = [key for key, needed in self._keywords.items() if needed and key not in kwargs]
        if missing:
            raise TypeError(f"the augmentation {self.name} needs the arguments {missing}")
        parameter = None
        if self.mag_range is not None:
            parameter = self._parameter(magnitude_bin, self._magnitudes(num_magnitude_bins))
            device = data.device if self.param_device == "auto" else self.param_device
            parameter = parameter.gpu() if device == "gpu" else parameter.cpu()
        named = {key: value for key, value in kwargs.items() if key in self._keywords}
        return self.op(data, parameter, **named)

    def _magnitudes(self, count: Any) -> Any:
        if isinstance(self.mag_range, np.ndarray):
            if count not in (None, len(self.mag_range)):
                raise ValueError(f"{self.name} has {len(self.mag_range)} magnitudes, not {count}")
            return self.mag_range
        if np.shape(self.mag_range) != (2,):
            raise ValueError(f"{self.name}: mag_range must be two ends or a NumPy array")
        check_integer(f"{self.name}: num_magnitude_bins", count, 1)
        first, last = self.mag_range
        return np.linspace(first, last, count, dtype=np.float32)

    def _parameter(self, chosen: Any, magnitudes: Any) -> DataNode:
        """Looks each sample's up in a table, of only those that the bin can select."""
        if self.randomly_negate and not isinstance(chosen, SignedBin):
            chosen = signed_bin(chosen)
        number = chosen.bin if isinstance(chosen, SignedBin) else chosen
        if isinstance(number, DataNode):
            if self.randomly_negate:
                return self._table(_with_negations(magnitudes))[chosen.signed_magnitude_idx]
            return self._table(magnitudes)[number]
        check_integer(f"{self.name}: magnitude_bin", number, 0, len(magnitudes))
        if self.randomly_negate:
            return self._table(_with_negations([magnitudes[number]]))[chosen.random_sign]
        return _graph.constant(self._array_for(magnitudes[number]))

    def _array_for(self, magnitude: Any) -> Any:
        parameter = self.mag_to_param(magnitude)
        if isinstance(parameter, DataNode) or _graph.holds_nodes(parameter):
            raise TypeError(f"{self.name}: mag_to_param must give numbers, not DataNodes")
        return np.asarray(parameter)

    def _table(self, magnitudes: Iterable[Any]) -> DataNode:
        rows = [self._array_for(magnitude) for magnitude in magnitudes]
        if len({(row.shape, row.dtype) for row in rows}) > 1:
            raise ValueError(f"{self.name}: mag_to_param must always give one shape and one type")
        return _graph.constant(np.stack(rows))

    def __repr__(self) -> str:
        return (
            f"Augmentation(name={self.name!r}, mag_range={self.mag_range!r}, "
            f"randomly_negate={self.randomly_negate})"
        )


def _with_negations(magnitudes: Iterable[Any]) -> list[Any]:
    return [signed for magnitude in magnitudes for signed in (magnitude, -magnitude)]


def refuse_unused(augmentations: Iterable[Augmentation], keywords: Iterable[str]) -> None:
    known = {key for each in augmentations for key in each._keywords}
    if unused := sorted(set(keywords) - known):
        raise TypeError(f"none of the augmentations takes the arguments {unused}")


_Decorator = Callable[[Callable[..., Any]], Augmentation]


@overload
def augmentation(function: Callable[..., Any], **settings: Any) -> Augmentation: ...
@overload
def augmentation(**settings: Any) -> _Decorator: ...
def augmentation(  # type: ignore[misc]
    function: Callable[..., DataNode] | None = None,
    *,
    mag_range: Any = None,
    randomly_negate: bool | None = None,
    mag_to_param: Callable[[Any], Any] | None = None,
    param_device: str | None = None,
    name: str | None = None,
    augmentation_cls: type[Augmentation] | None = None,
) -> Any:
    """Decorates ``function(data, parameter, ...)``, so that a magnitude's bin picks the parameter.

    Parameters
    ----------
    mag_range : (first, last), or a NumPy array
        The ends of evenly spaced magnitudes, or all of them. Without it the parameter is None.
    randomly_negate : bool
        Negates the magnitude for half of the samples.
    mag_to_param : function
        Turns a magnitude into a number or an array, while the graph is defined.
    param_device : "cpu", "gpu" or "auto"
        Where the parameter is; "auto" follows the data.
    name : str
        By default, the function's.
    augmentation_cls : type
        A subclass to make in place of the usual class.
    """
    decorate = functools.partial(
        augmentation_cls or Augmentation,
        mag_range=mag_range,
        randomly_negate=randomly_negate,
        mag_to_param=mag_to_param,
        param_device=param_device,
        name=name,
    )
    if isinstance(function, Augmentation):
        raise TypeError(f"{function.name} is an augmentation already; call its .augmentation()")
    return decorate if function is None else decorate(function)
