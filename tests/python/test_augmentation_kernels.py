"""The kernels behind from_torchvision, against their C reference. These tests need no PyTorch, so
that compute-sanitizer can run them; tests/frameworks compares the results with torchvision's."""

import numpy as np
import pytest

from headrace._graph import call_operator
from headrace._torchvision import trees
from headrace._torchvision.mixing import Mixing
from support import run_op

SIZES = [(1, 1), (3, 67), (45, 2), (101, 97)]
AMOUNTS = {
    "contrast": 1.6,
    "autocontrast": 0,
    "equalize": 0,
    "brightness": 0.7,
    "posterize": 3,
    "solarize": 100,
    "solarize_add": 40,
    "saturation": 1.8,
    "hue": 0.2,
    "sharpness": 1.9,
    "blur": 1.5,
    "flip_x": 0,
    "shift_y": 7,
}
LEAVES = {name: trees.leaf(name, amount) for name, amount in AMOUNTS.items()} | {
    name: trees.leaf("rotate", 25, trees.Sampling(name, (9, 8, 7)))
    for name in ("nearest", "bilinear", "bicubic", "fading")
}
TREES = {**LEAVES, "three_at_random": trees.choice(list(LEAVES.values()), draws=3)}


def check_against_the_cpu(function, *batches, gpu, layout):
    """The function must also change its first input."""

    def outputs(device):
        results = run_op(function, *batches, device=device, layout=layout)
        return results if isinstance(results, tuple) else (results,)

    expected = outputs("cpu")
    np.testing.assert_equal(outputs(gpu), expected)
    assert not all(map(np.array_equal, expected[0], batches[0]))


def planar_images(dtype):
    return list(np.random.default_rng(0).integers(0, 256, (4, 3, 37, 53)).astype(dtype))


@pytest.mark.parametrize("name", TREES)
def test_steps(name, gpu):
    rng = np.random.default_rng(0)
    images = [rng.integers(20, 200, (*size, 3), np.uint8) for size in SIZES]
    check_against_the_cpu(TREES[name].apply, images, gpu=gpu, layout="HWC")


@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.float32])
def test_erasing(dtype, gpu):
    def erase(images):
        boxes = {"scale": [0.1, 0.4], "ratio": [0.5, 2.0], "max_count": 3}
        return call_operator("_torchvision.erase", images, value=[1.0, 2.0, 3.0], **boxes)

    check_against_the_cpu(erase, planar_images(dtype), gpu=gpu, layout="CHW")


@pytest.mark.parametrize("kind", ["mixup", "cutmix"])
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_mixing(dtype, kind, gpu):
    def mix(images, labels):
        settings = {"mode": "elem", "num_classes": 5, "label_smoothing": 0.1}
        return Mixing({f"{kind}_probability": 1.0, **settings}).apply(images, labels.cpu())

    labels = list(np.arange(4, dtype=np.int32))
    check_against_the_cpu(mix, planar_images(dtype), labels, gpu=gpu, layout=["CHW", None])
