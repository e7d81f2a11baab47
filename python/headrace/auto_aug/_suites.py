"""What the three schemes share."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from typing import Any

from . import augmentations
from .core import _Augmentation

_SEED_BITS = 62


def seed_for(purpose: str, seed: int | None) -> int | None:
    """Operators with equal seeds draw equal numbers, so each of a scheme's gets its own."""
    if seed is None or seed < 0:
        return None
    return random.Random(f"{purpose} {seed}").getrandbits(_SEED_BITS)


def translations(
    use_shape: bool, pixels: Any, share: Any, *, usual_pixels: float, usual_share: float
) -> list[_Augmentation]:
    """Along x and y. A limit is one number, or one for the height and one for the width."""
    if use_shape:
        if pixels is not None:
            raise ValueError("with a shape, give max_translate_rel and not max_translate_abs")
        limit = usual_share if share is None else share
        along_x, along_y = augmentations.translate_x, augmentations.translate_y
    else:
        if share is not None:
            raise ValueError("max_translate_rel needs a shape; or give max_translate_abs")
        limit = usual_pixels if pixels is None else pixels
        along_x, along_y = augmentations.translate_x_no_shape, augmentations.translate_y_no_shape
    height, width = limit if isinstance(limit, (list, tuple)) else (limit, limit)
    return [along_x.augmentation((0, width)), along_y.augmentation((0, height))]


def with_plain_factors() -> list[_Augmentation]:
    """The colour augmentations as AutoAugment has them, where bin 0 is not the mildest."""
    factors: dict[str, Any] = {"mag_range": (0.1, 1.9), "randomly_negate": False}
    return [
        augmentations.brightness.augmentation(**factors, mag_to_param=None),
        augmentations.contrast.augmentation(**factors, mag_to_param=None),
        augmentations.color.augmentation(**factors, mag_to_param=None),
        augmentations.sharpness.augmentation(
            **factors, mag_to_param=augmentations.sharpness_kernel_shifted
        ),
        augmentations.posterize,
        augmentations.solarize.augmentation((0, 256)),
    ]


def without_magnitudes() -> list[_Augmentation]:
    return [augmentations.equalize, augmentations.auto_contrast, augmentations.identity]


def without(suite: Sequence[_Augmentation], excluded: Iterable[str] | None) -> list[_Augmentation]:
    names, dropped = [each.name for each in suite], set(excluded or ())
    if unknown := sorted(dropped.difference(names)):
        raise ValueError(f"cannot exclude {unknown}: the augmentations are {names}")
    return [each for each in suite if each.name not in dropped]


def warp_keywords(
    suite: Iterable[_Augmentation], shape: Any, fill_value: Any, interp_type: Any
) -> dict[str, Any]:
    """Those that the suite takes, as it may have had its warps excluded."""
    given = {"shape": shape, "fill_value": fill_value, "interp_type": interp_type}
    return {key: given[key] for each in suite for key in each._keywords if key in given}
