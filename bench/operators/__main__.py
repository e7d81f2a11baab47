"""Times each operator beside DALI's, on inputs that are already on its device."""

from __future__ import annotations

import argparse
import json
import sys
import tempfile

from bench import host, turns
from bench.operators import _report
from bench.operators._cases import all_cases

WORKER = "bench.operators._worker"
GPU_BATCH_SIZE = 256
CPU_SAMPLES_PER_THREAD = 8


def parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.operators", description=__doc__)
    parser.add_argument("names", nargs="*", help="cases, operators or files; by default all")
    parser.add_argument("--batch-size", type=int, help="by default 8 a thread, or 256 on the GPU")
    parser.add_argument("--seconds", type=float, default=0.25, help="for each case and package")
    options = turns.parse_arguments(parser, arguments)
    names = {
        case: {case.name, case.operator, case.define.__module__.rpartition(".")[2]}
        for case in all_cases().values()
    }
    if unknown := set(options.names).difference(*names.values()):
        parser.error(f"there is no case for {', '.join(sorted(unknown))}")
    options.cases = [c for c in names if not options.names or names[c] & set(options.names)]
    return options


def main(arguments: list[str] | None = None) -> int:
    options = parse_arguments(arguments)
    rows = [
        {"case": case.name, "operator": case.operator, "device": device}
        for device in options.devices
        for case in options.cases
        if device in case.devices
    ]
    planned = [(row["case"], row["device"]) for row in rows]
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
            results = turns.run_package(python, WORKER, job, planned) if python else []
            for row, result in zip(rows, results):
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
