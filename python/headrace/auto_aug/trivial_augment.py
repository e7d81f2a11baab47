"""TrivialAugment (Müller and Hutter, 2021): one random augmentation at a random magnitude."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..data_node import DataNode
from . import _suites
from . import augmentations as _all
from .core import _Augmentation, select, signed_bin
from .core._augmentation import refuse_unused
from .core._bins import check_integer, draw_below

__all__ = ["apply_trivial_augment", "get_trivial_augment_wide_suite", "trivial_augment_wide"]


def trivial_augment_wide(
    data: DataNode,
    num_magnitude_bins: int = 31,
    shape: Any = None,
    fill_value: int | None = 128,
    interp_type: Any = None,
    max_translate_abs: Any = None,
    max_translate_rel: Any = None,
    seed: int | None = None,
    excluded: Sequence[str] | None = None,
) -> DataNode:
    """Gives each uint8 image or video one augmentation, from the paper's wide ranges.

    ``excluded`` names augmentations to leave out. The other arguments are those of
    ``auto_augment``; translations reach 32 pixels, or the whole of ``shape``.
    """
    suite = get_trivial_augment_wide_suite(shape is not None, max_translate_abs, max_translate_rel)
    suite = _suites.without(suite, excluded)
    keywords = _suites.warp_keywords(suite, shape, fill_value, interp_type)
    return apply_trivial_augment(suite, data, num_magnitude_bins, seed, **keywords)


def apply_trivial_augment(
    augmentations: Sequence[_Augmentation],
    data: DataNode,
    num_magnitude_bins: int = 31,
    seed: int | None = None,
    **kwargs: Any,
) -> DataNode:
    """TrivialAugment with a suite of your own. Each augmentation gets the ``kwargs`` it names."""
    check_integer("num_magnitude_bins", num_magnitude_bins, 1)
    if not augmentations:
        raise ValueError("TrivialAugment needs at least one augmentation")
    refuse_unused(augmentations, kwargs)
    magnitude_bin = draw_below(num_magnitude_bins, _suites.seed_for("bin", seed))
    augmented: DataNode = select(
        augmentations,
        draw_below(len(augmentations), _suites.seed_for("choice", seed)),
        data,
        magnitude_bin=signed_bin(magnitude_bin, seed=_suites.seed_for("sign", seed)),
        num_magnitude_bins=num_magnitude_bins,
        **kwargs,
    )
    return augmented


def get_trivial_augment_wide_suite(
    use_shape: bool = False, max_translate_abs: Any = None, max_translate_rel: Any = None
) -> list[_Augmentation]:
    """The 14 augmentations, with the wide ranges."""
    enhancements = (_all.brightness, _all.contrast, _all.color, _all.sharpness)
    return [
        *_suites.translations(
            use_shape, max_translate_abs, max_translate_rel, usual_pixels=32, usual_share=1.0
        ),
        _all.shear_x.augmentation((0, 0.99)),
        _all.shear_y.augmentation((0, 0.99)),
        _all.rotate.augmentation((0, 135)),
        *(each.augmentation((0.01, 0.99)) for each in enhancements),
        _all.posterize.augmentation((8, 2)),
        _all.solarize,
        *_suites.without_magnitudes(),
    ]
