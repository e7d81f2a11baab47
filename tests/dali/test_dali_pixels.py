"""crop, crop_mirror_normalize, flip, cast, color_twist and gaussian_blur against DALI's CPU."""

import numpy as np
import pytest

import headrace
from support import PerSample, run_op
from support.pixels import assert_close, assert_same, noise

dali = pytest.importorskip("nvidia.dali")

EXTENTS = [
    {"F": 2, "D": 5, "H": 31, "W": 44, "C": 3},
    {"F": 3, "D": 8, "H": 20, "W": 17, "C": 3},
    {"F": 1, "D": 4, "H": 57, "W": 36, "C": 3},
]
POSITIONS = {f"crop_pos_{axis}": PerSample([0.5, 0.13, 1.0]) for axis in "xyz"}
IMAGENET = {"mean": [123.7, 116.3, 103.5], "std": [58.4, 57.1, 57.4]}
PAD = {"crop": (33, 40), "out_of_bounds_policy": "pad"}


def run_both(name, layout, source=np.uint8, dtype=None, batch=None, **arguments):
    """Our result and DALI's. `dtype` is a name in their `types`."""
    shapes = [[extents[letter] for letter in layout] for extents in EXTENTS]
    batch = batch or noise(*shapes, dtype=source)
    results = []
    for library in (headrace, dali):
        if dtype:
            arguments["dtype"] = getattr(library.types, dtype)
        results.append(run_op(getattr(library.fn, name), batch, layout=layout, **arguments))
    return results


@pytest.mark.parametrize("layout", ["HWC", "CHW", "FHWC", "DHWC", "CDHW", "FCHW"])
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"crop": (16, 13.7), **POSITIONS},
        {"crop": (16, 13), "rounding": "truncate", **POSITIONS},
        {"crop_d": 1.0, "crop_h": PerSample([3.0, 20.0, 8.0]), "crop_w": 9.0, **POSITIONS},
        {"crop": PerSample([[4.0, 5.0], [20.0, 17.0], [1.0, 1.0]]), "dtype": "FLOAT"},
        {**PAD, **POSITIONS, "fill_values": [1.0, 2.0, 3.0]},
        {**PAD, **POSITIONS, "rounding": "truncate"},
        {"crop": (33, 40), "out_of_bounds_policy": "trim_to_shape", **POSITIONS},
    ],
)
def test_crop(layout, arguments):
    assert_same(*run_both("crop", layout, **arguments))


def test_crop_starts_round_alike():
    count = 400
    rng = np.random.default_rng(0)
    batch = [np.arange(n, dtype=np.int32).reshape(1, n, 1) for n in rng.integers(10, 400, count)]
    positions = PerSample(np.float32(rng.integers(0, 21, count) / 20))
    for rounding in ("round", "truncate"):
        arguments = {"crop": (1, 10), "crop_pos_x": positions, "rounding": rounding}
        assert_same(*run_both("crop", "HWC", batch=batch, **arguments))


@pytest.mark.parametrize("source", [np.uint8, np.int16, np.float32])
@pytest.mark.parametrize(
    ("layout", "arguments"),
    [
        ("HWC", {"crop": (16, 16), **POSITIONS, **IMAGENET}),
        ("HWC", {**IMAGENET, "dtype": "FLOAT16", "output_layout": "HWC", "pad_output": True}),
        ("HWC", {**IMAGENET, "dtype": "UINT8", "scale": 64.0, "shift": 128.0}),
        ("HWC", {**IMAGENET, "dtype": "INT8", "scale": 80.0}),
        ("HWC", {**IMAGENET, **PAD, "fill_values": [1.0, 2.0, 3.0]}),
        ("HWC", {**IMAGENET, **PAD, "fill_values": 2.0, "pad_output": True}),
        (
            "HWC",
            {"mean": PerSample([[1.0], [50.0], [99.0]]), "std": PerSample([[1.0], [2.0], [-3.0]])},
        ),
        ("CHW", {**IMAGENET, "output_layout": "HWC"}),
        ("FHWC", {**IMAGENET, "output_layout": "FCHW", "crop": (8, 8)}),
        ("FHWC", {**IMAGENET, "output_layout": "CFHW"}),
        ("DHWC", {**IMAGENET, "output_layout": "CDHW", "crop": (3, 8, 8), **POSITIONS}),
        ("FDHWC", {**IMAGENET, "output_layout": "", "crop": (3, 8, 8)}),
    ],
)
def test_crop_mirror_normalize(source, layout, arguments):
    mirror = PerSample([1, 0, 1])
    assert_close(*run_both("crop_mirror_normalize", layout, source, mirror=mirror, **arguments))


@pytest.mark.parametrize("source", [np.uint8, np.float32])
@pytest.mark.parametrize("layout", ["HWC", "CHW", "FHWC", "DHWC", "FCHW", "CDHW", "FDHWC"])
def test_flip(source, layout):
    flags = {"horizontal": [1, 0, 1], "vertical": [0, 1, 1], "depthwise": [1, 1, 0]}
    flags = {name: PerSample(values) for name, values in flags.items()}
    assert_same(*run_both("flip", layout, source, **flags))


@pytest.mark.parametrize("source", [np.int32, np.float32, np.float64])
@pytest.mark.parametrize("dtype", ["UINT8", "INT8", "UINT16", "INT64", "FLOAT", "BOOL"])
def test_cast(source, dtype):
    values = (np.arange(-1200, 1200) / 4).astype(source)
    assert_same(*run_both("cast", "W", dtype=dtype, batch=[values]))


@pytest.mark.parametrize("layout", ["HWC", "FHWC", "DHWC"])
@pytest.mark.parametrize("source", [np.uint8, np.int16, np.float32])
@pytest.mark.parametrize("dtype", [None, "UINT8", "FLOAT"])
def test_color_twist(layout, source, dtype):
    arguments = {
        "hue": PerSample([25.0, -170.0, 90.0]),
        "saturation": PerSample([1.4, 0.0, 6.0]),
        "contrast": PerSample([0.6, 1.4, 3.0]),
        "brightness": PerSample([1.4, 0.6, 1.0]),
    }
    assert_close(*run_both("color_twist", layout, source, dtype, **arguments))


@pytest.mark.parametrize("layout", ["HWC", "CHW", "HW", "FHWC", "DHWC"])
@pytest.mark.parametrize("source", [np.uint8, np.float32])
@pytest.mark.parametrize(
    "arguments",
    [
        {"sigma": PerSample([0.1, 1.0, 2.0]), "window_size": 23},
        {"sigma": PerSample([1 / 3, 5.0, 14.0])},
        {"window_size": PerSample([1, 7, 65])},
        {"sigma": 1.5, "dtype": "FLOAT"},
    ],
)
def test_gaussian_blur(layout, source, arguments):
    assert_close(*run_both("gaussian_blur", layout, source, **arguments))


def test_gaussian_blur_with_a_window_for_each_axis():
    assert_close(*run_both("gaussian_blur", "HWC", sigma=[3.0, 0.0], window_size=[0, 5]))
