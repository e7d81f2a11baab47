"""Detection with YOLO's usual recipe: mosaic, scale and shift, colours and flip, at 640 pixels.

Both sides give uint8 CHW images, and padded or concatenated boxes and labels. PyTorch's works with
OpenCV, as YOLO trainers do. Neither keeps decoded images from one sample to the next.
"""

from __future__ import annotations

import random
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from bench.recipes import Turn, _torch
from headrace import Loader, detection, fn, types

BATCH_SIZE = 64
SIZE = 640
SCALE, TRANSLATE = (0.5, 1.5), 0.1
HUE, SATURATION, VALUE = 0.015, 0.7, 0.4  # the most change, as a share
GREY, MIN_VISIBLE, MIN_SIDE = 114, 0.1, 2
PHOTOS, CLASSES, MOST_OBJECTS = 128, 80, 14


def make(folder: Path, photos: list[Path], count: int) -> None:
    """As in COCO, the longer side has 640 pixels, and an image has about seven objects."""
    rng = np.random.default_rng(0)
    images, labels = folder / "images", folder / "labels"
    images.mkdir()
    labels.mkdir()
    originals = min(PHOTOS, len(photos))
    for index in range(count):
        path = images / f"{index}.jpg"
        if index < originals:
            photo = Image.open(photos[index]).convert("RGB")
            size = [max(1, round(side * SIZE / max(photo.size))) for side in photo.size]
            photo.resize(size, Image.Resampling.BICUBIC).save(path, quality=95)
        else:
            path.symlink_to(images / f"{index % originals}.jpg")
        extents = rng.uniform(0.03, 0.5, (rng.integers(1, MOST_OBJECTS), 2))
        rows = np.hstack([rng.uniform(extents / 2, 1 - extents / 2), extents]).round(6)
        lines = (f"{rng.integers(CLASSES)} {' '.join(map(str, row))}\n" for row in rows.tolist())
        (labels / f"{index}.txt").write_text("".join(lines))


def on_headrace(turn: Turn) -> Any:
    def read(**order: Any) -> Any:
        scene, *partners = detection.read_yolo(turn.folder / "images", partners=3, **order)
        scene = scene.mosaic(partners, SIZE).random_affine(SIZE, scale=SCALE, translate=TRANSLATE)
        scene = scene.flip(fn.random.coin_flip())
        image = fn.hsv(
            scene.image(),
            hue=fn.random.uniform(range=(-360 * HUE, 360 * HUE)),
            saturation=fn.random.uniform(range=(1 - SATURATION, 1 + SATURATION)),
            value=fn.random.uniform(range=(1 - VALUE, 1 + VALUE)),
        )
        most = 4 * MOST_OBJECTS
        return (
            fn.crop_mirror_normalize(image, dtype=types.UINT8),
            fn.pad(scene.boxes, axes=0, shape=most),
            fn.pad(scene.labels, axes=0, shape=most, fill_value=-1),
        )

    return Loader(read, turn.batch_size, device=turn.device, num_threads=turn.threads)


def _clipped(objects: Any, side: int) -> Any:
    """Rows of a label and a box, without those that the picture's border leaves too little of."""
    areas = np.prod(objects[:, 3:] - objects[:, 1:3], axis=1)
    objects[:, 1:] = objects[:, 1:].clip(0, side)
    extents = objects[:, 3:] - objects[:, 1:3]
    return objects[
        (extents.min(axis=1) >= MIN_SIDE) & (extents.prod(axis=1) >= MIN_VISIBLE * areas)
    ]


class Mosaics(torch.utils.data.Dataset):
    def __init__(self, folder: Path) -> None:
        import cv2

        cv2.setNumThreads(0)  # each core has a worker
        self.cv2 = cv2
        self.paths = sorted((folder / "images").iterdir())
        self.rows = [
            np.array((folder / "labels" / f"{path.stem}.txt").read_text().split(), np.float32)
            for path in self.paths
        ]

    def __len__(self) -> int:
        return len(self.paths)

    def mosaic(self, index: int) -> tuple[Any, Any]:
        """The images already have the size of a tile."""
        canvas, objects = np.full((2 * SIZE, 2 * SIZE, 3), GREY, np.uint8), []
        x, y = (int(random.uniform(0.5, 1.5) * SIZE) for _ in range(2))
        for tile, chosen in enumerate([index, *random.choices(range(len(self)), k=3)]):
            image = self.cv2.imread(str(self.paths[chosen]))
            height, width = image.shape[:2]
            left, top = x - width * (tile % 2 == 0), y - height * (tile < 2)
            window = canvas[max(top, 0) : top + height, max(left, 0) : left + width]
            window[:] = image[max(-top, 0) :, max(-left, 0) :][: len(window), : window.shape[1]]
            rows = self.rows[chosen].reshape(-1, 5)
            centres = rows[:, 1:3] * (width, height) + (left, top)
            halves = rows[:, 3:] * (width / 2, height / 2)
            objects.append(np.hstack([rows[:, :1], centres - halves, centres + halves]))
        return canvas, _clipped(np.concatenate(objects), 2 * SIZE)

    def recolour(self, image: Any) -> Any:
        """It goes from OpenCV's BGR to RGB on the way."""
        cv2, levels = self.cv2, np.arange(256)
        hue, *gains = (random.uniform(-most, most) for most in (HUE, SATURATION, VALUE))
        tables = [(levels + 180 * hue) % 180, *((levels * (1 + g)).clip(0, 255) for g in gains)]
        table = np.stack(tables, axis=-1).astype(np.uint8)[None]
        changed = cv2.LUT(cv2.cvtColor(image, cv2.COLOR_BGR2HSV), table)
        return cv2.cvtColor(changed, cv2.COLOR_HSV2RGB)

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        canvas, objects = self.mosaic(index)
        scale = random.uniform(*SCALE)
        x, y = (SIZE * (0.5 + random.uniform(-TRANSLATE, TRANSLATE) - scale) for _ in range(2))
        matrix = np.array([[scale, 0, x], [0, scale, y]])
        image = self.cv2.warpAffine(canvas, matrix, (SIZE, SIZE), borderValue=(GREY,) * 3)
        objects[:, 1:] = objects[:, 1:] * scale + (x, y, x, y)
        objects = _clipped(objects, SIZE)
        image = self.recolour(image)
        if random.random() < 0.5:
            image = self.cv2.flip(image, 1)
            objects[:, [1, 3]] = SIZE - objects[:, [3, 1]]
        planes = np.stack(self.cv2.split(image))
        return torch.from_numpy(planes), torch.from_numpy(objects.astype(np.float32))


def _collate(samples: list[Any]) -> Any:
    images, objects = zip(*samples)
    counts = torch.tensor([len(each) for each in objects])
    return torch.utils.data.default_collate(images), torch.cat(objects), counts


def on_pytorch(turn: Turn) -> Any:
    return _torch.dataloader(Mosaics(turn.folder), turn, collate_fn=_collate)
