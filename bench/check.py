"""Compares `headrace check` with one bare pass of a reader and a decoder, on each device."""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench import datasets
from headrace import Pipeline, backend, fn
from headrace.tools import check

GOAL = 0.8
ROUNDS = 3
BATCH_SIZES = {"cpu": 64, "gpu": 256}


def _decode(folder: Path, device: str) -> None:
    with Pipeline(BATCH_SIZES[device]) as pipe:
        files, _ = fn.readers.file(file_root=str(folder), sampling="sequential", last_batch="exact")
        where = "mixed" if device == "gpu" else "cpu"
        pipe.set_outputs(fn.decoders.image(files, device=where, index_limit=0))
    for _ in range(pipe.progress().steps_in_epoch or 0):
        pipe.run()


def _seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def _compare(folder: Path, files: int, device: str) -> float:
    passes = (lambda: _decode(folder, device), lambda: check(folder, device=device))
    rounds = [[files / _seconds(each) for each in passes] for _ in range(ROUNDS)]
    bare, checked = map(statistics.median, zip(*rounds))
    print(f"{device}: check {checked:,.0f} against bare {bare:,.0f}/s: {checked / bare:.0%}")
    return float(checked / bare)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder of JPEG files")
    parser.add_argument("--files", type=int, default=20_000)
    options = parser.parse_args()
    devices = ["cpu", "gpu"] if backend.GetCUDADeviceCount() > 0 else ["cpu"]
    with tempfile.TemporaryDirectory() as work:
        sources = datasets.find_sources(options.data)
        data = datasets.Datasets(sources, Path(work), options.files, 1).get("photos")
        shares = [_compare(data.folder, data.files, device) for device in devices]
    return int(min(shares) < GOAL)


if __name__ == "__main__":
    sys.exit(main())
