"""The policies of AutoAugment."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Real
from typing import Any, Optional

from ..._notices import warn
from ._augmentation import Augmentation
from ._bins import check_integer

_Step = tuple[Augmentation, float, Optional[int]]


def _check_step(step: Any, bin_count: int) -> None:
    if not isinstance(step, (list, tuple)) or len(step) != 3:
        raise TypeError(f"a step must be (augmentation, probability, bin), not {step!r}")
    augment, probability, magnitude_bin = step
    if not isinstance(augment, Augmentation):
        raise TypeError(f"{augment!r} lacks the decorator @augmentation")
    if not isinstance(probability, Real) or not 0 <= float(probability) <= 1:
        raise ValueError(f"{augment.name}: the probability {probability!r} is not from 0 to 1")
    if augment.mag_range is not None:
        check_integer(f"{augment.name}: the magnitude's bin", magnitude_bin, 0, bin_count)
    elif magnitude_bin is not None:
        warn(f"{augment.name} has no magnitudes, so its bin should be None")


def _named_apart(augments: Sequence[Augmentation]) -> dict[Augmentation, Augmentation]:
    """If any two share a name, all get a number before theirs."""
    if len({each.name for each in augments}) == len(augments):
        return {each: each for each in augments}
    digits = len(str(len(augments) - 1))
    return {
        each: each.augmentation(name=f"{number:0{digits}}__{each.name}")
        for number, each in enumerate(augments)
    }


class Policy:
    """Sequences of augmentations, of which each sample is given one at random.

    A sub-policy is a list of steps ``(augmentation, probability, bin)``. The bin is below
    ``num_magnitude_bins``, or None for an augmentation that has no magnitudes.
    """

    def __init__(
        self, name: str, num_magnitude_bins: int, sub_policies: Sequence[Sequence[_Step]]
    ) -> None:
        check_integer("num_magnitude_bins", num_magnitude_bins, 1)
        listed = [list(steps) for steps in sub_policies]
        all_steps = [step for steps in listed for step in steps]
        for step in all_steps:
            _check_step(step, num_magnitude_bins)
        renamed = _named_apart(list(dict.fromkeys(step[0] for step in all_steps)))
        self.name = name
        self.num_magnitude_bins = num_magnitude_bins
        self.sub_policies = tuple(
            tuple((renamed[augment], chance, number) for augment, chance, number in steps)
            for steps in listed
        )

    @property
    def augmentations(self) -> dict[str, Augmentation]:
        """Those that any step uses, in the order of their names."""
        used = {step[0].name: step[0] for steps in self.sub_policies for step in steps}
        return dict(sorted(used.items()))

    def __repr__(self) -> str:
        rows = [[(step[0].name, *step[1:]) for step in steps] for steps in self.sub_policies]
        return f"Policy({self.name!r}, {self.num_magnitude_bins}, {rows})"
