"""What the TensorFlow tests share. Other processes import it too."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import headrace
from headrace import fn, types

CLASSES = 2
SIDE = 8


def write_pictures(folder, count=12):
    """Noisy JPEG files of several sizes. Those of class 1 are brighter."""
    random = np.random.default_rng(0)
    for index in range(count):
        label = index % CLASSES
        pixels = random.integers(0, 100, (20 + index, 24, 3)) + 150 * label
        (folder / str(label)).mkdir(exist_ok=True)
        Image.fromarray(pixels.astype(np.uint8)).save(folder / str(label) / f"{index}.jpg")
    return str(folder)


def training(folder, device="cpu", **settings):
    """Gives randomly cropped and mirrored images, and their labels."""
    with headrace.Pipeline(**{"batch_size": 4, "num_threads": 2, **settings}) as pipeline:
        encoded, labels = fn.readers.file(file_root=folder, random_shuffle=True)
        images = fn.decoders.image_random_crop(encoded)
        images = fn.resize(images.gpu() if device == "gpu" else images, size=(SIDE, SIDE))
        images = fn.crop_mirror_normalize(
            images, mirror=fn.random.coin_flip(), mean=[128], std=[64], output_layout="HWC"
        )
        pipeline.set_outputs(images, labels.gpu() if device == "gpu" else labels)
    return pipeline


def noise(**settings):
    """Gives three random bytes a sample."""
    with headrace.Pipeline(**{"batch_size": 2, "num_threads": 1, **settings}) as pipeline:
        pipeline.set_outputs(fn.random.uniform(range=(0, 255), shape=[3], dtype=types.UINT8))
    return pipeline


def as_lists(batch):
    return [np.asarray(tensor).tolist() for tensor in batch]


def take(iterator, count):
    return [as_lists(next(iterator)) for _ in range(count)]


def own_batches(pipeline, count):
    """What the pipeline gives without TensorFlow."""
    return [as_lists(each.as_cpu().as_array() for each in pipeline.run()) for _ in range(count)]


def run_python(program, *arguments, launcher=(), **environment):
    """Runs a program in a new process that finds the same modules, and gives what it prints."""
    folders = [Path(headrace.__file__).parents[1], Path(__file__).parents[1]]
    path = os.pathsep.join([*map(str, folders), *filter(None, [os.environ.get("PYTHONPATH")])])
    result = subprocess.run(
        [sys.executable, *launcher, str(program), *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": path, **environment},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout
