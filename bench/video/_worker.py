"""Runs one package's turns, and appends a line of JSON to a file for each."""

from __future__ import annotations

import importlib
import random
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from bench import timing, turns
from bench.video._videos import CLIP_FRAMES, FRAMES, KINDS, SIDE

WARM_UP_BATCHES, MEMORY_BATCHES = 3, 6
LEAST_DEVIATION = 20  # of a picture's values

Settings = dict[str, Any]  # the job's and the turn's
Loader = Callable[[], Any]  # gives a batch


def _paths(settings: Settings) -> list[str]:
    return [f"{settings['folder']}/{settings['video']}.mp4"] * int(settings["files"])


def _stride(settings: Settings) -> int:
    return KINDS[settings["video"].removesuffix("-long")].stride


def _last_start(settings: Settings) -> int:
    return FRAMES - 1 - (CLIP_FRAMES - 1) * _stride(settings)


def _clips(fn: Any, form: str, settings: Settings) -> Any:
    device = settings["device"]
    cut = {"sequence_length": CLIP_FRAMES, "stride": _stride(settings)}
    reading = {"filenames": _paths(settings), "step": 1, "random_shuffle": True, "device": device}
    if form == "readers.video_resize":
        return fn.readers.video_resize(size=(SIDE, SIDE), **reading, **cut)
    if form == "experimental.readers.video":
        return fn.resize(fn.experimental.readers.video(**reading, **cut), size=(SIDE, SIDE))
    files, _ = fn.readers.file(files=_paths(settings), random_shuffle=True, initial_fill=16)
    start = fn.random.choice(_last_start(settings) + 1)
    backend = "mixed" if device == "gpu" else "cpu"
    frames = fn.experimental.decoders.video(files, start_frame=start, device=backend, **cut)
    return fn.resize(frames, size=(SIDE, SIDE))


def _pipeline(package: Any, form: str, settings: Settings) -> Loader:
    options = {"exec_dynamic": True, "device_id": 0 if settings["device"] == "gpu" else None}
    with package.Pipeline(settings["batch_size"], settings["threads"], seed=1, **options) as built:
        built.set_outputs(_clips(package.fn, form, settings))
    built.build()
    return lambda: built.run()[0]


def _torchcodec(package: Any, form: str, settings: Settings) -> Loader:
    """A decoder for each clip, on as many threads as the others have. It releases the GIL."""
    torch = importlib.import_module("torch")
    torch.set_num_threads(1)
    path, stride = _paths(settings)[0], _stride(settings)

    def clip(start: int) -> Any:
        transforms = [package.transforms.Resize((SIDE, SIDE))] if form == "Resize" else None
        decoder = package.decoders.VideoDecoder(
            path, seek_mode="approximate", num_ffmpeg_threads=1, transforms=transforms
        )
        frames = decoder.get_frames_at([start + i * stride for i in range(CLIP_FRAMES)]).data
        if not transforms:
            frames = torch.nn.functional.interpolate(
                frames, (SIDE, SIDE), mode="bilinear", antialias=True
            )
        return frames.permute(0, 2, 3, 1)

    pool, rng = ThreadPoolExecutor(settings["threads"]), random.Random(1)

    def submit() -> list[Any]:
        starts = (rng.randint(0, _last_start(settings)) for _ in range(settings["batch_size"]))
        return [pool.submit(clip, start) for start in starts]

    ahead = [submit()]

    def batch() -> Any:
        ahead.append(submit())
        return [each.result() for each in ahead.pop(0)]

    return batch


def _check(batch: Any) -> None:
    clip = np.asarray((batch.as_cpu() if hasattr(batch, "as_cpu") else batch)[0])
    if clip.shape != (CLIP_FRAMES, SIDE, SIDE, 3) or clip[-1].std() < LEAST_DEVIATION:
        raise ValueError("the output does not hold pictures")


def measure(package: Any, job: Settings, turn: Settings) -> dict[str, float]:
    settings, device = {**job, **turn}, turn["device"]
    make = _torchcodec if package.__name__ == "torchcodec" else _pipeline
    load = make(package, turn["form"], settings)
    if turn.get("for_memory"):
        for _ in range(MEMORY_BATCHES):
            load()
        return timing.memory(device == "gpu")
    speed = turns.speed(load, job["batch_size"], device, WARM_UP_BATCHES, job["seconds"])
    _check(load())
    return speed


if __name__ == "__main__":
    turns.take_turns(sys.argv[1], measure)
