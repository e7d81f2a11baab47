"""Times each reader alone beside DALI's, on generated files that are in the page cache.

Every readers_*.py beside this file lists its ReaderCases in CASES.
"""

from __future__ import annotations

import argparse
import importlib
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from bench import host, timing
from bench.loader import Loader
from bench.pipelines import DEFAULT_AHEAD, PACKAGES

FOLDER = Path(__file__).resolve().parent
TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class ReaderCase:
    name: str
    write: Callable[[Path], None]  # fills an empty folder; cases with one function share it
    define: Callable[..., Any]  # (package, folder, name="reader", ...) gives the output nodes
    # DALI's result is the best with each of these further arguments. With none, it has no turn.
    dali_settings: tuple[dict[str, Any], ...] = ({}, {"dont_use_mmap": True})
    batch_size: int = 256
    is_possible: bool = True  # false where a library that it needs is absent


def all_cases() -> dict[str, ReaderCase]:
    files = sorted(FOLDER.glob("readers_*.py"))
    modules = (importlib.import_module(f"bench.{path.stem}") for path in files)
    return {case.name: case for module in modules for case in module.CASES}


def _measure(package: Any, case: ReaderCase, job: dict[str, Any], settings: Any) -> dict[str, Any]:
    memory, start = timing.host_mib(), time.perf_counter()
    with package.Pipeline(case.batch_size, job["threads"], None, seed=1) as pipeline:
        nodes = case.define(package, Path(job["folder"]), name="reader", **settings)
        pipeline.set_outputs(*(nodes if isinstance(nodes, (list, tuple)) else [nodes]))
    pipeline.build()
    opening = {
        "open_seconds": time.perf_counter() - start,
        "open_mib": timing.host_mib() - memory,
        "samples": pipeline.epoch_size("reader"),
    }
    loader = Loader(pipeline.run, lambda batch: batch, DEFAULT_AHEAD)
    window = timing.steady(loader, job["seconds"], lambda: None)
    rate = window.batches_per_second * case.batch_size
    return {**opening, "rate": rate, "busy_cores": window.busy_cores, "settings": settings}


def _work(job: dict[str, Any]) -> None:
    package = importlib.import_module(PACKAGES[job["system"]])
    for module in "fn", "types":
        importlib.import_module(f"{package.__name__}.{module}")
    case = all_cases()[job["case"]]
    candidates = case.dali_settings if job["system"] == "dali" else ({},)
    results = [_measure(package, case, job, settings) for settings in candidates]
    print(json.dumps(max(results, key=lambda result: result["rate"])), flush=True)
    os._exit(0)  # an orderly end measures nothing


def _run(python: str, job: dict[str, Any]) -> dict[str, Any]:
    command = [python, "-m", "bench.readers", "--job", json.dumps(job)]
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # or they spin after the import
    try:
        output = subprocess.check_output(
            command, cwd=FOLDER.parent, env=environment, timeout=TIMEOUT_SECONDS
        )
    except subprocess.SubprocessError as error:
        return {"error": type(error).__name__}
    return dict(json.loads(output.splitlines()[-1]))


def _write(case: str, folder: Path) -> None:
    folder.mkdir()
    all_cases()[case].write(folder)


def _table_row(name: str, ours: dict[str, Any], dali: dict[str, Any]) -> str:
    if "error" in ours:
        return f"| {name} | failed |"
    cells = [
        name,
        f"{ours['samples']:,}",
        f"{ours['open_seconds']:.2f}",
        f"{ours['open_mib']:,.0f}",
        f"{ours['rate']:,.0f}",
        f"{dali['rate']:,.0f}" if "rate" in dali else "failed" if dali else "",
        f"{ours['rate'] / dali['rate']:.2f}x" if "rate" in dali else "",
    ]
    return f"| {' | '.join(cells)} |"


def _parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.readers", description=__doc__)
    parser.add_argument("names", nargs="*", help="parts of the cases' names; by default all")
    parser.add_argument("--dali", metavar="PYTHON", help="an interpreter that has DALI")
    parser.add_argument("--threads", type=int, default=host.core_count())
    parser.add_argument("--seconds", type=float, default=0.3, help="of each timed window")
    parser.add_argument("--json", type=Path, help="where to write the results")
    parser.add_argument("--job", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args(arguments)
    parts = options.names or [""]
    options.cases = [case for name, case in all_cases().items() if any(p in name for p in parts)]
    options.cases = [case for case in options.cases if case.is_possible]
    if not options.cases:
        parser.error(f"the cases are: {', '.join(all_cases())}")
    return options


def main(arguments: list[str] | None = None) -> int:
    options = _parse(arguments)
    if options.job:
        _work(options.job)
    results = {}
    with tempfile.TemporaryDirectory(prefix="headrace-bench-") as work:
        writers = {case.write: case.name for case in options.cases}
        folders = {write: Path(work, str(number)) for number, write in enumerate(writers)}
        with multiprocessing.get_context("fork").Pool(host.core_count()) as pool:
            pool.starmap(_write, [(name, folders[write]) for write, name in writers.items()], 1)
        os.sync()  # or writing back would slow the first cases
        print("| Case | Samples | Opening, s | Opening, MiB | Samples/s | DALI's | To DALI |")
        print("| --- " * 7 + "|")
        for case in options.cases:
            job = {"case": case.name, "folder": str(folders[case.write])}
            job.update(threads=options.threads, seconds=options.seconds)
            ours = _run(sys.executable, {**job, "system": "headrace"})
            has_rival = options.dali and case.dali_settings
            dali = _run(options.dali, {**job, "system": "dali"}) if has_rival else {}
            results[case.name] = {"headrace": ours, "dali": dali}
            print(_table_row(case.name, ours, dali), flush=True)
    if options.json:
        options.json.write_text(json.dumps({"host": host.describe(), "results": results}, indent=1))
    return int(any("error" in each for pair in results.values() for each in pair.values()))


if __name__ == "__main__":
    sys.exit(main())
