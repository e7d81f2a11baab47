"""Steps that change colours and sharpness."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .. import fn
from ..data_node import DataNode
from . import trees
from .images import Images, Work
from .registry import name_of, translates
from .trees import Amount, Tree, leaf, maybe

_HUE_LEVELS = 255  # in a full turn


def _jitters(step: Any) -> list[Tree]:
    """Brightness, contrast, saturation and hue, but for those that are switched off."""
    ranges = {name: getattr(step, name) for name in ("brightness", "contrast", "saturation", "hue")}
    slopes = {"hue": _HUE_LEVELS}
    return [
        leaf(name, Amount(ends[0], ends[1], slope=slopes.get(name, 1), truncates=name == "hue"))
        for name, ends in ranges.items()
        if ends is not None
    ]


@translates("torchvision.ColorJitter")
def _color_jitter(step: Any) -> Any:
    return trees.shuffled(_jitters(step))


@translates("torchvision.Grayscale")
def _grayscale(step: Any) -> Any:
    grey = Work(name_of(step), trees.GREY)
    return lambda images: replace(images.after(grey), is_grey=step.num_output_channels == 1)


@translates("torchvision.RGB")
def _rgb(step: Any) -> Any:
    def widen(images: Images) -> Images:
        if images.is_grey:
            images.require_pixels(name_of(step))
        return replace(images, is_grey=False)

    return widen


@translates("torchvision.RandomGrayscale")
def _random_grayscale(step: Any) -> Any:
    return maybe(trees.GREY, step.p)


@translates("torchvision.RandomInvert")
def _invert(step: Any) -> Any:
    return maybe(trees.INVERT, step.p)


@translates("torchvision.RandomSolarize")
def _solarize(step: Any) -> Any:
    return maybe(leaf("solarize", step.threshold), step.p)


@translates("torchvision.RandomPosterize")
def _posterize(step: Any) -> Any:
    return maybe(leaf("posterize", step.bits), step.p)


@translates("torchvision.RandomAdjustSharpness")
def _sharpness(step: Any) -> Any:
    return maybe(leaf("sharpness", step.sharpness_factor), step.p)


@translates("torchvision.RandomAutocontrast")
def _autocontrast(step: Any) -> Any:
    return maybe(leaf("autocontrast"), step.p)


@translates("torchvision.RandomEqualize")
def _equalize(step: Any) -> Any:
    return maybe(leaf("equalize"), step.p)


@translates("torchvision.GaussianBlur")
def _blur(step: Any) -> Any:
    low, high = step.sigma

    def blur(node: DataNode) -> Any:
        sigma = low if low == high else fn.random.uniform(range=(low, high))
        return fn.gaussian_blur(node, sigma=sigma, window_size=list(step.kernel_size)[::-1])

    return lambda images: images.reshaped(name_of(step), blur, images.least_size)
