"""Runs one package's turns, and appends a line of JSON to a file for each."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from bench import timing, turns
from bench.speech._clips import KINDS

RATE, BANDS, CUTOFF_DB = 16000, 80, -80
WARM_UP_BATCHES = 6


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
    speed = turns.speed(pipeline.run, job["batch_size"], device, WARM_UP_BATCHES, job["seconds"])
    _check(pipeline)
    return speed


def measure(package: Any, job: dict[str, Any], turn: dict[str, Any]) -> dict[str, float]:
    if "clips_to_read" in turn:
        pipeline = speech_pipeline(package, job, turn)
        for _ in range(0, turn["clips_to_read"], job["batch_size"]):
            pipeline.run()
        return timing.memory(turn["device"] == "gpu")
    trials = [{}] if package.__name__ == "headrace" else [{}, {"dont_use_mmap": True}]
    speeds = (
        _speed(speech_pipeline(package, job, turn, **each), job, turn["device"]) for each in trials
    )
    return max(speeds, key=lambda speed: speed["rate"])


if __name__ == "__main__":
    turns.take_turns(sys.argv[1], measure)
