"""Finds what a step does by its class, and reads the settings that many steps share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from .. import types
from .images import Work
from .trees import Sampling, Tree

_PACKAGES = ("torchvision", "timm", "torch")
_LISTS = ("torchvision.Compose", "torch.Sequential")
_FILTERS = {
    "nearest": types.INTERP_NN,
    "nearest-exact": types.INTERP_NN,
    "bilinear": types.INTERP_LINEAR,
    "bicubic": types.INTERP_CUBIC,
    "lanczos": types.INTERP_LANCZOS3,
}
_PILLOW_FILTERS = ("nearest", "lanczos", "bilinear", "bicubic", "box", "hamming")
_AFFINE_FILTERS = {
    types.INTERP_NN: "nearest",
    types.INTERP_LINEAR: "bilinear",
    types.INTERP_CUBIC: "bicubic",
}

_Translator = TypeVar("_Translator", bound=Callable[[Any], Any])
_translators: dict[str, Callable[[Any], Any]] = {}


class UnsupportedError(ValueError):
    """A setting that has no counterpart. ``work_of`` adds the step's name."""


def translates(*names: str) -> Callable[[_Translator], _Translator]:
    """The function takes such a step, and gives a Work or its action."""

    def register(translator: _Translator) -> _Translator:
        _translators.update(dict.fromkeys(names, translator))
        return translator

    return register


def name_of(step: Any) -> str:
    """As "timm.RandAugment". A subclass has a name of its own, since it may do anything."""
    kind = step if hasattr(step, "__qualname__") else type(step)
    return f"{str(kind.__module__).partition('.')[0]}.{kind.__name__}"


def is_foreign(transform: Any) -> bool:
    """Whether it is meant for ``from_torchvision``, and is no function of DataNodes."""
    packages = {kind.__module__.partition(".")[0] for kind in type(transform).__mro__}
    return isinstance(transform, (list, tuple)) or not packages.isdisjoint(_PACKAGES)


def flattened(transform: Any) -> list[Any]:
    if isinstance(transform, (list, tuple)) or name_of(transform) in _LISTS:
        steps = getattr(transform, "transforms", transform)
        return [step for each in steps for step in flattened(each)]
    return [transform]


def work_of(step: Any) -> Work:
    name = "torchvision.Compose" if isinstance(step, (list, tuple)) else name_of(step)
    if name not in _translators:
        raise ValueError(
            f"from_torchvision does not know the step {name}: leave it out, and do its work with "
            "fn operators before or after the rest"
        )
    try:
        found = _translators[name](step)
    except UnsupportedError as error:
        raise ValueError(f"from_torchvision cannot do {name} {error}") from None
    return found if isinstance(found, Work) else Work(name, found)


def trees_of(works: list[Work]) -> list[Tree] | None:
    """None unless all of them are trees."""
    found = [work.action for work in works if isinstance(work.action, Tree)]
    return found if len(found) == len(works) else None


def filter_of(interpolation: Any) -> Any:
    """From torchvision's InterpolationMode or its text, or from Pillow's number."""
    value = getattr(interpolation, "value", interpolation)
    name = _PILLOW_FILTERS[value] if isinstance(value, int) else value
    if name not in _FILTERS:
        raise UnsupportedError(f"with the interpolation {name!r}")
    return _FILTERS[name]


def color_of(fill: Any) -> tuple[int, ...]:
    if isinstance(fill, dict):
        raise UnsupportedError("with a fill for each type of input")
    values = list(fill) if hasattr(fill, "__len__") else [fill or 0]
    if len(values) not in (1, 3):
        raise UnsupportedError(f"with the fill {fill!r}: give one number or three")
    return tuple(min(max(int(value), 0), 255) for value in values * (3 // len(values)))


def sampling_of(interpolation: Any, fill: Any) -> Sampling:
    if filter_of(interpolation) not in _AFFINE_FILTERS:
        raise UnsupportedError("with the interpolation 'lanczos'")
    return Sampling(_AFFINE_FILTERS[filter_of(interpolation)], color_of(fill))
