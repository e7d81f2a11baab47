"""The reductions and normalize, against NumPy."""

import itertools

import numpy as np
import pytest

from headrace import fn, types
from support import PerSample, run_op

MODELS = {
    "sum": np.sum,
    "min": np.min,
    "max": np.max,
    "mean": np.mean,
    "mean_square": lambda x, axis: np.mean(x * x, axis),
    "rms": lambda x, axis: np.sqrt(np.mean(x * x, axis)),
}
ALL_AXES = [axes for count in range(4) for axes in itertools.combinations(range(3), count)]


def noise(dtype, *shapes):
    rng = np.random.default_rng(0)
    return [rng.uniform(0, 120, shape).astype(dtype) for shape in shapes]


def assert_close(actual, expected, **tolerance):
    assert [each.shape for each in actual] == [np.shape(each) for each in expected]
    for one, other in zip(actual, expected):
        np.testing.assert_allclose(one, other, **{"rtol": 1e-6, **tolerance})


def standardised(x, axes=None, mean=None, ddof=0, epsilon=0):
    x = x.astype(np.float64)
    centred = x - (x.mean(axes, keepdims=True) if mean is None else mean)
    squares = (centred**2).sum(axes, keepdims=True)
    return centred / np.sqrt(squares / (x.size / squares.size - ddof) + epsilon)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.int16])
@pytest.mark.parametrize("axes", ALL_AXES)
def test_every_choice_of_axes(axes, dtype, device):
    def reduce_all(x):
        mean = fn.reductions.mean(x, axes=axes)
        spreads = [f(x, mean, axes=axes) for f in (fn.reductions.variance, fn.reductions.std_dev)]
        return [*(getattr(fn.reductions, name)(x, axes=axes) for name in MODELS), *spreads]

    samples = noise(dtype, (5, 37, 3), (1, 1, 1), (9, 2, 70))
    results = run_op(reduce_all, samples, device=device)
    for result, model in zip(results, [*MODELS.values(), np.var, np.std]):
        assert_close(result, [model(x.astype(np.float64), axes) for x in samples], atol=1e-4)


@pytest.mark.parametrize("axes", [None, (0, 1), (0,), (0, 2)])
def test_large_samples_of_bytes_are_summed_exactly(axes, device):
    samples = noise(np.uint8, (300, 200, 3))
    (total,) = run_op(fn.reductions.sum, samples, axes=axes, device=device)
    assert total.dtype == np.uint64
    np.testing.assert_array_equal(total, samples[0].sum(axes))


@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_wide_integers_keep_their_low_bits(dtype, device):
    limits = np.iinfo(dtype)
    values = np.array([limits.max - 1, limits.min + 1, 5, limits.max - 2], dtype)
    for name in ("min", "max", "sum"):
        (result,) = run_op(getattr(fn.reductions, name), [values], device=device)
        assert (result.dtype, result) == (dtype, MODELS[name](values))


def test_nan_and_empty_samples(device):
    samples = [np.float32([np.nan, 2, -1]), np.zeros(0, np.float32)]
    limit = np.finfo(np.float32).max
    assert run_op(fn.reductions.max, samples, device=device) == [2, -limit]
    assert run_op(fn.reductions.min, samples, device=device) == [-1, limit]
    assert np.isnan(run_op(fn.reductions.mean, samples, device=device)).all()
    assert run_op(fn.normalize, samples, device=device)[1].shape == (0,)


def test_a_mean_may_be_a_scalar_or_keep_its_axes(device):
    def variances(x):
        kept = fn.reductions.mean(x, axis_names="W", keep_dims=True)
        return [fn.reductions.variance(x, mean, axes=-2, ddof=1) for mean in (kept, 0.0)]

    (x,) = noise(np.float32, (4, 6, 3))
    about_mean, about_zero = run_op(variances, [x], layout="HWC", device=device)
    assert_close(about_mean + about_zero, [x.var(1, ddof=1), (x * x).sum(1) / 5], rtol=1e-5)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.int16])
@pytest.mark.parametrize("axes", [None, (0, 1), (1,), (0, 2), (1, 2)])
def test_normalize(axes, dtype, device):
    samples = noise(dtype, (30, 41, 3), (6, 5, 7))
    arguments = {"ddof": 1, "epsilon": 2.0}
    results = run_op(fn.normalize, samples, axes=axes, scale=3, shift=1, device=device, **arguments)
    assert_close(results, [standardised(x, axes, **arguments) * 3 + 1 for x in samples], atol=1e-5)


def test_normalize_is_precise_far_from_zero(device):
    samples = [x / 100 + 10_000 for x in noise(np.float32, 5000)]
    assert_close(run_op(fn.normalize, samples, device=device), [standardised(*samples)], atol=2e-3)


def test_given_statistics_choose_the_axes(device):
    samples = noise(np.uint8, (4, 5, 3), (2, 7, 3))
    mean, stddev = np.float32([10, 20, 30]), np.float32([[[2, 4, 8]]])
    both = run_op(fn.normalize, samples, mean=mean, stddev=stddev, device=device)
    assert_close(both, [(x - mean) / stddev for x in samples])
    means = PerSample([mean, mean + 1])
    measured = run_op(fn.normalize, samples, mean=means, device=device)
    assert_close(measured, [standardised(x, (0, 1), m) for x, m in zip(samples, means)])
    scaled = run_op(fn.normalize, samples, stddev=3.0, epsilon=16.0, device=device)
    assert_close(scaled, [(x - x.mean()) / 5 for x in samples], atol=1e-5)


def test_a_constant_sample_becomes_the_shift(device):
    samples = [np.full((7, 9), 0.1, np.float32)]
    (result,) = run_op(fn.normalize, samples, shift=128, dtype=types.UINT8, device=device)
    assert result.dtype == np.uint8
    assert np.all(result == 128)


def test_normalize_over_the_batch(device):
    samples = noise(np.uint8, (40, 50, 3), (1, 1, 3), (0, 4, 3), (7, 2, 3))
    pixels = np.concatenate([x.reshape(-1, 3) for x in samples])
    results = run_op(fn.normalize, samples, batch=True, axes=(0, 1), device=device)
    assert_close(results, [(x - pixels.mean(0)) / pixels.std(0) for x in samples], atol=1e-5)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (fn.reductions.sum, {"axes": 2}, "names axis 2"),
        (fn.reductions.max, {"axes": (0, -2)}, "twice"),
        (fn.reductions.rms, {"axes": 0, "axis_names": "H"}, "not both"),
        (lambda x: fn.reductions.variance(x, [1.0, 2.0], axes=0), {}, r"mean has the shape \(2"),
        (fn.normalize, {"axis_names": "C"}, "layout"),
        (fn.normalize, {"axes": []}, "empty"),
        (fn.normalize, {"epsilon": -1}, "epsilon"),
        (fn.normalize, {"mean": np.ones(3), "axes": 1}, "`mean` has the shape"),
        (fn.normalize, {"stddev": np.ones(3), "batch": True}, "scalar constant"),
        (fn.normalize, {"axes": 1, "batch": True}, "sample 1 has"),
    ],
)
def test_bad_arguments(function, arguments, message, device):
    with pytest.raises(RuntimeError, match=message):
        run_op(function, noise(np.uint8, (2, 3), (4, 3)), layout="HW", device=device, **arguments)
