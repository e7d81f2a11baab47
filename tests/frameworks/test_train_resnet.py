"""examples/train_resnet.py learns from the batches that it is fed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

pytest.importorskip("torchvision")

EXAMPLE = Path(__file__).parents[2] / "examples" / "train_resnet.py"


def write_tinted_pictures(paths):
    """Each has a colour of its own, which any crop of it shows."""
    random = np.random.default_rng(1)
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        pixels = random.integers(0, 216, 3) + random.integers(0, 40, (64, 80, 3))
        Image.fromarray(pixels.astype(np.uint8)).save(path)


def train(folder, options):
    command = [sys.executable, EXAMPLE, folder, *options.split()]
    one_thread = {**os.environ, "OMP_NUM_THREADS": "1"}  # tests run side by side
    output = subprocess.check_output(command, text=True, env=one_thread)
    return output, [float(loss) for loss in re.findall(r"loss (\S+)", output)]


@pytest.mark.parametrize("name", ["{}.jpg", "{}/picture.jpg"], ids=["flat", "class folders"])
def test_the_loss_falls_on_the_cpu(tmp_path, name):
    write_tinted_pictures(tmp_path / name.format(index) for index in range(4))
    output, losses = train(tmp_path, "--cpu --steps 10 --batch-size 8 --side 32")
    assert "4 classes, on the CPU" in output
    assert losses[-1] < losses[0] / 2


def test_the_loss_falls_on_the_gpu(tmp_path, real_gpu):
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    write_tinted_pictures(tmp_path / f"{index}.jpg" for index in range(32))
    output, losses = train(tmp_path, "--steps 40 --batch-size 64")
    assert "32 classes, on the GPU" in output
    assert losses[-1] < losses[0] / 2
