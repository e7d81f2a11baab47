"""Declares and finds the cases, and makes their inputs."""

from __future__ import annotations

import functools
import importlib
import io
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

PHOTO_SIZES = [(375, 500), (500, 375), (333, 500), (480, 640), (400, 400), (281, 500), (500, 333)]
DISTINCT_PHOTOS = 14


@dataclass(frozen=True)
class Case:
    name: str
    define: Callable[[Bench], Any]
    operator: str
    devices: Sequence[str]
    batch_share: float
    conditionals: bool


_cases: dict[str, Case] = {}


def case(
    function: Any = None,
    *,
    operator: str | None = None,
    devices: Sequence[str] = ("cpu", "gpu"),
    batch_share: float = 1.0,
    conditionals: bool = False,
) -> Any:
    """Declares a case, as `@case` or `@case(...)`.

    operator: its name in `fn`, if that is not the function's.
    devices: those on which DALI has the operator.
    batch_share: below 1 for samples so large that users take smaller batches.
    conditionals: whether a DataNode may decide an `if`.
    """

    def declare(define: Callable[[Bench], Any]) -> Any:
        name = define.__name__
        if name in _cases:
            raise ValueError(f"two cases are named {name}")
        _cases[name] = Case(name, define, operator or name, devices, batch_share, conditionals)
        return define

    return declare(function) if function else declare


def all_cases() -> dict[str, Case]:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if not module.name.startswith("_"):
            importlib.import_module(f"bench.operators.{module.name}")
    return _cases


@functools.cache
def _photo(index: int, size: tuple[int, int] | None, channels: int) -> np.ndarray:
    """Smooth waves under a little grain, which compress about as a photograph does."""
    rng = np.random.default_rng(index)
    height, width = size or PHOTO_SIZES[index % len(PHOTO_SIZES)]
    rows = np.sin(np.arange(height)[:, None, None] * rng.uniform(0.01, 0.1, channels))
    columns = np.cos(np.arange(width)[:, None] * rng.uniform(0.01, 0.1, channels))
    grain = rng.integers(-15, 16, (height, width, 1))
    return (128 + 100 * rows * columns + grain).astype(np.uint8)


class Bench:
    """What a case is given: a package, a device, and inputs that already lie on that device."""

    def __init__(self, package: Any, device: str, batch_size: int, folder: Path) -> None:
        self.package = package
        self.fn, self.types, self.math = package.fn, package.types, package.math
        self.device = device
        self.batch_size = batch_size
        self.folder = folder  # for files; both packages see the same one, Headrace first
        self.rng = np.random.default_rng(0)
        self.feeds: dict[str, tuple[list[np.ndarray], str, str]] = {}

    def feed(self, samples: Sequence[Any], layout: str = "", *, on_host: bool = False) -> Any:
        """A node that gives the samples, repeated to fill the batch, in every iteration."""
        name, device = f"input{len(self.feeds)}", "cpu" if on_host else self.device
        batch = [np.array(samples[i % len(samples)]) for i in range(self.batch_size)]
        self.feeds[name] = batch, layout, device
        return self.fn.external_source(name=name, device=device, repeat_last=True, no_copy=True)

    def photos(self, size: tuple[int, int] | None = None, channels: int = 3) -> list[np.ndarray]:
        return [_photo(index, size, channels) for index in range(DISTINCT_PHOTOS)]

    def images(
        self, size: tuple[int, int] | None = None, dtype: Any = np.uint8, channels: int = 3
    ) -> Any:
        """HWC images with values from 0 to 255: of ImageNet's usual sizes, or all of one."""
        return self.feed([photo.astype(dtype) for photo in self.photos(size, channels)], "HWC")

    def encoded(self, file_format: str = "JPEG", **options: Any) -> Any:
        """The photos as files that Pillow wrote, on the host."""
        path = self.folder / f"{file_format}{sorted(options.items())}.npz"
        if not path.exists():
            from PIL import Image  # DALI's interpreter may lack it, but comes second

            files = [io.BytesIO() for _ in range(DISTINCT_PHOTOS)]
            for photo, file in zip(self.photos(), files):
                Image.fromarray(photo).save(file, file_format, **options)
            np.savez(path, *(np.frombuffer(file.getvalue(), np.uint8) for file in files))
        with np.load(path) as saved:
            return self.feed(list(saved.values()), on_host=True)

    def uniform(self, low: Any, high: Any, shape: Sequence[int] = (), dtype: Any = "f") -> Any:
        """An argument with a value for each sample."""
        values = self.rng.uniform(low, high, (self.batch_size, *shape))
        return self.feed(list(values.astype(dtype)), on_host=True)

    def coins(self) -> Any:
        return self.uniform(0, 2, dtype=np.int32)
