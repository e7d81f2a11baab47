"""The pipelines that the trials run."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

import headrace
from bench import shards
from bench.soak import _data
from headrace import Pipeline, fn, types

SIDE = 32


@dataclass(frozen=True)
class Setting:
    folder: Path
    on_gpu: bool
    threads: int
    batch_size: int
    samples: int
    pipelines: int

    def decode(self, files: Any, decoder: Any = fn.decoders.image) -> Any:
        return decoder(files, device="mixed" if self.on_gpu else "cpu")

    def build(self, graph: Callable[[Setting], Any]) -> Pipeline:
        gpu = 0 if self.on_gpu else None
        with Pipeline(self.batch_size, self.threads, gpu, seed=1, on_error="replace") as pipeline:
            pipeline.set_outputs(*graph(self))
        pipeline.build()
        return pipeline


def train(setting: Setting, files: Any) -> Any:
    images = fn.resize(setting.decode(files, fn.decoders.image_random_crop), size=[SIDE, SIDE])
    return fn.crop_mirror_normalize(images, mirror=fn.random.coin_flip(), dtype=types.FLOAT16)


def from_files(setting: Setting) -> list[Any]:
    files, labels = fn.readers.file(file_root=setting.folder / "files", sampling="shuffled")
    return [train(setting, files), labels]


def from_shards(setting: Setting) -> list[Any]:
    """Its images keep their sizes, so that no two batches need the same memory."""
    order = {"sampling": "shuffled", "streaming": True, "epoch_size": _data.FILES}
    files, labels = shards.read(headrace, "tar", setting.folder / "shards", **order)
    return [fn.flip(setting.decode(files), horizontal=fn.random.coin_flip()), labels]


def through_python(setting: Setting) -> list[Any]:
    images, labels = from_files(setting)
    return [images, fn.python_function(labels, function=lambda label: label + 1)]


def fed(setting: Setting) -> list[Any]:
    batch = [(setting.folder / "files/7/7.jpg").read_bytes()] * setting.batch_size
    return [train(setting, fn.external_source(lambda: batch))]
