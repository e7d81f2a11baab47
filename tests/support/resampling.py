"""A model of resampling in double precision, and inputs for it."""

import numpy as np

FILTERS = ["NN", "LINEAR", "CUBIC", "LANCZOS3", "TRIANGULAR", "GAUSSIAN"]


def noise(seed, *shapes, dtype=np.uint8):
    """An array of each shape. Half of its values are 0 or 255, so filters ring and saturate."""
    rng = np.random.default_rng(seed)
    return [np.clip(rng.uniform(-128, 384, shape), 0, 255).astype(dtype) for shape in shapes]


def interp(library, name):
    return getattr(library.types, f"INTERP_{name}")


def assert_close(actual, expected, tolerance):
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual.astype(float), expected.astype(float), rtol=0, atol=tolerance)


def _cubic(x):
    inner = 1.5 * x**3 - 2.5 * x**2 + 1
    outer = -0.5 * x**3 + 2.5 * x**2 - 4 * x + 2
    return np.where(x < 1, inner, outer)


# Each shape's radius, and its value at a distance within that.
_SHAPES = {
    "LINEAR": (1, lambda x: 1 - x),
    "TRIANGULAR": (1, lambda x: 1 - x),
    "CUBIC": (2, _cubic),
    "LANCZOS3": (3, lambda x: np.sinc(x) * np.sinc(x / 3)),
}


def _matrix(input_size, output_size, name, antialias, span):
    start, end = span or (0, input_size)
    scale = (end - start) / output_size
    centres = start + (np.arange(output_size) + 0.5) * scale
    radius, shape = _SHAPES[name]
    stretch = max(1, abs(scale)) if antialias else 1
    reach = radius * stretch + 1
    inputs = np.arange(int(centres.min() - reach), int(centres.max() + reach) + 1)
    distances = abs(inputs + 0.5 - centres[:, None]) / stretch
    weights = np.where(distances < radius, shape(distances), 0)
    matrix = np.zeros((input_size, output_size))
    np.add.at(matrix, np.clip(inputs, 0, input_size - 1), weights.T)
    return matrix / matrix.sum(axis=0)


def resized(array, sizes, name="LINEAR", *, antialias=True, spans=None, first_axis=0):
    """Resamples one axis for each size. `spans` has a start and an end for each."""
    result = array.astype(float)
    for index, size in enumerate(sizes):
        axis = first_axis + index
        matrix = _matrix(array.shape[axis], size, name, antialias, spans and spans[index])
        result = np.moveaxis(np.moveaxis(result, axis, -1) @ matrix, -1, axis)
    return result
