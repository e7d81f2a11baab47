import math

import numpy as np
import pytest

from headrace import fn, types
from support import PerSample, run_op
from support.pixels import assert_close, assert_same, convert, noise


def blur_axis(values, axis, sigma, window_size):
    radius = window_size // 2 if window_size else math.ceil(3 * sigma)
    sigma = sigma or 0.3 * (radius - 1) + 0.8
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    indices = np.pad(np.arange(values.shape[axis]), radius, mode="reflect")
    windows = np.lib.stride_tricks.sliding_window_view(indices, len(weights))
    return np.moveaxis(np.moveaxis(values, axis, -1)[..., windows] @ weights, -1, axis) / sum(
        weights
    )


def model(sample, layout="HWC", sigma=0, window_size=0, dtype=None):
    axes = [axis for axis, letter in enumerate(layout) if letter not in "FC"]
    values = sample.astype(np.float64)
    for axis, *shape in np.broadcast(axes, sigma, window_size):
        values = blur_axis(values, axis, *shape)
    return convert(values, dtype or sample.dtype)


@pytest.mark.parametrize("channels", [1, 2, 3, 4, 5])
@pytest.mark.parametrize(
    "arguments",
    [
        {"sigma": 0.05},
        {"sigma": 1.5},
        {"window_size": 1},
        {"window_size": 5},
        {"window_size": 23, "sigma": 4.0},
        {"window_size": 65, "sigma": 30.0},
        {"window_size": 67, "sigma": 30.0},
        {"window_size": [0, 9], "sigma": [3.5, 0]},
    ],
    ids=str,
)
def test_8_bit_images_against_a_model(device, channels, arguments):
    batch = noise(*[(*size, channels) for size in [(1, 1), (2, 3), (1, 40), (19, 2), (21, 38)]])
    result = run_op(fn.gaussian_blur, batch, device=device, layout="HWC", **arguments)
    assert_close(result, [model(sample, **arguments) for sample in batch])


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float16, np.float32, np.float64])
@pytest.mark.parametrize("layout", ["W", "WC", "HW", "CHW", "FHWC", "CFHW", "DHW", "FDHWC"])
def test_types_and_layouts(device, dtype, layout):
    extents = {"F": 2, "C": 3, "D": 4, "H": 7, "W": 25}
    [sample] = noise([extents[letter] for letter in layout], dtype=dtype)
    sigma = [{"D": 0.5, "H": 1, "W": 2}[letter] for letter in layout if letter in "DHW"]
    result = run_op(fn.gaussian_blur, [sample], device=device, layout=layout, sigma=sigma)
    assert_close(result, [model(sample, layout, sigma)])


def test_input_with_no_layout_is_blurred_along_every_axis(device):
    [sample] = noise((5, 6, 3))
    result = run_op(fn.gaussian_blur, [sample], device=device, sigma=1, dtype=types.FLOAT)
    assert_close(result, [model(sample, "DHW", 1, dtype=np.float32)], share=1e-5)


def test_flat_areas_stay_flat(device):
    batch = [np.full((9, 40, 3), level, np.uint8) for level in (0, 1, 128, 254, 255)]
    sigmas = PerSample([0.1, 0.7, 2.0, 5.0, 10.0])
    assert_same(run_op(fn.gaussian_blur, batch, device=device, layout="HWC", sigma=sigmas), batch)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_empty_samples(device, dtype):
    batch = noise((0, 4, 3), (4, 0, 3), (4, 4, 0), dtype=dtype)
    assert_same(run_op(fn.gaussian_blur, batch, device=device, layout="HWC", sigma=1), batch)


def test_the_largest_window(device):
    [sample] = noise((3, 4, 1))
    result = run_op(fn.gaussian_blur, [sample], device=device, layout="HWC", window_size=8191)
    assert_close(result, [model(sample, window_size=8191)])


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_both_devices_give_the_same_bytes(gpu, dtype):
    batch = noise((224, 224, 3), (65, 131, 3), (70, 61, 3), (20, 30, 3), (3, 5, 3), dtype=dtype)
    arguments = {
        "layout": "HWC",
        "sigma": PerSample([2.0, 0.4, 9.0, 20.0, 3.0]),
        "window_size": PerSample([23, 23, 0, 0, 23]),
    }
    assert_same(
        run_op(fn.gaussian_blur, batch, device=gpu, **arguments),
        run_op(fn.gaussian_blur, batch, **arguments),
    )


@pytest.mark.parametrize(
    ("layout", "arguments", "message"),
    [
        ("HWC", {}, "`sigma` or `window_size` must be given"),
        ("HWC", {"sigma": 0}, "`sigma` or `window_size` must be above 0"),
        ("HWC", {"sigma": -1}, "may not be negative"),
        ("HWC", {"window_size": 4}, "odd and positive"),
        ("HWC", {"window_size": -3}, "odd and positive"),
        ("HWC", {"window_size": 8193}, "past the limit of 8191"),
        ("HWC", {"sigma": np.inf}, "past the limit of 8191"),
        ("HWC", {"sigma": [1, 1, 1]}, "one for each of the 2 filtered axes"),
        ("HCW", {"sigma": 1}, "channels first or last"),
        ("HFWC", {"sigma": 1}, "frames must come first"),
        ("FC", {"sigma": 1}, "1 to 3 axes"),
        ("TDHW", {"sigma": 1}, "1 to 3 axes"),
    ],
)
def test_bad_input_is_refused(layout, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(fn.gaussian_blur, noise([2] * len(layout)), layout=layout, **arguments)
