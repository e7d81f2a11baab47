"""Times one package's cases, and appends a line of JSON to a file for each."""

from __future__ import annotations

import importlib
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench import cuda
from bench.operators._cases import Bench, Case, all_cases

PREFETCH_DEPTH = 2
WARM_UP_BATCHES = 2 * PREFETCH_DEPTH  # by then each output buffer has been allocated
FEWEST_BATCHES = 3


def _on_gpu(package: Any, samples: list[Any]) -> Any:
    with package.Pipeline(len(samples), 1, 0, prefetch_queue_depth=1) as pipeline:
        pipeline.set_outputs(package.fn.external_source(lambda: samples).gpu())
    return pipeline, pipeline.run()[0]


def _seconds_per_batch(pipeline: Any, device: str, seconds: float) -> float:
    """Both ends of the window are alike, so batches that are under way there cancel out."""

    def now() -> float:
        if device == "gpu":
            cuda.synchronize()
        return time.perf_counter()

    for _ in range(WARM_UP_BATCHES):
        pipeline.run()
    start, batches = now(), 0
    while batches < FEWEST_BATCHES or time.perf_counter() - start < seconds:
        pipeline.run()
        batches += 1
    return (now() - start) / batches


def measure(package: Any, case: Case, device: str, job: dict[str, Any]) -> float:
    """Samples a second."""
    batch_size = max(1, round(job["batch_sizes"][device] * case.batch_share))
    bench = Bench(package, device, batch_size, Path(job["folder"]))
    settings = {"seed": 1, "prefetch_queue_depth": PREFETCH_DEPTH, "exec_dynamic": True}
    device_id = 0 if device == "gpu" else None

    @package.pipeline_def(enable_conditionals=case.conditionals, **settings)
    def define() -> Any:
        nodes = case.define(bench)
        return tuple(nodes) if isinstance(nodes, (list, tuple)) else nodes

    pipeline = define(batch_size=batch_size, num_threads=job["threads"], device_id=device_id)
    pipeline.build()
    owners = []  # the memory is borrowed, and must outlast the timing
    for name, (batch, layout, place) in bench.feeds.items():
        if place == "gpu":
            owner, batch = _on_gpu(package, batch)
            owners.append((owner, batch))
            cuda.synchronize()
        pipeline.feed_input(name, batch, layout=layout or None)
    return batch_size / _seconds_per_batch(pipeline, device, job["seconds"])


def take_turns(job: dict[str, Any], take: Callable[[Any, Any], dict[str, Any]]) -> None:
    """Records what `take` gives for the package and each turn, or how it fails."""
    package = importlib.import_module(job["package"])
    importlib.import_module(f"{job['package']}.math")
    for turn in job["turns"]:
        try:
            result = take(package, turn)
        except Exception as error:
            result = {"error": f"{type(error).__name__}: {error}"}
        with open(job["output"], "a") as output:
            print(json.dumps({"version": package.__version__, **result}), file=output)


def main(job: dict[str, Any]) -> None:
    def take(package: Any, turn: list[str]) -> dict[str, Any]:
        name, device = turn
        return {"rate": measure(package, all_cases()[name], device, job)}

    take_turns(job, take)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
