"""Images part of the way through a transform.

Work is put off for as long as it may still join the next step's: neighbouring trees become one
operator, and so do a central crop, a mirror, the conversion to a tensor and its normalisation.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .. import fn, types
from ..data_node import DataNode
from . import trees
from .trees import Tree


@dataclass(frozen=True)
class Work:
    """What one step does. Where it is a tree, that can become part of a larger one."""

    name: str
    action: Tree | Callable[[Images], Images]
    mirrors: float | None = None  # the probability, if it is just a horizontal flip
    needs_tensor: bool = False


@dataclass(frozen=True)
class Images:
    node: DataNode
    is_planar: bool = False  # the node is CHW, and nothing is pending; or else uint8 RGB, HWC
    least_size: tuple[int, int] = (0, 0)  # that the images are known to have

    # What is pending, in the order that it is done.
    tree: Tree | None = None
    center: tuple[int, int] | None = None
    mirror: float | None = None
    is_grey: bool = False  # only one of three equal channels is wanted
    is_tensor: bool = False
    dtype: Any = types.UINT8
    mean: Any = field(default=0.0, compare=False)  # in levels, as is the next
    std: Any = field(default=1.0, compare=False)

    def after(self, work: Work) -> Images:
        if work.mirrors is not None and self.is_planar:
            flips = fn.random.coin_flip(probability=work.mirrors)
            return replace(self, node=fn.flip(self.node, horizontal=flips))
        if work.mirrors is not None and self.tree is None and self.mirror is None:
            return replace(self, mirror=work.mirrors)
        if not isinstance(work.action, Tree):
            return work.action(self)
        if work.mirrors is None:
            self.require_pixels(work.name)
        before = self if self.center is None and self.mirror is None else self.settled()
        pending = [before.tree] if before.tree else []
        return replace(before, tree=trees.sequence([*pending, work.action]))

    def require_pixels(self, name: str) -> None:
        if self.is_planar or self.dtype != types.UINT8:
            raise ValueError(
                f"{name} works on 8-bit pixels: put it before the conversion to floats, "
                "and before any erasing"
            )

    def _stored(self, **arguments: Any) -> DataNode:
        node = self.tree.apply(self.node) if self.tree else self.node
        if self.center is not None:
            arguments.update(crop=self.center, rounding="half_even")
        if self.mirror is not None:
            arguments.update(mirror=fn.random.coin_flip(probability=self.mirror))
        if arguments:
            node = fn.crop_mirror_normalize(
                node, **{"dtype": types.UINT8, "output_layout": "HWC", **arguments}
            )
        return node

    def settled(self) -> Images:
        """With all pending work on the pixels done."""
        return replace(self, node=self._stored(), tree=None, center=None, mirror=None)

    def reshaped(
        self, name: str, operator: Callable[[DataNode], DataNode], least_size: tuple[int, int]
    ) -> Images:
        """After an operator on the pixels."""
        self.require_pixels(name)
        before = self.settled()
        return replace(before, node=operator(before.node), least_size=least_size)

    def normalized(self, mean: Any, std: Any) -> Images:
        mean, std = np.asarray(mean, float).ravel(), np.asarray(std, float).ravel()
        if self.is_planar:
            shift, divisor = (each.astype(np.float32)[:, None, None] for each in (mean, std))
            node = (self.node - shift) / divisor
            return replace(self, node=fn.reshape(fn.cast_like(node, self.node), layout="CHW"))
        return replace(self, mean=self.mean + mean * self.std, std=self.std * std)

    def planar(self, name: str) -> Images:
        """As a tensor, with nothing pending."""
        if not self.is_tensor:
            raise ValueError(f"{name} works on tensors: put it after ToTensor or ToImage")
        if self.is_planar:
            return self
        mean, std = (np.ravel(each).tolist() for each in (self.mean, self.std))
        node = self._stored(dtype=self.dtype, output_layout="CHW", mean=mean, std=std)
        node = node[:1] if self.is_grey else node
        return Images(node, is_planar=True, is_tensor=True, dtype=self.dtype)

    def result(self) -> DataNode:
        if self.is_tensor:
            return self.planar("the result").node
        node = self._stored()
        return node[:, :, :1] if self.is_grey else node
