"""MixUp and CutMix, which work on a whole batch and its labels."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .._graph import add_node
from .._schema import OPERATORS
from ..data_node import DataNode
from .registry import UnsupportedError, name_of, translates

_KINDS = {"torchvision.MixUp": "mixup", "torchvision.CutMix": "cutmix"}


@dataclass(frozen=True)
class Mixing:
    arguments: dict[str, Any]

    def apply(self, images: DataNode, labels: DataNode) -> tuple[DataNode, DataNode]:
        operator = OPERATORS["_torchvision.mix"]
        mixed, targets = add_node(operator, [images, labels], None, None, dict(self.arguments))
        return mixed, targets


@translates(*_KINDS, "timm.Mixup")
def _misplaced(_: Any) -> Any:
    raise UnsupportedError(
        "there: it must be the last step, alone or in a random choice of one MixUp and one CutMix"
    )


def _timm_mixing(step: Any) -> Mixing:
    alphas = {"mixup": step.mixup_alpha, "cutmix": step.cutmix_alpha}
    shares = {"mixup": 1 - step.switch_prob, "cutmix": step.switch_prob}
    kinds = [kind for kind, alpha in alphas.items() if alpha > 0 and step.mixup_enabled]
    arguments = {
        "mode": step.mode,
        "cutmix_sides": step.cutmix_minmax,
        "weighs_by_area": step.correct_lam or step.cutmix_minmax is not None,
        "num_classes": step.num_classes,
        "label_smoothing": step.label_smoothing,
    }
    for kind in kinds:
        arguments[f"{kind}_alpha"] = alphas[kind]
        arguments[f"{kind}_probability"] = step.mix_prob * (shares[kind] if len(kinds) > 1 else 1)
    return Mixing(arguments)


def _options(step: Any) -> list[tuple[Any, float]]:
    """The steps that a batch may take, and how likely each is."""
    if name_of(step) == "torchvision.RandomApply" and len(step.transforms) == 1:
        return [(each, p * step.p) for each, p in _options(step.transforms[0])]
    if name_of(step) == "torchvision.RandomChoice":
        weights = step.p or [1] * len(step.transforms)
        return [(each, p / sum(weights)) for each, p in zip(step.transforms, weights)]
    return [(step, 1)]


def mixing_of(step: Any) -> Mixing | None:
    if name_of(step) == "timm.Mixup":
        return _timm_mixing(step)
    options = _options(step)
    kinds = {_KINDS.get(name_of(each)) for each, _ in options}
    if None in kinds or len(kinds) != len(options):
        return None
    classes = {each.num_classes for each, _ in options}
    if None in classes or len(classes) != 1:
        raise ValueError("MixUp and CutMix need num_classes, and the same for both")
    arguments = {"mode": "roll", "num_classes": classes.pop()}
    for each, probability in options:
        kind = _KINDS[name_of(each)]
        arguments.update({f"{kind}_alpha": each.alpha, f"{kind}_probability": probability})
    return Mixing(arguments)
