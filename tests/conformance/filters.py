"""Blurs, derivatives and users' own filters."""

import itertools

import numpy as np

from support.conformance import (
    Call,
    Input,
    Tolerance,
    argument,
    case,
    coin,
    pick,
    random_input,
    random_values,
    some_of,
)
from support.pixels import convert

LAYOUTS = ("HWC", "HWC", "CHW", "HW", "FHWC", "FCHW", "DHWC", "FDHWC", "W", "FWC")
PADDINGS = {
    "reflect_101": "reflect",
    "reflect_1001": "symmetric",
    "wrap": "wrap",
    "clamp": "edge",
    "constant": "constant",
}


def _for_axes(rng, images, draw):
    """An argument that is one number, or one for each filtered axis."""
    count = pick(rng, 1, len(images.layout.strip("FC")))
    return argument(rng, images, lambda: [draw() for _ in range(count)], per_frame=True)


def _odd(rng, low, high):
    return int(rng.integers(low // 2, high // 2 + 1)) * 2 + 1


@case(seeds=20)
def gaussian_blur(rng):
    dtype = pick(rng, np.uint8, np.uint8, np.float32, np.int16)
    images = random_input(rng, pick(rng, *LAYOUTS), dtype)
    sigma = {"sigma": _for_axes(rng, images, lambda: rng.uniform(0.1, pick(rng, 2, 14)))}
    size = {"window_size": _for_axes(rng, images, lambda: _odd(rng, 1, pick(rng, 9, 71)))}
    arguments = pick(rng, sigma, size, {**sigma, **size})
    return Call("gaussian_blur", images, dtype=pick(rng, None, None, np.float32), **arguments)


@case(seeds=16)
def laplacian(rng):
    dtype = pick(rng, np.uint8, np.float32, np.int16)
    images = random_input(rng, pick(rng, *LAYOUTS), dtype, within=(0, 255), smallest=2)
    # A wide window's gain would turn rounding errors into levels.
    is_normalized = coin(rng)
    widest = 23 if is_normalized else 5
    arguments = some_of(
        rng,
        window_size=_for_axes(rng, images, lambda: _odd(rng, 3, widest)),
        smoothing_size=_for_axes(rng, images, lambda: _odd(rng, 1, widest)),
        scale=None if is_normalized else _for_axes(rng, images, lambda: rng.uniform(-0.2, 0.2)),
        dtype=np.float32,
    )
    tolerance = Tolerance(absolute=0.255)
    return Call(
        "laplacian", images, normalized_kernel=is_normalized, tolerance=tolerance, **arguments
    )


def _per_frame_or_sample(rng, images, shape, dtype, within):
    """An input with an array of that shape for each sample, or for each frame."""
    if images.layout.startswith("F") and coin(rng):
        samples = [random_values(rng, (len(each), *shape), dtype, within) for each in images]
        return Input(samples, "F" + "*" * len(shape))
    return Input([random_values(rng, shape, dtype, within) for _ in images])


@case(over=[*PADDINGS, "valid"], seeds=4)
def filter_images(rng, border):
    dtype = pick(rng, np.uint8, np.uint16, np.int16, np.float32)
    window = rng.integers(1, 8, 2)
    layout = pick(rng, "HW", "HWC", "CHW", "FHW", "FHWC", "FCHW")
    channels = (1, 3 if border == "constant" else 4)  # DALI fills no more than three
    images = random_input(rng, layout, dtype, smallest=7 if border == "valid" else 1, C=channels)
    inputs = [images, _per_frame_or_sample(rng, images, window, np.float32, (-0.2, 0.3))]
    if border == "constant" and coin(rng, 0.75):
        inputs.append(_per_frame_or_sample(rng, images, (), dtype, None))
    anchor = argument(rng, images, lambda: rng.integers(-1, window).tolist(), per_frame=True)
    arguments = {"mode": border} if border == "valid" else {"border": border}
    return Call(
        "experimental.filter", *inputs, **arguments, **some_of(rng, anchor=anchor, dtype=np.float32)
    )


def _correlate(volume, weights, border):
    margins = [(extent // 2, (extent - 1) // 2) for extent in weights.shape]
    padded = np.pad(volume.astype(np.float64), [*margins, (0, 0)], PADDINGS[border])
    windows = np.lib.stride_tricks.sliding_window_view(padded, weights.shape, (0, 1, 2))
    return convert(np.tensordot(windows, weights, 3), volume.dtype)


@case(over=PADDINGS, seeds=2, dali_device="gpu")
def filter_volumes(rng, border):
    volumes = random_input(rng, "DHWC", pick(rng, np.int8, np.float16, np.float32), H=(1, 12))
    weights = [random_values(rng, rng.integers(1, 5, 3), np.float32, (0, 0.1)) for _ in volumes]
    expected = list(map(_correlate, volumes, weights, itertools.repeat(border)))
    tolerance = Tolerance(share=2e-3)  # one step of float16
    return Call(
        "experimental.filter",
        volumes,
        weights,
        border=border,
        expected=expected,
        tolerance=tolerance,
    )
