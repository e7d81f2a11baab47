"""The windows of the random crops, read off images whose pixels hold their own coordinates."""

import io

import numpy as np
import pytest
from PIL import Image

from headrace import fn
from support import run_op


def draw_windows(height, width, count, **arguments):
    """Gives four arrays: the windows' tops, lefts, heights and widths."""
    y, x = np.mgrid[:height, :width].astype(np.uint8)
    file = io.BytesIO()
    Image.fromarray(np.dstack([y, x, x])).save(file, "PNG")
    files = [np.frombuffer(file.getvalue(), np.uint8)] * count
    crops = run_op(fn.decoders.image_random_crop, files, **arguments)
    return np.array([(*crop[0, 0, :2], *crop.shape[:2]) for crop in crops], np.int64).T


def assert_uniform(values, low, high):
    quantiles = np.linspace(0.1, 0.9, 9)
    found = (np.quantile(values, quantiles) - low) / (high - low)
    np.testing.assert_allclose(found, quantiles, atol=0.06)


def test_area_log_ratio_and_position_are_uniform():
    side = 120
    top, left, height, width = draw_windows(
        side, side, 1000, random_area=(0.1, 0.4), random_aspect_ratio=(0.5, 2)
    )
    assert_uniform(height * width / side**2, 0.1, 0.4)
    assert_uniform(np.log(width / height), np.log(0.5), np.log(2))
    assert_uniform(top / (side - height), 0, 1)
    assert_uniform(left / (side - width), 0, 1)


def test_every_position_is_reached():
    top, left, _, _ = draw_windows(4, 4, 200, random_area=0.25, random_aspect_ratio=1)
    assert set(zip(top, left)) == {(y, x) for y in range(3) for x in range(3)}


def test_the_largest_window_is_placed_at_random_when_none_fits():
    _, left, height, width = draw_windows(10, 250, 300)
    assert set(zip(height, width)) == {(10, 13)}
    assert np.ptp(left) > 200


def test_a_single_pixel():
    assert draw_windows(1, 1, 1).ravel().tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(
    "arguments",
    [
        {"random_area": (0.5, 0.1)},
        {"random_area": (0.1, 0.2, 0.3)},
        {"random_aspect_ratio": (0, 1)},
        {"random_aspect_ratio": (1, np.inf)},
        {"num_attempts": -1},
    ],
    ids=str,
)
def test_bad_ranges_are_refused(arguments):
    with pytest.raises((RuntimeError, ValueError), match=next(iter(arguments))):
        draw_windows(4, 4, 1, **arguments)
