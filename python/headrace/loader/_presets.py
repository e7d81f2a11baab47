"""The standard recipes for classifying images."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from .. import fn, types
from .._graph import decoder_device
from .._names import suggestion
from .._records.fields import FilesNode
from ..data_node import DataNode

_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_STD = (0.229, 0.224, 0.225)
_WHITE = 255
_CROP_SHARE = 224 / 256


def decode_image(files: DataNode, **arguments: Any) -> DataNode:
    """``fn.decoders.image`` on the loader's device, for a ``process`` function."""
    if isinstance(files, FilesNode):
        raise TypeError("this field is a list of files: give it to Patches.of_images")
    images: DataNode = fn.decoders.image(files, device=decoder_device(), **arguments)
    return images


@dataclass(frozen=True)
class _Preset:
    trains: ClassVar[bool]

    size: int = 224
    mean: Sequence[float] = _IMAGENET_MEAN
    std: Sequence[float] = _IMAGENET_STD
    dtype: Any = types.FLOAT
    layout: str = "CHW"

    def _normalize(self, images: DataNode, **arguments: Any) -> DataNode:
        normalized: DataNode = fn.crop_mirror_normalize(
            images,
            mean=[_WHITE * each for each in self.mean],
            std=[_WHITE * each for each in self.std],
            dtype=self.dtype,
            output_layout=self.layout,
            **arguments,
        )
        return normalized


@dataclass(frozen=True)
class TrainPreset(_Preset):
    """A random resized crop of ``size`` pixels, mirrored half the time, and normalised.

    ``mean`` and ``std`` are for values from 0 to 1. The crop has a share of the area from
    ``scale``, and a width over height from ``ratio``.
    """

    trains = True

    scale: tuple[float, float] = (0.08, 1.0)
    ratio: tuple[float, float] = (3 / 4, 4 / 3)

    def __call__(self, images: DataNode) -> DataNode:
        crops = fn.random_resized_crop(
            images,
            size=(self.size, self.size),
            random_area=self.scale,
            random_aspect_ratio=self.ratio,
        )
        return self._normalize(crops, mirror=fn.random.coin_flip())


@dataclass(frozen=True)
class EvalPreset(_Preset):
    """torchvision's Resize, CenterCrop, ToTensor and Normalize, with its values.

    The shorter side becomes ``resize`` pixels: by default, 256 for a ``size`` of 224.
    """

    trains = False

    resize: int | None = None

    def __call__(self, images: DataNode) -> DataNode:
        shorter = self.resize or round(self.size / _CROP_SHARE)
        resized = fn.resize(images, resize_shorter=shorter, match="pillow12")
        return self._normalize(resized, crop=(self.size, self.size), rounding="half_even")


_NAMES = ("train", "eval")


def chosen(preset: Any) -> TrainPreset | EvalPreset:
    if isinstance(preset, (TrainPreset, EvalPreset)):
        return preset
    if not isinstance(preset, str) or preset not in _NAMES:
        raise ValueError(
            f"preset must be 'train', 'eval', a TrainPreset or an EvalPreset, not {preset!r}"
            f"{suggestion(str(preset), _NAMES)}"
        )
    return TrainPreset() if preset == "train" else EvalPreset()
