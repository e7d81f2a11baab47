"""The automatic augmentations. Their tables are read from the objects themselves."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from . import trees
from .registry import UnsupportedError, sampling_of, translates
from .trees import Amount, Sampling, Tree, choice, leaf, maybe, sequence

_POLICY_BINS = 10
_PROBE_SIDE = 1 << 14  # shows whether a table's shifts grow with the image
_ENHANCEMENTS = {
    "Brightness": "brightness",
    "Color": "saturation",
    "Contrast": "contrast",
    "Sharpness": "sharpness",
}
_FIXED = {
    "Identity": trees.NOTHING,
    "AutoContrast": leaf("autocontrast"),
    "Equalize": leaf("equalize"),
    "Invert": trees.INVERT,
}


class Space:
    """The operations of one of torchvision's policies, of either version."""

    def __init__(self, step: Any, bins: int, sampling: Sampling | None = None) -> None:
        self._sampling = sampling or sampling_of(step.interpolation, step.fill)
        self._is_v2 = hasattr(step, "_AUGMENTATION_SPACE")
        self._table = self._read(step, bins, _PROBE_SIDE)
        self._table_of_larger = self._read(step, bins, 2 * _PROBE_SIDE)
        self.names = list(self._table)

    def _read(self, step: Any, bins: int, side: int) -> dict[str, tuple[Any, bool]]:
        if self._is_v2:
            space = step._AUGMENTATION_SPACE.items()
            return {name: (make(bins, side, side), signed) for name, (make, signed) in space}
        takes_size = type(step).__name__ != "TrivialAugmentWide"
        return dict(step._augmentation_space(bins, *([(side, side)] if takes_size else [])))

    def operation(self, name: str, bins: Sequence[int]) -> Tree:
        """With the magnitude of one of the bins, and either sign if it has one."""
        if name in _FIXED:
            return _FIXED[name]
        magnitudes, signed = self._table[name]
        is_relative = bool(magnitudes[-1] != self._table_of_larger[name][0][-1])
        return choice(
            [
                self._leaf(name, sign * float(magnitudes[each]), is_relative)
                for each in bins
                for sign in ((1, -1) if signed else (1,))
            ]
        )

    def _leaf(self, name: str, magnitude: float, is_relative: bool) -> Tree:
        axis = name[-1].lower()
        if name in _ENHANCEMENTS:
            return leaf(_ENHANCEMENTS[name], 1 + magnitude)
        if name == "Posterize":
            return leaf("posterize", magnitude)
        if name == "Solarize":
            return leaf("solarize", magnitude * (255 if self._is_v2 else 1))
        if name == "Rotate":
            return leaf("rotate", magnitude, self._sampling)
        if name in ("ShearX", "ShearY"):
            return leaf(f"shear_{axis}", magnitude, self._sampling)
        if name in ("TranslateX", "TranslateY") and is_relative:
            return leaf(f"whole_relative_shift_{axis}", -magnitude / _PROBE_SIDE, self._sampling)
        if name in ("TranslateX", "TranslateY"):
            return leaf(f"shift_{axis}", -int(magnitude), self._sampling)
        raise UnsupportedError(f"with the operation {name}")


@translates("torchvision.RandAugment")
def _rand_augment(step: Any) -> Tree:
    space = Space(step, step.num_magnitude_bins)
    operations = [space.operation(name, [step.magnitude]) for name in space.names]
    return choice(operations, draws=step.num_ops)


@translates("torchvision.TrivialAugmentWide")
def _trivial_augment(step: Any) -> Tree:
    space = Space(step, step.num_magnitude_bins)
    return choice([space.operation(name, range(step.num_magnitude_bins)) for name in space.names])


@translates("torchvision.AutoAugment")
def _auto_augment(step: Any) -> Tree:
    space = Space(step, _POLICY_BINS)
    policies = step._policies if hasattr(step, "_policies") else step.policies
    return choice(
        [
            sequence([maybe(space.operation(name, [level]), p) for name, p, level in policy])
            for policy in policies
        ]
    )


_TIMM_LEVELS = 10
_LEAST_BLUR, _MOST_BLUR = 0.1, 2.0

# An action, how its amount follows from a level of 0 to 1, and whether the slope takes either sign.
_TIMM_OPERATIONS: dict[str, tuple[str, dict[str, Any], bool]] = {
    "Rotate": ("rotate", {"slope": 30}, True),
    "ShearX": ("shear_x", {"slope": 0.3}, True),
    "ShearY": ("shear_y", {"slope": 0.3}, True),
    "Posterize": ("posterize", {"slope": 4, "truncates": True}, False),
    "PosterizeIncreasing": ("posterize", {"offset": 4, "slope": -4, "truncates": True}, False),
    "PosterizeOriginal": ("posterize", {"offset": 4, "slope": 4, "truncates": True}, False),
    "Solarize": ("solarize", {"slope": 256, "truncates": True}, False),
    "SolarizeIncreasing": ("solarize", {"offset": 256, "slope": -256, "truncates": True}, False),
    "SolarizeAdd": ("solarize_add", {"slope": 110, "truncates": True, "most": 128}, False),
    "Desaturate": ("saturation", {"offset": 0.5, "slope": -0.5, "least": 0}, False),
    "GaussianBlur": ("blur", {"offset": _LEAST_BLUR, "slope": 1.9, "most": _MOST_BLUR}, False),
    **{
        name: (action, {"offset": 0.1, "slope": 1.8}, False)
        for name, action in _ENHANCEMENTS.items()
    },
    **{
        f"{name}Increasing": (action, {"offset": 1, "slope": 0.9, "least": 0.1}, True)
        for name, action in _ENHANCEMENTS.items()
    },
}


def _timm_level(op: Any) -> Amount:
    level = op.magnitude / _TIMM_LEVELS
    bounded = Amount(level, level, floor=0, ceiling=(op.magnitude_max or 10) / _TIMM_LEVELS)
    if math.isinf(op.magnitude_std):
        return replace(bounded, low=0)
    return replace(bounded, deviation=max(op.magnitude_std, 0) / _TIMM_LEVELS)


def _timm_rule(op: Any) -> tuple[str, dict[str, Any], bool]:
    if op.name in ("TranslateX", "TranslateY"):
        return f"shift_{op.name[-1].lower()}", {"slope": op.hparams["translate_const"]}, True
    if op.name in ("TranslateXRel", "TranslateYRel"):
        axis = op.name.removesuffix("Rel")[-1].lower()
        return f"relative_shift_{axis}", {"slope": op.hparams.get("translate_pct", 0.45)}, True
    if op.name not in _TIMM_OPERATIONS:
        raise UnsupportedError(f"with the operation {op.name}")
    return _TIMM_OPERATIONS[op.name]


def _timm_samplings(op: Any) -> list[Sampling]:
    given = op.kwargs["resample"]
    filters = given if isinstance(given, (list, tuple)) else [given]
    return [sampling_of(each, op.kwargs["fillcolor"]) for each in filters]


def _timm_action(op: Any) -> Tree:
    if op.name in _FIXED:
        return _FIXED[op.name]
    if op.name == "GaussianBlurRand" and not op.magnitude_std:
        share = min(max(op.magnitude / _TIMM_LEVELS, 0), 1)
        return leaf("blur", Amount(_LEAST_BLUR, _MOST_BLUR * share))
    action, rule, signed = _timm_rule(op)
    amount = replace(_timm_level(op), **rule)
    amounts = [amount, replace(amount, slope=-amount.slope)] if signed else [amount]
    return choice([leaf(action, each, how) for each in amounts for how in _timm_samplings(op)])


@translates("timm.AugmentOp")
def timm_operation(op: Any) -> Tree:
    return maybe(_timm_action(op), op.prob)


@translates("timm.RandAugment")
def _timm_rand_augment(step: Any) -> Tree:
    operations = [timm_operation(op) for op in step.ops]
    weights = step.choice_weights
    return choice(operations, weights, draws=step.num_layers, replaces=weights is None)


@translates("timm.AutoAugment")
def _timm_auto_augment(step: Any) -> Tree:
    return choice([sequence([timm_operation(op) for op in ops]) for ops in step.policy])
