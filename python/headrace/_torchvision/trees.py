"""Trees of random steps that keep an image's size. One operator does a whole tree."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace

from .._graph import call_operator
from ..data_node import DataNode

_UNBOUNDED = 1e6
_FILTERS = ("nearest", "bilinear", "bicubic", "fading")  # in the order of hr_step_kind


@dataclass(frozen=True)
class Amount:
    """``offset + slope * level``, for ``level = uniform(low, high) + deviation * normal``.

    The fields are in the order of node_numbers, in src/ops/torchvision/augment.c.
    """

    low: float = 0
    high: float = 0
    deviation: float = 0
    floor: float = -_UNBOUNDED  # of the level, as is the next
    ceiling: float = _UNBOUNDED
    slope: float = 1
    truncates: bool = False  # the product
    offset: float = 0
    least: float = -_UNBOUNDED
    most: float = _UNBOUNDED


@dataclass(frozen=True)
class Sampling:
    """How an affine map reads the image."""

    filter: str = "nearest"
    fill: tuple[int, ...] = (0, 0, 0)


@dataclass(frozen=True)
class Tree:
    kind: str  # "sequence", "choice", or an action of src/ops/torchvision/actions.c
    children: tuple[Tree, ...] = ()
    weight: float = 1
    draws: int = 1
    replaces: bool = True
    amount: Amount = Amount()
    sampling: Sampling = Sampling()

    def _preorder(self) -> Iterator[Tree]:
        yield self
        for child in self.children:
            yield from child._preorder()

    def _numbers(self) -> tuple[float, ...]:
        shape = (self.weight, len(self.children), self.draws, self.replaces)
        sampling = (_FILTERS.index(self.sampling.filter), *self.sampling.fill)
        return (*shape, *astuple(self.amount), *sampling)

    def apply(self, images: DataNode) -> DataNode:
        nodes = list(self._preorder())
        numbers = [number for node in nodes for number in node._numbers()]
        bits = struct.unpack(f"{len(numbers)}q", struct.pack(f"{len(numbers)}d", *numbers))
        kinds = [node.kind for node in nodes]
        return call_operator("_torchvision.augment", images, nodes=kinds, numbers=list(bits))


NOTHING = Tree("sequence")


def leaf(action: str, amount: Amount | float = 0, sampling: Sampling | None = None) -> Tree:
    if not isinstance(amount, Amount):
        amount = Amount(amount, amount)
    return Tree(action, amount=amount, sampling=sampling or Sampling())


def sequence(trees: Sequence[Tree]) -> Tree:
    return Tree("sequence", tuple(trees))


def choice(
    trees: Sequence[Tree],
    weights: Sequence[float] | None = None,
    draws: int = 1,
    replaces: bool = True,
) -> Tree:
    weights = [1] * len(trees) if weights is None else weights
    children = tuple(replace(tree, weight=weight) for tree, weight in zip(trees, weights))
    return Tree("choice", children, draws=draws, replaces=replaces)


def maybe(tree: Tree, probability: float) -> Tree:
    return choice([tree, NOTHING], [probability, 1 - probability])


def shuffled(trees: Sequence[Tree]) -> Tree:
    return choice(trees, draws=len(trees), replaces=False)


GREY = leaf("saturation", 0)
INVERT = leaf("solarize", 0)
