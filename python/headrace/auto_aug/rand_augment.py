"""RandAugment (Cubuk and others, 2019): several random augmentations at one magnitude."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._notices import warn
from ..data_node import DataNode
from . import _suites
from . import augmentations as _all
from .core import _Augmentation, select, signed_bin
from .core._augmentation import refuse_unused
from .core._bins import check_integer, draw_below

__all__ = [
    "apply_rand_augment",
    "get_rand_augment_non_monotonic_suite",
    "get_rand_augment_suite",
    "rand_augment",
]


def rand_augment(
    data: DataNode,
    n: int,
    m: int,
    num_magnitude_bins: int = 31,
    shape: Any = None,
    fill_value: int | None = 128,
    interp_type: Any = None,
    max_translate_abs: Any = None,
    max_translate_rel: Any = None,
    seed: int | None = None,
    monotonic_mag: bool = True,
    excluded: Sequence[str] | None = None,
) -> DataNode:
    """Gives each uint8 image or video ``n`` random augmentations, with the magnitudes of bin ``m``.

    With ``monotonic_mag``, a higher bin always changes the image more; without, the ranges are
    AutoAugment's. ``excluded`` names augmentations to leave out. The other arguments are those of
    ``auto_augment``; translations reach 100 pixels, or 100/224 of ``shape``.
    """
    get_suite = get_rand_augment_suite if monotonic_mag else get_rand_augment_non_monotonic_suite
    suite = get_suite(shape is not None, max_translate_abs, max_translate_rel)
    suite = _suites.without(suite, excluded)
    keywords = _suites.warp_keywords(suite, shape, fill_value, interp_type)
    return apply_rand_augment(suite, data, n, m, num_magnitude_bins, seed, **keywords)


def apply_rand_augment(
    augmentations: Sequence[_Augmentation],
    data: DataNode,
    n: int,
    m: int,
    num_magnitude_bins: int = 31,
    seed: int | None = None,
    **kwargs: Any,
) -> DataNode:
    """RandAugment with a suite of your own. Each augmentation gets the ``kwargs`` that it names."""
    check_integer("n", n, 0)
    check_integer("num_magnitude_bins", num_magnitude_bins, 1)
    check_integer("m", m, 0, num_magnitude_bins)
    if n == 0:
        warn("RandAugment with n=0 changes nothing")
        return data
    if not augmentations:
        raise ValueError("RandAugment needs at least one augmentation")
    refuse_unused(augmentations, kwargs)
    for step in range(n):
        data = select(
            augmentations,
            draw_below(len(augmentations), _suites.seed_for(f"choice {step}", seed)),
            data,
            magnitude_bin=signed_bin(m, seed=_suites.seed_for(f"sign {step}", seed)),
            num_magnitude_bins=num_magnitude_bins,
            **kwargs,
        )
    return data


def _warps(use_shape: bool, pixels: Any, share: Any) -> list[_Augmentation]:
    moves = _suites.translations(use_shape, pixels, share, usual_pixels=100, usual_share=100 / 224)
    return [*moves, _all.shear_x, _all.shear_y, _all.rotate]


def get_rand_augment_suite(
    use_shape: bool = False, max_translate_abs: Any = None, max_translate_rel: Any = None
) -> list[_Augmentation]:
    """The 14 augmentations, each of which grows stronger from bin to bin."""
    return [
        *_warps(use_shape, max_translate_abs, max_translate_rel),
        _all.brightness,
        _all.contrast,
        _all.color,
        _all.sharpness,
        _all.posterize.augmentation((8, 4)),
        _all.solarize,
        *_suites.without_magnitudes(),
    ]


def get_rand_augment_non_monotonic_suite(
    use_shape: bool = False, max_translate_abs: Any = None, max_translate_rel: Any = None
) -> list[_Augmentation]:
    """The 14 augmentations, with AutoAugment's ranges for colour."""
    return [
        *_warps(use_shape, max_translate_abs, max_translate_rel),
        *_suites.with_plain_factors(),
        *_suites.without_magnitudes(),
    ]
