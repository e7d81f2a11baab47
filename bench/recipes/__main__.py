"""Times whole jobs on Headrace, beside the same jobs on PyTorch's DataLoader."""

from __future__ import annotations

import argparse
import importlib
import json
import pkgutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from bench import datasets, host, recipes, timing
from bench.loader import Loader
from bench.recipes import Turn, _torch

JOBS = [each.name for each in pkgutil.iter_modules(recipes.__path__) if each.name[0] != "_"]
SYSTEMS = ("headrace", "pytorch")
HEADRACE_PREFETCH = 2


def parse_arguments(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.recipes", description=__doc__)
    parser.add_argument("jobs", nargs="*", default=JOBS, help=f"by default: {' '.join(JOBS)}")
    parser.add_argument("--data", type=Path, required=True, help="a folder with JPEG photographs")
    parser.add_argument("--devices", type=lambda text: text.split(","), help="cpu,cuda or one")
    parser.add_argument("--threads", type=int, default=host.core_count())
    parser.add_argument("--batch-size", type=int, help="in place of each job's own")
    parser.add_argument("--samples", type=int, default=8192, help="in each data set")
    parser.add_argument("--seconds", type=float, default=1, help="the least for each rate")
    parser.add_argument("--json", type=Path, help="where to write the results")
    options = parser.parse_args(arguments)
    if set(options.jobs) - set(JOBS):
        parser.error(f"the jobs are {', '.join(JOBS)}")
    return options


def load_job(name: str) -> Any:
    return importlib.import_module(f"bench.recipes.{name}")


def batches_of(job: Any, system: str, turn: Turn) -> Iterator[Any]:
    epochs = job.on_headrace(turn) if system == "headrace" else job.on_pytorch(turn)
    finish = getattr(job, "finish", lambda batch, _: batch)
    while True:
        for batch in epochs:
            yield batch if system == "headrace" else finish(_torch.to_device(batch, turn), turn)


def measure(name: str, system: str, turn: Turn, seconds: float) -> dict[str, float]:
    job = load_job(name)
    batches, sizes = batches_of(job, system, turn), []

    def next_batch() -> None:
        batch = next(batches)
        sizes.append(job.count(batch) if hasattr(job, "count") else turn.batch_size)

    if system == "headrace":
        loader = Loader(next_batch, lambda batch: batch, ahead=HEADRACE_PREFETCH)
    else:  # The workers finish their batches at about the same time.
        loader = Loader(next_batch, lambda batch: batch, turn.threads - 1, period=turn.threads)
    synchronize = torch.cuda.synchronize if turn.device == "cuda" else lambda: None
    window = timing.steady(loader, seconds, synchronize)
    rate = window.batches_per_second * sum(sizes) / len(sizes)
    return {"rate": rate, "busy_cores": window.busy_cores}


def run_job(name: str, photos: list[Path], options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    job = load_job(name)
    batch_size = options.batch_size or job.BATCH_SIZE
    with tempfile.TemporaryDirectory() as folder:
        host.in_own_process(job.make, Path(folder), photos, options.samples)
        for device in options.devices:
            turn = Turn(Path(folder), device, batch_size, options.threads)
            row: dict[str, Any] = {"job": name, "device": device, "batch_size": batch_size}
            for system in SYSTEMS:
                try:
                    row[system] = host.in_own_process(measure, name, system, turn, options.seconds)
                except Exception as error:
                    row[system] = {"error": repr(error)}
            yield row


def table_line(row: dict[str, Any]) -> str:
    ours, theirs = (row[system] for system in SYSTEMS)
    cells = [
        each.get("error") or f"{each['rate']:,.0f}/s on {each['busy_cores']:.1f} cores"
        for each in (ours, theirs)
    ]
    ratio = f"{ours['rate'] / theirs['rate']:.1f}x" if "rate" in ours.keys() & theirs else ""
    return f"| {' | '.join([row['job'], row['device'], *cells, ratio])} |"


def main(arguments: list[str] | None = None) -> int:
    options = parse_arguments(arguments)
    photos = datasets.find_sources(options.data)
    if not photos:
        sys.exit(f"{options.data} holds no JPEG files")
    machine = host.in_own_process(host.describe)
    options.devices = options.devices or (["cpu", "cuda"] if machine["gpu"] else ["cpu"])
    print("| Job | Device | Headrace | DataLoader | Ratio |\n|---|---|---|---|---|")
    rows = []
    for name in options.jobs:
        for row in run_job(name, photos, options):
            print(table_line(row), flush=True)
            rows.append(row)
    if options.json:
        record = {"host": machine, "threads": options.threads, "results": rows}
        options.json.write_text(json.dumps(record, indent=1))
    return int(any("error" in row[system] for row in rows for system in SYSTEMS))


if __name__ == "__main__":
    sys.exit(main())
