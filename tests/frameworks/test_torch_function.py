"""User code that takes and gives PyTorch's tensors."""

import numpy as np
import pytest
import torch

from headrace import fn
from headrace.plugin import pytorch
from support import run_op, to_arrays
from support.pipelines import make_pipeline

DATA = [np.arange(6, dtype=np.float32).reshape(2, 3), np.ones((1, 4), np.float32)]


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def torch_device(request):
    return request.getfixturevalue("real_gpu") if request.param == "gpu" else "cpu"


def listed(arrays):
    return [array.tolist() for array in arrays]


def test_per_sample(torch_device):
    def function(sample):
        assert sample.is_cuda == (torch_device == "gpu")
        weight = torch.ones(1, device=sample.device, requires_grad=True)
        return (sample * weight).T, sample.sum().long()

    operator = pytorch.fn.torch_python_function
    turned, sums = run_op(operator, DATA, function=function, num_outputs=2, device=torch_device)
    assert (listed(turned), listed(sums)) == (listed(each.T for each in DATA), [15, 4])


def test_the_class_with_whole_batches(torch_device):
    operator = pytorch.TorchPythonFunction(lambda batch: batch[::-1], batch_processing=True)
    assert listed(run_op(operator, DATA, device=torch_device)) == listed(DATA[::-1])


@pytest.mark.parametrize("no_copy", [False, True])
def test_an_external_source_of_strided_tensors(torch_device, no_copy):
    data = torch.arange(120, device={"gpu": "cuda"}.get(torch_device, "cpu")).reshape(2, 3, 4, 5)
    forms = [data, data.permute(0, 3, 1, 2), list(data[:, 1:, ::2])]
    pipeline = make_pipeline(
        lambda: fn.external_source(forms, device=torch_device, no_copy=no_copy)
    )
    for form in forms:
        assert listed(to_arrays(pipeline.run()[0])) == listed(form)
