"""resize and random_resized_crop with `match`, against the Pillow that is installed."""

import io

import numpy as np
import pytest
from PIL import Image

from headrace import fn, types
from support import PerSample, resampling, run_op
from support.pillow import PILLOW

FILTERS = {
    types.INTERP_NN: Image.NEAREST,
    types.INTERP_LINEAR: Image.BILINEAR,
    types.INTERP_CUBIC: Image.BICUBIC,
    types.INTERP_LANCZOS3: Image.LANCZOS,
}
# Before 12.3, Pillow may resize a very tall image in the usual order.
TALL = (420, 4) if tuple(map(int, Image.__version__.split(".")[:2])) >= (12, 3) else (400, 4)
each_filter = pytest.mark.parametrize("interp", FILTERS, ids=lambda interp: interp.name)


def noise(rng, *shape):
    return resampling.noise(rng, shape)[0]


def by_pillow(image, size, interp=types.INTERP_LINEAR, box=None):
    planes = [Image.fromarray(plane) for plane in np.moveaxis(image, 2, 0)]
    return np.dstack([each.resize(tuple(size[::-1]), FILTERS[interp], box) for each in planes])


def assert_equal(results, expected):
    assert len(results) == len(expected)
    for result, wanted in zip(results, expected):
        np.testing.assert_array_equal(result, wanted)


@each_filter
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_bytes_are_equal(device, interp, channels):
    rng = np.random.default_rng([interp.value, channels])
    shapes = [*rng.integers(1, 90, (12, 2)), (1, 1), TALL, (3, 700), (20, 20), (30, 60)]
    sizes = [*rng.integers(1, 70, (12, 2)).tolist(), (5, 3), (30, 9), (2, 2), (20, 20), (10, 60)]
    images = [noise(rng, *shape, channels) for shape in shapes]
    arguments = {"size": PerSample(sizes), "interp_type": interp, "match": PILLOW}
    results = run_op(fn.resize, images, device=device, **arguments)
    assert_equal(results, [by_pillow(*each, interp) for each in zip(images, sizes)])


@each_filter
def test_a_region_is_pillows_box(device, interp):
    rng = np.random.default_rng(1)
    images = [noise(rng, 50, 60, 3) for _ in range(8)]
    starts, ends = (rng.uniform(low, low + 20, (8, 2)).astype(np.float32) for low in (0, 30))
    arguments = {"roi_start": PerSample(starts), "roi_end": PerSample(ends), "interp_type": interp}
    results = run_op(fn.resize, images, device=device, size=(17, 41), match=PILLOW, **arguments)
    boxes = np.hstack([starts[:, ::-1], ends[:, ::-1]]).tolist()
    expected = [by_pillow(image, (17, 41), interp, tuple(b)) for image, b in zip(images, boxes)]
    assert_equal(results, expected)


@pytest.mark.parametrize(
    ("match", "shape", "size", "rows_first"),
    [
        ("pillow12", (90, 40), (10, 30), False),
        ("pillow12", (400, 4), (50, 9), False),
        ("pillow12", (401, 4), (50, 9), True),
        ("pillow13", (50, 40), (30, 30), False),
        ("pillow13", (51, 40), (30, 30), True),
    ],
)
def test_each_release_has_its_order_of_passes(match, shape, size, rows_first):
    image = noise(np.random.default_rng(2), *shape, 3)
    between = (size[0], shape[1]) if rows_first else (shape[0], size[1])
    expected = by_pillow(by_pillow(image, between), size)
    assert_equal(run_op(fn.resize, [image], size=size, match=match), [expected])


def test_frames_and_planes_are_images(device):
    clip = noise(np.random.default_rng(3), 2, 21, 33, 3)
    expected = np.stack([by_pillow(frame, (30, 14)) for frame in clip])
    for layout, axes in {"FHWC": (0, 1, 2, 3), "FCHW": (0, 3, 1, 2)}.items():
        arguments = {"device": device, "layout": layout, "size": (30, 14), "match": PILLOW}
        results = run_op(fn.resize, [clip.transpose(axes).copy()], **arguments)
        assert_equal(results, [expected.transpose(axes)])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"resize_shorter": 256}, (256, 385)),
        ({"resize_longer": 100}, (66, 100)),
        ({"resize_shorter": 256, "max_size": 313}, (208, 313)),
    ],
)
def test_derived_extents_are_truncated(arguments, expected):
    images = [np.zeros((332, 500, 1), np.uint8), np.zeros((500, 332, 1), np.uint8)]
    results = run_op(fn.resize, images, match=PILLOW, **arguments)
    assert [result.shape[:2] for result in results] == [expected, expected[::-1]]


@each_filter
def test_a_random_window_is_cut_out_first(device, interp):
    rng = np.random.default_rng(4)
    images = [noise(rng, *rng.integers(20, 60, 2), 3) for _ in range(6)]
    places = [np.dstack(np.indices(image.shape[:2])).astype(np.uint8) for image in images]
    shared = {"device": device, "match": PILLOW, "seed": 5}
    windows = run_op(fn.random_resized_crop, places, size=64, interp_type=types.INTERP_NN, **shared)
    results = run_op(fn.random_resized_crop, images, size=(19, 24), interp_type=interp, **shared)
    expected = []
    for image, window in zip(images, windows):
        (top, left), (bottom, right) = window[0, 0], window[-1, -1]
        expected.append(by_pillow(image[top : bottom + 1, left : right + 1], (19, 24), interp))
    assert_equal(results, expected)


@each_filter
@pytest.mark.parametrize("size", [(40, 44), (25, 110)])
def test_decoding_resizing_and_cropping_in_one_step(device, interp, size):
    file = io.BytesIO()
    Image.fromarray(noise(np.random.default_rng(6), 120, 130, 3)).save(file, "JPEG")

    def evaluate(files):
        images = fn.decoders.image(files, device="mixed" if device == "gpu" else "cpu")
        images = fn.resize(images, size=size, interp_type=interp, match=PILLOW)
        return fn.crop_mirror_normalize(images, crop=(14, 17), rounding="half_even", mirror=1)

    resized = by_pillow(np.array(Image.open(file)), size, interp)
    top, left = round((size[0] - 14) / 2), round((size[1] - 17) / 2)
    expected = resized[top : top + 14, left : left + 17][:, ::-1].transpose(2, 0, 1)
    assert_equal(run_op(evaluate, [np.frombuffer(file.getvalue(), np.uint8)]), [expected])


@pytest.mark.parametrize(
    ("shape", "arguments", "message"),
    [
        ((4, 4, 3), {"antialias": False}, "always antialiases"),
        ((4, 4, 3), {"min_filter": types.INTERP_NN}, "one filter"),
        ((4, 4, 3), {"interp_type": types.INTERP_GAUSSIAN}, "no filter like"),
        ((4, 4, 3), {"subpixel_scale": True}, "no `subpixel_scale`"),
        ((4, 4, 3), {"dtype": types.FLOAT}, "uint8 to uint8"),
        ((4, 4, 3), {"size": -2}, "neither flips"),
        ((4, 4, 3), {"roi_start": 0, "roi_end": 5}, "outside the input"),
        ((4, 4, 5), {}, "4 channels"),
        ((1, 4, 4, 4, 3), {}, "volume"),
    ],
)
def test_what_pillow_lacks_is_refused(shape, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(fn.resize, [np.zeros(shape, np.uint8)], **{"size": 2, "match": PILLOW, **arguments})
