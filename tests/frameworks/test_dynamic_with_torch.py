"""Dynamic mode takes and gives PyTorch's tensors."""

import pytest

from headrace.experimental import dynamic as ndd

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("place", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_a_round_trip(request, place):
    if place == "cuda":
        request.getfixturevalue("real_gpu")
        if not torch.cuda.is_available():
            pytest.skip("PyTorch has no CUDA")
    strided = torch.arange(12, device=place).reshape(3, 4).T
    batch = ndd.as_batch(strided, dtype=torch.float32) * 2
    assert batch.device == ndd.device(strided.device)
    assert torch.equal(batch.torch(), strided * 2.0)
    sample = batch.tensors[0]
    assert sample.torch().data_ptr() == batch.torch().data_ptr() != sample.torch(True).data_ptr()
