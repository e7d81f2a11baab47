"""Times `train` through each framework's plugin, beside the bare pipeline and its own loader.

    python -m bench.plugins [--data FOLDER] [FRAMEWORK...]

A framework is a module bench/plugins_<name>.py that is listed in FRAMEWORKS. It has:

    has_gpu() -> bool
    loaders(job) -> dict     of functions that open a Loader, each under the title of its row;
                             titles that start with PLUGIN are compared with the bare pipeline,
                             and the first of those with all the others
"""

from __future__ import annotations

import argparse
import importlib
import importlib.util
import json
import multiprocessing
import statistics
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Callable

from bench import cuda, datasets, host, pipelines, timing
from bench.cases import Job
from bench.loader import SIDE, Loader
from headrace._landscapes import write_landscapes

# By the name that each is imported under.
FRAMEWORKS = ("torch", "jax", "paddle", "tensorflow")

BARE = "bare pipeline"
PLUGIN = "plugin"
Openers = dict[str, Callable[[], Loader]]


@dataclass(frozen=True)
class Row:
    framework: str
    device: str
    title: str
    images_per_second: float
    busy_cores: float


def _check_pictures(loader: Loader, job: Job) -> None:
    images = loader.to_numpy(loader.next()[0])
    if images.size != job.batch_size * 3 * SIDE * SIDE or images.min() == images.max():
        raise RuntimeError(f"a batch of the shape {images.shape} holds no pictures")


def _time(openers: Openers, job: Job, rounds: int) -> dict[str, list[timing.Window]]:
    """The loaders take turns. An idle one fills its queue during the next one's warm-up."""
    loaders = {title: open_loader() for title, open_loader in openers.items()}
    for loader in loaders.values():
        _check_pictures(loader, job)
        for _ in range(job.files // job.batch_size if job.gpu else 0):
            loader.next()  # the first epoch builds the GPU decoder's index
    synchronize = cuda.synchronize if job.gpu else lambda: None
    windows: dict[str, list[timing.Window]] = {title: [] for title in loaders}
    for _ in range(rounds):
        for title, loader in loaders.items():
            windows[title].append(timing.steady(loader, job.seconds, synchronize))
    return windows


def _measure(framework: str, jobs: list[Job], rounds: int) -> list[Row]:
    module = importlib.import_module(f"bench.plugins_{framework}")
    rows = []
    for job in jobs:
        if job.gpu and not module.has_gpu():
            continue
        openers = {BARE: lambda job=job: pipelines.open_files(job), **module.loaders(job)}
        for title, windows in _time(openers, job, rounds).items():
            rate = statistics.median(window.batches_per_second for window in windows)
            cores = statistics.median(window.busy_cores for window in windows)
            rows.append(
                Row(framework, "GPU" if job.gpu else "CPU", title, rate * job.batch_size, cores)
            )
    return rows


def _comparison(row: Row, peers: list[Row]) -> str:
    if row.title == BARE:
        return ""
    if row.title.startswith(PLUGIN):
        return f"{row.images_per_second / peers[0].images_per_second:.0%} of the bare pipeline"
    plugin = next(peer for peer in peers if peer.title.startswith(PLUGIN))
    return f"the plugin is {plugin.images_per_second / row.images_per_second:.1f}x this"


def _lines(rows: list[Row]) -> Iterator[str]:
    for row in rows:
        peers = [peer for peer in rows if peer.device == row.device]
        yield (
            f"| {row.framework} | {row.device} | {row.title} | {row.images_per_second:,.0f} "
            f"| {row.busy_cores:.1f} | {_comparison(row, peers)} |"
        )


def _jobs(options: argparse.Namespace, work: Path) -> list[Job]:
    if not (folder := options.data):
        (folder := work / "landscapes").mkdir()
        write_landscapes(folder)
    sets = datasets.Datasets(datasets.find_sources(folder), work, options.files, options.batch_size)
    photos = sets.get("photos")
    return [
        Job(
            "headrace",
            "throughput",
            folder=str(photos.folder),
            files=photos.files,
            gpu=device == "gpu",
            batch_size=options.batch_size,
            seconds=options.seconds,
            settings={"threads": host.core_count()},
        )
        for device in options.devices
    ]


def _parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("frameworks", nargs="*", help=f"of {', '.join(FRAMEWORKS)}; by default, all installed")
    add("--data", type=Path, help="a folder of JPEG files; by default, generated landscapes")
    add("--devices", nargs="+", choices=["cpu", "gpu"], default=["cpu", "gpu"])
    add("--files", type=int, default=8192, help="how many copies to make of them")
    add("--batch-size", type=int, default=256)
    add("--seconds", type=float, default=0.8, help="of each timed window")
    add("--rounds", type=int, default=3, help="windows for each loader; the median counts")
    add("--json", type=Path, help="where to write the rows too")
    options = parser.parse_args(arguments)
    if unknown := set(options.frameworks) - set(FRAMEWORKS):
        parser.error(f"unknown frameworks: {sorted(unknown)}")
    return options


def main(arguments: list[str] | None = None) -> None:
    options = _parse(arguments)
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as work:
        jobs = _jobs(options, Path(work))
        print(
            "| Framework | Device | Loader | Images/s | Busy cores | |\n|---|---|---|--:|--:|---|"
        )
        for framework in options.frameworks or filter(importlib.util.find_spec, FRAMEWORKS):
            # Frameworks do not share a process or a GPU well.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                measured = process.submit(_measure, framework, jobs, options.rounds).result()
            print(*_lines(measured), sep="\n", flush=True)
            rows += measured
    if options.json:
        results = {"host": host.describe(), "rows": list(map(asdict, rows))}
        options.json.write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
