"""The workloads on Headrace and on DALI. Both run the same definitions."""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Callable

import numpy as np

from bench import loader, shards
from bench.cases import Job, Settings
from bench.loader import Loader

PACKAGES = {"headrace": "headrace", "dali": "nvidia.dali"}
DEFAULT_DEPTH = 2
BATCHES_UNDER_WAY = 2  # beyond the prefetch queue
DEFAULT_AHEAD = DEFAULT_DEPTH + BATCHES_UNDER_WAY
SINGLE_IMAGE_FILES = 250


def package(job: Job) -> Any:
    return importlib.import_module(PACKAGES[job.system])


def _pick(settings: Settings, *names: str) -> Settings:
    return {name: settings[name] for name in names if name in settings}


def _augment(fn: Any, images: Any) -> Any:
    def factor() -> Any:
        return fn.random.uniform(range=(1 - loader.COLOR_JITTER, 1 + loader.COLOR_JITTER))

    hue = fn.random.uniform(range=(-loader.HUE_DEGREES, loader.HUE_DEGREES))
    images = fn.color_twist(
        images, brightness=factor(), contrast=factor(), saturation=factor(), hue=hue
    )
    sigma = fn.random.uniform(range=loader.BLUR_SIGMA)
    return fn.gaussian_blur(images, window_size=loader.BLUR_TAPS, sigma=sigma)


def _process(job: Job, encoded: Any) -> Any:
    fn, types = package(job).fn, package(job).types
    decoders = fn.experimental.decoders if "decoder" in job.settings else fn.decoders
    decoding = {"device": "mixed", **_pick(job.settings, "hw_decoder_load")} if job.gpu else {}

    if job.workload == "validate":
        images = decoders.image(encoded, **decoding)
        images = fn.resize(images, resize_shorter=loader.VALIDATION_SIDE)
        placement = {"crop": (loader.SIDE, loader.SIDE)}
    else:
        images = decoders.image_random_crop(encoded, **decoding)
        images = fn.resize(images, resize_x=loader.SIDE, resize_y=loader.SIDE)
        placement = {"mirror": fn.random.coin_flip()}
    if job.workload == "augment":
        images = _augment(fn, images)
    return fn.crop_mirror_normalize(
        images,
        mean=loader.MEAN,
        std=loader.STD,
        dtype=types.FLOAT16 if job.gpu else types.FLOAT,
        output_layout="CHW",
        **placement,
    )


def _empty_pipeline(job: Job, **options: Any) -> Any:
    return package(job).Pipeline(
        num_threads=max(1, round(job.settings["threads"] * job.settings.get("thread_share", 1))),
        device_id=0 if job.gpu else None,
        seed=1,
        **options,
    )


def _read(job: Job) -> Any:
    arguments = {
        "random_shuffle": job.workload != "validate",
        "name": "reader",
        **_pick(job.settings, "dont_use_mmap"),
    }
    if job.dataset in shards.KINDS:
        return shards.read(package(job), job.dataset, Path(job.folder) / "shards", **arguments)
    return package(job).fn.readers.file(file_root=job.folder, **arguments)


def file_graph(job: Job) -> tuple[Any, Any]:
    encoded, labels = _read(job)
    return _process(job, encoded), labels.gpu() if job.gpu else labels


def file_pipeline(job: Job) -> Any:
    pipe = _empty_pipeline(
        job, batch_size=job.batch_size, **_pick(job.settings, "prefetch_queue_depth")
    )
    with pipe:
        pipe.set_outputs(*file_graph(job))
    pipe.build()
    return pipe


def _ahead(job: Job) -> int:
    return int(job.settings.get("prefetch_queue_depth", DEFAULT_DEPTH)) + BATCHES_UNDER_WAY


def _to_numpy(images: Any) -> Any:
    return images.as_cpu().as_array()


def torch_to_numpy(images: Any) -> Any:
    return images.cpu().numpy()


def open_files(job: Job) -> Loader:
    return Loader(file_pipeline(job).run, _to_numpy, _ahead(job))


def open_for_torch(job: Job) -> Loader:
    """Gives PyTorch tensors, through the package's own iterator."""
    plugin = importlib.import_module(PACKAGES[job.system] + ".plugin.pytorch")
    iterator = plugin.DALIClassificationIterator(
        file_pipeline(job), reader_name="reader", auto_reset=True
    )
    return endless(job, iterator, lambda step: tuple(step[0].values()), torch_to_numpy)


def endless(
    job: Job, epochs: Iterable[Any], unpack: Callable[[Any], Any], to_numpy: Callable[[Any], Any]
) -> Loader:
    """Takes what gives an epoch for each loop. `unpack` gives a step's images and labels."""
    batches = (unpack(step) for _ in itertools.count() for step in epochs)
    return Loader(batches.__next__, to_numpy, _ahead(job))


def open_loader(job: Job, framework: str, to_numpy: Callable[[Any], Any]) -> Loader:
    """headrace.Loader, with the operators of `file_pipeline`."""
    epochs = package(job).Loader(
        job.folder,
        job.batch_size,
        process=lambda sample: (_process(job, sample[0]), sample[1]),
        drop_last=True,
        device="cuda:0" if job.gpu else "cpu",
        framework=framework,
        num_threads=job.settings["threads"],
    )
    return endless(job, epochs, tuple, to_numpy)


def open_single(job: Job) -> Loader:
    """Takes one image from bytes in memory at each call, with nothing prefetched."""
    paths = sorted(Path(job.folder).glob("*/*"), key=lambda path: path.name)[:SINGLE_IMAGE_FILES]
    contents = itertools.cycle([np.fromfile(path, np.uint8) for path in paths])
    synchronous = job.settings.get("synchronous", False)
    executor = {"exec_async": False, "exec_pipelined": False} if synchronous else {}
    pipe = _empty_pipeline(job, batch_size=1, prefetch_queue_depth=1, **executor)
    with pipe:
        pipe.set_outputs(_process(job, package(job).fn.external_source(name="encoded")))
    pipe.build()

    def process_next() -> Any:
        pipe.feed_input("encoded", [next(contents)])
        return pipe.run()

    return Loader(process_next, _to_numpy, ahead=0)
