"""AugMix, which blends an image with several chains of augmentations of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .. import fn, math, types
from ..data_node import DataNode
from .policies import Space, timm_operation
from .registry import UnsupportedError, filter_of, name_of, translates
from .trees import Sampling, Tree, choice

_DEPTHS = (1, 2, 3)
_BINS = 10


def _chain(operations: list[Tree], depth: int) -> Tree:
    depths = [depth] if depth > 0 else _DEPTHS
    return choice([choice(operations, draws=each) for each in depths])


def _average(images: DataNode, chain: Tree, width: int, alpha: float) -> Any:
    """With Dirichlet's weights: each chain takes a beta-distributed share of the mixture so far."""
    mixed: Any = chain.apply(images)
    for count in range(1, width):
        mixed = _blend(mixed, chain.apply(images), fn.random.beta(alpha=alpha, beta=count * alpha))
    return mixed


def _blend(first: Any, second: Any, share: Any) -> Any:
    return first + share * (1.0 * second - first)


def _mixing(step: Any, mixture: Callable[[DataNode], Any]) -> Any:
    def mix(images: DataNode) -> Any:
        share = fn.random.beta(alpha=step.alpha, beta=step.alpha)
        return fn.cast(math.floor(_blend(images, mixture(images), share)), dtype=types.UINT8)

    return lambda images: images.reshaped(name_of(step), mix, images.least_size)


@translates("torchvision.AugMix")
def _augmix(step: Any) -> Any:
    if step.fill is not None or filter_of(step.interpolation) != types.INTERP_LINEAR:
        raise UnsupportedError("with a fill, or another interpolation than bilinear")
    space = Space(step, _BINS, Sampling("fading"))  # it works on tensors, even for Pillow's images
    skipped = () if step.all_ops else ("Brightness", "Color", "Contrast", "Sharpness")
    names = [name for name in space.names if name not in skipped]
    chain = _chain(
        [space.operation(name, range(step.severity)) for name in names], step.chain_depth
    )
    return _mixing(step, lambda images: _average(images, chain, step.mixture_width, step.alpha))


@translates("timm.AugMixAugment")
def _timm_augmix(step: Any) -> Any:
    if step.blended:
        raise UnsupportedError("with blended=True")
    chain = _chain([timm_operation(op) for op in step.ops], step.depth)
    return _mixing(
        step, lambda images: math.floor(1.0 * _average(images, chain, step.width, step.alpha))
    )
