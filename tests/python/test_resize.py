"""resize: its results, arguments and errors."""

import numpy as np
import pytest

import headrace
from headrace import fn, types
from support import PerSample, run_op
from support.resampling import FILTERS, assert_close, interp, noise, resized

IMAGES = noise(1, (37, 50, 3), (61, 20, 1), (16, 24, 2), (5, 130, 4), (1, 1, 3), (9, 7, 6))

# Rounding to a byte, and a little for the weights and the values between the passes.
BYTE_TOLERANCE = 0.75
# The curved filters are straight between their knots, and the model's are not.
FLOAT_TOLERANCE = 0.35


def shape_after(shape, **arguments):
    (result,) = run_op(fn.resize, [np.zeros(shape, np.uint8)], **arguments)
    return result.shape


@pytest.mark.parametrize("antialias", [True, False])
@pytest.mark.parametrize("name", ["LINEAR", "TRIANGULAR", "CUBIC", "LANCZOS3"])
@pytest.mark.parametrize("size", [(13, 17), (45, 31), (1, 2)])
def test_filters_match_the_model(device, size, name, antialias):
    arguments = {"size": size, "interp_type": interp(headrace, name), "antialias": antialias}
    as_bytes = run_op(fn.resize, IMAGES, device=device, **arguments)
    as_floats = run_op(fn.resize, IMAGES, device=device, dtype=types.FLOAT, **arguments)
    for image, byte_result, float_result in zip(IMAGES, as_bytes, as_floats):
        expected = resized(image, size, name, antialias=antialias)
        assert (byte_result.dtype, float_result.dtype) == (np.uint8, np.float32)
        assert_close(byte_result, expected.clip(0, 255), BYTE_TOLERANCE)
        assert_close(float_result, expected, FLOAT_TOLERANCE)


def test_nearest_neighbour_takes_the_pixel_under_each_centre(device):
    (image,) = noise(2, (12, 10, 3))
    (result,) = run_op(fn.resize, [image], device=device, size=(4, 20), interp_type=types.INTERP_NN)
    np.testing.assert_array_equal(result, image[1::3].repeat(2, axis=1))


@pytest.mark.parametrize("name", FILTERS)
def test_a_flat_image_stays_flat(device, name):
    batch = [np.full((23, 90, 3), level, np.uint8) for level in (1, 128, 255)]
    arguments = {"size": (31, 7), "interp_type": interp(headrace, name)}
    for image, result in zip(batch, run_op(fn.resize, batch, device=device, **arguments)):
        assert np.unique(result) == image[0, 0, 0]


@pytest.mark.parametrize("name", ["NN", "LINEAR", "CUBIC", "LANCZOS3"])
def test_negative_extents_flip(device, name):
    (image,) = noise(3, (11, 14, 3))
    sizes = PerSample([[11.0, 14.0], [-11.0, 14.0], [11.0, -14.0], [-11.0, -14.0]])
    results = run_op(
        fn.resize, [image] * 4, device=device, size=sizes, interp_type=interp(headrace, name)
    )
    expected = [image, image[::-1], image[:, ::-1], image[::-1, ::-1]]
    np.testing.assert_array_equal(results, expected)


@pytest.mark.parametrize("dtype", [types.UINT8, types.FLOAT])
@pytest.mark.parametrize(
    "spans",
    [((2.5, 30), (4, 21.25)), ((30, 3), (55, -9)), ((-90, -40), (100, 300)), ((-500, 500), (0, 1))],
)
def test_regions(device, spans, dtype):
    starts, ends = zip(*spans)
    results = run_op(
        fn.resize, IMAGES, device=device, size=(9, 14), roi_start=starts, roi_end=ends, dtype=dtype
    )
    for image, result in zip(IMAGES, results):
        assert_close(result, resized(image, (9, 14), spans=spans), BYTE_TOLERANCE)


def test_relative_regions():
    (image,) = noise(4, (20, 40, 3))
    region = {"roi_start": (0.25, 0.5), "roi_end": (0.75, 1), "roi_relative": True}
    (result,) = run_op(fn.resize, [image], size=0, **region)
    np.testing.assert_array_equal(result, image[5:15, 20:])


@pytest.mark.parametrize(("subpixel_scale", "span"), [(True, (0.5, 20.5)), (False, (0, 21))])
def test_subpixel_scale_trims_the_region(subpixel_scale, span):
    (image,) = noise(5, (40, 21, 3))
    (result,) = run_op(fn.resize, [image], resize_y=10, subpixel_scale=subpixel_scale)
    assert_close(result, resized(image, (10, 5), spans=[(0, 40), span]), BYTE_TOLERANCE)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"size": 10}, (10, 10)),
        ({"size": (0, 0)}, (332, 500)),
        ({"size": (0.2, 7.5)}, (1, 8)),
        ({"resize_shorter": 256}, (256, 386)),
        ({"resize_shorter": 256, "max_size": 250}, (166, 250)),
        ({"resize_longer": 125}, (83, 125)),
        ({"resize_x": 250}, (166, 250)),
        ({"resize_x": 250, "max_size": 200}, (166, 200)),
        ({"resize_y": 83, "mode": "stretch"}, (83, 500)),
        ({"size": (83, 250), "mode": "not_larger"}, (83, 125)),
        ({"size": (83, 250), "mode": "not_smaller"}, (166, 250)),
    ],
    ids=str,
)
def test_output_sizes(arguments, expected):
    assert shape_after((332, 500, 1), **arguments) == (*expected, 1)


def test_min_and_mag_filters_go_by_axis():
    (image,) = noise(6, (30, 10, 3))
    filters = {"min_filter": types.INTERP_LANCZOS3, "interp_type": types.INTERP_CUBIC}
    (result,) = run_op(fn.resize, [image], size=(12, 25), dtype=types.FLOAT, **filters)
    expected = resized(resized(image, [12], "LANCZOS3"), [25], "CUBIC", first_axis=1)
    assert_close(result, expected, FLOAT_TOLERANCE)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize(
    ("layout", "shape", "first_axis", "sizes"),
    [
        (None, (20, 30), 0, (7, 41)),
        (None, (2, 20, 30, 3), 1, (7, 41)),
        ("HW", (20, 30), 0, (33, 9)),
        ("CHW", (3, 21, 31), 1, (7, 41)),
        ("FCHW", (2, 3, 9, 11), 2, (5, 6)),
        ("DHW", (9, 10, 11), 0, (4, 13, 6)),
        ("DHWC", (5, 10, 11, 2), 0, (9, 3, 12)),
        ("FCDHW", (2, 2, 5, 6, 21), 2, (7, 8, 3)),
    ],
)
def test_layouts(device, layout, shape, first_axis, sizes, dtype):
    (array,) = noise(7, shape, dtype=dtype)
    (result,) = run_op(fn.resize, [array], device=device, layout=layout, size=sizes)
    assert_close(result, resized(array, sizes, first_axis=first_axis), BYTE_TOLERANCE)


@pytest.mark.parametrize("dtype", [np.int16, np.uint16, np.int32, np.float16, np.float64])
def test_other_types(device, dtype):
    (array,) = noise(8, (15, 22, 2), dtype=dtype)
    (result,) = run_op(fn.resize, [array], device=device, size=(20, 9))
    assert result.dtype == dtype
    assert_close(result, resized(array, (20, 9)), BYTE_TOLERANCE)


# These span several of the GPU's tiles, or have too many taps for integers.
@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((6, 4000, 3), (5, 224)),
        ((6, 4000, 4), (3, -33)),
        ((3, 700, 3), (2, 2100)),
        ((2, 30, 1), (3, 3500)),
        ((4000, 9, 3), (50, 5)),
        ((700, 700, 3), (2, 3)),
    ],
)
def test_extreme_scales(device, shape, size):
    (image,) = noise(9, shape)
    (result,) = run_op(fn.resize, [image], device=device, size=size)
    expected = resized(image, np.abs(size))[:, :: np.sign(size[1])]
    assert_close(result, expected, BYTE_TOLERANCE)


@pytest.mark.parametrize("antialias", [True, False])
@pytest.mark.parametrize("dtype", [types.UINT8, types.FLOAT, types.FLOAT16])
def test_both_devices_give_the_same_bytes(gpu, dtype, antialias):
    rng = np.random.default_rng(10)
    count = 36
    shapes = [(*rng.integers(1, (50, 900)), rng.integers(1, 6)) for _ in range(count)]
    arguments = {
        "size": PerSample(
            rng.uniform(-1, 1, (count, 2)).astype(np.float32) * np.float32([20, 300])
        ),
        "roi_start": PerSample(rng.uniform(-0.2, 0.5, (count, 2)).astype(np.float32)),
        "roi_end": PerSample(rng.uniform(0.4, 1.2, (count, 2)).astype(np.float32)),
        "interp_type": PerSample(index % len(FILTERS) for index in range(count)),
        "roi_relative": True,
        "antialias": antialias,
        "dtype": dtype,
    }
    batch = noise(11, *shapes)
    on_cpu = run_op(fn.resize, batch, **arguments)
    on_gpu = run_op(fn.resize, batch, device=gpu, **arguments)
    for expected, actual in zip(on_cpu, on_gpu):
        np.testing.assert_array_equal(actual, expected)


def test_save_attrs_gives_the_input_extents(device):
    _, extents = run_op(fn.resize, IMAGES, device=device, size=4, save_attrs=True)
    assert extents[0].dtype == np.int32
    assert [tuple(pair) for pair in extents] == [image.shape[:2] for image in IMAGES]


def test_empty_samples_stay_empty(device):
    batch = noise(12, (0, 30, 3), (8, 8, 3), (20, 30, 0))
    results = run_op(fn.resize, batch, device=device, size=8)
    assert [result.shape for result in results] == [(0, 8, 3), (8, 8, 3), (8, 8, 0)]
    np.testing.assert_array_equal(results[1], batch[1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "exactly one way"),
        ({"size": 4, "resize_x": 4}, "exactly one way"),
        ({"resize_shorter": 4, "mode": "stretch"}, "`mode` cannot go with"),
        ({"size": 4, "roi_start": (0, 0)}, "given together"),
        ({"size": (1, 2, 3)}, "`size` needs 1 or 2 numbers"),
        ({"size": 4, "max_size": (1, 2, 3)}, "`max_size` needs 1 or 2 numbers"),
        ({"size": 4, "roi_start": 0, "roi_end": np.inf}, "must be finite"),
        ({"size": 4, "layout": "HCW"}, "HW or DHW side by side"),
        ({"size": np.inf}, "too large"),
        ({"resize_shorter": 1e12}, "too large"),
        ({"size": 100_000}, r"\(100000, 100000, 3\) is too large"),
        ({"size": 4, "roi_start": 0, "roi_end": 1e30}, "must lie within"),
        ({"size": 1, "roi_start": 0, "roi_end": 1e7}, "needs a filter of"),
    ],
    ids=str,
)
def test_errors(device, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(fn.resize, IMAGES[:1], device=device, **arguments)


def test_one_axis_is_refused():
    with pytest.raises(RuntimeError, match="needs 2 to 5 axes"):
        shape_after((9,), size=4)
