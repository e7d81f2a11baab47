"""The trials in which nothing may grow."""

from __future__ import annotations

import itertools
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bench.soak import _data, _gauges, _pipelines
from bench.soak._gauges import Finding, Reading
from bench.soak._pipelines import Setting
from headrace import Loader, Pipeline, fn

READINGS = 20
HELD_BATCHES = 3
# Of the main run's samples, since these two are bound by one thread where it has many.
SHARDS_SHARE, MOST_FROM_SHARDS = 10, 400_000
LOADER_SHARE, MOST_FROM_LOADER = 20, 100_000

SMALL_BATCH = 8
SETTLING_BATCHES = 1200  # an arena keeps a spare block for 256 uses, and then its pool does
STEPS_BETWEEN_READINGS = 20
# malloc keeps some of what a huge image or a pipeline has freed. With no pipeline left, though,
# what it has given out must be level.
AFTER_HUGE = _gauges.LEVEL._replace(host_mib=16)
AFTER_PIPELINES = _gauges.LEVEL._replace(host_mib=16, heap_mib=0.5)


def _watch(setting: Setting, steps: Iterator[Any], count: int, allowed: Reading) -> list[Finding]:
    held: deque[Any] = deque(maxlen=HELD_BATCHES)
    readings = []
    for _ in range(READINGS):
        held.extend(itertools.islice(steps, math.ceil(count / READINGS)))
        readings.append(_gauges.read(setting.on_gpu))
    return _gauges.judge_run(readings, allowed)


def _watch_samples(setting: Setting, batches: Iterator[Any], samples: int) -> list[Finding]:
    delivered = 0

    def counted() -> Iterator[Any]:
        nonlocal delivered
        for batch in batches:
            delivered += len(batch[0])
            yield batch

    findings = _watch(setting, counted(), math.ceil(samples / setting.batch_size), _gauges.LEVEL)
    return [Finding(f"{delivered:,} samples", delivered < samples), *findings]


def _full_batches(setting: Setting, pipeline: Pipeline) -> Iterator[Any]:
    for step in itertools.count():
        if step % 100 == 0:
            pipeline.checkpoint()
            pipeline.stats()
        if len((batch := pipeline.run())[0]) == setting.batch_size:
            yield batch


def files(setting: Setting) -> list[Finding]:
    batches = _full_batches(setting, setting.build(_pipelines.from_files))
    return _watch_samples(setting, batches, setting.samples)


def shards(setting: Setting) -> list[Finding]:
    batches = _full_batches(setting, setting.build(_pipelines.from_shards))
    return _watch_samples(setting, batches, min(setting.samples // SHARDS_SHARE, MOST_FROM_SHARDS))


def loader(setting: Setting) -> list[Finding]:
    epochs = Loader(
        setting.folder / "files",
        setting.batch_size,
        transform=lambda image: fn.resize(image, size=[_pipelines.SIDE] * 2),
        hook=lambda sample, rng: rng.random() < 0.99,
        drop_last=True,
        on_error="replace",
        num_threads=setting.threads,
        device="cuda" if setting.on_gpu else "cpu",
        framework="torch" if setting.on_gpu else "numpy",
    )
    batches = itertools.chain.from_iterable(itertools.repeat(epochs))
    return _watch_samples(setting, batches, min(setting.samples // LOADER_SHARE, MOST_FROM_LOADER))


def pipelines(setting: Setting) -> list[Finding]:
    """Each is dropped unused, or with batches under way. Its outputs outlive it."""
    small = replace(setting, batch_size=SMALL_BATCH, threads=2)
    graphs = [_pipelines.from_files, _pipelines.from_shards, _pipelines.through_python]
    graphs.append(_pipelines.fed)

    def use(number: int) -> list[Any]:
        pipeline = small.build(graphs[number % len(graphs)])
        return [pipeline.run() for _ in range(number % 3)]

    findings = _watch(setting, map(use, itertools.count()), setting.pipelines, AFTER_PIPELINES)
    return [Finding(f"{setting.pipelines:,} pipelines", False), *findings]


def _settle(setting: Setting, pipeline: Pipeline) -> list[Reading]:
    readings = []
    for step in range(SETTLING_BATCHES):
        pipeline.run()
        if step % STEPS_BETWEEN_READINGS == 0:
            readings.append(_gauges.read(setting.on_gpu))
    return readings


def huge_image(setting: Setting) -> list[Finding]:
    """A baseline and a progressive JPEG, amid small files."""
    small = [str(setting.folder / f"files/0/{number}.jpg") for number in (10, 20, 30, 40)]
    usual = small * (SETTLING_BATCHES * SMALL_BATCH // len(small))
    huge = [str(setting.folder / name) for name in _data.HUGE_FILES]
    paths = usual + usual[: 100 * SMALL_BATCH] + huge + usual + usual

    def graph(setting: Setting) -> list[Any]:
        images = setting.decode(fn.readers.file(files=paths)[0])
        return [images, fn.resize(fn.flip(images), size=[_pipelines.SIDE] * 2)]

    pipeline = replace(setting, batch_size=SMALL_BATCH, threads=2).build(graph)
    before, during = _settle(setting, pipeline), _settle(setting, pipeline)
    peak = max(reading.host_mib + reading.gpu_mib for reading in during)
    rise = peak - before[-1].host_mib - before[-1].gpu_mib
    was_seen = rise > _data.HUGE_SIDE**2 / _gauges.MIB
    findings = _gauges.compare(before[-5:], during[-5:], AFTER_HUGE)
    return [
        Finding(f"{_data.HUGE_SIDE} pixels square took {rise:.0f} MiB", not was_seen),
        *findings,
    ]
