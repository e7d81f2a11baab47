import math
from fractions import Fraction

import numpy as np
import pytest

from headrace import fn, types
from support import run_op
from support.pixels import DALI_TYPES, assert_same, noise, type_of


def edge_values(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "f":
        sizes = [0, 0.25, 0.5, 1.5, 2.5, 127.5, 254.5, 255.5, 32767.5, 65504, 3e9, 1e19, 1e30]
        sizes = [size for size in sizes if size <= float(np.finfo(dtype).max)] + [math.inf]
        return np.array(sizes + [-size for size in sizes], dtype)
    limits = np.iinfo(dtype)
    powers = [sign * 2**bits for bits in (0, 7, 8, 15, 16, 31, 32, 53, 63, 64) for sign in (1, -1)]
    values = [power + step for power in powers for step in (-1, 0, 1)]
    return np.array([value for value in values if limits.min <= value <= limits.max], dtype)


def nearest_integer(value, limits):
    if not limits.min < value < limits.max:
        return limits.max if value > 0 else limits.min
    magnitude = math.floor(abs(Fraction(value)) + Fraction(1, 2))
    return magnitude if value >= 0 else -magnitude


def model(values, dtype):
    if dtype.kind in "iu":
        return np.array([nearest_integer(v, np.iinfo(dtype)) for v in values.tolist()], dtype)
    if dtype.kind == "b":
        return np.abs(values.astype(np.float64)) >= 0.5
    with np.errstate(over="ignore"):
        return values.astype(dtype)


@pytest.mark.parametrize("source", DALI_TYPES, ids=str)
def test_every_pair_of_types_rounds_and_saturates(device, source):
    values = edge_values(source)
    for target, dtype in DALI_TYPES.items():
        result = run_op(fn.cast, [values], device=device, dtype=dtype)
        assert_same(result, [model(values, target)])


@pytest.mark.parametrize("target", [np.uint8, np.int8, np.int32, np.uint64])
def test_nan_gives_zero(device, target):
    result = run_op(fn.cast, [np.float32([np.nan])], device=device, dtype=type_of(target))
    assert_same(result, [np.zeros(1, target)])


def test_every_float16_survives_a_round_trip(device):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    halves = halves[~np.isnan(halves)]
    [floats] = run_op(fn.cast, [halves], device=device, dtype=types.FLOAT)
    assert_same([floats], [halves.astype(np.float32)])
    assert_same(run_op(fn.cast, [floats], device=device, dtype=types.FLOAT16), [halves])


def test_ragged_and_empty_samples(device):
    batch = noise((3, 5), (0, 4), (100, 90), (1, 1))
    result = run_op(fn.cast, batch, device=device, dtype=types.INT16)
    assert_same(result, [sample.astype(np.int16) for sample in batch])


def test_scalars(device):
    result = run_op(fn.cast, [np.array(2.5, np.float32)], device=device, dtype=types.INT32)
    assert_same(result, [np.array(3, np.int32)])
