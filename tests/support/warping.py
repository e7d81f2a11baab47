"""A NumPy model of the warps' sampler."""

import numpy as np

from headrace import types


def sample_at(image, x, y, interp, fill=None):
    """An HWC image at these positions, where pixel i covers the span from i to i + 1."""
    height, width = image.shape[:2]

    def pixels(row, column):
        inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
        nearest = image[row.clip(0, height - 1), column.clip(0, width - 1)].astype(np.float64)
        return nearest if fill is None else np.where(inside[..., None], nearest, fill)

    if interp == types.INTERP_NN:
        return pixels(np.floor(y).astype(int), np.floor(x).astype(int)).astype(image.dtype)
    top, left = np.floor(y - 0.5).astype(int), np.floor(x - 0.5).astype(int)
    result = 0
    for row in (top, top + 1):
        for column in (left, left + 1):
            weight = (1 - np.abs(y - 0.5 - row)) * (1 - np.abs(x - 0.5 - column))
            result = result + weight[..., None] * pixels(row, column)
    return (result if image.dtype.kind == "f" else np.round(result)).astype(image.dtype)
