"""Arrays for frameworks that have no plugin, and frameworks side by side."""

import subprocess
import sys

import numpy as np
import pytest

from headrace import fn
from support.pipelines import make_pipeline

NUMBERS = np.arange(6, dtype=np.float32).reshape(2, 3)


def doubled(array, device):
    pipeline = make_pipeline(lambda: 2 * fn.external_source(name="x", device=device))
    return pipeline.run(x=array)[0].as_tensor()


def test_numpy_shares_memory_through_dlpack():
    tensor = doubled(NUMBERS, "cpu")
    array = np.from_dlpack(tensor)
    assert array.ctypes.data == tensor.data_ptr()
    del tensor
    assert np.array_equal(array, 2 * NUMBERS)


def test_cupy_shares_memory_through_dlpack(real_gpu):
    cupy = pytest.importorskip("cupy")
    tensor = doubled(cupy.asarray(NUMBERS), real_gpu)
    array = cupy.from_dlpack(tensor)
    assert array.data.ptr == tensor.data_ptr()
    del tensor
    assert np.array_equal(array.get(), 2 * NUMBERS)


def test_headrace_imports_no_framework_and_may_come_after_them():
    """The other tests import it first."""
    pytest.importorskip("jax")
    pytest.importorskip("paddle")
    alone = "import sys, headrace; assert not {'jax', 'paddle', 'torch'} & set(sys.modules)"
    last = """
import paddle, jax
from headrace import fn, pipeline_def
from headrace.plugin import jax as for_jax, paddle as for_paddle
ones = pipeline_def(lambda: fn.ones(shape=[2]), batch_size=3)
assert next(for_jax.DALIGenericIterator(ones(), ["x"]))["x"].sum() == 6
assert next(for_paddle.DALIGenericIterator(ones(), ["x"]))[0]["x"].shape() == [3, 2]
"""
    for program in (alone, last):
        subprocess.run([sys.executable, "-c", program], check=True)
