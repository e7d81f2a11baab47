"""Samples of none to two images from JSON Lines, as Qwen2-VL's packed patches in bfloat16."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from transformers import Qwen2VLImageProcessor

import headrace
from bench.recipes import Turn, _torch
from headrace import types
from headrace.loader import Patches

BATCH_SIZE = 32
IMAGES_IN_TURN = (1, 1, 2, 0, 1)
MAX_PIXELS = 28 * 28 * 576


def make(folder: Path, photos: list[Path], count: int) -> None:
    with (folder / "train.jsonl").open("w") as lines:
        for number in range(count):
            places = range(2 * number, 2 * number + IMAGES_IN_TURN[number % len(IMAGES_IN_TURN)])
            images = [str(photos[place % len(photos)].resolve()) for place in places]
            text = "<image>" * len(images) + f"What does sample {number} show?"
            print(json.dumps({"images": images, "text": text}), file=lines)


def on_headrace(turn: Turn) -> Any:
    patches = Patches(max_pixels=MAX_PIXELS, dtype=types.BFLOAT16)
    return headrace.Loader(
        turn.folder / "train.jsonl",
        turn.batch_size,
        process=lambda sample: (*patches.of_images(sample["images"]), sample["text"]),
        device=turn.device,
        num_threads=turn.threads,
    )


class Conversations:
    def __init__(self, folder: Path) -> None:
        self.rows = list(map(json.loads, (folder / "train.jsonl").read_text().splitlines()))
        size = {"shortest_edge": Patches.min_pixels, "longest_edge": MAX_PIXELS}
        self.processor = Qwen2VLImageProcessor(size=size)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> tuple[Any, Any, str]:
        row = self.rows[index]
        if not row["images"]:
            return None, None, row["text"]
        images = [Image.open(path).convert("RGB") for path in row["images"]]
        made = self.processor(images=images, return_tensors="pt")
        return made["pixel_values"].bfloat16(), made["image_grid_thw"], row["text"]


def collate(samples: list[tuple[Any, Any, str]]) -> tuple[Any, ...]:
    *tensors, texts = zip(*samples)
    return (*(torch.cat([each for each in parts if each is not None]) for parts in tensors), texts)


def on_pytorch(turn: Turn) -> Any:
    return _torch.dataloader(Conversations(turn.folder), turn, collate_fn=collate)
