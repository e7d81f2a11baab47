"""Paints the demo's pictures, so that it needs no download."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

Pixels = NDArray[np.float64]

# The colours of the zenith, the horizon, the sun or moon, and the nearest hills.
_PALETTES = {
    "dawn": ("#5b7fc7", "#ffd9c0", "#fff6d8", "#3b3a63"),
    "desert": ("#2f9fc4", "#fbe7b8", "#ffffff", "#9c4320"),
    "dusk": ("#3a1c6e", "#ff8a4c", "#ffe9a0", "#26122f"),
    "forest": ("#7cc4d8", "#f1f7d9", "#fffbe0", "#12452c"),
    "night": ("#060b2b", "#3f6ea5", "#f2f5ff", "#04091a"),
    "noon": ("#1f74d4", "#d3ecff", "#fffdf0", "#2d6a3e"),
}
_SIZES = ((500, 375), (500, 333), (375, 500), (448, 448))
_PICTURES_PER_PALETTE = 4
_RIDGES = 5
_RIDGE_OCTAVES = 6
_QUALITY = 92
_GRAIN = 3.0  # smooth gradients would decode far more easily than photographs


def _blend(below: Pixels, above: Pixels, share: Pixels | float) -> Pixels:
    blended: Pixels = below + (above - below) * np.clip(share, 0, 1)
    return blended


def _ridge_line(random: np.random.Generator, x: Pixels) -> Pixels:
    """Fractal noise about zero: each octave has twice the peaks, at half the height."""
    line = np.zeros_like(x)
    for octave in range(_RIDGE_OCTAVES):
        knots = np.linspace(0, x.max(), 3 * 2**octave + 1)
        line += np.interp(x, knots, random.uniform(-1, 1, len(knots))) / 2**octave
    return line


def _reflect_in_lake(random: np.random.Generator, pixels: Pixels, water: Pixels) -> None:
    height, width = pixels.shape[:2]
    shore = int(height * random.uniform(0.6, 0.75))
    depth = np.arange(height - shore)[:, None]
    ripple = (np.sin(depth * 0.9) * depth * 0.05).astype(int)
    columns = np.clip(np.arange(width) + ripple, 0, width - 1)
    pixels[shore:] = _blend(pixels[shore - 1 - depth, columns], water, 0.25)


def _paint(random: np.random.Generator, palette: tuple[str, ...]) -> Image.Image:
    width, height = _SIZES[random.integers(len(_SIZES))]
    zenith, horizon, light, land = (
        np.array(ImageColor.getrgb(color)) + random.uniform(-14, 14, 3) for color in palette
    )
    # Both axes count in picture heights.
    y = np.arange(height).reshape(-1, 1, 1) / height
    x = np.arange(width).reshape(1, -1, 1) / height

    pixels = _blend(zenith, horizon, y / 0.5)
    from_sun = np.hypot(x - random.uniform(0.15, 0.85) * x.max(), y - random.uniform(0.12, 0.33))
    pixels = _blend(pixels, light, 0.7 * np.exp(-from_sun / 0.14))
    pixels = _blend(pixels, light, (random.uniform(0.04, 0.08) - from_sun) * height)

    roughness = random.uniform(0.04, 0.09)
    for nearness in np.linspace(0.25, 1, _RIDGES):
        below_crest = y - (0.27 + 0.55 * nearness + roughness * _ridge_line(random, x))
        hazy_land = _blend(horizon, land, nearness - 0.9 * below_crest)
        pixels = _blend(pixels, hazy_land, below_crest * height)
    if random.random() < 0.5:
        _reflect_in_lake(random, pixels, zenith)

    pixels += random.normal(0, _GRAIN, (height, width, 1))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def write_landscapes(folder: Path) -> None:
    """Writes JPEG files, with a class folder for each palette. They are the same at each call."""
    random = np.random.default_rng(1)
    for name, palette in _PALETTES.items():
        (folder / name).mkdir()
        for index in range(_PICTURES_PER_PALETTE):
            _paint(random, palette).save(folder / name / f"{index}.jpg", quality=_QUALITY)
