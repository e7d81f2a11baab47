"""Operators that move elements, or look them up."""

import numpy as np

from bench.operators import case

CROP = (224, 224)
CLASSES = 1000


def _spectrograms(bench):
    lengths = bench.rng.integers(800, 1600, 8)
    return bench.feed([bench.rng.random((80, length), np.float32) for length in lengths])


def _mask(bench, classes):
    return bench.feed([bench.rng.integers(0, classes, CROP, np.uint8)], "HW")


@case(operator="slice")
def slice_images(bench):
    return bench.fn.slice(bench.images(), rel_start=bench.uniform(0, 0.2, [2]), shape=CROP)


@case(operator="slice", batch_share=0.25)
def slice_volumes(bench):
    volumes = bench.feed([np.ones((2, 72, 96, 96), np.float32)], "CDHW")
    window = {"start": bench.uniform(-8, 24, [3], np.int32), "shape": [64, 64, 64]}
    return bench.fn.slice(volumes, axis_names="DHW", out_of_bounds_policy="pad", **window)


@case
def pad(bench):
    return bench.fn.pad(_spectrograms(bench), axes=[1], align=[16])


@case(operator="pad")
def pad_images(bench):
    return bench.fn.pad(bench.images(), axis_names="HW", fill_value=114)


@case
def cat(bench):
    gray = bench.images(CROP, channels=1)
    return bench.fn.cat(gray, gray, gray, axis=2)


@case
def stack(bench):
    return bench.fn.stack(bench.images(CROP), bench.images(CROP))


@case
def transpose(bench):
    return bench.fn.transpose(bench.images(CROP), perm=[2, 0, 1])


@case(operator="transpose")
def transpose_floats(bench):
    return bench.fn.transpose(_spectrograms(bench), perm=[1, 0])


@case
def erase(bench):
    boxes = {"anchor": bench.uniform(0, 1, [4]), "shape": bench.uniform(0.05, 0.4, [4])}
    color = [124, 116, 104]
    return bench.fn.erase(bench.images(CROP), normalized=True, fill_value=color, **boxes)


@case
def one_hot(bench):
    labels = bench.feed(list(bench.rng.integers(0, CLASSES, (16, 1), np.int32)))
    return bench.fn.one_hot(labels, num_classes=CLASSES)


@case(operator="one_hot")
def one_hot_masks(bench):
    return bench.fn.one_hot(_mask(bench, 4), num_classes=4)


@case
def lookup_table(bench):
    keys = list(range(256))
    return bench.fn.lookup_table(bench.images(CROP), keys=keys, values=[key / 255 for key in keys])


@case
def reshape(bench):
    return bench.fn.reshape(bench.images(CROP), shape=[-1, 3])


@case
def squeeze(bench):
    return bench.fn.squeeze(bench.images(CROP, channels=1), axes=[2])


@case
def shapes(bench):
    return bench.fn.shapes(bench.images())


@case(operator="tensor_subscript")
def subscript(bench):
    return bench.images(CROP)[:, :, ::-1]
