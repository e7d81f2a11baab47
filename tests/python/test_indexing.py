"""Subscripts of nodes, against NumPy."""

import numpy as np
import pytest

from headrace import fn, newaxis, types
from support import run_op

VOLUME = np.arange(4 * 5 * 6, dtype=np.int16).reshape(4, 5, 6)


def random_item(rng):
    def bound():
        return None if rng.random() < 0.3 else int(rng.integers(-9, 9))

    kind = rng.integers(4)
    if kind == 0:
        return int(rng.integers(-4, 4))
    return newaxis if kind == 1 else slice(bound(), bound(), bound() or None)


def random_key(rng):
    items = [random_item(rng) for _ in range(rng.integers(4))]
    if rng.random() < 0.5:
        items.insert(rng.integers(len(items) + 1), Ellipsis)
    return tuple(items)


def test_subscripts_follow_numpy(device):
    rng = np.random.default_rng(0)
    keys = [random_key(rng) for _ in range(150)]
    results = run_op(lambda node: [node[key] for key in keys], [VOLUME], device=device)
    for key, (result,) in zip(keys, results):
        expected = VOLUME[tuple(None if item is newaxis else item for item in key)]
        assert result.shape == expected.shape, key
        np.testing.assert_array_equal(result, expected, str(key))


def test_numbers_of_any_kind_and_size(device):
    def index(node):
        return node[np.uint8(1), types.Constant(2) : 10**30, :: -(10**30)]

    (result,) = run_op(index, [VOLUME], device=device)
    np.testing.assert_array_equal(result, VOLUME[1, 2:, -1:])


def test_each_sample_has_its_own_indices(device):
    steps = [np.array(step, np.int64) for step in (2, -1)]
    results = run_op(lambda x, step: x[step, ..., ::step], [VOLUME] * 2, steps, device=device)
    for result, step in zip(results, steps):
        np.testing.assert_array_equal(result, VOLUME[step, ..., ::step])


def test_a_shape_can_index(device):
    (result,) = run_op(lambda node: node[: node.shape()[0] // 2], [VOLUME], device=device)
    np.testing.assert_array_equal(result, VOLUME[:2])


@pytest.mark.parametrize(
    ("key", "error", "message"),
    [
        (4, RuntimeError, "axis 0: the index 4 is outside an extent of 4"),
        ((..., -7), RuntimeError, "axis 2: the index -7"),
        (slice(None, None, 0), RuntimeError, "step cannot be 0"),
        ((0, 0, 0, 0), RuntimeError, "4 subscripts, but the input has 3 axes"),
        ((slice(None),) * 4, RuntimeError, "4 subscripts, but the input has 3 axes"),
        (1.0, TypeError, "must be an integer"),
        ([0, 1], TypeError, "must be an integer"),
        ((..., 0, ...), IndexError, "only one ellipsis"),
        ((newaxis("A"), newaxis), ValueError, "all new axes"),
    ],
)
def test_bad_subscripts(key, error, message):
    with pytest.raises(error, match=message):
        run_op(lambda node: node[key], [VOLUME])


def test_a_node_is_not_iterable():
    with pytest.raises(TypeError, match="not iterable"):
        list(fn.zeros(shape=[2]))
