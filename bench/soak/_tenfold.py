"""Jobs of a usual size and of ten times that, whose cost may grow no faster."""

from __future__ import annotations

import io
import json
import math
import resource
import time
import wave
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Callable, NamedTuple

import headrace
from bench import shards
from bench.host import in_own_process
from bench.soak import _data, _gauges, _pipelines
from bench.soak._gauges import MIB, Finding
from bench.soak._pipelines import Setting
from headrace import fn

FACTOR = 10
# A larger job no longer fits in the caches. One that grew by its square would take 100.
MOST_TIME_FACTOR = 25
MOST_MEMORY_FACTOR = 12
LEAST_MIB = 4  # smaller rises hide in memory that the process already has
BATCHES = 8
SPEECH_RATE = 16000

Graph = Callable[[Setting], list[Any]]


class Job(NamedTuple):
    unit: str
    usual: int
    write: Callable[[Path, int], Graph]
    uses_gpu: bool = False


class Cost(NamedTuple):
    seconds: float  # of all threads
    mib: float  # at the host's peak, and in the GPU's pools


def _training(path: Path, setting: Setting) -> list[Any]:
    return [_pipelines.train(setting, fn.readers.file(files=[path])[0])]


def _pixels(folder: Path, count: int) -> Graph:
    (folder / "a.jpg").write_bytes(_data.image(*[math.isqrt(count)] * 2))
    return partial(_training, folder / "a.jpg")


def _speech(path: Path, _: Setting) -> list[Any]:
    sound, _rate = fn.decoders.audio(fn.readers.file(files=[path])[0], downmix=True)
    return [fn.mel_filter_bank(fn.spectrogram(sound))]


def _seconds(folder: Path, count: int) -> Graph:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, SPEECH_RATE, 0, "NONE", ""))
        sound.writeframes(b"\x01\x02" * SPEECH_RATE * count)
    (folder / "a.wav").write_bytes(file.getvalue())
    return partial(_speech, folder / "a.wav")


def _listed(path: Path, _: Setting) -> list[Any]:
    return [*fn.readers.file(file_list=path, sampling="shuffled")]


def _listed_files(folder: Path, count: int) -> Graph:
    (folder / "a.jpg").write_bytes(b"image")
    (folder / "list").write_text("".join(f"a.jpg {number % 1000}\n" for number in range(count)))
    return partial(_listed, folder / "list")


def _scanned(folder: Path, _: Setting) -> list[Any]:
    return [*shards.read(headrace, "tfrecord", folder, streaming=False, sampling="shuffled")]


def _records(folder: Path, count: int) -> Graph:
    shards.write_shard("tfrecord", folder, [b"image"], range(count))
    return partial(_scanned, folder)


def _coco(folder: Path, _: Setting) -> list[Any]:
    return [*fn.readers.coco(file_root=folder, annotations_file=folder / "coco.json")]


def _annotations(folder: Path, count: int) -> Graph:
    (folder / "a.jpg").write_bytes(b"image")
    images = [{"id": n, "file_name": "a.jpg", "width": 9, "height": 9} for n in range(count // 8)]
    box = {"category_id": 1, "bbox": [1, 1, 4, 4]}
    objects = [{"id": n, "image_id": n % len(images), **box} for n in range(count)]
    listed = {"images": images, "annotations": objects, "categories": [{"id": 1}]}
    (folder / "coco.json").write_text(json.dumps(listed))
    return partial(_coco, folder)


def _chain(count: int, setting: Setting) -> list[Any]:
    numbers = fn.random.uniform(shape=[4, 4, 3], device="gpu" if setting.on_gpu else "cpu")
    for _ in range(count // 2):
        numbers = fn.transpose(numbers + 1, perm=[1, 0, 2])
    return [numbers]


def _operators(_: Path, count: int) -> Graph:
    return partial(_chain, count)


JOBS = [
    Job("pixels of an image", 1000 * 1000, _pixels, uses_gpu=True),
    Job("operators", 200, _operators, uses_gpu=True),
    Job("seconds of sound", 30, _seconds),
    Job("files in a list", 200_000, _listed_files),
    Job("records in a shard", 50_000, _records),
    Job("COCO annotations", 20_000, _annotations),
]


def _cost(setting: Setting, graph: Graph) -> Cost:
    setting.build(_pipelines.fed).run()  # pays for what any first pipeline loads
    resident = _gauges.read(on_gpu=False).host_mib
    start = time.process_time()
    pipeline = setting.build(graph)
    for _ in range(BATCHES):
        pipeline.run()
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return Cost(seconds, peak - resident + pipeline.stats().gpu_bytes / MIB)


def judge(job: Job, usual: Cost, large: Cost) -> Finding:
    text = (
        f"{job.usual:>9,} {job.unit:19} {usual.seconds:6.3f} s {usual.mib:6.1f} MiB"
        f"  then {large.seconds:6.3f} s {large.mib:6.1f} MiB"
    )
    is_slow = large.seconds > MOST_TIME_FACTOR * usual.seconds
    return Finding(text, is_slow or large.mib > MOST_MEMORY_FACTOR * max(usual.mib, LEAST_MIB))


def tenfold(setting: Setting) -> list[Finding]:
    def cost(job: Job, count: int) -> Cost:
        folder = setting.folder / f"{count} {job.unit}"
        folder.mkdir()
        graph = in_own_process(job.write, folder, count)
        return in_own_process(_cost, replace(setting, batch_size=4, threads=2), graph)

    jobs = [job for job in JOBS if job.uses_gpu or not setting.on_gpu]
    return [judge(job, cost(job, job.usual), cost(job, FACTOR * job.usual)) for job in jobs]
