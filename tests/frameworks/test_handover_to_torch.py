"""PyTorch gets the bytes that C gets, and errors whole. So does CuPy."""

import pytest

from headrace import fn
from support import handover
from support.pipelines import make_pipeline

torch = pytest.importorskip("torch")

from headrace.plugin.pytorch import DALIClassificationIterator  # noqa: E402


@pytest.fixture(params=["cpu", "gpu"])
def place(request):
    """PyTorch cannot read the emulator's memory."""
    return request.getfixturevalue("real_gpu") if request.param == "gpu" else "cpu"


def to_numpy(tensor):
    return tensor.cpu().numpy()


def test_one_seed_gives_the_bytes_of_c(tmp_path, place):
    def iterate(pipeline):
        return (batch.values() for (batch,) in DALIClassificationIterator(pipeline))

    handover.check_bytes_equal_those_of_c(tmp_path, place, iterate, to_numpy)


def test_an_error_arrives_whole(tmp_path):
    def graph():
        files, labels = fn.readers.file(files=[tmp_path / "é.jpg"])
        return fn.decoders.image(files), labels

    (tmp_path / "é.jpg").write_bytes(b"damaged")
    with pytest.raises(RuntimeError, match=r"é\.jpg") as plain:
        make_pipeline(graph).run()
    with pytest.raises(RuntimeError) as raised:
        next(DALIClassificationIterator(make_pipeline(graph), prepare_first_batch=False))
    assert str(raised.value) == str(plain.value)


def test_the_loader(place):
    images, *_ = handover.check_loader("torch", torch.Tensor, place, to_numpy)
    assert images.is_cuda == (place == "gpu")


def test_the_loader_gives_cupy_arrays(real_gpu):
    cupy = pytest.importorskip("cupy")
    handover.check_loader("cupy", cupy.ndarray, real_gpu, cupy.asnumpy)


def test_torch_may_be_imported_first():
    handover.check_imported_first("torch")
