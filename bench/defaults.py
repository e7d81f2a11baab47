"""Compares the default threads and prefetch depth with the best of a sweep, on three workloads."""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import headrace
from bench import datasets, host, pipelines, timing
from bench.cases import Job, Settings
from bench.loader import Loader

GOAL = 0.9
WORKLOADS = ("train", "validate", "augment")
THREAD_SHARES = (0.25, 0.5, 0.75, 1, 1.5)
DEPTHS = (1, 2, 4)
FINAL_ROUNDS = 3


def _rate(job: Job, settings: Settings) -> float:
    """After the first epoch, as in most of a training run."""
    pipe = headrace.Pipeline(job.batch_size, seed=1, **settings)
    with pipe:
        pipe.set_outputs(*pipelines.file_graph(job))
    for _ in range(job.files // job.batch_size):
        pipe.run()
    ahead = pipe.gpu_queue_size + pipelines.BATCHES_UNDER_WAY
    window = timing.steady(
        Loader(pipe.run, lambda images: images, ahead), job.seconds, lambda: None
    )
    return window.batches_per_second * job.batch_size


def _compare(job: Job) -> float:
    threads = sorted({max(round(host.core_count() * share), 1) for share in THREAD_SHARES})
    sweep = [{"num_threads": n, "prefetch_queue_depth": depth} for n in threads for depth in DEPTHS]
    best = max(sweep, key=lambda settings: _rate(job, settings))
    rounds = [(_rate(job, {}), _rate(job, best)) for _ in range(FINAL_ROUNDS)]
    default, tuned = map(statistics.median, zip(*rounds))
    print(
        f"{job.workload:9} {default:9,.0f} against {tuned:9,.0f}/s: {default / tuned:.0%}  {best}"
    )
    return float(default / tuned)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder of JPEG files")
    parser.add_argument("--files", type=int, default=4096)
    parser.add_argument("--seconds", type=float, default=0.3, help="of each window")
    options = parser.parse_args()
    gpu = headrace.backend.GetCUDADeviceCount() > 0
    batch_size = 256 if gpu else 32
    with tempfile.TemporaryDirectory() as work:
        sources = datasets.find_sources(options.data)
        data = datasets.Datasets(sources, Path(work), options.files, batch_size).get("photos")
        common = (str(data.folder), data.files, gpu, batch_size, options.seconds)
        shares = [_compare(Job("headrace", "steady", name, *common)) for name in WORKLOADS]
    return int(min(shares) < GOAL)


if __name__ == "__main__":
    sys.exit(main())
