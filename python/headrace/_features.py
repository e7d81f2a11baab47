"""Turns the ``features`` of readers.tfrecord into the lists that the library takes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import tfrecord

OPERATOR = "readers.tfrecord"
ARGUMENT = "features"
# The library's arguments that it stands for.
LISTS = ("feature_names", "feature_types", "feature_ranks", "feature_shapes", "feature_defaults")

_TYPE_NAMES = {tfrecord.int64: "int64", tfrecord.string: "string", tfrecord.float32: "float32"}
_ANY_EXTENT = -1


def _default_bytes(feature: tfrecord.Feature) -> bytes:
    value = feature.default_value
    if value is None or not feature.is_fixed:
        return b""
    if feature.dtype != tfrecord.string:
        return np.asarray(value, _TYPE_NAMES[feature.dtype]).tobytes()
    if isinstance(value, (list, tuple)) and len(value) == 1:
        value = value[0]
    return value.encode() if isinstance(value, str) else bytes(memoryview(value))


def _describe(key: str, feature: Any) -> tuple[str, tuple[int, ...], str]:
    subject = f"{OPERATOR}: the feature {key!r}"
    if not isinstance(feature, tfrecord.Feature):
        raise TypeError(
            f"{subject} must come from headrace.tfrecord's FixedLenFeature or VarLenFeature, "
            f"but it is {feature!r}"
        )
    if feature.dtype not in _TYPE_NAMES:
        raise TypeError(f"{subject} must be of headrace.tfrecord's int64, string or float32")
    if any(extent < 1 for extent in feature.shape):
        raise ValueError(f"{subject} has the shape {feature.shape}, but extents must be positive")
    try:
        default = _default_bytes(feature)
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{subject} has a default of the wrong type: {error}") from None
    shape = feature.shape if feature.is_fixed else (_ANY_EXTENT, *feature.shape)
    return _TYPE_NAMES[feature.dtype], shape, default.hex()


def flatten(arguments: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """The keys of the reader's outputs, and its arguments as the library takes them."""
    others = dict(arguments)
    features = others.pop(ARGUMENT, None)
    if not isinstance(features, Mapping) or not features:
        raise TypeError(f"{OPERATOR} needs features, a dict with at least one feature")
    types, shapes, defaults = zip(*(_describe(*item) for item in features.items()))
    lists = list(features), types, [len(shape) for shape in shapes], shapes, defaults
    return list(features), {**others, **dict(zip(LISTS, lists))}
