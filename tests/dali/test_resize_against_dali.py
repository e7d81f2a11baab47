"""resize and random_resized_crop against DALI's CPU operators."""

import numpy as np
import pytest

import headrace
from support import PerSample, run_op
from support.resampling import FILTERS, assert_close, interp, noise

dali = pytest.importorskip("nvidia.dali")

SHAPES = [(37, 50, 3), (100, 61, 3), (64, 96, 1), (333, 500, 3), (5, 200, 4), (1, 1, 3), (9, 7, 6)]
IMAGES = noise(1, *SHAPES)
FILTER_ARGUMENTS = ("interp_type", "min_filter", "mag_filter")


def run(library, operator, batch, arguments):
    """Filters and `dtype` are given by name, as each library has its own constants."""
    own = dict(arguments)
    for name in FILTER_ARGUMENTS:
        if isinstance(own.get(name), str):
            own[name] = interp(library, own[name])
    if "dtype" in own:
        own["dtype"] = getattr(library.types, own["dtype"])
    return run_op(getattr(library.fn, operator), batch, **own)


def compare(batch, operator="resize", layout="HWC", **arguments):
    arguments["layout"] = layout
    results = [run(library, operator, batch, arguments) for library in (headrace, dali)]
    for ours, theirs in zip(*results):
        assert ours.dtype == theirs.dtype
        assert_close(ours, theirs, 0.255 if ours.dtype == np.float32 else 1)


@pytest.mark.parametrize("dtype", ["UINT8", "FLOAT"])
@pytest.mark.parametrize("antialias", [True, False])
@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("size", [(32, 48), (30, 150), (224, 224), (3, 2), (-20, 25), (64, -96)])
def test_filters(size, name, antialias, dtype):
    compare(IMAGES, size=size, interp_type=name, antialias=antialias, dtype=dtype)


@pytest.mark.parametrize("subpixel_scale", [True, False])
@pytest.mark.parametrize(
    "arguments",
    [
        {"size": 40},
        {"size": (20.4, 30.5)},
        {"size": (0, 0)},
        {"size": (0, 33)},
        {"resize_x": 45},
        {"resize_y": -21},
        {"resize_x": 45, "resize_y": 0.3},
        {"resize_z": 4},
        {"resize_x": 45, "mode": "stretch"},
        {"resize_x": 90, "max_size": 60},
        {"size": (90, -80), "max_size": (70, 50), "mode": "stretch"},
        {"size": (40, 60), "mode": "not_larger"},
        {"size": (-40, 60), "mode": "not_smaller"},
        {"resize_x": 31, "mode": "not_smaller"},
        {"resize_shorter": 48},
        {"resize_shorter": -17},
        {"resize_shorter": 48, "max_size": 70},
        {"resize_shorter": 48, "max_size": (30, 70)},
        {"resize_longer": 77},
    ],
    ids=str,
)
def test_sizes(arguments, subpixel_scale):
    compare(IMAGES, subpixel_scale=subpixel_scale, **arguments)


@pytest.mark.parametrize("subpixel_scale", [True, False])
@pytest.mark.parametrize(
    "arguments",
    [
        {"size": 30, "roi_start": (2, 3.5), "roi_end": (30.25, 41)},
        {"resize_x": 30, "roi_start": (30, -8), "roi_end": (-4, 70)},
        {"size": -25, "roi_start": (0.9, 0.1), "roi_end": (0.2, 0.8), "roi_relative": True},
        {"size": (0, 0), "roi_start": (20, 20), "roi_end": (3, 31.5)},
        {"size": 6, "roi_start": 0.5, "roi_end": 0.5, "roi_relative": True},
    ],
    ids=str,
)
def test_regions(arguments, subpixel_scale):
    # DALI crashes on a region that misses the image, so the tiny ones are left out.
    compare(IMAGES[:4], subpixel_scale=subpixel_scale, **arguments)


@pytest.mark.parametrize("name", FILTERS)
def test_filters_on_a_region(name):
    # No centre falls on a pixel's edge: in a region, DALI may break such a tie the other way.
    region = {"roi_start": (0.1357, 0.7123), "roi_end": (0.9211, 0.1789), "roi_relative": True}
    compare(IMAGES, size=(29, 41), interp_type=name, **region)


@pytest.mark.parametrize(
    "filters",
    [
        {"min_filter": "CUBIC"},
        {"mag_filter": "LANCZOS3"},
        {"min_filter": "NN", "mag_filter": "GAUSSIAN"},
        {"min_filter": "LANCZOS3", "interp_type": "NN"},
        {"mag_filter": "LINEAR", "interp_type": "CUBIC"},
    ],
    ids=str,
)
def test_filter_for_each_direction(filters):
    compare(IMAGES, size=(64, 59), **filters)


def test_arguments_for_each_sample():
    rng = np.random.default_rng(2)
    count = len(IMAGES)
    compare(
        IMAGES,
        size=PerSample(rng.uniform(5, 80, (count, 2)).astype(np.float32)),
        roi_start=PerSample(rng.uniform(0, 0.4, (count, 2)).astype(np.float32)),
        roi_end=PerSample(rng.uniform(0.6, 1, (count, 2)).astype(np.float32)),
        roi_relative=True,
    )


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.uint16, np.float32])
@pytest.mark.parametrize(
    ("layout", "shape"),
    [
        (None, (20, 30, 3)),
        (None, (2, 20, 30, 3)),
        (None, (2, 9, 10, 11, 2)),
        ("CHW", (3, 20, 30)),
        ("FHWC", (4, 20, 30, 3)),
        ("FCHW", (2, 3, 20, 30)),
        ("CFHW", (3, 2, 20, 30)),
        ("DHWC", (12, 20, 30, 2)),
        ("CDHW", (2, 12, 20, 30)),
        ("FCDHW", (2, 2, 7, 10, 30)),
    ],
)
def test_layouts_and_types(layout, shape, dtype):
    batch = noise(3, shape, dtype=dtype)
    compare(batch, layout=layout, resize_x=17, resize_y=26)
    compare(batch, layout=layout, resize_shorter=15, interp_type="CUBIC")
    compare(batch, layout=layout, size=9, interp_type="NN")


@pytest.mark.parametrize(("layout", "shape"), [("FHWC", (2, 9, 8, 3)), ("CDHW", (1, 4, 5, 6))])
def test_save_attrs(layout, shape):
    arguments = {"layout": layout, "size": 4, "save_attrs": True}
    (_, ours), (_, theirs) = (
        run(library, "resize", noise(4, shape), arguments) for library in (headrace, dali)
    )
    assert ours[0].dtype == theirs[0].dtype
    assert ours[0].tolist() == theirs[0].tolist()


@pytest.mark.parametrize("name", FILTERS)
def test_random_resized_crop_with_one_possible_window(name):
    whole = {"random_area": (1, 1), "random_aspect_ratio": (1.5, 1.5)}
    batch = noise(5, (40, 60, 3), (10, 15, 1))
    compare(batch, "random_resized_crop", size=(23, 31), interp_type=name, **whole)
