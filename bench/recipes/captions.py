"""Images and captions from tar shards, cropped as OpenCLIP does. Neither side tokenises."""

from __future__ import annotations

import io
import random
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torchvision import transforms

import headrace
from bench.recipes import Turn, _torch
from headrace.loader import TrainPreset, WebDataset

BATCH_SIZE = 256
SHARDS = 32
SIDE = 224
SCALE = (0.9, 1.0)
MEAN = (0.48145466, 0.4578275, 0.40821073)
STD = (0.26862954, 0.26130258, 0.27577711)


def make(folder: Path, photos: list[Path], count: int) -> None:
    for shard in range(SHARDS):
        with tarfile.open(folder / f"{shard:03}.tar", "w", format=tarfile.USTAR_FORMAT) as archive:
            for number in range(shard, max(count, SHARDS), SHARDS):
                caption = f"photograph {number} of this set, taken on a bright day".encode()
                photo = photos[number % len(photos)].read_bytes()
                for ending, data in (("jpg", photo), ("txt", caption)):
                    member = tarfile.TarInfo(f"{number:07}.{ending}")
                    member.size = len(data)
                    archive.addfile(member, io.BytesIO(data))


def on_headrace(turn: Turn) -> Any:
    return headrace.Loader(
        WebDataset(turn.folder, ["jpg", "txt"]),
        turn.batch_size,
        preset=TrainPreset(SIDE, MEAN, STD, scale=SCALE),
        device=turn.device,
        num_threads=turn.threads,
    )


class Shards(torch.utils.data.IterableDataset):
    """Streams one random shard after another, as the webdataset package does when it resamples."""

    def __init__(self, folder: Path) -> None:
        self.paths = sorted(folder.glob("*.tar"))
        self.transform = transforms.Compose(
            [
                transforms.RandomResizedCrop(SIDE, SCALE),
                transforms.RandomHorizontalFlip(),
                transforms.ToTensor(),
                transforms.Normalize(MEAN, STD),
            ]
        )

    def __iter__(self) -> Iterator[tuple[Any, str]]:
        while True:
            with tarfile.open(random.choice(self.paths), "r|") as archive:
                members = (archive.extractfile(member).read() for member in archive)
                for photo, caption in zip(members, members):
                    image = Image.open(io.BytesIO(photo)).convert("RGB")
                    yield self.transform(image), caption.decode()


def on_pytorch(turn: Turn) -> Any:
    return _torch.dataloader(Shards(turn.folder), turn)
