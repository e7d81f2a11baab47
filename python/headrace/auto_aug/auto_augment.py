"""AutoAugment (Cubuk and others, 2018): a random one of a policy's sequences of augmentations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _graph, fn
from ..data_node import DataNode
from . import _policies, _suites
from . import augmentations as _all
from .core import Policy, select, signed_bin
from .core._augmentation import refuse_unused
from .core._bins import draw_below

__all__ = [
    "apply_auto_augment",
    "auto_augment",
    "auto_augment_image_net",
    "get_image_net_policy",
    "get_reduced_cifar10_policy",
    "get_reduced_image_net_policy",
    "get_svhn_policy",
]

_NO_STEP = (_all.identity, 0.0, None)


def auto_augment(
    data: DataNode,
    policy_name: str = "image_net",
    shape: Any = None,
    fill_value: int | None = 128,
    interp_type: Any = None,
    max_translate_abs: Any = None,
    max_translate_rel: Any = None,
    seed: int | None = None,
) -> DataNode:
    """Applies a published policy to uint8 images (HWC) or videos (FHWC).

    Parameters
    ----------
    policy_name : "image_net", "reduced_image_net", "reduced_cifar10" or "svhn"
    shape : DataNode or (height, width)
        Makes translations relative to the image's size.
    fill_value : int
        For the pixels that a warp uncovers. None repeats the edge.
    interp_type : DALIInterpType
        Of the warps; by default, linear.
    max_translate_abs, max_translate_rel : a number, or one for the height and one for the width
        The longest translation: in pixels (250), or with ``shape`` as a share of it (1).
    seed : int
        Replaces the pipeline's.
    """
    if policy_name not in _policies.PUBLISHED:
        names = list(_policies.PUBLISHED)
        raise ValueError(f"policy_name must be one of {names}, not {policy_name!r}")
    policy = _published(policy_name, shape is not None, max_translate_abs, max_translate_rel)
    keywords = _suites.warp_keywords(policy.augmentations.values(), shape, fill_value, interp_type)
    return apply_auto_augment(policy, data, seed, **keywords)


def auto_augment_image_net(
    data: DataNode,
    shape: Any = None,
    fill_value: int | None = 128,
    interp_type: Any = None,
    max_translate_abs: Any = None,
    max_translate_rel: Any = None,
    seed: int | None = None,
) -> DataNode:
    """``auto_augment`` with the policy "image_net"."""
    return auto_augment(
        data,
        "image_net",
        shape,
        fill_value,
        interp_type,
        max_translate_abs,
        max_translate_rel,
        seed,
    )


def apply_auto_augment(
    policy: Policy, data: DataNode, seed: int | None = None, **kwargs: Any
) -> DataNode:
    """Applies any policy. Each augmentation gets the ``kwargs`` that it names."""
    rows = policy.sub_policies
    if not rows:
        raise ValueError(f"the policy {policy.name!r} has no sub-policy")
    refuse_unused(policy.augmentations.values(), kwargs)
    row = draw_below(len(rows), _suites.seed_for("sub-policy", seed))

    def look_up(column: Sequence[Any], dtype: type) -> DataNode:
        return _graph.constant(np.array(column, dtype))[row]

    for stage in range(max(map(len, rows))):
        steps = [steps[stage] if stage < len(steps) else _NO_STEP for steps in rows]
        augments, chances, bins = zip(*steps)
        distinct = list(dict.fromkeys([_all.identity, *augments]))
        is_applied = fn.random.coin_flip(
            probability=look_up(chances, np.float32), seed=_suites.seed_for(f"coin {stage}", seed)
        )
        choice = is_applied * look_up([distinct.index(each) for each in augments], np.int32)
        magnitude_bin = signed_bin(
            look_up([number or 0 for number in bins], np.int32),
            seed=_suites.seed_for(f"sign {stage}", seed),
        )
        data = select(
            distinct,
            choice,
            data,
            magnitude_bin=magnitude_bin,
            num_magnitude_bins=policy.num_magnitude_bins,
            **kwargs,
        )
    return data


def _published(name: str, use_shape: bool = False, pixels: Any = None, share: Any = None) -> Policy:
    suite = [
        *_suites.translations(use_shape, pixels, share, usual_pixels=250, usual_share=1.0),
        *_suites.with_plain_factors(),
        *_suites.without_magnitudes(),
        *(_all.shear_x, _all.shear_y, _all.rotate, _all.solarize_add, _all.invert),
    ]
    by_name = {each.name: each for each in suite}
    title, rows = _policies.PUBLISHED[name]
    sub_policies = [[(by_name[key], chance, number) for key, chance, number in row] for row in rows]
    return Policy(title, _policies.BIN_COUNT, sub_policies)


def get_image_net_policy(
    use_shape: bool = False, max_translate_abs: Any = None, max_translate_rel: Any = None
) -> Policy:
    """The policy for ImageNet that EfficientNet was trained with, known as v0."""
    return _published("image_net", use_shape, max_translate_abs, max_translate_rel)


def get_reduced_cifar10_policy(
    use_shape: bool = False, max_translate_abs: Any = None, max_translate_rel: Any = None
) -> Policy:
    """The paper's policy that was found on a part of CIFAR-10."""
    return _published("reduced_cifar10", use_shape, max_translate_abs, max_translate_rel)


def get_svhn_policy(
    use_shape: bool = False, max_translate_abs: Any = None, max_translate_rel: Any = None
) -> Policy:
    """The paper's policy that was found on a part of SVHN."""
    return _published("svhn", use_shape, max_translate_abs, max_translate_rel)


def get_reduced_image_net_policy() -> Policy:
    """The paper's policy that was found on a part of ImageNet. It has no translations."""
    return _published("reduced_image_net")
