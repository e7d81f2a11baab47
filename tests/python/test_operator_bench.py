"""The operator benchmark: its cases run, and its summary is what it says."""

import json
import sys

import pytest

from bench.operators import _report
from bench.operators.__main__ import WORKER, main
from bench.turns import run_package


def test_every_case_gives_a_rate(tmp_path):
    path = tmp_path / "results.json"
    assert (
        main(["--devices", "cpu", "--batch-size", "1", "--seconds", "0", "--json", str(path)]) == 0
    )
    rows = json.loads(path.read_text())["results"]
    assert "flip" in [row["case"] for row in rows]
    assert all(row["headrace"]["rate"] > 0 for row in rows)


def test_a_process_that_dies_fails_its_turn():
    job = {"package": "no_such_package", "seconds": 0}
    assert run_package(sys.executable, WORKER, job, [("flip", "cpu")]) == [
        {"error": "the process crashed or hung"}
    ]


def test_the_mean_counts_each_popular_operator_once():
    ratios = [("flip", 0.5), ("flip", 8), ("crop", 8), ("laplacian", 100)]
    rows = [
        {"operator": name, "device": "cpu", "headrace": {"rate": ratio}, "dali": {"rate": 1}}
        for name, ratio in ratios
    ]
    summary = {"operators": 2, "geometric_mean": pytest.approx(4), "slower": ["flip"]}
    assert _report.summarize(rows) == {"cpu": summary}
