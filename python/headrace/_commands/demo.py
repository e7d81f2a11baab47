"""`headrace demo`: the image training pipeline, with its rate and a picture of one batch."""

from __future__ import annotations

import argparse
import math
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from headrace import Pipeline, _native, fn, types
from headrace._landscapes import write_landscapes
from headrace.backend import GetCUDADeviceCount

from .arguments import positive_number

HELP = "Run the image training pipeline, and show its rate and one batch."

_SIDE = 224
_MEAN = (123.675, 116.28, 103.53)
_STD = (58.395, 57.12, 57.375)
_BATCH_SIZES = {"gpu": 256, "cpu": 64}
_PREFETCHED_BATCHES = 4  # the default depth, and two more under way
_SHEET_COLUMNS = 8
_SHEET_IMAGES = 32
_SHEET_GAP = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", type=Path, metavar="FOLDER", help="your images (default: generated ones)")
    add("--device", choices=("gpu", "cpu"), help="default: the GPU, if there is one")
    add("--batch-size", type=int, metavar="N", help="default: 256 on the GPU, 64 on the CPU")
    add(
        "--seconds",
        type=positive_number,
        default=3.0,
        metavar="S",
        help="how long to run (default: 3)",
    )
    add(
        "--sheet",
        type=Path,
        default=Path("headrace-demo.jpg"),
        metavar="FILE",
        help="where to save a contact sheet of one batch (default: %(default)s)",
    )


def _training_pipeline(folder: Path, device: str, batch_size: int, threads: int) -> Pipeline:
    on_gpu = device == "gpu"
    pipe = Pipeline(batch_size, threads, device_id=0 if on_gpu else None)
    with pipe:
        files, labels = fn.readers.file(file_root=str(folder), random_shuffle=True, name="reader")
        images = fn.decoders.image_random_crop(files, device="mixed" if on_gpu else "cpu")
        images = fn.resize(images, size=(_SIDE, _SIDE))
        images = fn.crop_mirror_normalize(
            images,
            mirror=fn.random.coin_flip(),
            mean=_MEAN,
            std=_STD,
            dtype=types.FLOAT16 if on_gpu else types.FLOAT,
        )
        pipe.set_outputs(images, labels)
    pipe.build()
    return pipe


def _measure_rate(pipe: Pipeline, batch_size: int, seconds: float) -> float:
    """Gives images a second. A batch is complete when run() returns it."""
    from tqdm import tqdm  # here, so that `headrace run` starts without it

    for _ in range(_PREFETCHED_BATCHES):  # made before the clock starts, so not counted
        pipe.run()
    images, elapsed = 0, 0.0
    layout = "{percentage:3.0f}%|{bar}| {desc}"
    with tqdm(total=seconds, bar_format=layout, leave=False, disable=None) as progress:
        start = time.perf_counter()
        while elapsed < seconds:
            pipe.run()
            images += batch_size
            elapsed = time.perf_counter() - start
            progress.set_description_str(f"{images:,} images", refresh=False)
            progress.update(min(elapsed, seconds) - progress.n)
    return images / elapsed


def _contact_sheet(batch: Any) -> Image.Image:
    normalized = batch.as_cpu().as_array()[:_SHEET_IMAGES].transpose(0, 2, 3, 1)
    pictures = np.rint(normalized * np.array(_STD) + _MEAN).clip(0, 255).astype(np.uint8)
    columns = min(len(pictures), _SHEET_COLUMNS)
    rows = math.ceil(len(pictures) / columns)
    pitch = _SIDE + _SHEET_GAP
    sheet = Image.new("RGB", (columns * pitch + _SHEET_GAP, rows * pitch + _SHEET_GAP), "white")
    for index, picture in enumerate(pictures):
        row, column = divmod(index, columns)
        corner = (column * pitch + _SHEET_GAP, row * pitch + _SHEET_GAP)
        sheet.paste(Image.fromarray(picture), corner)
    return sheet


def _run_on(folder: Path, options: argparse.Namespace) -> None:
    device = options.device or ("gpu" if GetCUDADeviceCount() > 0 else "cpu")
    batch_size = _BATCH_SIZES[device] if options.batch_size is None else options.batch_size
    threads = _native.default_threads()
    reason = "" if options.device or device == "gpu" else " (no usable GPU was found)"

    pipe = _training_pipeline(folder, device, batch_size, threads)
    origin = f"in {options.data}" if options.data else "that were generated; --data takes your own"
    print(f"Files     {pipe.epoch_size('reader'):,} {origin}")
    print(f"Device    {device.upper()}{reason}, {threads} threads, batches of {batch_size}")
    print(f"Pipeline  read, decode a random crop, resize to {_SIDE} x {_SIDE}, mirror, normalise")

    images, _labels = pipe.run()
    _contact_sheet(images).save(options.sheet, quality=90)
    print(f"Batch     {options.sheet.resolve()}", flush=True)
    print(f"Rate      {_measure_rate(pipe, batch_size, options.seconds):,.0f} images/s")


def run(options: argparse.Namespace) -> None:
    if options.device == "gpu" and GetCUDADeviceCount() == 0:
        raise RuntimeError("no NVIDIA GPU and driver can be used here; try --device cpu")
    if options.sheet.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        raise ValueError(f"--sheet: {options.sheet} must end in .jpg or .png")
    if options.data is None:
        with tempfile.TemporaryDirectory(prefix="headrace-demo-") as folder:
            write_landscapes(Path(folder))
            _run_on(Path(folder), options)
    elif options.data.is_dir():
        _run_on(options.data, options)
    else:
        raise ValueError(f"--data: {options.data} is not a folder")
