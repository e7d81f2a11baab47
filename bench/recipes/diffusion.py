"""Images in buckets by aspect ratio, with captions from side files and SDXL's sizes and offsets."""

from __future__ import annotations

import math
import random
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image
from torchvision import transforms
from torchvision.transforms import functional

import headrace
from bench.recipes import Turn, _torch
from headrace.loader import AspectBuckets, SideFiles

BATCH_SIZE = 32
SIZES = [(384, 640), (448, 576), (512, 512), (576, 448), (640, 384)]


def make(folder: Path, photos: list[Path], count: int) -> None:
    for number in range(count):
        shutil.copyfile(photos[number % len(photos)], folder / f"{number}.jpg")
        (folder / f"{number}.txt").write_text(f"photograph {number}, taken on a bright day")


def count(batch: Any) -> int:
    return len(batch["caption"])


def on_headrace(turn: Turn) -> Any:
    outputs = ["original_size", "crop_offset"]
    return headrace.Loader(
        SideFiles(turn.folder, {"image": "jpg", "caption": "txt"}),
        turn.batch_size,
        buckets=AspectBuckets(sizes=SIZES, random_crop=True, random_flip=True, outputs=outputs),
        device=turn.device,
        num_threads=turn.threads,
    )


def nearest_size(path: Path) -> tuple[int, int]:
    with Image.open(path) as image:
        ratio = image.width / image.height
    return min(SIZES, key=lambda size: abs(math.log(size[1] / size[0] / ratio)))


class Pictures:
    def __init__(self, folder: Path) -> None:
        self.paths = sorted(folder.glob("*.jpg"))
        self.sizes = list(map(nearest_size, self.paths))

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> dict[str, Any]:
        image, size = Image.open(self.paths[index]).convert("RGB"), self.sizes[index]
        original = (image.height, image.width)
        scale = max(size[0] / original[0], size[1] / original[1])
        image = functional.resize(image, [round(side * scale) for side in original])
        if random.random() < 0.5:
            image = functional.hflip(image)
        top, left, _, _ = transforms.RandomCrop.get_params(image, size)
        pixels = functional.to_tensor(functional.crop(image, top, left, *size))
        return {
            "image": functional.normalize(pixels, [0.5], [0.5], inplace=True),
            "caption": self.paths[index].with_suffix(".txt").read_text(),
            "original_size": original,
            "crop_offset": (top, left),
        }

    def batches(self, batch_size: int) -> Iterator[list[int]]:
        waiting = defaultdict(list)
        while True:
            for index in random.sample(range(len(self)), len(self)):
                waiting[self.sizes[index]].append(index)
                if len(waiting[self.sizes[index]]) == batch_size:
                    yield waiting.pop(self.sizes[index])


def on_pytorch(turn: Turn) -> Any:
    pictures = Pictures(turn.folder)
    return _torch.dataloader(pictures, turn, batch_sampler=pictures.batches(turn.batch_size))
