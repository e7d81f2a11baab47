"""Resizes, crops and flips."""

from __future__ import annotations

import importlib
from dataclasses import replace
from functools import partial
from typing import Any

from .. import fn
from .._graph import call_operator
from . import trees
from .images import Images, Work
from .registry import UnsupportedError, color_of, filter_of, name_of, sampling_of, translates


def _installed_pillow() -> str:
    major = int(importlib.import_module("PIL").__version__.partition(".")[0])
    return "pillow13" if major >= 13 else "pillow12"


def _numbers(value: Any) -> list[int]:
    return [int(each) for each in value] if hasattr(value, "__len__") else [int(value)]


def _pair(size: Any) -> tuple[int, int]:
    return _numbers(size)[0], _numbers(size)[-1]


def _reshaping(step: Any, operator: Any, least_size: tuple[int, int] = (0, 0)) -> Any:
    return lambda images: images.reshaped(name_of(step), operator, least_size)


def _resizing(step: Any, least_size: tuple[int, int], **sizing: Any) -> Any:
    interp = filter_of(step.interpolation)
    resize = partial(fn.resize, interp_type=interp, match=_installed_pillow(), **sizing)
    return _reshaping(step, resize, least_size)


@translates("torchvision.Resize")
def _resize(step: Any) -> Any:
    if step.size is None:
        return _resizing(step, (0, 0), resize_longer=step.max_size)
    size = _pair(step.size)
    if len(_numbers(step.size)) == 2:
        return _resizing(step, size, size=size)
    least_size = size if step.max_size is None else (0, 0)
    return _resizing(step, least_size, resize_shorter=size[0], max_size=step.max_size)


def _random_resizing(operator: str, step: Any, **arguments: Any) -> Any:
    given = step.interpolation
    filters = given if isinstance(given, (list, tuple)) else [given]
    return partial(
        call_operator,
        operator,
        size=_pair(step.size),
        filters=[int(filter_of(each)) for each in filters],
        match=_installed_pillow(),
        **arguments,
    )


@translates("torchvision.RandomResizedCrop", "timm.RandomResizedCropAndInterpolation")
def _resized_crop(step: Any) -> Any:
    crop = _random_resizing("_torchvision.resized_crop", step, scale=step.scale, ratio=step.ratio)
    return _reshaping(step, crop, _pair(step.size))


@translates("timm.ResizeKeepRatio")
def _resize_keep_ratio(step: Any) -> Any:
    resize = _random_resizing(
        "_torchvision.resize_keep_ratio",
        step,
        longest=step.longest,
        scale_probability=step.random_scale_prob,
        scale=step.random_scale_range,
        scales_area=step.random_scale_area,
        ratio_probability=step.random_aspect_prob,
        ratio=step.random_aspect_range,
    )
    return _reshaping(step, resize)


def _cropping(step: Any, sides: Any = None, **arguments: Any) -> Any:
    """``sides`` is the padding: one number, two, or left, top, right and bottom."""
    left, top, right, bottom = (_numbers(sides or 0) * 4)[:4]
    mode = getattr(step, "padding_mode", "constant")
    if min(left, top, right, bottom) < 0 and mode != "constant":
        raise UnsupportedError(f"with negative padding in the mode {mode!r}")
    crop = partial(
        call_operator,
        "_torchvision.crop",
        before=(top, left),
        after=(bottom, right),
        fill=color_of(getattr(step, "fill", 0)),
        padding_mode=mode,
        **arguments,
    )
    return _reshaping(step, crop, arguments.get("size", (0, 0)))


@translates("torchvision.CenterCrop", "timm.CenterCropOrPad")
def _center_crop(step: Any) -> Any:
    size = _pair(step.size)
    crop_or_pad = _cropping(step, placement="center", size=size)

    def crop(images: Images) -> Any:
        if images.is_planar or any(side > least for side, least in zip(size, images.least_size)):
            return crop_or_pad(images)
        is_next = images.center is None and images.mirror is None
        return replace(images if is_next else images.settled(), center=size, least_size=size)

    return crop


@translates("torchvision.RandomCrop")
def _random_crop(step: Any) -> Any:
    sides = step.padding
    if sides and ".v2." in type(step).__module__:
        left, right, top, bottom = sides
        sides = (left, top, right, bottom)
    size = _pair(step.size)
    return _cropping(step, sides, placement="random", size=size, pad_if_needed=step.pad_if_needed)


@translates("timm.RandomCropOrPad")
def _random_crop_or_pad(step: Any) -> Any:
    return _cropping(step, placement="random", size=_pair(step.size), pad_if_needed=True)


@translates("timm.TrimBorder")
def _trim_border(step: Any) -> Any:
    return _cropping(step, -step.border_size, placement="whole")


@translates("torchvision.Pad")
def _pad(step: Any) -> Any:
    return _cropping(step, step.padding, placement="whole")


@translates("torchvision.RandomHorizontalFlip")
def _mirror(step: Any) -> Any:
    return Work(name_of(step), trees.maybe(trees.leaf("flip_x"), step.p), mirrors=step.p)


@translates("torchvision.RandomVerticalFlip")
def _flip(step: Any) -> Any:
    return trees.maybe(trees.leaf("flip_y"), step.p)


@translates("torchvision.RandomRotation")
def _rotation(step: Any) -> Any:
    if step.expand or step.center is not None:
        raise UnsupportedError("with expand or center")
    sampling = sampling_of(step.interpolation, step.fill)
    return trees.leaf("rotate", trees.Amount(*step.degrees), sampling)
