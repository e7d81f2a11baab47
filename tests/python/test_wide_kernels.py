"""The GPU's wide and specialised kernels against the CPU, on samples that span several tiles.

Odd sizes leave partial packs, and put the samples after them at misaligned addresses.
"""

import numpy as np
import pytest

import headrace
from headrace import fn, types
from support import agreement, run_op

SIZES = [(96, 92), (67, 131), (2, 2), (1, 1), (33, 35), (40, 24), (5, 1), (19, 14)]
SHARPEN = np.float32([[-1, -2, -1], [-3, 21, -1], [0.5, -1, -4]]) / 9

by_input_type = pytest.mark.parametrize("dtype", [np.uint8, np.float32])


def images(dtype, channels=3):
    rng = np.random.default_rng(channels)
    return [rng.integers(0, 256, (*size, channels)).astype(dtype) for size in SIZES]


def assert_same(gpu, function, *batches, layout="HWC", **arguments):
    on_gpu, on_cpu = (
        run_op(function, *batches, device=device, layout=layout, library=headrace, **arguments)
        for device in (gpu, "cpu")
    )
    agreement.assert_samples_agree(on_gpu, on_cpu, agreement.EXACT)


@by_input_type
@pytest.mark.parametrize("output", [types.UINT8, types.FLOAT])
def test_colour_maps(gpu, dtype, output):
    assert_same(gpu, fn.hsv, images(dtype), hue=25, saturation=1.3, dtype=output)
    assert_same(gpu, fn.brightness_contrast, images(dtype), contrast=1.2, dtype=output)


@by_input_type
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"axis_names": "HW"},
        {"axis_names": "HW", "batch": True},
        {"axis_names": "WC", "shift": 3.0},
        {"axis_names": "HC"},
        {"axis_names": "C"},
    ],
    ids=str,
)
def test_normalize(gpu, dtype, arguments):
    assert_same(gpu, fn.normalize, images(dtype), **arguments)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("function", [fn.reductions.sum, fn.reductions.rms])
def test_sums_over_pixels(gpu, function, channels):
    assert_same(gpu, function, images(np.uint8, channels), axis_names="HW")


def test_mean_of_channels(gpu):
    assert_same(gpu, fn.reductions.mean, images(np.uint8), axis_names="C")


@pytest.mark.parametrize("function", [fn.reductions.mean_square, fn.reductions.min])
def test_reductions_of_rows(gpu, function):
    rng = np.random.default_rng(0)
    shapes = [(9, 1200), (8, 256), (11, 4096), (10, 301)]
    features = [rng.integers(-999, 999, shape).astype(np.float32) for shape in shapes]
    assert_same(gpu, function, features, layout=None, axes=[1])


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (fn.random.uniform, {}),
        (fn.random.uniform, {"range": [0, 255], "dtype": types.UINT8}),
        (fn.random.normal, {}),
        (fn.random.coin_flip, {}),
        (fn.random.coin_flip, {"dtype": types.BOOL}),
    ],
)
def test_random_tensors(gpu, function, arguments):
    assert_same(gpu, function, images(np.uint8), seed=1, **arguments)


@by_input_type
@pytest.mark.parametrize("border", ["reflect_101", "reflect_1001", "wrap", "clamp"])
def test_small_filters(gpu, dtype, border):
    clips = [np.stack([image, image[::-1]]) for image in images(dtype)]
    weights = [SHARPEN] * len(clips)
    assert_same(gpu, fn.experimental.filter, clips, weights, layout=["FHWC", ""], border=border)


def test_series_beside_values_that_they_do_not_take(gpu):
    assert_same(gpu, headrace.math.log, images(np.float32))
    assert_same(gpu, headrace.math.exp, images(np.float32))
