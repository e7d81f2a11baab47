"""random.coin_flip and random.uniform."""

import numpy as np
import pytest

from headrace import fn, types
from support import PerSample, run_op

DRAWS = 20_000
generators = pytest.mark.parametrize("generator", [fn.random.coin_flip, fn.random.uniform])


def assert_frequencies(draws, chances):
    values, counts = np.unique(draws, return_counts=True)
    assert values.tolist() == list(chances)
    np.testing.assert_allclose(counts / draws.size, list(chances.values()), atol=0.015)


def test_defaults(device):
    flips = np.array(run_op(fn.random.coin_flip, device=device, batch_size=200))
    assert (flips.dtype, flips.shape) == (np.int32, (200,))
    assert 70 < flips.sum() < 130
    numbers = np.array(run_op(fn.random.uniform, device=device, batch_size=200))
    assert (numbers.dtype, numbers.shape) == (np.float32, (200,))
    assert -1 <= numbers.min() < -0.9
    assert 0.9 < numbers.max() < 1


@pytest.mark.parametrize("dtype", [types.BOOL, types.UINT8, types.INT32, types.FLOAT])
def test_probability(dtype):
    (draws,) = run_op(fn.random.coin_flip, probability=0.2, shape=DRAWS, dtype=dtype)
    assert draws.dtype == types.to_numpy_type(dtype)
    assert_frequencies(draws, {0: 0.8, 1: 0.2})


def test_certain_flips(device):
    chances = PerSample([0.0, 1.0, -1.0, 2.0])
    draws = run_op(fn.random.coin_flip, probability=chances, shape=500, batch_size=4, device=device)
    assert [sample.mean() for sample in draws] == [0, 1, 0, 1]


@pytest.mark.parametrize("dtype", [types.FLOAT, types.FLOAT64])
def test_a_range_is_covered_evenly(dtype):
    (draws,) = run_op(fn.random.uniform, range=[-2, 2], shape=DRAWS, dtype=dtype)
    assert_frequencies(np.floor(draws), dict.fromkeys([-2, -1, 0, 1], 0.25))


def test_rounding_does_not_reach_the_open_end():
    (draws,) = run_op(fn.random.uniform, range=[2**24 - 2, 2**24], shape=100)
    assert set(draws) == {2**24 - 2, 2**24 - 1}


def test_integers_give_the_ends_half_weight():
    (draws,) = run_op(fn.random.uniform, range=[0, 3], shape=DRAWS, dtype=types.INT64)
    assert_frequencies(draws, {0: 1 / 6, 1: 1 / 3, 2: 1 / 3, 3: 1 / 6})


def test_values():
    (draws,) = run_op(fn.random.uniform, values=[0.5, 7, 7, 9], shape=DRAWS)
    assert_frequencies(draws, {0.5: 0.25, 7: 0.5, 9: 0.25})
    with pytest.warns(UserWarning, match="range has no effect"):
        assert run_op(fn.random.uniform, values=[5], range=[0, 1]) == [5]


def test_each_sample_has_its_own_range_or_values(device):
    settings = {"shape": 50, "batch_size": 2, "device": device}
    first, second = run_op(fn.random.uniform, range=PerSample([[0.0, 1.0], [5.0, 5.0]]), **settings)
    assert np.all((first >= 0) & (first < 1))
    assert np.all(second == 5)
    draws = run_op(fn.random.uniform, values=PerSample([[1.0], [2.0, 3.0]]), **settings)
    assert [set(sample) for sample in draws] == [{1}, {2, 3}]


@generators
def test_shapes(generator, device):
    shapes = [(2, 3), (0, 4), (1, 1)]
    given = run_op(generator, shape=PerSample(shapes), batch_size=3, device=device)
    lent = run_op(generator, [np.zeros(shape, np.uint8) for shape in shapes], device=device)
    assert [sample.shape for sample in given] == [sample.shape for sample in lent] == shapes
    assert run_op(generator, shape=[], device=device)[0].shape == ()


@generators
def test_only_seeds_decide_the_numbers(generator, device):
    def draw(device="cpu", **settings):
        draws = run_op(
            generator, shape=64, batch_size=5, device=device, pipeline_arguments=settings
        )
        return np.array(draws).tolist()

    numbers = draw(num_threads=1)
    assert draw(device, num_threads=4) == numbers
    assert numbers[0] != numbers[1]
    assert draw(seed=9) != numbers


@generators
def test_operators_differ_unless_they_share_a_seed(generator):
    def pair(**arguments):
        return run_op(lambda: [generator(shape=64, **arguments) for _ in range(2)])

    assert not np.array_equal(*pair())
    assert np.array_equal(*pair(seed=3))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"range": [3, 1]}, r"low to high, not \[3, 1\]"),
        ({"range": PerSample([[0.0, np.inf]])}, "finite"),
        ({"range": 3}, "needs 2 values"),
        ({"values": []}, "values is empty"),
        ({"values": PerSample([np.zeros(0, np.float32)])}, "values is empty"),
        ({"dtype": types.BOOL}, "coin_flip"),
        ({"shape": [-1]}, "shape"),
        ({"shape": PerSample([[-1]])}, "shape"),
        ({"shape": [1] * 9}, "9 axes"),
        ({"shape": PerSample([[1] * 9])}, "9 axes"),
        ({"shape": [2**30] * 3}, "limit"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(fn.random.uniform, **arguments)


@generators
def test_a_shape_comes_from_one_place(generator):
    with pytest.raises(RuntimeError, match="not both"):
        run_op(generator, [np.zeros(2)], shape=[2])
