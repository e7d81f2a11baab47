"""A slow consumer on XLA's own stream finds every batch as it was made."""

import pytest

from support.stress import counting_pipeline, hold_and_drop

jax = pytest.importorskip("jax")

SLOW_SIDE = {"cpu": 128, "gpu": 4096}
SLOW_ROUNDS = 4


@jax.jit
def busy(matrix):
    for _ in range(SLOW_ROUNDS):
        matrix = jax.numpy.tanh(matrix @ matrix)
    return matrix


@jax.jit
def count_wrong(batch, number, zeros):
    """It depends on ``zeros``, so it runs only after they have been computed."""
    expected = jax.numpy.arange(batch.shape[1]) + number + zeros[0, 0].astype(batch.dtype)
    return (batch != expected).sum()


def stress(device):
    from headrace.plugin.jax import DALIGenericIterator

    iterator = DALIGenericIterator(counting_pipeline(device), ["x"])
    with jax.default_device(jax.devices(device)[0]):
        zeros = jax.numpy.zeros((SLOW_SIDE[device],) * 2)
        wrong = hold_and_drop(
            lambda: next(iterator)["x"], lambda batch, n: count_wrong(batch, n, busy(zeros))
        )
    assert {each.platform for each in wrong[0].devices()} == {device}
    assert sum(map(int, wrong)) == 0


def test_on_the_host():
    stress("cpu")


def test_on_the_gpu(real_gpu):
    stress(real_gpu)
