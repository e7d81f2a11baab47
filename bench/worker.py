"""Runs one job in a process of its own: `python -m bench.worker JOB OUTPUT`.

Figures are appended to OUTPUT as JSON lines, so that those before a crash or a hang survive it.
It needs only NumPy and the system under test, since each DALI brings its own interpreter.
"""

from __future__ import annotations

import dataclasses
import gc
import importlib
import json
import math
import os
import resource
import statistics
import sys
import time
import traceback
from collections.abc import Iterator
from typing import Callable

import numpy as np

from bench import cuda, host, pipelines, timing
from bench.cases import Job, Result, Settings
from bench.loader import SIDE, Loader

EPOCHS = 50
TRIAL_SHARE = 0.25  # of the timed window, for each of DALI's candidate settings
MIN_LATENCY_SAMPLES = 8
DISK_BLOCK_BYTES = 512
MODULES = {
    **pipelines.PACKAGES,
    "dataloader": "torch",
    "torchvision": "torchvision",
    "spdl": "spdl.io",
}

Figures = Iterator[Result]


def _opener(job: Job) -> Callable[[Job], Loader]:
    if job.system in pipelines.PACKAGES:
        special = {"latency": pipelines.open_single, "training": pipelines.open_for_torch}
        return special.get(job.measure, pipelines.open_files)
    from bench import torch_loaders

    return {
        "dataloader": torch_loaders.open_dataloader,
        "torchvision": torch_loaders.open_torchvision,
        "spdl": torch_loaders.open_spdl,
    }[job.system]


def _synchronizer(job: Job) -> timing.Synchronize:
    return cuda.synchronize if job.gpu else lambda: None


def check_output(loader: Loader, batch_size: int) -> Result:
    """A rate counts only if the batches hold pictures."""
    images = np.asarray(loader.to_numpy(loader.next()[0]), np.float32)
    if images.shape != (batch_size, 3, SIDE, SIDE):
        raise ValueError(f"a batch has the shape {images.shape}")
    if not np.isfinite(images).all() or not images.std(axis=(2, 3)).any():
        raise ValueError("a batch is blank, or not finite")
    return {"output_mean": float(images.mean()), "output_std": float(images.std())}


def _first_epoch(job: Job, loader: Loader, opened: float, limit: float = math.inf) -> Result:
    batches = job.files // job.batch_size
    first, window = timing.first_epoch(loader, batches, _synchronizer(job), limit)
    return {
        "first_batch_seconds": first - opened,
        "first_epoch_rate": window.batches_per_second * job.batch_size,
        "first_epoch_busy_cores": window.busy_cores,
    }


def throughput(job: Job) -> Figures:
    open_loader = _opener(job)
    opened = time.perf_counter()
    loader = open_loader(job)
    if job.system == "headrace":  # the others learn nothing from an epoch
        yield _first_epoch(job, loader, opened)
    else:
        loader.next()
        yield {"first_batch_seconds": time.perf_counter() - opened}
        for _ in range(loader.period - 1):  # the rest of the first burst
            loader.next()
    window = timing.steady(loader, job.seconds, _synchronizer(job))
    yield {"rate": window.batches_per_second * job.batch_size, "busy_cores": window.busy_cores}
    yield timing.memory(job.gpu)
    yield check_output(loader, job.batch_size)


def cold(job: Job) -> Figures:
    blocks = resource.getrusage(resource.RUSAGE_SELF).ru_inblock
    opened = time.perf_counter()
    loader = _opener(job)(job)
    yield _first_epoch(job, loader, opened, limit=job.seconds)
    blocks = resource.getrusage(resource.RUSAGE_SELF).ru_inblock - blocks
    yield {"storage_mib": blocks * DISK_BLOCK_BYTES / cuda.MIB}
    yield check_output(loader, job.batch_size)


def endurance(job: Job) -> Figures:
    loader = _opener(job)(job)
    epochs = []
    for _ in range(EPOCHS):
        for _ in range(math.ceil(job.files / job.batch_size)):
            loader.next()
        epochs.append(timing.memory(job.gpu))
    yield {**epochs[-1], "memory_by_epoch": epochs}
    yield check_output(loader, job.batch_size)


def _median_latency(job: Job, loader: Loader) -> float:
    synchronize = _synchronizer(job)
    times: list[float] = []
    deadline = time.perf_counter() + job.seconds
    while len(times) < MIN_LATENCY_SAMPLES or time.perf_counter() < deadline:
        start = time.perf_counter()
        loader.next()
        synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def latency(job: Job) -> Figures:
    loader = _opener(job)(job)
    loader.next()
    seconds = _median_latency(job, loader)
    yield {"latency_ms": seconds * 1000, "rate": 1 / seconds}
    yield check_output(loader, 1)


def training(job: Job) -> Figures:
    from bench.training import measure

    yield measure(job, lambda: _opener(job)(job), _synchronizer(job))


def _trial_rate(job: Job) -> float:
    gc.collect()  # ends the previous candidate
    loader = _opener(job)(job)
    loader.next()
    if job.measure == "latency":
        return 1 / _median_latency(job, loader)
    return (
        timing.steady(loader, job.seconds, _synchronizer(job)).batches_per_second * job.batch_size
    )


def search(job: Job, rate_of: Callable[[Job], float] = _trial_rate) -> Figures:
    """Changes one setting at a time, and keeps each change that is faster."""
    best: Settings = job.settings
    best_rate = 0.0
    trials: list[Result] = []
    changes = [{name: value} for name, values in job.search.items() for value in values]
    for change in [{}, *changes]:
        settings = {**best, **change}
        if any(trial["settings"] == settings for trial in trials):
            continue
        trial = dataclasses.replace(job, settings=settings, seconds=job.seconds * TRIAL_SHARE)
        try:
            rate = rate_of(trial)
        except (RuntimeError, AttributeError) as error:  # this DALI or GPU lacks the setting
            trials.append({"settings": settings, "error": str(error)})
        else:
            trials.append({"settings": settings, "rate": rate})
            if rate > best_rate:
                best, best_rate = settings, rate
        yield {"settings": best, "trials": trials}


MEASURES = {
    measure.__name__: measure for measure in (throughput, cold, endurance, latency, training)
}


def run(job: Job) -> Figures:
    if job.system == "host":
        yield host.describe() if job.measure == "describe" else host.limits(job)
        return
    start = time.perf_counter()
    module = importlib.import_module(MODULES[job.system])
    yield {
        "version": getattr(module, "__version__", ""),
        "import_seconds": time.perf_counter() - start,
    }
    yield from search(job) if job.search else MEASURES[job.measure](job)


def main() -> None:
    job = Job(**json.loads(sys.argv[1]))
    with open(sys.argv[2], "a", buffering=1) as output:
        try:
            for figures in run(job):
                print(json.dumps(figures), file=output)
        except ModuleNotFoundError as error:
            print(json.dumps({"skipped": f"its interpreter lacks {error.name}"}), file=output)
        except Exception as error:
            details = {"error": f"{type(error).__name__}: {error}", "log": traceback.format_exc()}
            print(json.dumps(details), file=output)
    os._exit(0)  # an orderly end of other systems' threads takes seconds, and measures nothing


if __name__ == "__main__":
    main()
