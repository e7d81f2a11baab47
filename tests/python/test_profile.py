"""Statistics, traces and the verdict. Each pipeline is slowed by far more than load could."""

import json
import logging
import os
import subprocess
import sys
import time

import numpy as np
import pytest

import headrace
from headrace import fn
from headrace.tools import profile
from support import web
from support.pipelines import make_pipeline

PAUSE = 0.1
ENVIRONMENT = {**os.environ, "PYTHONPATH": os.path.dirname(headrace.__path__[0])}
PROGRAM = """
import time
from nvidia.dali import fn, pipeline_def

@pipeline_def
def make():
    return fn.random.uniform()

if __name__ == "__main__":
    pipe = make(batch_size=2)
    for _ in range(4):
        pipe.run()
        time.sleep(0.2)
"""


def slowly(value):
    time.sleep(PAUSE)
    return value


def verdict_of(graph, **options):
    stats = profile(make_pipeline(graph, 1), seconds=0, **options)
    assert stats.verdict.finding.split(":")[0] in str(stats)
    stage = stats.verdict.stage
    return stats.verdict.bound_by, None if stage is None else stats.stages[stage].operator


def test_slow_storage(monkeypatch, tmp_path):
    web.isolate(monkeypatch, tmp_path)
    answer = web.from_files({str(number): b"data" for number in range(20)})
    with web.Server(lambda request: slowly(answer(request))) as server:
        files = [f"{server.url}/{number}" for number in range(20)]
        found = verdict_of(lambda: fn.readers.file(files=files, remote_connections=1)[0])
    assert found == ("storage", "readers.file")


def test_slow_operator():
    def graph():
        image = fn.constant(fdata=[1.0], shape=(64, 64, 3), layout="HWC")
        return fn.resize(image, size=(3000, 3000), interp_type=headrace.types.INTERP_LANCZOS3)

    assert verdict_of(graph) == ("operator", "resize")


def test_slow_callbacks(tmp_path):
    def source():
        return fn.external_source(lambda: slowly([np.zeros(1)]))

    def function():
        return fn.python_function(fn.random.uniform(), function=slowly)

    assert verdict_of(source, trace=tmp_path / "t.json") == ("callback", "external_source")
    assert verdict_of(function) == ("callback", "python_function")
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert min(each["dur"] for each in events if each["name"] == "callback") >= PAUSE * 1e6
    assert {"name": "consumer"} in [each["args"] for each in events if each["ph"] == "M"]


def test_slow_model():
    assert verdict_of(fn.random.uniform, step_seconds=PAUSE) == ("model", None)


def test_a_loader_counts_spans_and_logs(caplog):
    loader = headrace.Loader([(n,) for n in range(8)], 2, device="cpu", framework="numpy")
    with caplog.at_level(logging.INFO, "headrace"):
        assert loader.stats().verdict.bound_by is None
    assert "built a pipeline" in caplog.text
    list(loader)
    first = loader.stats()
    list(loader)
    assert (first.batches, loader.stats(since=first).samples) == (3, 8)


@pytest.mark.parametrize("target", [["t.py"], ["t.py:make", "--step-ms=100", "--seconds=.1"]])
def test_the_command(target, tmp_path):
    (tmp_path / "t.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "headrace", "profile", *target, "--json", "--trace=t.json"]
    done = subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, check=True)
    assert (json.loads(done.stdout)[0]["verdict"]["bound_by"], done.stderr) == ("model", b"")
    assert "random.uniform" in (tmp_path / "t.json").read_text()
