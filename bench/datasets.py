"""Makes the folders that are measured, from a few photographs."""

from __future__ import annotations

import hashlib
import io
import math
import multiprocessing
import os
import random
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Callable

from PIL import Image, ImageOps

from bench import host, shards

CLASSES = 100
MAX_SOURCES = 1000
PROGRESSIVE_ONE_IN = 20
SMALL_SIDE = 112
LARGE_SIZE = (4000, 3000)
LARGE_TILE = (500, 375)
LARGE_PICTURES = 16
QUALITY = 90
# The size of each set, as a multiple of the count that was asked for.
SHARES = {"photos": 1, "progressive": 1, "small": 1, "few": 1 / 10, "large": 1 / 32, "tenfold": 10}
SHARES.update(dict.fromkeys(shards.KINDS, 1))
SHARDS = 16


@dataclass(frozen=True)
class Dataset:
    folder: Path
    files: int


def find_sources(folder: Path) -> list[Path]:
    """Up to MAX_SOURCES of the folder's JPEG files, spread evenly over it."""
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".jpg", ".jpeg") and not path.name.startswith(".")
    )
    return paths[:: math.ceil(len(paths) / MAX_SOURCES)] if paths else []


def _encode(image: Image.Image, **options: Any) -> bytes:
    output = io.BytesIO()
    image.save(output, "JPEG", **options)
    return output.getvalue()


def _progressive(source: Path) -> bytes:
    """Keeps the source's quantisation and sampling, and so about its size."""
    with Image.open(source) as image:
        if image.format != "JPEG":  # another format, under a JPEG's name
            return _encode(image.convert("RGB"), progressive=True, quality=QUALITY)
        return _encode(image, progressive=True, quality="keep")


def _fitted(source: Path, size: tuple[int, int]) -> Image.Image:
    with Image.open(source) as image:
        return ImageOps.fit(image.convert("RGB"), size)


def _small(source: Path) -> bytes:
    return _encode(_fitted(source, (SMALL_SIDE, SMALL_SIDE)), quality=QUALITY)


def _large(sources: Sequence[Path], seed: int) -> bytes:
    """A mosaic, because an enlarged photograph has too little detail, and decodes too easily."""
    chooser = random.Random(seed)
    mosaic = Image.new("RGB", LARGE_SIZE)
    for top in range(0, LARGE_SIZE[1], LARGE_TILE[1]):
        for left in range(0, LARGE_SIZE[0], LARGE_TILE[0]):
            mosaic.paste(_fitted(chooser.choice(sources), LARGE_TILE), (left, top))
    return _encode(mosaic, quality=QUALITY)


def _write_class(
    folder: Path, count: int, contents: list[bytes], base: Path | None, label: int
) -> None:
    """With a base set, writes one file in PROGRESSIVE_ONE_IN, and links to its other copies."""
    (folder / f"{label:03}").mkdir(parents=True)
    for position, index in enumerate(range(label, count, CLASSES)):
        name = f"{label:03}/{index:08}.jpg"
        if base and (label + position) % PROGRESSIVE_ONE_IN != 0:
            os.link(base / name, folder / name)
        else:
            (folder / name).write_bytes(contents[index % len(contents)])


def _in_parallel(function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    with multiprocessing.get_context("fork").Pool(host.core_count()) as pool:
        return pool.map(function, items)


def _write_shards(kind: str, folder: Path, count: int, contents: list[bytes]) -> None:
    folder.mkdir(parents=True)
    size = math.ceil(count / SHARDS)
    parts = [range(count)[start : start + size] for start in range(0, count, size)]
    _in_parallel(partial(shards.write_shard, kind, folder, contents), parts)


class Datasets:
    """Makes each set on first use, or finds it in `work` from an earlier run."""

    def __init__(self, sources: list[Path], work: Path, count: int, batch_size: int) -> None:
        self._sources = sources
        self._count = count
        self._batch_size = batch_size
        identity = repr([(str(path), path.stat().st_size) for path in sources])
        self._root = work / hashlib.sha256(identity.encode()).hexdigest()[:12]
        self._cached: dict[str, Dataset] = {}

    def get(self, name: str) -> Dataset:
        """Gives the set, with its files in the page cache."""
        if name not in self._cached:
            files = max(round(self._count * SHARES[name]), self._batch_size)
            folder = self._root / f"{name}-{files}"
            if folder.exists():
                host.read_files(str(folder), host.core_count(), math.inf)
            else:
                self._make(name, folder, files)
            self._cached[name] = Dataset(folder, files)
        return self._cached[name]

    def _contents(self, name: str, files: int) -> list[bytes]:
        sources = self._sources[:files]
        if name == "large":
            return _in_parallel(partial(_large, sources), range(min(files, LARGE_PICTURES)))
        if name == "progressive":
            return _in_parallel(_progressive, sources)
        if name in ("small", "tenfold"):
            return _in_parallel(_small, sources)
        return [source.read_bytes() for source in sources]

    def _make(self, name: str, folder: Path, files: int) -> None:
        base = self.get("photos").folder if name == "progressive" else None
        unfinished = folder.with_suffix(".unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        contents = self._contents(name, files)
        if name in shards.KINDS:
            _write_shards(name, unfinished / "shards", files, contents)
        else:
            write = partial(_write_class, unfinished, files, contents, base)
            _in_parallel(write, range(min(files, CLASSES)))
        unfinished.rename(folder)
        os.sync()  # or writing back would slow whichever system comes first
