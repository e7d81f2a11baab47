"""What the warps do beyond their conformance cases."""

import numpy as np
import pytest

from headrace import fn, types
from support import PerSample, run_op
from support.warping import sample_at

IMAGE = np.random.default_rng(0).integers(0, 256, (9, 70, 3), np.uint8)
IDENTITY = [1, 0, 0, 0, 1, 0]
FILTERS = [types.INTERP_NN, types.INTERP_LINEAR, types.INTERP_CUBIC, types.INTERP_LANCZOS3]


def remap(image, x, y, **arguments):
    maps = [[np.asarray(each, np.float32)] for each in (x, y)]
    return run_op(fn.experimental.remap, [image], *maps, **arguments)[0]


@pytest.mark.parametrize("interp", FILTERS)
def test_quarter_turns_move_pixels_whole(device, interp):
    angles = PerSample([0.0, 90.0, 180.0, -90.0])
    results = run_op(fn.rotate, [IMAGE] * 4, device=device, angle=angles, interp_type=interp)
    for turns, result in enumerate(results):
        np.testing.assert_array_equal(result, np.rot90(IMAGE, turns))


def test_quarter_turns_keep_floats_exact():
    image = IMAGE.astype(np.float32)
    np.testing.assert_array_equal(run_op(fn.rotate, [image], angle=270)[0], np.rot90(image, 3))


@pytest.mark.parametrize("dtype", [np.int64, np.uint32, np.float64, np.float16, np.bool_])
def test_nearest_pixels_keep_every_bit(device, dtype):
    labels = (IMAGE[:, :, 0].astype(np.int64) * (2**54 + 1 if dtype == np.int64 else 3)).astype(
        dtype
    )
    arguments = {"matrix": [1, 0, 2, 0, 1, 0], "interp_type": types.INTERP_NN, "fill_value": 0}
    (result,) = run_op(fn.warp_affine, [labels], device=device, **arguments)
    np.testing.assert_array_equal(result, np.pad(labels[:, 2:], [(0, 0), (0, 2)]))


@pytest.mark.parametrize("interp", FILTERS[:2])
def test_remap_blends_with_zero_at_the_border(device, interp):
    x, y = (np.random.default_rng(n).uniform(-3, n + 3, (20, 30)).astype("f") for n in (70, 9))
    image = IMAGE.astype(np.float32)
    result = remap(image, x, y, device=device, interp=interp)
    np.testing.assert_allclose(result, sample_at(image, x, y, interp, fill=0), atol=1e-2)


@pytest.mark.parametrize("interp", FILTERS)
def test_wild_positions_lie_outside(device, interp):
    wild = [np.nan, np.inf, -np.inf, 3e38, -3e9, 2**31]
    result = remap(IMAGE, [wild, [1] * 6], [[1] * 6, wild], device=device, interp=interp)
    np.testing.assert_array_equal(result, np.zeros((2, 6, 3)))


def test_remap_shares_maps_among_frames(device):
    y, x = np.indices(IMAGE.shape[:2])
    clip = np.stack([IMAGE, 255 - IMAGE])
    arguments = {"device": device, "layout": ["FHWC", "HW", "HW"], "pixel_origin": "center"}
    np.testing.assert_array_equal(remap(clip, 69 - x, y, **arguments), clip[:, :, ::-1])


@pytest.mark.parametrize("interp", FILTERS[2:])
def test_curved_filters_are_those_of_resize(device, interp):
    arguments = {"device": device, "size": (27, 140), "interp_type": interp, "dtype": types.FLOAT}
    warped = run_op(fn.warp_affine, [IMAGE], matrix=[1 / 2, 0, 0, 0, 1 / 3, 0], **arguments)
    np.testing.assert_allclose(warped, run_op(fn.resize, [IMAGE], **arguments), atol=0.01)


@pytest.mark.parametrize(("degree", "steps"), [(0, [0]), (2, [-1, 0]), (5, [-2, -1, 0, 1, 2])])
def test_jitter_draws_its_steps_evenly(degree, steps):
    places = np.dstack(np.indices((104, 104), np.int16))
    first, second = run_op(fn.jitter, [places] * 2, nDegree=degree)
    moves = (first - places)[2:-2, 2:-2].reshape(-1, 2)
    pairs, counts = np.unique(moves, axis=0, return_counts=True)
    assert pairs.tolist() == [[y, x] for y in steps for x in steps]
    np.testing.assert_allclose(counts, len(moves) / len(pairs), rtol=0.25)
    assert np.array_equal(first, second) == (degree == 0)


@pytest.mark.parametrize("name", ["sphere", "water", "jitter"])
def test_a_constant_mask_switches_off(device, name):
    np.testing.assert_array_equal(
        run_op(getattr(fn, name), [IMAGE], device=device, mask=0), [IMAGE]
    )


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("rotate", {"angle": 30}), ("warp_affine", {"matrix": IDENTITY}), ("water", {})],
)
def test_empty_samples_stay_empty(device, name, arguments):
    batch = [IMAGE[:0], IMAGE, IMAGE[:, :0]]
    results = run_op(getattr(fn, name), batch, device=device, **arguments)
    assert [results[0].shape, results[2].shape] == [(0, 70, 3), (9, 0, 3)]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("warp_affine", {}, "give the matrix once"),
        ("warp_affine", {"matrix": [1, 0, 0]}, "`matrix` needs 6 numbers"),
        ("warp_affine", {"matrix": [1, 2, 0, 2, 4, 0], "inverse_map": False}, "no inverse"),
        ("warp_affine", {"matrix": [np.inf] * 6}, "must be finite"),
        ("warp_affine", {"matrix": IDENTITY, "size": (4, 4, 3)}, "`size` needs 2 numbers"),
        ("warp_affine", {"matrix": IDENTITY, "size": (-1, 4)}, "must be from 0"),
        ("warp_affine", {"matrix": IDENTITY, "size": (1e5, 1e5)}, "too large"),
        ("rotate", {"angle": [1, 2]}, "`angle` needs 1 number"),
        ("rotate", {"angle": 1, "layout": "DHW"}, "`axis` needs 3 numbers"),
        ("rotate", {"angle": 1, "layout": "DHW", "axis": [0, 0, 0]}, "must not be zero"),
        ("rotate", {"angle": 1, "keep_size": True, "size": (4, 4)}, "cannot go with"),
        ("rotate", {"angle": 1, "layout": "CHW"}, "the layout must be HWC or DHWC"),
        ("sphere", {"interp_type": types.INTERP_GAUSSIAN}, "only for resizing"),
        ("grid_mask", {"tile": 0}, "at least 1"),
    ],
)
def test_mistakes_are_refused(name, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(getattr(fn, name), [IMAGE], **arguments)


def test_unequal_maps_are_refused():
    with pytest.raises(RuntimeError, match="the same height and width"):
        remap(IMAGE, np.zeros((2, 3)), np.zeros((3, 2)))


@pytest.mark.parametrize("interp", FILTERS[:2])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("rotate", {"angle": 17, "fill_value": 77}),
        ("rotate", {"angle": -100}),
        ("water", {"fill_value": 300}),
        ("sphere", {}),
    ],
)
def test_both_devices_give_the_same_bytes(gpu, name, arguments, dtype, channels, interp):
    """Rows of several tiles and of less than a vector, in frames that start at any address."""
    rng = np.random.default_rng(1)
    shapes = [(2, 67, 131), (4, 5, 65), (3, 9, 3), (2, 2, 2), (2, 1, 7), (2, 7, 1)]
    batch = [rng.uniform(0, 256, (*shape, channels)).astype(dtype) for shape in shapes]
    arguments = {"layout": "FHWC", "interp_type": interp, **arguments}
    on_cpu = run_op(getattr(fn, name), batch, **arguments)
    on_gpu = run_op(getattr(fn, name), batch, device=gpu, **arguments)
    for expected, actual in zip(on_cpu, on_gpu):
        np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("interp", FILTERS[:2])
@pytest.mark.parametrize("fill", [{}, {"fill_value": 5}])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_both_devices_turn_volumes_alike(gpu, dtype, fill, interp):
    volume = np.random.default_rng(2).uniform(0, 256, (3, 66, 97, 1)).astype(dtype)
    arguments = {"angle": 5, "axis": (1, 2, 9), "keep_size": True, "interp_type": interp, **fill}
    np.testing.assert_array_equal(
        run_op(fn.rotate, [volume], device=gpu, **arguments),
        run_op(fn.rotate, [volume], **arguments),
    )
