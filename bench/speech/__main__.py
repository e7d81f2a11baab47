"""Times the speech pipeline beside DALI's, and measures its memory over few files and many."""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from bench import host, turns
from bench.speech import _clips

WORKER = "bench.speech._worker"
FEW_FILES_SHARE = 16


def parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.speech", description=__doc__)
    parser.add_argument("--batch-size", type=int, default=64)
    parser.add_argument("--files", type=int, default=4096)
    parser.add_argument("--seconds", type=float, default=1, help="for each rate")
    return turns.parse_arguments(parser, arguments)


def plan_processes(options: argparse.Namespace) -> list[list[dict[str, Any]]]:
    """The turns of each process. Memory is read in a fresh one, after equally many clips."""
    speeds = [
        {"device": device, "kind": kind, "files": options.files}
        for device in options.devices
        for kind in _clips.KINDS
    ]
    memory = {"device": options.devices[-1], "kind": "wav", "clips_to_read": options.files}
    counts = (max(options.files // FEW_FILES_SHARE, 1), options.files)
    return [speeds, *([{**memory, "files": count}] for count in counts)]


def markdown(rows: list[dict[str, Any]]) -> str:
    lines = ["| Device | Files | Headrace | DALI | Ratio |", "|---|---|---|---|---|"]
    for row in rows:
        ours, theirs = row["headrace"], row.get("dali", {})
        cells = map(turns.describe, (ours, theirs))
        ratio = f"{ours['rate'] / theirs['rate']:.1f}x" if "rate" in ours.keys() & theirs else ""
        files = f"{row['files']:,} {row['kind']}"
        lines.append(f"| {' | '.join([row['device'], files, *cells, ratio])} |")
    return "\n".join(lines)


def main(arguments: list[str] | None = None) -> int:
    options = parse_arguments(arguments)
    settings = {key: getattr(options, key) for key in ("threads", "batch_size", "seconds")}
    systems = [("headrace", "headrace", sys.executable), ("dali", "nvidia.dali", options.dali)]
    rows, failed = [], False
    with tempfile.TemporaryDirectory() as folder:
        for kind in _clips.KINDS:
            _clips.make(Path(folder, kind), kind, options.files)
        for planned in plan_processes(options):
            for system, package, python in systems:
                job = {**settings, "package": package, "folder": folder}
                results = turns.run_package(python, WORKER, job, planned) if python else []
                for row, result in zip(planned, results):
                    row[system] = result
                    failed |= "error" in result
            rows += planned
    print(markdown(rows))
    if options.json:
        record = {"host": host.describe(), **settings, "results": rows}
        options.json.write_text(json.dumps(record, indent=1))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
