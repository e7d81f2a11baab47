"""Measures Headrace, DALI and PyTorch's loaders in turns, on the same files."""

from __future__ import annotations

import argparse
import json
import math
import shutil
import sys
import tempfile
import time
from pathlib import Path

from bench import report
from bench.cases import CASES, SYSTEMS, Job, Result
from bench.datasets import Datasets, find_sources
from bench.runner import Contender, Runner, run_job


def _parse() -> argparse.Namespace:
    names = [case.name for case in CASES]
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="FOLDER", help="JPEG files to make copies of")
    add("--dali", action="append", metavar="PYTHON", help="an interpreter with DALI; repeatable")
    add("--cases", nargs="+", choices=names, default=names, metavar="CASE", help=", ".join(names))
    add("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS, help="default: all")
    add("--seconds", type=float, default=2.0, metavar="S", help="of a timed window (%(default)s)")
    add("--json", type=Path, metavar="FILE", help="rewritten after each result")
    add("--files", type=int, default=100_000, metavar="N", help="in the main set (%(default)s)")
    add("--batch-size", type=int, default=256, metavar="N", help="(%(default)s)")
    add("--work", type=Path, metavar="FOLDER", help="keeps the copies there, for the next run")
    add("--timeout", type=float, default=60, metavar="S", help="for one process (%(default)s)")
    add("--limit", type=float, default=math.inf, metavar="S", help="skips what is left by then")
    add("--quick", action="store_true", help="runs slower DALIs and the DataLoader on train only")
    options = parser.parse_args()

    for name in ("seconds", "files", "batch_size", "timeout", "limit"):
        if not getattr(options, name) > 0:
            parser.error(f"--{name.replace('_', '-')} must be above 0")
    for python in options.dali or []:
        if not shutil.which(python):
            parser.error(f"--dali: {python} is not a program")
    options.sources = find_sources(options.data.resolve())
    if not options.sources:
        parser.error(f"--data: there are no JPEG files in {options.data}")
    return options


def _contenders(options: argparse.Namespace) -> list[Contender]:
    interpreters = {"dali": options.dali or [sys.executable]}
    return [
        Contender(system, python)
        for system in SYSTEMS
        if system in options.systems
        for python in interpreters.get(system, [sys.executable])
    ]


def _save(run: Result, path: Path | None) -> None:
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(path.name + ".unfinished")
        unfinished.write_text(json.dumps(run, indent=1) + "\n")
        unfinished.replace(path)


def _measure(options: argparse.Namespace, work: Path) -> Result:
    start = time.monotonic()
    hardware = run_job(sys.executable, Job("host", "describe"), options.timeout)
    if report.problem(hardware):
        raise SystemExit(f"Looking at the hardware {report.problem(hardware)}")
    runner = Runner(
        contenders=_contenders(options),
        datasets=Datasets(options.sources, work, options.files, options.batch_size),
        hardware=hardware,
        batch_size=options.batch_size,
        seconds=options.seconds,
        timeout=options.timeout,
        quick=options.quick,
        deadline=start + options.limit,
    )
    run: Result = {
        "format": report.FORMAT_VERSION,
        "hardware": hardware,
        "batch_size": options.batch_size,
        "seconds": options.seconds,
        "distinct_files": len(options.sources),
        "results": [],
    }
    _save(run, options.json)
    for result in runner.run([case for case in CASES if case.name in options.cases]):
        run["results"].append(result)
        _save(run, options.json)
        print(f"[{time.monotonic() - start:3.0f} s] {report.summary(result)}", file=sys.stderr)
    return run


def main() -> int:
    options = _parse()
    with tempfile.TemporaryDirectory(prefix="headrace-bench-") as temporary:
        run = _measure(options, (options.work or Path(temporary)).resolve())
        print(report.markdown(run), flush=True)
    return 1 if any("error" in result for result in run["results"]) else 0


if __name__ == "__main__":
    sys.exit(main())
