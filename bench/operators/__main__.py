"""Times each operator beside DALI's, on inputs that are already on its device."""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from bench import cuda, host
from bench.operators import _report
from bench.operators._cases import all_cases

ROOT = Path(__file__).resolve().parents[2]
# NumPy's threads spin for a while after its import, which would slow the first case.
ENVIRONMENT = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
STDERR = 2  # what a package prints stays out of the table
GPU_BATCH_SIZE = 256
CPU_SAMPLES_PER_THREAD = 8
START_SECONDS, LONGEST_CASE_SECONDS = 60, 5


def parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.operators", description=__doc__)
    parser.add_argument("names", nargs="*", help="cases, operators or files; by default all")
    parser.add_argument("--dali", metavar="PYTHON", help="an interpreter that has DALI")
    parser.add_argument("--devices", type=lambda text: text.split(","), help="cpu, gpu or cpu,gpu")
    parser.add_argument("--threads", type=int, default=host.core_count())
    parser.add_argument("--batch-size", type=int, help="by default 8 a thread, or 256 on the GPU")
    parser.add_argument("--seconds", type=float, default=0.25, help="for each case and package")
    parser.add_argument("--json", type=Path, help="where to write the results")
    options = parser.parse_args(arguments)
    options.devices = options.devices or (["cpu", "gpu"] if cuda.gpu_name() else ["cpu"])
    if not set(options.devices) <= {"cpu", "gpu"}:
        parser.error("the devices are cpu and gpu")
    names = {
        case: {case.name, case.operator, case.define.__module__.rpartition(".")[2]}
        for case in all_cases().values()
    }
    if unknown := set(options.names).difference(*names.values()):
        parser.error(f"there is no case for {', '.join(sorted(unknown))}")
    options.cases = [c for c in names if not options.names or names[c] & set(options.names)]
    return options


def run_package(
    python: str, job: dict[str, Any], turns: list[Any], worker: str = "bench.operators._worker"
) -> list[dict[str, Any]]:
    """A result for each turn. A process that dies costs one turn, and another does the rest."""
    results: list[dict[str, Any]] = []
    while left := turns[len(results) :]:
        with tempfile.NamedTemporaryFile("r") as output:
            task = json.dumps({**job, "turns": left, "output": output.name})
            limit = START_SECONDS + len(left) * (LONGEST_CASE_SECONDS + job["seconds"])
            with contextlib.suppress(subprocess.TimeoutExpired):
                command = [python, "-m", worker, task]
                subprocess.run(command, cwd=ROOT, env=ENVIRONMENT, stdout=STDERR, timeout=limit)
            results += map(json.loads, output)
        if len(results) < len(turns):
            results.append({"error": "the process crashed or hung"})
    return results


def main(arguments: list[str] | None = None) -> int:
    options = parse_arguments(arguments)
    rows = [
        {"case": case.name, "operator": case.operator, "device": device}
        for device in options.devices
        for case in options.cases
        if device in case.devices
    ]
    turns = [(row["case"], row["device"]) for row in rows]
    sizes = {"cpu": CPU_SAMPLES_PER_THREAD * options.threads, "gpu": GPU_BATCH_SIZE}
    settings = {
        "threads": options.threads,
        "seconds": options.seconds,
        "batch_sizes": {device: options.batch_size or size for device, size in sizes.items()},
    }
    systems = [("headrace", "headrace", sys.executable), ("dali", "nvidia.dali", options.dali)]
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for system, package, python in systems:
            job = {**settings, "package": package, "folder": folder}
            for row, result in zip(rows, run_package(python, job, turns) if python else []):
                row[system] = result
                if "error" in result:
                    failures += 1
                    where = f"{system}, {row['case']}, {row['device']}"
                    print(f"{where}: {result['error']}", file=sys.stderr)
    print(_report.markdown(rows))
    if options.json:
        record = {"host": host.describe(), **settings, "summary": _report.summarize(rows)}
        options.json.write_text(json.dumps({**record, "results": rows}, indent=1))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
