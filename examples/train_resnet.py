"""Trains a torchvision ResNet on a folder of images, fed by Headrace.

Each subfolder is a class. In a flat folder, each picture is a class of its own: the network then
learns to tell the pictures apart from random crops of them.
"""

from __future__ import annotations

import argparse
import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import torchvision

from headrace import fn, pipeline_def, types
from headrace.plugin.pytorch import DALIClassificationIterator

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")
MEAN = (123.675, 116.28, 103.53)
STD = (58.395, 57.12, 57.375)
REPORTS = 10


def training_graph(source: dict[str, Any], side: int, on_gpu: bool) -> Any:
    files, labels = fn.readers.file(**source, random_shuffle=True, name="reader")
    images = fn.decoders.image_random_crop(files, device="mixed" if on_gpu else "cpu")
    images = fn.resize(images, size=(side, side))
    images = fn.crop_mirror_normalize(
        images, mean=MEAN, std=STD, mirror=fn.random.coin_flip(), dtype=types.FLOAT
    )
    return images, labels.gpu() if on_gpu else labels


def find_classes(folder: Path) -> tuple[dict[str, Any], int]:
    """Gives the reader's arguments, and the number of classes."""
    entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    if subfolders := [path for path in entries if path.is_dir()]:
        return {"file_root": str(folder)}, len(subfolders)
    pictures = [str(path) for path in entries if path.suffix.lower() in SUFFIXES]
    return {"files": pictures}, len(pictures)  # with no labels given, they count from 0


def train(model: Any, loader: Any, steps: int) -> Iterator[Any]:
    """Yields the loss of each step, over as many epochs as that takes."""
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
    batches = (batch for _ in itertools.count() for (batch,) in loader)
    for batch in itertools.islice(batches, steps):
        images, labels = batch["data"], batch["label"].squeeze(-1).long()
        with torch.autocast(images.device.type, torch.bfloat16, enabled=images.is_cuda):
            scores = model(images.contiguous(memory_format=torch.channels_last))
            loss = torch.nn.functional.cross_entropy(scores, labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        yield loss.detach()


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="resnet18", choices=("resnet18", "resnet34", "resnet50"))
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--batch-size", type=int, default=128)
    parser.add_argument("--side", type=int, default=224, help="of the crops, in pixels")
    parser.add_argument("--cpu", action="store_true", help="even if there is a GPU")
    options = parser.parse_args()
    if not options.folder.is_dir():
        parser.error(f"{options.folder} is not a folder")
    return options


def main() -> None:
    options = parse()
    on_gpu = torch.cuda.is_available() and not options.cpu
    source, classes = find_classes(options.folder)
    if classes < 2:
        raise SystemExit(f"{options.folder} needs two or more pictures, or folders of them")

    pipe = pipeline_def(training_graph)(
        source,
        options.side,
        on_gpu,
        batch_size=options.batch_size,
        num_threads=4,
        device_id=0 if on_gpu else None,
        seed=1,
    )
    loader = DALIClassificationIterator(pipe, reader_name="reader", auto_reset=True)
    torch.manual_seed(1)
    model = torchvision.models.get_model(options.model, num_classes=classes)
    model.to("cuda" if on_gpu else "cpu", memory_format=torch.channels_last)
    print(f"Training {options.model} on {classes} classes, on the {'GPU' if on_gpu else 'CPU'}")

    start = time.perf_counter()
    losses = []
    for step, loss in enumerate(train(model, loader, options.steps), start=1):
        losses.append(loss)
        if len(losses) * REPORTS >= options.steps:
            mean = torch.stack(losses).mean().item()
            print(f"step {step:4}  loss {mean:.3f}  {time.perf_counter() - start:5.1f} s")
            losses.clear()


if __name__ == "__main__":
    main()
