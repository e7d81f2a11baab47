"""Calls of the operators that `fn` lacks, which users reach through the Loader and its recipes."""

import numpy as np

from headrace import _graph
from headrace._schema import OPERATORS
from support import images
from support.conformance import Call, Input, random_input


def apply(name, *nodes, **arguments):
    """Gives a list of the outputs."""
    return _graph.add_node(OPERATORS[name], nodes, None, None, arguments)


def _call(name, *inputs, **arguments):
    def operator(_package, *nodes):
        return apply(name, *nodes, **arguments)

    operator.__name__ = name
    return Call(operator, *inputs)


def _augmentation(action, amount):
    """The numbers are those of src/ops/torchvision/augment.c."""
    leaf = [1, 0, 0, 0, -1, 1, 0, -1, 1, amount, 0, 0, -amount, amount, 1, 9, 9, 9]
    choice = [1, 1, 2, 1, *[0] * 14]
    numbers = np.float64(choice + leaf).view(np.int64).tolist()
    return {"nodes": ["choice", action], "numbers": numbers}


def calls_on_pixels(rng):
    pictures = random_input(rng, "HWC", C=3, count=2, smallest=6, H=(6, 20), W=(6, 20))
    planes = Input([np.float32(images.noise(rng, 3, 6, 7))] * 2, "CHW")
    window = {"scale": (0.1, 1), "ratio": (0.7, 1.4)}
    resizing = {"size": (5, 6), "filters": [1, 2], "match": "pillow12", **window}
    grid = {"patch_size": 2, "merge_size": 1, "temporal_patch_size": 2}
    even = Input([images.noise(rng, 4, 8)] * 2, "HWC")
    yield _call("_torchvision.crop", pictures, placement="random", size=(5, 5), before=(1, 2))
    yield _call("_torchvision.erase", planes, **window)
    yield _call("_torchvision.resized_crop", pictures, **resizing)
    yield _call("_torchvision.resize_keep_ratio", pictures, **resizing)
    labels = [np.int32([1]), np.int32([2])]
    yield _call("_torchvision.mix", planes, labels, num_classes=3, cutmix_probability=1)
    for action in ("rotate", "shear_x", "sharpness", "blur", "equalize"):
        yield _call("_torchvision.augment", pictures, **_augmentation(action, 2))
    yield _call("_fit_bucket", pictures, sizes=[8, 8, 4, 12])
    yield _call("_fit_budget", pictures, multiple=2, min_pixels=16, max_pixels=64)
    yield _call("_patches", even, mean=[0.5] * 3, std=[0.2] * 3, **grid)
    yield _call("_patch_grids", even, **grid)
