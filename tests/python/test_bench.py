"""The benchmark's harness: its data, its clocks, its search, and how it bears with failures."""

import dataclasses
import json
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from bench import datasets, readers, report, timing, worker
from bench.cases import CASES, Job
from bench.loader import Loader
from bench.runner import MAX_HANGS, ROOT, Contender, Runner, run_job


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    random = np.random.default_rng(1)
    for index in range(5):
        pixels = random.integers(0, 256, (40 + index, 60, 3), np.uint8)
        Image.fromarray(pixels).save(folder / f"{index}.JPEG")
    (folder / "notes.txt").write_text("not a picture")
    return folder


def make_datasets(photos, work, count=200):
    return datasets.Datasets(datasets.find_sources(photos), work, count, batch_size=4)


def describe(path):
    with Image.open(path) as image:
        return image.size, "progressive" in image.info


def test_the_main_set_holds_separate_copies_in_class_folders(photos, tmp_path):
    dataset = make_datasets(photos, tmp_path).get("photos")
    paths = list(dataset.folder.glob("*/*.jpg"))
    assert len({path.stat().st_ino for path in paths}) == dataset.files == 200
    assert len({path.parent for path in paths}) == datasets.CLASSES
    originals = {path.read_bytes() for path in photos.glob("*.JPEG")}
    assert {path.read_bytes() for path in paths} == originals


def test_derived_sets(photos, tmp_path):
    sets = make_datasets(photos, tmp_path)
    mixed = [describe(path) for path in sets.get("progressive").folder.glob("*/*")]
    assert (len(mixed), sum(progressive for _, progressive in mixed)) == (200, 10)
    assert {describe(path) for path in sets.get("small").folder.glob("*/*")} == {
        ((112, 112), False)
    }
    assert len(list(sets.get("tenfold").folder.glob("*/*"))) == 2000


def test_a_set_is_reused_only_for_the_same_sources(photos, tmp_path):
    first = make_datasets(photos, tmp_path).get("few")
    assert make_datasets(photos, tmp_path).get("few") == first
    fewer = datasets.Datasets(datasets.find_sources(photos)[1:], tmp_path, 200, 4)
    assert fewer.get("few").folder != first.folder


class SimulatedLoader:
    """Makes 10 batches a second of simulated time, after `ready` that cost nothing."""

    def __init__(self, monkeypatch, ready, start_up=0.0):
        self.now, self.ready, self.start_up = 0.0, ready, start_up
        monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=lambda: self.now))

    def next(self):
        self.now += self.start_up + (0 if self.ready > 0 else 0.1)
        self.ready, self.start_up = self.ready - 1, 0.0


def test_prefetched_batches_do_not_flatter_a_steady_window(monkeypatch):
    source = SimulatedLoader(monkeypatch, ready=8)
    window = timing.steady(Loader(source.next, None, ahead=8), 0.01, lambda: None)
    assert window.batches_per_second == pytest.approx(10)


def test_prefetched_batches_do_not_flatter_a_first_epoch(monkeypatch):
    source = SimulatedLoader(monkeypatch, ready=5, start_up=2.0)
    first, window = timing.first_epoch(Loader(source.next, None, ahead=4), 12, lambda: None)
    assert (first, window.batches_per_second) == pytest.approx((2.0, 10))


def test_the_clock_runs_until_the_gpu_is_done(monkeypatch):
    source = SimulatedLoader(monkeypatch, ready=0)

    def wait_for_gpu():
        source.now += 1.0

    _, window = timing.first_epoch(Loader(source.next, None, ahead=0), 10, wait_for_gpu)
    assert window.batches_per_second == pytest.approx(5)


def test_the_search_keeps_gains_and_passes_over_failures():
    def rate_of(job):
        if "decoder" in job.settings:
            raise RuntimeError("not installed")
        return 100 - abs(job.settings["load"] - 2) - job.settings.get("depth", 0)

    axes = {"load": (1, 2, 3), "decoder": ("other",), "depth": (4,)}
    job = Job("dali", "throughput", settings={"load": 1}, search=axes)
    *_, found = worker.search(job, rate_of)
    assert found["settings"] == {"load": 2}
    assert [trial.get("rate") for trial in found["trials"]] == [99, 100, 99, None, 96]


def test_a_blank_batch_is_refused():
    blank = Loader(lambda: [np.zeros((2, 3, 224, 224))], np.asarray, ahead=0)
    with pytest.raises(ValueError, match="blank"):
        worker.check_output(blank, 2)


def fake_interpreter(tmp_path, script):
    path = tmp_path / "python"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def test_a_crash_is_reported_with_its_output_and_earlier_figures(tmp_path):
    python = fake_interpreter(tmp_path, 'echo \'{"rate": 5}\' > "$4"; echo broken; exit 3')
    result = run_job(python, Job("dali", "throughput"), timeout=60)
    assert result == {"error": "ended with status 3", "log": "broken\n", "rate": 5}


def run_cpu_case(photos, tmp_path, python, repeats=1, **options):
    hardware = {"gpu": None, "cores": 1}
    contenders = [Contender("headrace", python)]
    runner = Runner(contenders, make_datasets(photos, tmp_path, 4), hardware, 4, 0.01, **options)
    cases = [case for case in CASES if case.name == "cpu"] * repeats
    return [report.problem(result) for result in runner.run(cases)]


def test_a_system_that_keeps_hanging_loses_its_turns(photos, tmp_path):
    python = fake_interpreter(tmp_path, "sleep 600")
    *hung, last = run_cpu_case(photos, tmp_path, python, MAX_HANGS + 1, timeout=0.05)
    assert all(problem.startswith("failed: no result") for problem in hung)
    assert last.startswith("skipped: it hung")


def test_nothing_starts_past_the_limit(photos, tmp_path):
    problems = run_cpu_case(photos, tmp_path, sys.executable, timeout=9, deadline=time.monotonic())
    assert problems == ["skipped: out of time"]


def test_ratios_are_to_the_faster_dali_that_did_not_fail():
    def result(system, rate, **more):
        return {"case": "train", "system": system, "rate": rate, "settings": {}, **more}

    results = [
        result("headrace", 1200, first_epoch_rate=800),
        result("dali", 50, version="1"),
        result("dali", 100, version="2"),
        result("dali", 400, version="3", error="a batch is blank"),
    ]
    hardware = {"gpu": "G", "cpu": "C", "cores": 1, "memory_gib": 1}
    text = report.markdown({"hardware": hardware, "batch_size": 1, "results": results})
    assert "| Headrace, first epoch | 800 | 8.00x |" in text
    assert "| Headrace, later epochs | 1,200 | 12.00x |" in text
    assert "DALI 3: failed: a batch is blank" in text
    assert "| DALI 3 |" not in text


@pytest.mark.parametrize(
    ("measure", "workload", "figure"),
    [
        ("throughput", "augment", "rate"),
        ("latency", "validate", "latency_ms"),
        ("cold", "train", "first_epoch_rate"),
        ("endurance", "train", "host_mib"),
    ],
)
def test_headrace_runs_each_kind_of_job(photos, tmp_path, measure, workload, figure):
    dataset = make_datasets(photos, tmp_path, 4).get("photos")
    job = Job("headrace", measure, workload, str(dataset.folder), 4, False, 2, 0.01, {"threads": 2})
    result = run_job(sys.executable, job, timeout=60)
    assert not report.problem(result)
    assert result[figure] > 0


def test_the_command_writes_a_table_and_json(photos, tmp_path):
    output = tmp_path / "results.json"
    command = [sys.executable, "-m", "bench", "--data", photos, "--json", output]
    options = "--cases cpu --systems headrace --files 16 --batch-size 2 --seconds 0.02"
    table = subprocess.check_output([*command, *options.split()], cwd=ROOT, text=True)
    assert "| train, CPU only | 16 | Headrace" in table
    assert table == report.markdown(json.loads(output.read_text())) + "\n"


@pytest.mark.parametrize("kind", ["tar", "tfrecord"])
def test_the_main_set_is_also_packed_in_shards(kind, photos, tmp_path):
    dataset = make_datasets(photos, tmp_path, 40).get(kind)
    job = Job("headrace", "throughput", folder=str(dataset.folder), files=40, dataset=kind)
    job = dataclasses.replace(job, batch_size=4, settings={"threads": 1})
    assert list(worker.run(job))[-1]["output_std"] > 0


def test_a_reader_is_timed_alone(capsys):
    assert readers.main(["recordio, 3 kB, stream", "--seconds", "0.01"]) == 0
    assert "| recordio, 3 kB, stream | 20,000 |" in capsys.readouterr().out
