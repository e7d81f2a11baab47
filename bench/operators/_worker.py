"""Times one package's cases, and appends a line of JSON to a file for each."""

from __future__ import annotations

import importlib
import sys
from pathlib import Path
from typing import Any

from bench import cuda, turns
from bench.operators._cases import Bench, all_cases

PREFETCH_DEPTH = 2
WARM_UP_BATCHES = 2 * PREFETCH_DEPTH  # by then each output buffer has been allocated


def _on_gpu(package: Any, samples: list[Any]) -> Any:
    with package.Pipeline(len(samples), 1, 0, prefetch_queue_depth=1) as pipeline:
        pipeline.set_outputs(package.fn.external_source(lambda: samples).gpu())
    return pipeline, pipeline.run()[0]


def measure(package: Any, job: dict[str, Any], turn: list[str]) -> dict[str, float]:
    importlib.import_module(f"{package.__name__}.math")
    case, device = all_cases()[turn[0]], turn[1]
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
    speed = turns.speed(pipeline.run, batch_size, device, WARM_UP_BATCHES, job["seconds"])
    return {"rate": speed["rate"]}


if __name__ == "__main__":
    turns.take_turns(sys.argv[1], measure)
