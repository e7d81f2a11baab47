"""Colour adjustments and spaces, equalisation, demosaicing and JPEG distortion."""

import itertools

import numpy as np

from headrace import types
from support.conformance import (
    EXACT,
    Call,
    Input,
    argument,
    case,
    coin,
    pick,
    random_input,
    random_shapes,
    random_values,
    some_of,
)

FACTOR = (0, 2.5)
ADJUSTMENTS = {
    "hue": {"hue": (-400, 400)},
    "saturation": {"saturation": FACTOR},
    "hsv": {"hue": (-400, 400), "saturation": FACTOR, "value": FACTOR},
    "color_twist": {
        "hue": (-400, 400),
        "saturation": (0, 6),
        "contrast": FACTOR,
        "brightness": FACTOR,
    },
    "brightness": {"brightness": FACTOR, "brightness_shift": (-0.5, 0.5)},
    "contrast": {"contrast": FACTOR, "contrast_center": (0, 200)},
}
ADJUSTMENTS["brightness_contrast"] = {**ADJUSTMENTS["brightness"], **ADJUSTMENTS["contrast"]}
SPACES = (types.RGB, types.BGR, types.GRAY, types.YCbCr)


@case(over=ADJUSTMENTS, seeds=10)
def adjustment(rng, name):
    dtypes = (np.uint8, np.uint8, np.float32, np.int16, np.int32)
    channels = (1, 4) if name.startswith(("brightness", "contrast")) and coin(rng) else 3
    axes = pick(rng, "HWC", "FHWC", "DHWC", 3, 4)
    images = random_input(
        rng,
        "HWC" if axes == 3 else "FHWC" if axes == 4 else axes,
        pick(rng, *dtypes),
        within=(0, 255),
        C=channels,
        W=(1, 90),
    )
    images.layout = axes if isinstance(axes, str) else ""
    arguments = {
        key: argument(rng, images, lambda ends=ends: rng.uniform(*ends), per_frame=True)
        for key, ends in ADJUSTMENTS[name].items()
    }
    return Call(name, images, **some_of(rng, dtype=pick(rng, *dtypes), **arguments))


@case(over=[f"{a.name}-{b.name}" for a, b in itertools.permutations(SPACES, 2)], seeds=2)
def color_space_conversion(rng, names):
    source, target = (getattr(types, name) for name in names.split("-"))
    layout = pick(rng, "HWC", "FHWC", "DHWC", "FDHWC")
    images = random_input(rng, layout, C=1 if source == types.GRAY else 3)
    return Call("color_space_conversion", images, image_type=source, output_type=target)


@case(seeds=12)
def equalize(rng):
    layout = pick(rng, "HW", "HWC", "CHW", "FHW", "FHWC", "FCHW")
    levels = sorted(rng.integers(0, 256, 2))
    images = random_input(rng, layout, within=levels, C=(1, 6), H=(1, 120), W=(1, 120))
    return Call("experimental.equalize", images, tolerance=EXACT)


def _mosaics(rng, dtype, smallest):
    layout = pick(rng, "HW", "HWC", "FHW", "FHWC")
    halves = random_shapes(rng, layout, smallest=smallest // 2, C=1)
    scales = [2 if letter in "HW" else 1 for letter in layout]
    return Input([random_values(rng, np.multiply(half, scales), dtype) for half in halves], layout)


@case(over=["bilinear_ocv", "edgeaware_ocv", "gray_ocv", "vng_ocv"])
def debayer(rng, algorithm):
    by_gradients = algorithm == "vng_ocv"
    mosaics = _mosaics(
        rng, np.uint8 if by_gradients else pick(rng, np.uint8, np.uint16), 8 if by_gradients else 4
    )
    blue = argument(rng, mosaics, lambda: rng.integers(0, 2, 2).tolist(), per_frame=True)
    return Call("experimental.debayer", mosaics, blue_position=blue, algorithm=algorithm)


def _chroma_correlation(mosaic, blue):
    padded = np.pad(mosaic.astype(np.int64), 2, "reflect")

    def pair(down, right):
        return sum(np.roll(padded, (way * down, way * right), (0, 1)) for way in (1, -1))[
            2:-2, 2:-2
        ]

    sides, ends, corners = pair(0, 1) / 2, pair(1, 0) / 2, (pair(1, 1) + pair(1, -1)) / 4
    across, down = np.abs(mosaic - pair(0, 2) / 2), np.abs(mosaic - pair(2, 0) / 2)
    green = np.select([across < down, down < across], [sides, ends], (sides + ends) / 2)
    y, x = np.indices(mosaic.shape)
    blue_row, blue_column = y % 2 != blue[0], x % 2 != blue[1]
    sites = [blue_row & blue_column, blue_row, blue_column, ~blue_row]
    colors = [
        (corners, green, mosaic),
        (ends, mosaic, sides),
        (sides, mosaic, ends),
        (mosaic, green, corners),
    ]
    planes = [np.select(sites, plane) for plane in zip(*colors)]
    return (np.stack(planes, -1) + 0.5).astype(mosaic.dtype)


@case(dali_device="gpu")
def debayer_by_chroma(rng):
    dtype, blue = pick(rng, np.uint8, np.uint16), rng.integers(0, 2, 2).tolist()
    halves = random_shapes(rng, "HW", smallest=2)
    mosaics = Input([random_values(rng, np.multiply(half, 2), dtype) for half in halves], "HW")
    expected = [_chroma_correlation(mosaic, blue) for mosaic in mosaics]
    arguments = {"blue_position": blue, "algorithm": "default_npp"}
    return Call("experimental.debayer", mosaics, expected=expected, **arguments)


@case(seeds=8)
def jpeg_compression_distortion(rng):
    images = random_input(rng, pick(rng, "HWC", "FHWC"), C=3, W=(1, pick(rng, 6, 40, 300)))
    quality = some_of(rng, quality=argument(rng, images, lambda: int(rng.integers(-5, 110))))
    return Call("jpeg_compression_distortion", images, tolerance=EXACT, **quality)
