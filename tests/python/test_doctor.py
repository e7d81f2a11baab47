"""`headrace doctor`, and what importing the package touches."""

import json
import subprocess
import sys

import pytest

import headrace
from headrace._commands import doctor as doctor_command
from headrace.cli import main


@pytest.fixture
def nvidia_smi(tmp_path, monkeypatch):
    """Makes the given script the only program on PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(script):
        monkeypatch.delenv("LD_PRELOAD", raising=False)  # a sanitizer would crash the shell
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)

    return install


def report(capsys, status=0):
    assert main(["doctor", "--json"]) == status
    return json.loads(capsys.readouterr().out)


def test_it_names_the_version_the_codecs_and_the_frameworks(capsys):
    assert main(["doctor"]) == 0
    printed = capsys.readouterr().out
    for word in (headrace.__version__, "plain C", "libjpeg-turbo", "FFmpeg", "PyTorch", "Pillow"):
        assert word in printed


def test_each_gpu_is_tested(gpu, capsys):
    found = report(capsys)
    assert found["works"]
    assert found["features"]["CUDA"]["status"] == "ok"
    assert found["self_test"]["CUDA device 0"]["status"] == "ok"


def test_it_passes_with_no_gpu_and_gives_the_remedy(nvidia_smi, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("HEADRACE_CPU_MASK", "0")
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)  # the emulator
    command = [sys.executable, "-m", "headrace", "doctor", "--json"]
    found = json.loads(subprocess.check_output(command))
    assert list(found["self_test"]) == ["CPU"]
    assert found["features"]["CPU paths"]["text"] == "plain C"
    for finding in (found["hardware"]["Driver"], found["features"]["CUDA"]):
        assert finding["status"] == "missing"
        assert "install NVIDIA's driver" in finding["text"]


def test_it_lists_the_driver_and_its_gpus(nvidia_smi, capsys):
    nvidia_smi("echo '580.1, Card A, 9.0, 81559 MiB'; echo '580.1, Card B, 7.5, 15360 MiB'")
    assert {name: found["text"] for name, found in report(capsys)["hardware"].items()} == {
        "Driver": "580.1",
        "GPU 0": "Card A, compute capability 9.0, 81559 MiB",
        "GPU 1": "Card B, compute capability 7.5, 15360 MiB",
    }


def test_it_repeats_the_complaint_of_a_broken_driver(nvidia_smi, capsys):
    nvidia_smi("echo 'library version mismatch'; exit 18")
    assert "library version mismatch" in report(capsys)["hardware"]["Driver"]["text"]


def test_wrong_pixels_fail_it(monkeypatch, capsys):
    sound = doctor_command._decode_and_resize
    monkeypatch.setattr(
        doctor_command, "_decode_and_resize", lambda *given: [~x for x in sound(*given)]
    )
    found = report(capsys, status=1)
    assert not found["works"]
    assert found["self_test"]["CPU"]["status"] == "failed"


def test_the_import_touches_no_gpu_framework_or_heavy_library():
    program = "import sys, headrace; print(*sys.modules); print(open('/proc/self/maps').read())"
    modules, maps = subprocess.check_output([sys.executable, "-c", program], text=True).split(
        "\n", 1
    )
    assert not {"torch", "tensorflow", "jax", "paddle", "cupy", "pyarrow"} & set(modules.split())
    assert "libheadrace" in maps
    for library in ("libcuda", "libavcodec", "libcurl", "libcfitsio"):
        assert library not in maps
