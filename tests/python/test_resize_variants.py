"""What resize_crop_mirror and tensor_resize do where DALI cannot be the reference."""

import numpy as np
import pytest

from headrace import fn
from support import PerSample, run_op

RNG = np.random.default_rng(0)


def test_mirror_finds_its_axes_in_any_layout(device):
    clip = RNG.random((2, 3, 8, 10), np.float32)
    arguments = {"device": device, "layout": "FCHW", "size": (16, 20), "crop": (6, 9)}
    mirror = PerSample([0, 1, 2])
    plain, across, down = run_op(fn.resize_crop_mirror, [clip] * 3, mirror=mirror, **arguments)
    np.testing.assert_allclose(across, plain[..., ::-1], atol=1e-5)
    np.testing.assert_allclose(down, plain[..., ::-1, :], atol=1e-5)


@pytest.mark.parametrize("mode", ["default", "not_larger", "not_smaller"])
def test_tensor_resize_treats_each_sample_and_only_the_chosen_axes(device, mode):
    images = [RNG.integers(0, 256, shape, np.uint8) for shape in [(10, 20, 3), (31, 7, 3)]]
    shared = {"device": device, "layout": "HWC", "mode": mode}
    results = run_op(fn.experimental.tensor_resize, images, sizes=(5, 9), axes=(-2, 0), **shared)
    for result, expected in zip(results, run_op(fn.resize, images, size=(9, 5), **shared)):
        np.testing.assert_array_equal(result, expected)


def test_tensor_resize_may_change_nothing(device):
    batch = [RNG.random((2, 3), np.float32), np.zeros((0, 3), np.float32)]
    for result, sample in zip(
        run_op(fn.experimental.tensor_resize, batch, device=device, scales=1), batch
    ):
        np.testing.assert_array_equal(result, sample)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "exactly one of"),
        ({"scales": 2}, "within 3 neighbouring"),
        ({"scales": (2, 2)}, "scales"),
        ({"scales": 2, "mode": "not_larger"}, "cannot go with"),
        ({"sizes": 2, "axes": 4}, "axes"),
    ],
)
def test_tensor_resize_refuses_mistakes(arguments, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(fn.experimental.tensor_resize, [np.zeros((2, 2, 2, 2), np.float32)], **arguments)
