"""The conversion to a tensor, and the steps that follow it."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from .. import fn, types
from .._graph import call_operator
from .images import Images, Work
from .registry import UnsupportedError, name_of, translates

_WHITE = 255
_TYPES = {
    "torch.uint8": types.UINT8,
    "torch.float32": types.FLOAT,
    "torch.float16": types.FLOAT16,
    "torch.bfloat16": types.BFLOAT16,
}
_TIMM_FILLINGS = {"rand": "random_color", "pixel": "noise"}


def _converted(images: Images, name: str, dtype: Any, scales: bool) -> Images:
    if not images.is_tensor:
        raise ValueError(f"{name} works on tensors: put it after ToImage or PILToTensor")
    if dtype == images.dtype:
        return images
    if dtype == types.UINT8:
        raise ValueError(f"from_torchvision cannot do {name} from floats back to uint8")
    divisor = _WHITE if scales and images.dtype == types.UINT8 else 1
    if images.is_planar:
        node = images.node / divisor if divisor != 1 else images.node
        return replace(images, node=fn.cast(node, dtype=dtype), dtype=dtype)
    return replace(images, dtype=dtype, std=images.std * divisor)


@translates(
    "torchvision.PILToTensor", "torchvision.ToImage", "timm.MaybePILToTensor", "timm.ToNumpy"
)
def _to_planar(_: Any) -> Any:
    return lambda images: replace(images, is_tensor=True)


@translates("torchvision.ToTensor", "timm.MaybeToTensor")
def _to_tensor(step: Any) -> Any:
    def convert(images: Images) -> Images:
        if images.is_tensor:  # it passes a tensor through
            return images
        return _converted(replace(images, is_tensor=True), name_of(step), types.FLOAT, True)

    return convert


@translates("torchvision.ToDtype", "torchvision.ConvertImageDtype")
def _to_dtype(step: Any) -> Any:
    if str(step.dtype) not in _TYPES:
        raise UnsupportedError(f"with the dtype {step.dtype}")
    dtype, scales = _TYPES[str(step.dtype)], getattr(step, "scale", True)
    return lambda images: _converted(images, name_of(step), dtype, scales)


@translates("torchvision.Normalize")
def _normalize(step: Any) -> Any:
    mean, std = (
        each.tolist() if hasattr(each, "tolist") else each for each in (step.mean, step.std)
    )

    def normalize(images: Images) -> Images:
        if images.dtype == types.UINT8:
            raise ValueError("Normalize works on floats: put it after ToTensor or ToDtype")
        return images.normalized(mean, std)

    return normalize


def _erasing(step: Any, **arguments: Any) -> Any:
    def erase(images: Images) -> Images:
        before = images.planar(name_of(step))
        return replace(before, node=call_operator("_torchvision.erase", before.node, **arguments))

    return Work(name_of(step), erase, needs_tensor=True)


@translates("torchvision.RandomErasing")
def _erase(step: Any) -> Any:
    is_noise = step.value is None or isinstance(step.value, str)
    filling = {"filling": "noise"} if is_noise else {"value": step.value}
    return _erasing(step, probability=step.p, scale=step.scale, ratio=step.ratio, **filling)


@translates("timm.RandomErasing")
def _timm_erase(step: Any) -> Any:
    return _erasing(
        step,
        probability=step.probability,
        scale=(step.min_area, step.max_area),
        ratio=[math.exp(each) for each in step.log_aspect_ratio],
        min_count=step.min_count,
        max_count=step.max_count,
        filling=_TIMM_FILLINGS.get(step.mode, "value"),
    )
