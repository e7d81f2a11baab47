"""Runs each trial in a process of its own, and exits with 1 if anything has grown."""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Callable

from bench import host
from bench.host import in_own_process
from bench.soak import _data, _steady, _tenfold
from bench.soak._gauges import Finding
from bench.soak._pipelines import Setting

SAMPLES = {"cpu": 1_000_000, "gpu": 20_000_000}
BATCH_SIZES = {"cpu": 64, "gpu": 400}


def huge_image(setting: Setting) -> list[Finding]:
    in_own_process(_data.write_huge, setting.folder)
    return in_own_process(_steady.huge_image, setting)


TRIALS: dict[str, Callable[[Setting], list[Finding]]] = {
    "files": partial(in_own_process, _steady.files),
    "shards": partial(in_own_process, _steady.shards),
    "loader": partial(in_own_process, _steady.loader),
    "pipelines": partial(in_own_process, _steady.pipelines),
    "huge": huge_image,
    "tenfold": _tenfold.tenfold,
}


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.soak", description=__doc__)
    parser.add_argument("--trials", nargs="+", choices=TRIALS, default=list(TRIALS))
    parser.add_argument("--device", choices=SAMPLES, default="cpu")
    parser.add_argument("--samples", type=int, help=f"of the trial files; by default {SAMPLES}")
    parser.add_argument("--pipelines", type=int, default=1000)
    parser.add_argument("--threads", type=int, default=host.core_count())
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    warnings.filterwarnings("ignore", "replaced the bad sample")
    faults = 0
    with tempfile.TemporaryDirectory() as folder:
        setting = Setting(
            Path(folder),
            on_gpu=options.device == "gpu",
            threads=options.threads,
            batch_size=BATCH_SIZES[options.device],
            samples=options.samples or SAMPLES[options.device],
            pipelines=options.pipelines,
        )
        in_own_process(_data.write_mixed, setting.folder)
        for name in options.trials:
            start = time.monotonic()
            findings = TRIALS[name](setting)
            print(f"{name}: {time.monotonic() - start:.1f} s")
            for finding in findings:
                print(f"  {finding.text}{'  FAILED' if finding.is_fault else ''}", flush=True)
                faults += finding.is_fault
    print(f"{faults} checks FAILED" if faults else "Nothing has grown")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
