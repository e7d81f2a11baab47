"""Turns a sample into a picture, if it is an image, a clip, a mask, a spectrogram or a sound."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from .capture import Sample

Array = np.ndarray[Any, Any]

_SIDE = 256
_WHITE = 255
_STRIP_FRAMES, _STRIP_GAP = 6, 4
_MOST_CHANNELS, _MOST_LABELS, _MOST_BOXES = 4, 32, 200
_LEAST_EXTENT, _LEAST_SIGNAL = 8, 256
_MOST_RELATIVE = 2  # boxes with no larger number are in fractions of the image
_MASK_OPACITY = 0.5
_POWER_RATIO, _POWER_FLOOR = 100, 1e-8  # of the peak to the median, and of the least to the peak
_PLOT_SIZE = (_SIDE, _SIDE // 2)
_PAPER, _INK = (244, 245, 247), (37, 99, 235)
_PALETTE = [(255, 56, 56), (0, 220, 90), (40, 140, 255), (255, 200, 0), (230, 70, 255)]
_HEAT = np.array([(0, 0, 4), (87, 16, 110), (188, 55, 84), (249, 142, 9), (252, 255, 164)])


class Normalisation(NamedTuple):
    mean: Sequence[float]
    std: Sequence[float]
    scale: Sequence[float]
    shift: Sequence[float]


class Overlay(NamedTuple):
    boxes: Array | None = None  # left, top, right and bottom
    mask: Sample | None = None


def _frames(sample: Sample) -> Array | None:
    """With the axes FHWC. A volume's slices count as frames."""
    data, layout = sample.data, sample.layout.replace("D", "F")
    if not layout and data.ndim in (3, 4):
        ends = "HWC" if data.shape[-1] <= _MOST_CHANNELS else "CHW"
        layout = ("F" + ends)[-data.ndim :]
    if not layout and data.ndim == 2 and data.dtype.kind != "f":
        layout = "HW" if min(data.shape) >= _LEAST_EXTENT else ""
    if not {"H", "W"} <= set(layout) <= set("FHWC") or len(set(layout)) < data.ndim:
        return None
    layout += "".join(axis for axis in "FC" if axis not in layout)
    data = data.reshape(data.shape + (1,) * (len(layout) - data.ndim))
    return data.transpose([layout.index(axis) for axis in "FHWC"]) if data.size else None


def is_image(sample: Sample) -> bool:
    return _frames(sample) is not None


def is_mask(sample: Sample) -> bool:
    frames = _frames(sample)
    if frames is None or frames.shape[-1] != 1 or frames.dtype.kind == "f":
        return False
    return len(np.unique(frames)) <= _MOST_LABELS


def _stretched(values: Array) -> Array:
    low, high = values.min(), values.max()
    return np.asarray((values - low) / ((high - low) or 1))


def _finite(values: Array) -> Array:
    return np.asarray(np.nan_to_num(values.astype(np.float64), nan=0, posinf=0, neginf=0))


def _as_bytes(frames: Array, undo: Normalisation | None) -> Array:
    frames = frames[..., : 3 if frames.shape[-1] >= 3 else 1]
    if frames.dtype != np.uint8:
        values, channels = _finite(frames), frames.shape[-1]
        if undo is not None:
            mean, std, scale, shift = (np.resize(part, channels) for part in undo)
            values = _finite((values - shift) / scale * std + mean)
        if values.min() < -1 or values.max() > _WHITE + 1:
            values = _stretched(values)
        frames = np.rint(values * (_WHITE if values.max() <= 1 else 1)).clip(0, _WHITE)
    return np.broadcast_to(frames.astype(np.uint8), (*frames.shape[:-1], 3))


def _colors_of(labels: Array) -> Array:
    labels = labels.astype(np.int64)
    return np.where(labels == 0, 0, np.array(_PALETTE, np.uint8)[labels[..., 0] % len(_PALETTE)])


def _some(frames: Array) -> Array:
    count = min(len(frames), _STRIP_FRAMES)
    return np.asarray(frames[np.linspace(0, len(frames) - 1, count).round().astype(int)])


def _thumbnail(pixels: Array, boxes: Array | None) -> Image.Image:
    height, width = pixels.shape[:2]
    scale = _SIDE / max(height, width)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    method = Image.Resampling.NEAREST if scale > 2 else Image.Resampling.BILINEAR
    picture = Image.fromarray(np.ascontiguousarray(pixels, np.uint8)).resize(size, method)
    if boxes is not None and boxes.size:
        boxes = _finite(boxes[:_MOST_BOXES])
        boxes *= size * 2 if np.abs(boxes).max() <= _MOST_RELATIVE else scale
        pen = ImageDraw.Draw(picture)
        for number, (left, top, right, bottom) in enumerate(boxes.clip(-_SIDE, 2 * _SIDE)):
            corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
            pen.line(corners, _PALETTE[number % len(_PALETTE)], width=2)
    return picture


def _strip(frames: Array, boxes: Array | None) -> Image.Image:
    pictures = [_thumbnail(frame, boxes) for frame in frames]
    pitch = pictures[0].width + _STRIP_GAP
    strip = Image.new("RGB", (pitch * len(pictures) - _STRIP_GAP, pictures[0].height), _PAPER)
    for number, picture in enumerate(pictures):
        strip.paste(picture, (number * pitch, 0))
    return strip


def _with_mask(pixels: Array, mask: Sample | None) -> Array:
    labels = None if mask is None else _frames(mask)
    if labels is None or _some(labels).shape[:-1] != pixels.shape[:-1]:
        return pixels
    labels = _some(labels)
    tinted = pixels * (1 - _MASK_OPACITY) + _colors_of(labels) * _MASK_OPACITY
    return np.where(labels == 0, pixels, tinted)


def _heat_map(sample: Sample) -> Image.Image:
    values = _finite(sample.data.T if sample.layout == "tf" else sample.data)
    if values.min() >= 0 and values.max() > _POWER_RATIO * np.median(values):
        values = np.log(values + values.max() * _POWER_FLOOR)
    levels, stops = _stretched(values[::-1]), np.linspace(0, 1, len(_HEAT))
    colors = np.stack([np.interp(levels, stops, channel) for channel in _HEAT.T], axis=-1)
    return Image.fromarray(colors.astype(np.uint8)).resize(_PLOT_SIZE, Image.Resampling.BILINEAR)


def _waveform(signal: Array) -> Image.Image:
    width, height = _PLOT_SIZE
    heights = (1 - _stretched(_finite(signal))) * (height - 1)
    picture = Image.new("RGB", _PLOT_SIZE, _PAPER)
    pen = ImageDraw.Draw(picture)
    for x, part in enumerate(np.array_split(heights, width)):
        pen.line([(x, part.min()), (x, part.max())], _INK)
    return picture


def picture_of(sample: Sample, undo: Normalisation | None, overlay: Overlay) -> Image.Image | None:
    data, frames = sample.data, _frames(sample)
    if frames is not None:
        if is_mask(sample):
            return _strip(_colors_of(_some(frames)), None)
        return _strip(_with_mask(_as_bytes(_some(frames), undo), overlay.mask), overlay.boxes)
    if data.ndim == 2 and min(data.shape) >= _LEAST_EXTENT:
        return _heat_map(sample)
    is_signal = data.ndim in (1, 2) and data.size > 0 and len(data) >= _LEAST_SIGNAL
    is_sound_type = data.dtype.kind == "f" or data.dtype == np.int16
    return _waveform(data) if is_signal and is_sound_type else None
