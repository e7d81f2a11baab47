"""Steps that hold other steps. They are trees if all those are, and conditionals otherwise."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .. import fn
from .._conditionals.runtime import choose
from . import trees
from .images import Images, Work
from .registry import UnsupportedError, flattened, translates, trees_of, work_of

_NOTHING = Work("nothing", lambda images: images)


def _form(images: Images) -> tuple[Any, ...]:
    scaling = (np.ravel(images.mean).tolist(), np.ravel(images.std).tolist())
    return images.is_planar, images.is_tensor, images.is_grey, images.dtype, scaling


def _either(images: Images, works: Sequence[Work], weights: Sequence[float]) -> Images:
    """Each sample takes one of the works."""
    if len(works) == 1:
        return images.after(works[0]).settled()
    before, results = images.settled(), []

    def branch(part: slice) -> Any:
        results.append(_either(before, works[part], weights[part]))
        return results[-1].node

    takes_first = fn.random.coin_flip(probability=weights[0] / sum(weights))
    node = choose(takes_first, lambda: branch(slice(1)), lambda: branch(slice(1, None)))
    first, second = results
    if _form(first) != _form(second):
        raise ValueError(
            f"{works[0].name} and the alternatives to it give images of different types or "
            "channels: convert them before or after the random choice"
        )
    heights, widths = zip(first.least_size, second.least_size)
    return replace(first, node=node, least_size=(min(heights), min(widths)))


def _among(works: Sequence[Work], weights: Sequence[float]) -> Any:
    likely = [(work, weight) for work, weight in zip(works, weights) if weight > 0]
    if not likely:
        raise UnsupportedError("with nothing to choose from")
    works, weights = zip(*likely)

    def apply(images: Images) -> Images:
        if any(work.needs_tensor for work in works):
            images = images.planar(works[0].name)
        return _either(images, works, weights)

    return apply


@translates("torchvision.Compose", "torch.Sequential")
def _compose(step: Any) -> Work:
    works = [work_of(each) for each in flattened(step)]
    name = ", ".join(work.name for work in works)
    if (found := trees_of(works)) is not None:
        return Work(name, trees.sequence(found))

    def apply(images: Images) -> Images:
        for work in works:
            images = images.after(work)
        return images

    return Work(name, apply, needs_tensor=works[0].needs_tensor)


@translates("torch.Identity", "torchvision.Identity", "torchvision.ToPureTensor")
def _identity(_: Any) -> Any:
    return _NOTHING


@translates("torchvision.RandomApply")
def _random_apply(step: Any) -> Any:
    work = _compose(list(step.transforms))
    if isinstance(work.action, trees.Tree):
        return trees.maybe(work.action, step.p)
    return _among([work, _NOTHING], [step.p, 1 - step.p])


@translates("torchvision.RandomChoice")
def _random_choice(step: Any) -> Any:
    works = [work_of(each) for each in step.transforms]
    weights = step.p or [1] * len(works)
    found = trees_of(works)
    return _among(works, weights) if found is None else trees.choice(found, weights)


@translates("torchvision.RandomOrder")
def _random_order(step: Any) -> Any:
    works = [work_of(each) for each in step.transforms]
    found = trees_of(works)
    if found is None:
        others = [work.name for work in works if not isinstance(work.action, trees.Tree)]
        raise UnsupportedError(f"around {others[0]}")
    return trees.shuffled(found)
