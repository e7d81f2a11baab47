"""The GPU's optical flow engine."""

import ctypes.util

import numpy as np
import pytest

import headrace
from headrace import types
from support.flow import estimate, moving_clip

STEP = (3, -2)


def assert_moves(vectors, step):
    errors = np.abs(vectors[:, 4:-4, 4:-4] + step)  # they lead back
    assert np.quantile(errors, 0.9) < 0.5, np.median(vectors, axis=(1, 2))


@pytest.mark.parametrize(
    "arguments", [{}, {"preset": 1.0}, {"output_grid": 1, "enable_temporal_hints": True}]
)
def test_it_finds_the_motion_of_each_clip_in_each_batch(real_gpu, arguments):
    clips = [moving_clip(), moving_clip(2, 256, 200, (-5, 1))]
    results = estimate(headrace, clips, batches=5, **arguments)
    grid = arguments.get("output_grid", 4)
    assert results[0].shape == (3, -(-190 // grid), -(-258 // grid), 2)
    assert_moves(results[0], STEP)
    assert_moves(results[1], (-5, 1))
    for index, result in enumerate(results):
        np.testing.assert_array_equal(result, results[index % 2])


def test_other_colour_types(real_gpu):
    clip = moving_clip()
    (expected,) = estimate(headrace, [clip])
    (reversed_channels,) = estimate(headrace, [clip[..., ::-1].copy()], image_type=types.BGR)
    np.testing.assert_array_equal(reversed_channels, expected)
    assert_moves(estimate(headrace, [clip[..., :1].copy()], image_type=types.GRAY)[0], STEP)


def test_hints_for_each_pixel_and_for_each_square_agree(real_gpu):
    results = [
        estimate(
            headrace,
            [moving_clip()],
            [np.full((3, *shape, 2), np.negative(STEP), np.float32)],
            enable_external_hints=True,
        )[0]
        for shape in ((190, 258), (48, 65))
    ]
    assert_moves(results[0], STEP)
    np.testing.assert_array_equal(*results)


def test_one_frame_is_refused(real_gpu):
    with pytest.raises(RuntimeError, match="two frames or more"):
        estimate(headrace, [moving_clip(1)])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"enable_external_hints": True}, "a second input"), ({"output_grid": 3}, "powers of two")],
)
def test_wrong_arguments(gpu, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        estimate(headrace, [moving_clip()], **arguments)


@pytest.mark.skipif(bool(ctypes.util.find_library("nvidia-opticalflow")), reason="it is installed")
def test_a_missing_library_is_named(gpu):
    with pytest.raises(RuntimeError, match=r"optical_flow: .*libnvidia-opticalflow"):
        estimate(headrace, [moving_clip()])
