"""Random boxes, and maps of labels."""

import numpy as np


def random_boxes(rng, count, *, axes=2, ltrb=True):
    """Rows of float32, well within 0 to 1."""
    extents = rng.uniform(0.1, 0.6, (count, axes))
    starts = rng.uniform(0.01, 0.99 - extents)
    return np.hstack([starts, starts + extents if ltrb else extents]).astype(np.float32)


def random_label_map(rng, shape, blocks=9):
    """Blocks of the labels 1, 2 and 3, which may overlap, on a background of 0."""
    labels = np.zeros(shape, np.uint8)
    for index in range(blocks):
        starts = rng.integers(shape)
        ends = starts + rng.integers(1, np.array(shape) // 3 + 2)
        labels[tuple(map(slice, starts, ends))] = 1 + index % 3
    return labels
