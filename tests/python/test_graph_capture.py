"""A pipeline beside a framework that captures a CUDA graph, as torch.cuda.graph() does."""

import contextlib
import ctypes
from ctypes import byref, c_int, c_void_p

import numpy as np
import pytest

from headrace import fn, types
from support import to_arrays
from support.pipelines import make_pipeline

NON_BLOCKING = 1
GLOBAL_MODE = 0
DATA = np.arange(6, dtype=np.uint8)


@pytest.fixture
def driver(gpu):
    cuda = ctypes.CDLL("libcuda.so.1")
    context = c_void_p()
    assert cuda.cuDevicePrimaryCtxRetain(byref(context), 0) == 0
    assert cuda.cuCtxPushCurrent_v2(context) == 0
    yield cuda
    cuda.cuCtxPopCurrent_v2(byref(context))


@contextlib.contextmanager
def capturing(driver):
    stream, graph = c_void_p(), c_void_p()
    assert driver.cuStreamCreate(byref(stream), NON_BLOCKING) == 0
    assert driver.cuStreamBeginCapture_v2(stream, GLOBAL_MODE) == 0
    try:
        yield
    finally:
        result = driver.cuStreamEndCapture(stream, byref(graph))
        driver.cuStreamDestroy_v2(stream)
        if graph:
            driver.cuGraphDestroy(graph)
    assert result == 0


def test_a_pipeline_and_a_capture_leave_each_other_alone(driver):
    pipeline = make_pipeline(lambda: fn.cast(types.Constant(DATA).gpu(), dtype=types.FLOAT))
    with capturing(driver):
        batches = [pipeline.run()[0] for _ in range(6)]  # which are held, so each needs memory
    for batch in batches:
        np.testing.assert_array_equal(to_arrays(batch)[0], DATA)

    mode = c_int(GLOBAL_MODE)
    assert driver.cuThreadExchangeStreamCaptureMode(byref(mode)) == 0
    assert mode.value == GLOBAL_MODE
