"""Samples of several tiles, at odd sizes and addresses, for the kernels with wide accesses."""

import numpy as np
import pytest

from headrace import fn, types
from support import PerSample, run_op
from support.conformance import random_values

UNITS = [np.uint8, np.int16, np.int32]
PLANES = [(1, 1), (3, 7), (131, 197), (0, 4), (2, 1), (64, 32), (5, 11)]


def noise(shapes, dtype=np.uint8, seed=0):
    rng = np.random.default_rng(seed)
    return [random_values(rng, shape, dtype) for shape in shapes]


def check(results, expected):
    assert len(results) == len(expected)
    for result, wanted in zip(results, expected):
        assert (result.shape, result.dtype) == (wanted.shape, wanted.dtype)
        np.testing.assert_array_equal(result, wanted)


@pytest.mark.parametrize(
    ("source", "dtype", "target"),
    [
        (np.uint8, types.FLOAT, np.float32),
        (np.uint8, types.FLOAT16, np.float16),
        (np.float32, types.UINT8, np.uint8),
        (np.float32, types.FLOAT16, np.float16),
    ],
)
def test_casts(device, source, dtype, target):
    batch = [sample.astype(source) for sample in noise(PLANES)]
    results = run_op(fn.cast, batch, device=device, dtype=dtype)
    check(results, [sample.astype(target) for sample in batch])


@pytest.mark.parametrize("dtype", UNITS)
@pytest.mark.parametrize("channels", [(1, 1), (1, 1, 1), (3, 1), (1, 0, 2)])
def test_joined_channels(device, dtype, channels):
    inputs = [
        noise([(*plane, count) for plane in PLANES], dtype, seed)
        for seed, count in enumerate(channels)
    ]
    results = run_op(fn.cat, *inputs, device=device, axis=2)
    check(results, [np.concatenate(parts, axis=2) for parts in zip(*inputs)])


@pytest.mark.parametrize("dtype", UNITS)
def test_split_reversed_and_picked_channels(device, dtype):
    batch = noise([(*plane, 3) for plane in PLANES], dtype)
    planar, backwards, green = run_op(
        lambda x: [fn.transpose(x, perm=[2, 0, 1]), x[:, :, ::-1], x[:, :, 1]], batch, device=device
    )
    check(planar, [sample.transpose(2, 0, 1) for sample in batch])
    check(backwards, [sample[:, :, ::-1] for sample in batch])
    check(green, [sample[:, :, 1] for sample in batch])


def test_stacks(device):
    inputs = [noise([(*plane, 3) for plane in PLANES], seed=seed) for seed in range(3)]
    check(run_op(fn.stack, *inputs, device=device), [np.stack(parts) for parts in zip(*inputs)])


def test_transposed_matrices(device):
    batch = noise([(80, 301), (129, 33), (16, 16), (32, 128)], np.int32)
    check(run_op(fn.transpose, batch, device=device, perm=[1, 0]), [sample.T for sample in batch])


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int64])
def test_padded_windows_of_volumes(device, dtype):
    (volume,) = noise([(2, 13, 37, 41)], dtype)
    starts = [
        (-3, -5, -7),
        (0, 0, 0),
        (9, 11, 13),
        (1, -2, 3),
        (0, 0, 41),
        (-11, 0, 0),
        (2, 3, -34),
    ]
    window = {"start": PerSample(starts), "shape": [11, 33, 35], "axes": [1, 2, 3]}
    batch = [volume] * len(starts)
    results = run_op(
        fn.slice, batch, device=device, out_of_bounds_policy="pad", fill_values=77, **window
    )
    margin = 40
    padded = np.pad(volume, [(0, 0), *[(margin, margin)] * 3], constant_values=77)
    corners = np.add(starts, margin)
    check(results, [padded[:, z : z + 11, y : y + 33, x : x + 35] for z, y, x in corners])


@pytest.mark.parametrize("dtype", UNITS)
def test_erased_rectangles(device, dtype):
    batch = noise([(*plane, 3) for plane in PLANES], dtype)
    box = {"anchor": [2, 3], "shape": [71, 45], "fill_value": [1, 2, 3]}
    expected = [sample.copy() for sample in batch]
    for sample in expected:
        sample[2:73, 3:48] = [1, 2, 3]
    check(run_op(fn.erase, batch, device=device, layout="HWC", **box), expected)


@pytest.mark.parametrize("dtype", [np.uint8, np.int32])
@pytest.mark.parametrize("classes", [2, 3, 4, 7, 1100])
def test_one_hot_codes(device, dtype, classes):
    rng = np.random.default_rng(0)
    counts = [20001 // classes, 4, 1, 3, 2, 6]
    batch = [rng.integers(-1, classes + 2, count).astype(dtype) for count in counts]
    results = run_op(fn.one_hot, batch, device=device, num_classes=classes)
    check(results, [(keys[:, None] == np.arange(classes)).astype(np.float32) for keys in batch])
