"""The usual augmentations, for uint8 images (HWC) and videos (FHWC).

``shear_x.augmentation(mag_range=(0, 0.5))`` gives a variant with other settings.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import fn, types
from ..data_node import DataNode
from .core import augmentation

_BITS = 8
_WHITE = types.Constant(255, types.UINT8)
_MID_GRAY = 128
_LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)
_SMOOTHING = np.array([[1, 1, 1], [1, 5, 1], [1, 1, 1]], np.float32) / 13  # Pillow's SMOOTH
_UNCHANGED = np.array([[0, 0, 0], [0, 1, 0], [0, 0, 0]], np.float32)


# From magnitudes to parameters


def warp_x_param(magnitude: float) -> list[float]:
    """A vector along x."""
    return [magnitude, 0]


def warp_y_param(magnitude: float) -> list[float]:
    """A vector along y."""
    return [0, magnitude]


def shift_enhance_range(magnitude: float) -> float:
    """A factor that changes nothing at magnitude 0."""
    return 1 + magnitude


def sharpness_kernel(magnitude: float) -> Any:
    """A filter that smooths at -1, changes nothing at 0, and sharpens above."""
    return _UNCHANGED + magnitude * (_UNCHANGED - _SMOOTHING)


def sharpness_kernel_shifted(magnitude: float) -> Any:
    """A filter that smooths at 0, changes nothing at 1, and sharpens above."""
    return sharpness_kernel(magnitude - 1)


def poster_mask_uint8(magnitude: float) -> Any:
    """A byte with that many of its high bits set, and at least one."""
    kept = min(max(round(float(magnitude)), 1), _BITS)
    return np.array(2**_BITS - 2 ** (_BITS - kept), np.uint8)


def solarize_add_shift(shift: float) -> Any:
    """A byte that can be added to any dark value without overflow."""
    if not 0 <= shift < _MID_GRAY:
        raise ValueError(f"solarize_add takes magnitudes from 0 to below {_MID_GRAY}, not {shift}")
    return np.uint8(shift)


# Geometry. With fill_value=None, the image's edge is repeated.


def _warp(data: DataNode, matrix: DataNode, fill_value: Any, interp_type: Any) -> Any:
    return fn.warp_affine(
        data, matrix=matrix, inverse_map=False, fill_value=fill_value, interp_type=interp_type
    )


@augmentation(mag_range=(0, 0.3), randomly_negate=True, mag_to_param=warp_x_param)
def shear_x(data: DataNode, shear: Any, fill_value: Any = 128, interp_type: Any = None) -> Any:
    """Moves each row sideways, by the magnitude times its distance from the top."""
    return _warp(data, fn.transforms.shear(shear=shear), fill_value, interp_type)


@augmentation(
    mag_range=(0, 250), randomly_negate=True, mag_to_param=warp_x_param, name="translate_x"
)
def translate_x_no_shape(
    data: DataNode, offset: Any, fill_value: Any = 128, interp_type: Any = None
) -> Any:
    """Moves the image by a number of pixels."""
    return _warp(data, fn.transforms.translation(offset=offset), fill_value, interp_type)


@augmentation(mag_range=(0.0, 1.0), randomly_negate=True, mag_to_param=warp_x_param)
def translate_x(
    data: DataNode, rel_offset: Any, shape: Any, fill_value: Any = 128, interp_type: Any = None
) -> Any:
    """Moves the image by a share of its width. ``shape`` starts with the height and the width."""
    return translate_x_no_shape.op(data, rel_offset * shape[1], fill_value, interp_type)


@augmentation(mag_range=(0.0, 1.0), randomly_negate=True, mag_to_param=warp_y_param)
def translate_y(
    data: DataNode, rel_offset: Any, shape: Any, fill_value: Any = 128, interp_type: Any = None
) -> Any:
    """Moves the image by a share of its height. ``shape`` starts with the height."""
    return translate_y_no_shape.op(data, rel_offset * shape[0], fill_value, interp_type)


shear_y = shear_x.augmentation(mag_to_param=warp_y_param, name="shear_y")
shear_y.__doc__ = "Moves each column down, by the magnitude times its distance from the left."
translate_y_no_shape = translate_x_no_shape.augmentation(
    mag_to_param=warp_y_param, name="translate_y"
)


@augmentation(mag_range=(0, 30), randomly_negate=True)
def rotate(
    data: DataNode,
    angle: Any,
    fill_value: Any = 128,
    interp_type: Any = None,
    rotate_keep_size: bool = True,
) -> Any:
    """Turns the image about its centre, by degrees."""
    return fn.rotate(
        data,
        angle=angle,
        keep_size=rotate_keep_size,
        fill_value=fill_value,
        interp_type=interp_type,
    )


# Colour

_enhancement = augmentation(
    mag_range=(0, 0.9), randomly_negate=True, mag_to_param=shift_enhance_range
)


@_enhancement
def brightness(data: DataNode, parameter: Any) -> Any:
    """Scales the distance from black."""
    return fn.brightness(data, brightness=parameter)


@_enhancement
def contrast(data: DataNode, parameter: Any) -> Any:
    """Scales the distance from the mean luma of the image, or of each frame."""
    channel_means = fn.reductions.mean(data, axis_names="HW", keep_dims=True)
    luma = fn.reductions.sum(channel_means * _LUMA_WEIGHTS, axis_names="C", keep_dims=True)
    return fn.cast_like((data - luma) * parameter + luma, data)


@_enhancement
def color(data: DataNode, parameter: Any) -> Any:
    """Scales the saturation."""
    return fn.saturation(data, saturation=parameter)


@augmentation(
    mag_range=(0, 0.9), randomly_negate=True, mag_to_param=sharpness_kernel, param_device="auto"
)
def sharpness(data: DataNode, kernel: Any) -> Any:
    """Scales the distance from a smoothed copy."""
    return fn.experimental.filter(data, kernel)


@augmentation(mag_range=(0, 4), mag_to_param=poster_mask_uint8, param_device="auto")
def posterize(data: DataNode, mask: Any) -> Any:
    """Keeps only the high bits of each value."""
    return data & mask


@augmentation(mag_range=(256, 0), param_device="auto")
def solarize(data: DataNode, threshold: Any) -> Any:
    """Inverts the values from a threshold up."""
    return data ^ ((data >= threshold) * _WHITE)


@augmentation(mag_range=(0, 110), mag_to_param=solarize_add_shift, param_device="auto")
def solarize_add(data: DataNode, shift: Any) -> Any:
    """Brightens the darker half of the range."""
    return data + (data < types.Constant(_MID_GRAY, types.UINT8)) * shift


@augmentation
def invert(data: DataNode, _: None) -> Any:
    """The negative."""
    return _WHITE - data


@augmentation
def equalize(data: DataNode, _: None) -> Any:
    """Flattens the histogram of each channel."""
    return fn.experimental.equalize(data)


@augmentation
def auto_contrast(data: DataNode, _: None) -> Any:
    """Stretches each channel to the whole range, unless it has only one value."""
    darkest = fn.reductions.min(data, axis_names="HW", keep_dims=True)
    span = fn.reductions.max(data, axis_names="HW", keep_dims=True) - darkest
    offset = darkest * (span != 0)
    gain = _WHITE / (span + (span == 0) * _WHITE)
    return fn.cast_like((data - offset) * gain, data)


@augmentation
def identity(data: DataNode, _: None) -> Any:
    """Changes nothing."""
    return data
