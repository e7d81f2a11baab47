"""The workloads on PyTorch's DataLoader, on torchvision's GPU decoder and on SPDL."""

from __future__ import annotations

import importlib
import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
import torchvision
from torchvision.transforms import v2

from bench import loader
from bench.cases import Job
from bench.loader import Loader
from bench.pipelines import torch_to_numpy

CROP_AREA = (0.08, 1.0)
MAX_ASPECT = 4 / 3
CROP_ATTEMPTS = 10
SPDL_QUEUE = 3


def _transform(workload: str) -> Any:
    if workload == "validate":
        return v2.Compose([v2.Resize(loader.VALIDATION_SIDE), v2.CenterCrop(loader.SIDE)])
    steps = [v2.RandomResizedCrop(loader.SIDE), v2.RandomHorizontalFlip()]
    if workload == "augment":
        jitter = loader.COLOR_JITTER
        steps.append(v2.ColorJitter(jitter, jitter, jitter, loader.HUE_DEGREES / 360))
        steps.append(v2.GaussianBlur(loader.BLUR_TAPS, loader.BLUR_SIGMA))
    return v2.Compose(steps)


def _normalizer(job: Job) -> Any:
    device, dtype = job.device, torch.float16 if job.gpu else torch.float32
    mean, std = (
        torch.tensor(values, device=device, dtype=dtype).view(3, 1, 1)
        for values in (loader.MEAN, loader.STD)
    )
    return lambda images: images.to(device, non_blocking=True).to(dtype).sub_(mean).div_(std)


def _endless_order(count: int, shuffle: bool = True) -> Iterator[int]:
    while True:
        yield from torch.randperm(count).tolist() if shuffle else range(count)


def open_dataloader(job: Job) -> Loader:
    """Pillow in worker processes. For the GPU they send 8-bit images, to be normalised there."""
    normalize = _normalizer(job)
    steps = [_transform(job.workload), v2.PILToTensor()] + ([] if job.gpu else [normalize])
    dataset = torchvision.datasets.ImageFolder(job.folder, v2.Compose(steps))
    workers = job.settings["threads"]
    batches = iter(
        torch.utils.data.DataLoader(
            dataset,
            job.batch_size,
            sampler=_endless_order(len(dataset), shuffle=job.workload != "validate"),
            num_workers=workers,
            pin_memory=job.gpu,
            multiprocessing_context="fork",
        )
    )

    def next_batch() -> Any:
        images, labels = next(batches)
        return (normalize(images), labels.cuda(non_blocking=True)) if job.gpu else (images, labels)

    # A consumer that never waits leaves each worker with one batch under way, and none ready.
    return Loader(next_batch, torch_to_numpy, ahead=workers - 1, period=workers)


def open_torchvision(job: Job) -> Loader:
    """Decodes a batch with nvJPEG, while a thread reads the next one."""
    samples = torchvision.datasets.ImageFolder(job.folder).samples
    order = _endless_order(len(samples))
    transform, normalize = _transform(job.workload), _normalizer(job)

    def read() -> Any:
        paths, labels = zip(*(samples[next(order)] for _ in range(job.batch_size)))
        return [torchvision.io.read_file(path) for path in paths], torch.tensor(labels)

    def batches() -> Iterator[Any]:
        reader = ThreadPoolExecutor(1)
        pending = reader.submit(read)
        while True:
            encoded, labels = pending.result()
            pending = reader.submit(read)
            images = torchvision.io.decode_jpeg(encoded, mode="RGB", device=job.device)
            yield normalize(torch.stack([transform(image) for image in images])), labels

    return Loader(batches().__next__, torch_to_numpy, ahead=1)


def _crop_size(height: int, width: int) -> tuple[int, int]:
    """In plain Python: each tensor call of torchvision's would make the threads trade the GIL."""
    for _ in range(CROP_ATTEMPTS):
        area = height * width * random.uniform(*CROP_AREA)
        aspect = MAX_ASPECT ** random.uniform(-1, 1)
        rows, columns = round((area / aspect) ** 0.5), round((area * aspect) ** 0.5)
        if 0 < rows <= height and 0 < columns <= width:
            return rows, columns
    return min(height, width), min(height, width)


def _ffmpeg_filters(height: int, width: int) -> str:
    rows, columns = _crop_size(height, width)
    top, left = random.randint(0, height - rows), random.randint(0, width - columns)
    mirror = random.choice(("hflip,", ""))
    return (
        f"crop={columns}:{rows}:{left}:{top},"
        f"scale={loader.SIDE}:{loader.SIDE}:flags=bilinear,{mirror}format=rgb24"
    )


def open_spdl(job: Job) -> Loader:
    """FFmpeg decodes, crops and resizes, in a pool of threads."""
    io = importlib.import_module("spdl.io")
    builder = importlib.import_module("spdl.pipeline").PipelineBuilder()
    samples = torchvision.datasets.ImageFolder(job.folder).samples
    normalize = _normalizer(job)
    threads = job.settings["threads"]

    def decode(path: str) -> Any:
        packets = io.demux_image(path)
        filters = _ffmpeg_filters(packets.height, packets.width)
        return io.decode_packets(packets, filter_desc=filters)

    def load_batch(indices: list[int]) -> Any:
        paths, labels = zip(*(samples[index] for index in indices))
        images = io.to_torch(io.convert_frames([decode(path) for path in paths]))
        return normalize(images.permute(0, 3, 1, 2)).contiguous(), torch.tensor(labels)

    pipeline = (
        builder.add_source(_endless_order(len(samples)))
        .aggregate(job.batch_size)
        .pipe(load_batch, concurrency=threads)
        .add_sink(SPDL_QUEUE)
        .build(num_threads=threads)
    )
    pipeline.start()
    return Loader(pipeline.get_item, torch_to_numpy, ahead=threads - 1, period=threads)
