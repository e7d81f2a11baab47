"""JAX gets the bytes that C gets, and the loader's batches."""

import pytest

from support import handover

jax = pytest.importorskip("jax")

from headrace.plugin.jax import DALIGenericIterator  # noqa: E402


@pytest.fixture(params=["cpu", "gpu"])
def place(request):
    """JAX cannot read the emulator's memory."""
    return request.getfixturevalue("real_gpu") if request.param == "gpu" else "cpu"


def test_one_seed_gives_the_bytes_of_c(tmp_path, place):
    def iterate(pipeline):
        return (batch.values() for batch in DALIGenericIterator(pipeline, ["images", "labels"]))

    handover.check_bytes_equal_those_of_c(tmp_path, place, iterate)


def test_the_loader(place):
    images, *_ = handover.check_loader("jax", jax.Array, place)
    assert [device.platform for device in images.devices()] == [place]


def test_jax_may_be_imported_first():
    handover.check_imported_first("jax")
