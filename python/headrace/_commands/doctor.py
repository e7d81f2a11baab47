"""`headrace doctor`: what is installed, whether it works, and the remedy for what is missing."""

from __future__ import annotations

import argparse
import functools
import io
import json
import platform
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from headrace import Pipeline, _native, _notices, fn, sysconfig

HELP = "Show what is installed, test each device, and give the remedy for what is missing."

_REPORT_VERSION = 1
_SECONDS_FOR_NVIDIA_SMI = 20
# The distributions that each comes as, the usual one first.
_FRAMEWORKS = {
    "PyTorch": ("torch",),
    "TensorFlow": ("tensorflow", "tensorflow-cpu", "tf-nightly"),
    "JAX": ("jax",),
    "PaddlePaddle": ("paddlepaddle", "paddlepaddle-gpu"),
    "PyArrow": ("pyarrow",),
}
_TEST_SIDE = 64
# Pillow may have been built with another JPEG library, which rounds differently.
_JPEG_TOLERANCE = 2
_TEXT_COLUMN = 26


class Finding(NamedTuple):
    name: str
    status: str  # "ok", "missing" or "failed"
    text: str  # what was found, or the remedy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, as for a bug report")


def _system() -> Iterator[Finding]:
    yield Finding("Headrace", "ok", f"{_native.version()}, in {sysconfig.get_lib_dir()}")
    yield Finding("Python", "ok", f"{platform.python_version()}, {sys.executable}")
    yield Finding("NumPy", "ok", np.__version__)
    yield Finding("System", "ok", platform.platform())


def _driver_and_gpus() -> Iterator[Finding]:
    fields = "driver_version,name,compute_cap,memory.total"
    try:
        listing = subprocess.check_output(
            ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"],
            text=True,
            stderr=subprocess.STDOUT,
            timeout=_SECONDS_FOR_NVIDIA_SMI,
        )
    except (OSError, subprocess.SubprocessError) as error:
        said = getattr(error, "output", None) or error
        remedy = "only the GPU needs it: install NVIDIA's driver 525 or later"
        yield Finding("Driver", "missing", f"{remedy} ({str(said).strip()})")
        return
    rows = [line.split(", ") for line in listing.splitlines()]
    gpus = [row for row in rows if len(row) == len(fields.split(","))]
    for number, (driver, name, capability, memory) in enumerate(gpus):
        if number == 0:
            yield Finding("Driver", "ok", driver)
        yield Finding(f"GPU {number}", "ok", f"{name}, compute capability {capability}, {memory}")


def _features() -> Iterator[Finding]:
    for name, is_there, text in _native.features():
        yield Finding(name, "ok" if is_there else "missing", text)


def _frameworks() -> Iterator[Finding]:
    """Importing them would take seconds, and some would claim the GPU."""
    from importlib import metadata  # here, so that `headrace run` starts without it

    for name, distributions in _FRAMEWORKS.items():
        installed = [found for each in distributions for found in metadata.distributions(name=each)]
        if installed:
            yield Finding(name, "ok", installed[0].version)
        else:
            yield Finding(name, "missing", f"if you use it: pip install {distributions[0]}")


def _decode_and_resize(file: bytes, gpu: int | None) -> list[Any]:
    pipe = Pipeline(batch_size=1, num_threads=1, device_id=gpu)
    with pipe:
        files = fn.external_source(lambda: [np.frombuffer(file, np.uint8)])
        images = fn.decoders.image(files, device="cpu" if gpu is None else "mixed")
        pipe.set_outputs(images, fn.resize(images, size=_TEST_SIDE // 2))
    pipe.build()
    return [np.array(output.as_cpu().as_array()[0]) for output in pipe.run()]


def _test_cpu(file: bytes) -> str:
    decoded, resized = _decode_and_resize(file, None)
    expected = np.asarray(Image.open(io.BytesIO(file)))
    if not np.allclose(decoded, expected, rtol=0, atol=_JPEG_TOLERANCE):
        raise RuntimeError("a JPEG file was decoded to other pixels than Pillow's")
    if abs(resized.mean() - decoded.mean()) > 1:
        raise RuntimeError("resizing changed an image's brightness")
    return "decodes as Pillow does, and resizes"


def _test_gpu(file: bytes, gpu: int) -> str:
    if not all(map(np.array_equal, _decode_and_resize(file, gpu), _decode_and_resize(file, None))):
        raise RuntimeError("it gave other pixels than the CPU")
    return "decodes and resizes to the CPU's bytes"


def _outcome(device: str, test: Callable[[], str]) -> Finding:
    try:
        return Finding(device, "ok", test())
    except (RuntimeError, MemoryError) as error:
        return Finding(device, "failed", _notices.without_line(error))


def _self_tests() -> Iterator[Finding]:
    noise = np.random.default_rng(0).integers(0, 256, (_TEST_SIDE, _TEST_SIDE, 3), np.uint8)
    file = io.BytesIO()
    Image.fromarray(noise).save(file, "JPEG", subsampling="4:4:4")
    yield _outcome("CPU", functools.partial(_test_cpu, file.getvalue()))
    for gpu in range(_native.gpu_count()):
        yield _outcome(f"CUDA device {gpu}", functools.partial(_test_gpu, file.getvalue(), gpu))


def _print(section: str, findings: list[Finding]) -> None:
    width = shutil.get_terminal_size(fallback=(100, 0)).columns
    wrapper = textwrap.TextWrapper(
        max(width, 2 * _TEXT_COLUMN),
        subsequent_indent=" " * _TEXT_COLUMN,
        break_long_words=False,
        break_on_hyphens=False,
    )
    print(section.replace("_", "-").capitalize())
    for name, status, text in findings:
        print(wrapper.fill(f"  {name:<15}{status:<9}{text}"), flush=True)


def run(options: argparse.Namespace) -> None:
    sections = {
        "installation": _system,
        "hardware": _driver_and_gpus,
        "features": _features,
        "frameworks": _frameworks,
        "self_test": _self_tests,
    }
    report = {}
    for section, examine in sections.items():
        report[section] = list(examine())
        if not options.json:
            _print(section, report[section])
    failed = [finding.name for finding in report["self_test"] if finding.status == "failed"]
    if options.json:
        named = {
            section: {name: {"status": status, "text": text} for name, status, text in findings}
            for section, findings in report.items()
        }
        print(json.dumps({"format": _REPORT_VERSION, "works": not failed, **named}, indent=2))
    if failed:
        raise RuntimeError(
            f"the self-test failed on {' and '.join(failed)}. If the reason given does not explain "
            "it, report a bug with the output of `headrace doctor --json`"
        )
