"""torchvision's and timm's transforms, as operators. Neither package is imported here."""

from __future__ import annotations

from typing import Any

from ..data_node import DataNode
from . import augmix, colors, containers, geometry, policies, tensors  # noqa: F401 (they fill the registry)
from .images import Images
from .mixing import Mixing, mixing_of
from .registry import flattened, is_foreign, work_of

__all__ = ["Transform", "from_torchvision", "is_foreign"]


class Transform:
    """What ``from_torchvision`` gives."""

    def __init__(self, transform: Any) -> None:
        self._transform = transform
        self._translate()  # refuses a step at the user's line

    def _translate(self) -> tuple[list[Any], Mixing | None]:
        """It is done again for each use, so that a Transform can be pickled."""
        each = flattened(self._transform)
        mixing = mixing_of(each[-1]) if each else None
        return [work_of(step) for step in (each[:-1] if mixing else each)], mixing

    @property
    def mixes(self) -> bool:
        """Whether it ends in MixUp or CutMix, and so needs labels."""
        return self._translate()[1] is not None

    def __call__(self, images: DataNode, labels: DataNode | None = None) -> Any:
        works, mixing = self._translate()
        if not isinstance(images, DataNode):
            raise TypeError(f"it takes decoded images in a pipeline, not {type(images).__name__}")
        state = Images(images)
        if mixing and not works:
            state = Images(images, is_tensor=True, is_planar=True)
        for work in works:
            state = state.after(work)
        if mixing is None:
            return state.result() if labels is None else (state.result(), labels)
        if labels is None:
            raise TypeError("MixUp and CutMix need the labels too: call it with (images, labels)")
        return mixing.apply(state.planar("MixUp or CutMix").node, labels)


def from_torchvision(transform: Any) -> Transform:
    """Turns torchvision's or timm's transforms into a function for use in a pipeline.

    >>> augment = from_torchvision(v2.Compose([v2.RandomResizedCrop(224), v2.ToTensor()]))
    >>> images = augment(fn.decoders.image(files, device="mixed"))

    The function takes decoded RGB images on either device. It does what the transforms do to
    Pillow's images, with the same distributions, but draws from the pipeline's seed. Called with
    ``(images, labels)`` it gives both, as it must if the last step is MixUp or CutMix.

    Parameters
    ----------
    transform
        A ``Compose`` of version 1 or 2, a single step, or a list of them. A step that has no
        counterpart here raises a ValueError that names it.
    """
    return Transform(transform)
