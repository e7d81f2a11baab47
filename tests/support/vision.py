"""Runs torchvision's and timm's transforms, and their translations, on the same pictures."""

import numpy as np
from PIL import Image

from headrace import from_torchvision
from support import run_op


def picture(height, width, seed=0):
    """Has gradients, noise and a flat patch, and leaves some levels unused."""
    rng = np.random.default_rng(seed)
    coarse = Image.fromarray(rng.integers(30, 220, (4, 4, 3), np.uint8))
    pixels = np.array(coarse.resize((width, height), Image.BILINEAR))
    pixels += rng.integers(0, 30, pixels.shape, np.uint8)
    pixels[: height // 3, : width // 3] = (200, 90, 41)
    return pixels


def ours(transform, pictures, device="cpu"):
    return run_op(from_torchvision(transform), pictures, device=device, layout="HWC")


def theirs(transform, pictures):
    return [np.atleast_3d(np.asarray(transform(Image.fromarray(each)))) for each in pictures]


def distance(first, second):
    assert (first.shape, first.dtype) == (second.shape, second.dtype)
    return np.abs(first.astype(float) - second).max()


def assert_same_distribution(first, second):
    """Kolmogorov and Smirnov's test of each column. One in 100,000 fails by chance."""
    first, second = (np.reshape(each, (len(each), -1)) for each in (first, second))
    limit = np.sqrt(np.log(2e5) / 2 * (1 / len(first) + 1 / len(second)))
    for column, samples in enumerate(zip(first.T, second.T)):
        points = np.concatenate(samples)
        below = [np.searchsorted(np.sort(each), points, "right") / len(each) for each in samples]
        assert np.abs(below[0] - below[1]).max() < limit, f"column {column}"
