"""Gives each system its turn at each case, in a process of its own."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench import host
from bench.cases import Case, Job, Result, Settings
from bench.datasets import Dataset, Datasets

ROOT = Path(__file__).resolve().parent.parent
LOG_TAIL = 2000
MAX_HANGS = 2  # after which a system gets no more turns
DALI_DEFAULTS = {"thread_share": 1.0, "dont_use_mmap": False}


@dataclass
class Contender:
    system: str
    python: str = sys.executable
    tuned: Settings = field(default_factory=dict)  # the best settings on `train`
    train_rate: float = 0.0
    hangs: int = 0


def run_job(python: str, job: Job, timeout: float) -> Result:
    """Gives the job's figures; with an "error" among them if it failed, crashed or hung."""
    search_path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    with tempfile.NamedTemporaryFile() as output, tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            [python, "-m", "bench.worker", json.dumps(dataclasses.asdict(job)), output.name],
            env={**os.environ, "PYTHONPATH": search_path},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        result: Result = {}
        try:
            if process.wait(timeout) != 0:
                result["error"] = f"ended with status {process.returncode}"
        except subprocess.TimeoutExpired:
            result.update(error=f"no result within {timeout:.0f} s", timed_out=True)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # with any workers of its own
            process.wait()
        if result:
            log.seek(0)
            result["log"] = log.read()[-LOG_TAIL:].decode(errors="replace")
        for line in output:
            if line.endswith(b"\n"):
                result.update(json.loads(line))
    return result


@dataclass
class Runner:
    contenders: list[Contender]
    datasets: Datasets
    hardware: Result
    batch_size: int
    seconds: float
    timeout: float
    quick: bool = False
    deadline: float = math.inf  # on time.monotonic()

    def run(self, cases: Sequence[Case]) -> Iterator[Result]:
        for case in cases:
            for contender in self._contenders_for(case):
                start = time.monotonic()
                figures = self._turn(case, contender)
                figures["wall_seconds"] = time.monotonic() - start
                yield {"case": case.name, "system": contender.system, **figures}

    def _contenders_for(self, case: Case) -> list[Contender]:
        chosen = [each for each in self.contenders if each.system in case.systems]
        if not self.quick or case.name == "train":
            return chosen
        chosen = [each for each in chosen if each.system != "dataloader"]
        if case.measure == "training":  # the fastest DALI may lack PyTorch
            return chosen
        fastest = max((each.train_rate for each in chosen if each.system == "dali"), default=0)
        return [each for each in chosen if each.system != "dali" or each.train_rate == fastest]

    def _turn(self, case: Case, contender: Contender) -> Result:
        if case.gpu and not self.hardware["gpu"]:
            return {"skipped": "no GPU"}
        if contender.hangs >= MAX_HANGS:
            return {"skipped": f"it hung {MAX_HANGS} times"}
        if time.monotonic() >= self.deadline:
            return {"skipped": "out of time"}
        try:
            return self._measure(case, contender, self.datasets.get(case.dataset))
        except OSError as error:  # a full disk, or an unreadable picture
            return {"error": str(error)}

    def _measure(self, case: Case, contender: Contender, dataset: Dataset) -> Result:
        job = Job(
            system=contender.system,
            measure=case.measure,
            workload=case.workload,
            folder=str(dataset.folder),
            dataset=case.dataset,
            files=dataset.files,
            gpu=case.gpu,
            batch_size=self.batch_size,
            seconds=self.seconds,
            settings={"threads": case.threads or self.hardware["cores"]},
        )
        tuning = self._tune(case, contender, job) if contender.system == "dali" else {}
        job = dataclasses.replace(job, settings=tuning.get("settings", job.settings))
        if case.measure == "cold":
            host.evict(job.folder)
        figures = self._run(contender, job)
        if case.name == "train" and "error" not in figures:
            contender.tuned, contender.train_rate = job.settings, figures.get("rate", 0.0)
        return {"files": job.files, "settings": job.settings, **tuning, **figures}

    def _tune(self, case: Case, contender: Contender, job: Job) -> Result:
        settings = {**DALI_DEFAULTS, **(contender.tuned if case.gpu else {}), **job.settings}
        if case.threads:
            del settings["thread_share"]
        if case.measure == "latency":  # it has no reader, and prefetches nothing
            del settings["dont_use_mmap"]
            settings.pop("prefetch_queue_depth", None)
        if case.gpu and not contender.tuned:
            settings["hw_decoder_load"] = 0.9  # the usual best, for a run without `train`
        if not case.search:
            return {"settings": settings}
        found = self._run(
            contender, dataclasses.replace(job, settings=settings, search=case.search)
        )
        tuning = {"settings": found.get("settings", settings), "trials": found.get("trials", [])}
        return {**tuning, "search_error": found["error"]} if "error" in found else tuning

    def _run(self, contender: Contender, job: Job) -> Result:
        timeout = min(self.timeout, max(self.deadline - time.monotonic(), 0))
        figures = run_job(contender.python, job, timeout)
        contender.hangs += "timed_out" in figures
        return figures
