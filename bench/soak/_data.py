"""Generated images: small ones, so that a soak's time goes to many samples."""

from __future__ import annotations

import io
import random
from pathlib import Path
from typing import Any

from PIL import Image

from bench import shards

FILES = 2000
SHARDS = 8
CLASSES = 10
SIDES = (16, 96)
LARGER_ONE_IN, LARGER_SIDES = 50, (200, 500)
# By a file's number, modulo ODD_ONE_IN. The others are baseline JPEG, in colour.
ODD_ONE_IN = 200
ODD_KINDS: dict[int, dict[str, Any]] = {
    1: {"progressive": True},
    2: {"format": "PNG"},
    3: {"format": "WEBP"},
    4: {"mode": "L"},
    5: {"mode": "CMYK"},
}
DAMAGED_FILE = 6
HUGE_SIDE = 6144
HUGE_FILES = {"huge.jpg": {}, "huge_progressive.jpg": {"progressive": True}}


def image(width: int, height: int, seed: int = 0, mode: str = "RGB", **options: Any) -> bytes:
    colors = Image.frombytes("RGB", (8, 8), random.Random(seed).randbytes(8 * 8 * 3))
    picture = colors.convert(mode).resize((width, height), Image.Resampling.BILINEAR)
    file = io.BytesIO()
    picture.save(file, **{"format": "JPEG", **options})
    return file.getvalue()


def _mixed_image(number: int) -> bytes:
    chooser = random.Random(number)
    sides = LARGER_SIDES if number % LARGER_ONE_IN == 0 else SIDES
    kind = ODD_KINDS.get(number % ODD_ONE_IN, {"subsampling": number % 3})
    contents = image(chooser.randint(*sides), chooser.randint(*sides), number, **kind)
    return contents[:100] if number == DAMAGED_FILE else contents


def write_mixed(folder: Path) -> None:
    """The same images, one of them damaged, in "files" and in "shards"."""
    contents = list(map(_mixed_image, range(FILES)))
    for number, data in enumerate(contents):
        path = folder / f"files/{number % CLASSES}/{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    (folder / "shards").mkdir()
    size = FILES // SHARDS
    for start in range(0, FILES, size):
        shards.write_shard("tar", folder / "shards", contents, range(start, start + size))


def write_huge(folder: Path) -> None:
    for name, options in HUGE_FILES.items():
        (folder / name).write_bytes(image(HUGE_SIDE, HUGE_SIDE, **options))
