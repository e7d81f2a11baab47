"""Fixtures for all Python tests.

A test's id says where it ran: "cpu", "gpu" for real hardware, or "gpu-emulated".
"""

import ctypes
import os
from pathlib import Path

import pytest

from headrace.backend import GetCUDADeviceCount

HAS_GPU = GetCUDADeviceCount() > 0
EMULATED = HAS_GPU and hasattr(ctypes.CDLL("libcuda.so.1"), "headrace_emulator")
GPU = pytest.param("gpu", id="gpu-emulated" if EMULATED else "gpu", marks=pytest.mark.gpu)
UNDER_TSAN = "libtsan" in os.environ.get("LD_PRELOAD", "")


def pytest_report_header():
    return f"headrace GPU: {'emulated' if EMULATED else 'real' if HAS_GPU else 'none'}"


def pytest_itemcollected(item):
    if "real_gpu" in item.fixturenames:
        item.add_marker(pytest.mark.gpu)


def _require_gpu(*, real):
    if HAS_GPU and not EMULATED:
        return
    if os.environ.get("HEADRACE_REQUIRE_GPU") == "1":
        pytest.fail("HEADRACE_REQUIRE_GPU is set, but there is no real GPU")
    if real or not EMULATED:
        pytest.skip("needs a real GPU" if real else "needs a GPU or the emulator")


@pytest.fixture(autouse=UNDER_TSAN)
def skip_at_a_fork(monkeypatch):
    monkeypatch.setattr(os, "fork", lambda: pytest.skip("TSan allows a forked child no threads"))


@pytest.fixture(params=["cpu", GPU])
def device(request):
    """Runs the test with "cpu", and again with "gpu"."""
    if request.param == "gpu":
        _require_gpu(real=False)
    return request.param


@pytest.fixture(params=[GPU])
def gpu(request):
    """Gives "gpu" where there is a GPU, real or emulated."""
    _require_gpu(real=False)
    return request.param


@pytest.fixture
def real_gpu():
    """Gives "gpu" where there is real hardware."""
    _require_gpu(real=True)
    return "gpu"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real-world files that HEADRACE_TEST_DATA names."""
    folder = os.environ.get("HEADRACE_TEST_DATA")
    if not folder:
        pytest.skip("HEADRACE_TEST_DATA is not set")
    return Path(folder)
