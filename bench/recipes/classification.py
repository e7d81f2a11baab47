"""timm's training recipe: a bicubic crop, RandAugment, erasing, and MixUp or CutMix, to float32.

For the GPU, PyTorch's workers send 8-bit images and the rest is done there, as in timm's own
prefetcher.
"""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any

import torch
from timm import data
from timm.data.random_erasing import RandomErasing
from torchvision.datasets import ImageFolder

import headrace
from bench import loader
from bench.recipes import Turn, _torch

BATCH_SIZE = 128
CLASSES = 1000
ERASE_PROBABILITY = 0.25

_mix = data.Mixup(mixup_alpha=0.8, cutmix_alpha=1.0, label_smoothing=0.1, num_classes=CLASSES)
_erase_on_gpu = RandomErasing(ERASE_PROBABILITY, mode="pixel", device="cuda")


def _transform(to_bytes: bool) -> Any:
    return data.create_transform(
        loader.SIDE,
        is_training=True,
        auto_augment="rand-m9-mstd0.5-inc1",
        interpolation="bicubic",
        re_prob=ERASE_PROBABILITY,
        re_mode="pixel",
        use_prefetcher=to_bytes,
    )


def make(folder: Path, photos: list[Path], count: int) -> None:
    contents = [photo.read_bytes() for photo in photos]
    for index in range(count):
        path = folder / f"{index % CLASSES:04}" / f"{index}.jpg"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(contents[index % len(contents)])


def on_headrace(turn: Turn) -> Any:
    return headrace.Loader(
        turn.folder,
        turn.batch_size,
        transform=[_transform(to_bytes=False), _mix],
        drop_last=True,
        device=turn.device,
        num_threads=turn.threads,
    )


def _collate_and_mix(samples: list[Any]) -> Any:
    return _mix(*torch.utils.data.default_collate(samples))


def on_pytorch(turn: Turn) -> Any:
    on_gpu = turn.device == "cuda"
    dataset = ImageFolder(turn.folder, _transform(to_bytes=on_gpu))
    return _torch.dataloader(dataset, turn, collate_fn=None if on_gpu else _collate_and_mix)


@functools.cache
def _mean_and_std() -> Any:
    return torch.tensor([loader.MEAN, loader.STD], device="cuda")[:, :, None, None]


def finish(batch: Any, turn: Turn) -> Any:
    if turn.device != "cuda":
        return batch
    images, labels = batch
    mean, std = _mean_and_std()
    return _mix(_erase_on_gpu(images.float().sub_(mean).div_(std)), labels)
