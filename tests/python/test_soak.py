"""The soak fails when something grows, and a huge sample's memory is given back."""

import itertools
import os

import numpy as np
import pytest

from bench.soak import _gauges, _pipelines, _tenfold
from bench.soak.__main__ import main
from headrace import fn
from support.pipelines import make_pipeline

SHORT = ["--trials", "pipelines", "--pipelines", "20"]


def faults(host_mib):
    readings = [_gauges.Reading(each, 0, 0, 3, 9) for each in host_mib]
    return [each.text for each in _gauges.judge_run(readings, _gauges.LEVEL) if each.is_fault]


def test_growth_counts_but_not_a_warm_up_or_a_swing():
    assert not faults([10, 20, 30, 40, 50] + [60] * 15)
    assert not faults([60, 90] * 10)
    (fault,) = faults(range(60, 80))
    assert " ".join(fault.split()) == "host_mib 65 to 69 then 75 to 79"


def test_a_cost_may_grow_with_the_job_but_not_with_its_square():
    usual, job = _tenfold.Cost(1, 10), _tenfold.JOBS[0]
    costs = itertools.starmap(_tenfold.Cost, [(10, 100), (100, 100), (10, 1000)])
    assert [_tenfold.judge(job, usual, cost).is_fault for cost in costs] == [False, True, True]


@pytest.mark.skipif("san.so" in os.environ.get("LD_PRELOAD", ""), reason="it forks threads")
def test_a_descriptor_that_is_lost_with_each_pipeline_fails_the_soak(monkeypatch, capsys):
    def leaking(setting):
        os.dup(0)
        return _pipelines.from_files(setting)

    monkeypatch.setattr(_pipelines, "fed", leaking)
    monkeypatch.setattr("bench.soak._data.FILES", 40)
    assert main(SHORT) == 1
    lines = capsys.readouterr().out.splitlines()
    verdicts = {line.split()[0]: line.endswith("FAILED") for line in lines}
    assert (verdicts["descriptors"], verdicts["threads"]) == (True, False)


def test_small_samples_do_not_keep_the_memory_of_a_huge_one():
    """The huge one is first, so that its block is the only one that the others fit in."""
    huge_bytes = 64 << 20
    sizes = itertools.chain([huge_bytes], itertools.repeat(3 << 20))

    def graph():
        size = fn.external_source(lambda: [np.int32([next(sizes)])])
        return fn.reductions.max(fn.zeros(shape=size, dtype=np.uint8))

    pipeline = make_pipeline(graph, 1, num_threads=1)
    pipeline.run()
    assert pipeline.stats().host_bytes >= huge_bytes
    for _ in range(600):
        pipeline.run()
    assert pipeline.stats().host_bytes < huge_bytes // 4
