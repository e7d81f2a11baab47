"""Runs one package's turns, and appends a line of JSON to a file for each."""

from __future__ import annotations

import json
import sys
import time
from typing import Any

import numpy as np

from bench import cuda, timing
from bench.operators._worker import take_turns
from bench.speech._clips import KINDS

RATE, BANDS, CUTOFF_DB = 16000, 80, -80
WARM_UP_BATCHES, FEWEST_BATCHES = 6, 3


def speech_pipeline(package: Any, job: dict[str, Any], turn: dict[str, Any], **reading: Any) -> Any:
    """Decoding is on the host in both packages, and all that follows is on the device."""
    fn, on_gpu = package.fn, turn["device"] == "gpu"
    settings = {"seed": 1, "exec_dynamic": True, "device_id": 0 if on_gpu else None}
    with package.Pipeline(job["batch_size"], job["threads"], **settings) as pipeline:
        files, _ = fn.readers.file(
            file_root=f"{job['folder']}/{turn['kind']}",
            files=list(map(str, range(turn["files"]))),
            shuffle_after_epoch=True,
            **reading,
        )
        signal, rate = fn.decoders.audio(files, downmix=True)
        signal = signal.gpu() if on_gpu else signal
        if KINDS[turn["kind"]].rate != RATE:
            signal = fn.audio_resample(signal, in_rate=rate, out_rate=RATE)
        signal = fn.preemphasis_filter(signal)
        power = fn.spectrogram(signal, nfft=512, window_length=400, window_step=160)
        bands = fn.mel_filter_bank(power, sample_rate=RATE, nfilter=BANDS)
        pipeline.set_outputs(fn.to_decibels(bands, cutoff_db=CUTOFF_DB))
    pipeline.build()
    return pipeline


def _check(pipeline: Any) -> None:
    features = np.array(pipeline.run()[0].as_cpu()[0])
    if len(features) != BANDS or abs(features.max()) > 0.01 or features.std() < 1:
        raise ValueError("the output does not hold log-mel features")


def _speed(pipeline: Any, job: dict[str, Any], device: str) -> dict[str, float]:
    def clocks() -> np.ndarray:
        if device == "gpu":
            cuda.synchronize()
        return np.array([time.perf_counter(), time.process_time()])

    for _ in range(WARM_UP_BATCHES):
        pipeline.run()
    start, batches = clocks(), 0
    while batches < FEWEST_BATCHES or time.perf_counter() - start[0] < job["seconds"]:
        pipeline.run()
        batches += 1
    wall, cpu = (clocks() - start) / (batches * job["batch_size"])
    _check(pipeline)
    return {"rate": 1 / wall, "cpu_ms": 1000 * cpu}


def measure(package: Any, job: dict[str, Any], turn: dict[str, Any]) -> dict[str, float]:
    if "clips_to_read" in turn:
        pipeline = speech_pipeline(package, job, turn)
        for _ in range(0, turn["clips_to_read"], job["batch_size"]):
            pipeline.run()
        on_gpu = {"gpu_mib": cuda.used_mib()} if turn["device"] == "gpu" else {}
        return {"host_mib": timing.host_mib(), **on_gpu}
    trials = [{}] if package.__name__ == "headrace" else [{}, {"dont_use_mmap": True}]
    speeds = (
        _speed(speech_pipeline(package, job, turn, **each), job, turn["device"]) for each in trials
    )
    return max(speeds, key=lambda speed: speed["rate"])


def main(job: dict[str, Any]) -> None:
    take_turns(job, lambda package, turn: measure(package, job, turn))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
