"""The normal, beta and discrete generators, batch_permutation, and noise."""

import collections
import math

import numpy as np
import pytest

from headrace import Pipeline, fn, types
from support import PerSample, run_op

DRAWS = 40_000


def assert_distribution(draws, cumulative):
    """Kolmogorov and Smirnov's test, which the right distribution fails once in a million."""
    points = np.quantile(draws, np.linspace(0.01, 0.99, 50), method="lower")
    distance = max(abs(np.mean(draws <= point) - cumulative(float(point))) for point in points)
    assert distance < 2.7 / math.sqrt(draws.size)


def normal(mean, stddev):
    return lambda x: (1 + math.erf((x - mean) / stddev / math.sqrt(2))) / 2


@pytest.mark.parametrize("dtype", [types.FLOAT, types.FLOAT64])
def test_normal(dtype):
    (draws,) = run_op(fn.random.normal, mean=3, stddev=2, shape=DRAWS, dtype=dtype)
    assert_distribution(draws, normal(3, 2))
    for neighbours in (draws.reshape(-1, 2).T, (draws.reshape(-1, 2).T - 3) ** 2):
        assert abs(np.corrcoef(neighbours)[0, 1]) < 0.03


@pytest.mark.parametrize(
    ("alpha", "beta", "cumulative"),
    [
        (1, 1, lambda x: x),
        (0.5, 0.5, lambda x: 2 / math.pi * math.asin(math.sqrt(x))),
        (0.05, 1, lambda x: x**0.05),
        (1, 30, lambda x: 1 - (1 - x) ** 30),
    ],
)
def test_beta(alpha, beta, cumulative):
    (draws,) = run_op(fn.random.beta, alpha=alpha, beta=beta, shape=DRAWS, dtype=types.FLOAT64)
    assert_distribution(draws, cumulative)


def test_tiny_beta_parameters_give_the_ends():
    (draws,) = run_op(fn.random.beta, alpha=1e-30, beta=1e-30, shape=100)
    assert set(draws) == {0, 1}


def test_choice(device):
    def choose():
        rows = np.arange(6, dtype=np.float32).reshape(3, 2)
        return [
            fn.random.choice(5, p=[0, 0.25, 0, 0.75, 0], shape=4000, device=device),
            fn.random.choice(rows, shape=(10, 5), device=device),
            fn.random.choice(10**9, shape=4000, device=device),
            fn.random.choice([7, 8], device=device),
        ]

    (weighted,), (rows,), (large,), (single,) = run_op(choose)
    assert set(weighted) == {1, 3}
    assert np.mean(weighted == 1) == pytest.approx(0.25, abs=0.03)
    assert rows.shape == (10, 5, 2)
    assert np.unique(rows.reshape(-1, 2), axis=0).tolist() == [[0, 1], [2, 3], [4, 5]]
    assert_distribution(large, lambda x: x / 10**9)
    assert (single.shape, int(single) in (7, 8)) == ((), True)


def permutations(batch_size, **arguments):
    with Pipeline(batch_size, 2, seed=0) as pipeline:
        pipeline.set_outputs(fn.batch_permutation(**arguments))
    return collections.Counter(tuple(pipeline.run()[0].as_array()) for _ in range(240))


@pytest.mark.parametrize(
    ("arguments", "outcomes"),
    [
        ({}, 6),
        ({"no_fixed_points": True}, 2),
        ({"allow_repetitions": True}, 27),
        ({"allow_repetitions": True, "no_fixed_points": True}, 8),
    ],
)
def test_batch_permutation(arguments, outcomes):
    counts = permutations(3, **arguments)
    assert len(counts) == outcomes
    for indices in counts:
        assert "allow_repetitions" in arguments or sorted(indices) == [0, 1, 2]
        assert "no_fixed_points" not in arguments or all(np.arange(3) != indices)
    assert set(permutations(1, **arguments)) == {(0,)}


def test_gaussian_noise():
    (floats,) = run_op(fn.noise.gaussian, [np.full(DRAWS, 5, np.float32)], mean=1, stddev=3)
    assert_distribution(floats, normal(6, 3))
    (pixels,) = run_op(fn.noise.gaussian, [np.full(DRAWS, 250, np.uint8)], stddev=10)
    assert_distribution(pixels, lambda x: 1 if x == 255 else normal(250, 10)(x + 0.5))


@pytest.mark.parametrize("mean", [0.3, 7, 24, 24.5, 900])
def test_shot_noise(mean):
    def poisson(most):
        counts = range(int(most) + 1)
        return sum(math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in counts)

    (result,) = run_op(fn.noise.shot, [np.full(DRAWS, 2 * mean, np.float32)], factor=2)
    assert_distribution(result / 2, poisson)


def test_shot_noise_at_its_limits(device):
    values = np.float32([0, -5, np.inf, np.nan, 1e30])
    noisy, same = run_op(fn.noise.shot, [values] * 2, factor=PerSample([1.0, 0.0]), device=device)
    np.testing.assert_allclose(noisy, [0, 0, *values[2:]], rtol=1e-6)
    np.testing.assert_array_equal(same, values)


@pytest.mark.parametrize(("layout", "axis"), [("HWC", 2), ("CHW", 0), ("", 2)])
def test_salt_and_pepper_take_whole_pixels(layout, axis, device):
    image = np.moveaxis(np.full((80, 70, 3), 9, np.uint8), 2, axis)
    arguments = {"prob": 0.4, "salt_vs_pepper": 0.25, "layout": layout or None, "device": device}
    (result,) = run_op(fn.noise.salt_and_pepper, [image], **arguments)
    assert not np.ptp(result, axis).any()
    shares = [np.mean(result == value) for value in (255, 0, 9)]
    assert shares == pytest.approx([0.1, 0.3, 0.6], abs=0.02)
    (result,) = run_op(fn.noise.salt_and_pepper, [image], per_channel=True, **arguments)
    assert np.ptp(result, axis).any()


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.int16, np.float64])
def test_both_devices_draw_the_same_bits(dtype, gpu):
    def draw_all(x):
        typed = {"dtype": types.to_dali_type(np.dtype(dtype))}
        return [
            fn.random.uniform(x, range=(0, 100), **typed),
            fn.random.uniform(x, values=(1, 5, 9), **typed),
            fn.random.coin_flip(x, **typed),
            fn.random.normal(x, stddev=30, **typed),
            fn.random.beta(x, alpha=0.4, beta=3),
            fn.noise.gaussian(x, stddev=9),
            fn.noise.shot(x, factor=3),
            fn.noise.salt_and_pepper(x, salt_val=77),
        ]

    rng = np.random.default_rng(0)
    samples = [rng.uniform(0, 255, shape).astype(dtype) for shape in [(41, 37, 3), (1, 1, 1)]]
    on_cpu, on_gpu = (run_op(draw_all, samples, device=device) for device in ("cpu", "gpu"))
    for ones, others in zip(on_cpu, on_gpu):
        assert [each.tobytes() for each in ones] == [each.tobytes() for each in others]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fn.random.beta(alpha=0), "positive"),
        (lambda: fn.random.beta(beta=fn.random.uniform(range=(-2, -1))), "positive"),
        (lambda: fn.random.beta(dtype=types.INT32), "float type"),
        (lambda: fn.random.choice(0), "at least one"),
        (lambda: fn.random.choice(2.5), "cannot be float"),
        (lambda: fn.random.choice(3, p=[0.5, 0.5]), "2 chances for 3 items"),
        (lambda: fn.random.choice(2, p=[0.2, 0.2]), "add up to 1"),
        (lambda: fn.random.choice(np.ones((2, 2, 2)), shape=[1] * 7), "9 axes"),
    ],
)
def test_bad_arguments(make, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(make)
