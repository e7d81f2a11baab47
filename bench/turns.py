"""Gives a package its turns in a worker process, for the operator, speech and video benchmarks."""

from __future__ import annotations

import argparse
import contextlib
import importlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench import cuda, host
from bench.cases import Result

ROOT = Path(__file__).resolve().parents[1]
STDERR = 2  # what a package prints stays out of the table
START_SECONDS, LONGEST_TURN_SECONDS = 60, 5
FEWEST_BATCHES = 3
FIGURES = {
    "rate": "{:,.0f} clips/s",
    "cpu_ms": "{:.2f} ms of CPU",
    "host_mib": "{:,.0f} MiB",
    "gpu_mib": "{:,.0f} MiB of GPU",
    "error": "{}",
}


def parse_arguments(
    parser: argparse.ArgumentParser, arguments: list[str] | None
) -> argparse.Namespace:
    """Adds the options that they share."""
    parser.add_argument("--dali", metavar="PYTHON", help="an interpreter that has DALI")
    parser.add_argument("--devices", type=lambda text: text.split(","), help="cpu, gpu or cpu,gpu")
    parser.add_argument("--threads", type=int, default=host.core_count())
    parser.add_argument("--json", type=Path, help="where to write the results")
    options = parser.parse_args(arguments)
    options.devices = options.devices or (["cpu", "gpu"] if cuda.gpu_name() else ["cpu"])
    if not set(options.devices) <= {"cpu", "gpu"}:
        parser.error("the devices are cpu and gpu")
    return options


def run_package(python: str, worker: str, job: dict[str, Any], turns: list[Any]) -> list[Result]:
    """A result for each turn. A process that dies costs one turn, and another does the rest."""
    # NumPy's threads spin for a while after its import, which would slow the first turn.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    results: list[Result] = []
    while left := turns[len(results) :]:
        with tempfile.NamedTemporaryFile("r") as output:
            task = json.dumps({**job, "turns": left, "output": output.name})
            limit = START_SECONDS + len(left) * (LONGEST_TURN_SECONDS + job["seconds"])
            with contextlib.suppress(subprocess.TimeoutExpired):
                command = [python, "-m", worker, task]
                subprocess.run(command, cwd=ROOT, env=environment, stdout=STDERR, timeout=limit)
            results += map(json.loads, output)
        if len(results) < len(turns):
            results.append({"error": "the process crashed or hung"})
    return results


def take_turns(task: str, measure: Callable[[Any, dict[str, Any], Any], Result]) -> None:
    """The worker's side: records what `measure` gives for the package, the job and each turn."""
    job = json.loads(task)
    package = importlib.import_module(job["package"])
    for turn in job["turns"]:
        try:
            result = measure(package, job, turn)
        except Exception as error:
            result = {"error": f"{type(error).__name__}: {error}"}
        with open(job["output"], "a") as output:
            print(json.dumps({"version": package.__version__, **result}), file=output)


def speed(
    load: Callable[[], Any], batch_size: int, device: str, warm_up: int, seconds: float
) -> Result:
    """Both ends of the window are alike, so batches that are under way there cancel out."""

    def clocks() -> tuple[float, float]:
        if device == "gpu":
            cuda.synchronize()
        return time.perf_counter(), time.process_time()

    for _ in range(warm_up):
        load()
    start, cpu_start = clocks()
    batches = 0
    while batches < FEWEST_BATCHES or time.perf_counter() - start < seconds:
        load()
        batches += 1
    end, cpu_end = clocks()
    samples = batches * batch_size
    return {"rate": samples / (end - start), "cpu_ms": 1000 * (cpu_end - cpu_start) / samples}


def describe(result: Result) -> str:
    """Of clips, for a table's cell."""
    figures = (form.format(result[key]) for key, form in FIGURES.items() if key in result)
    return ", ".join(figures).partition("\n")[0]
