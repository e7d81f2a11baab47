"""Inputs, comparisons and NumPy models for the operators that work on pixels."""

import numpy as np

from headrace import types

DALI_TYPES = {
    np.dtype(name): getattr(types, constant)
    for name, constant in [
        ("uint8", "UINT8"),
        ("uint16", "UINT16"),
        ("uint32", "UINT32"),
        ("uint64", "UINT64"),
        ("int8", "INT8"),
        ("int16", "INT16"),
        ("int32", "INT32"),
        ("int64", "INT64"),
        ("float16", "FLOAT16"),
        ("float32", "FLOAT"),
        ("float64", "FLOAT64"),
        ("bool", "BOOL"),
    ]
}


def type_of(dtype):
    return DALI_TYPES[np.dtype(dtype)]


def noise(*shapes, dtype=np.uint8, seed=0):
    """A batch with one sample of each shape, of values from 0 to 255."""
    rng = np.random.default_rng(seed)
    return [(rng.random(shape) * 256).astype(dtype) for shape in shapes]


def convert(values, dtype):
    """As the operators convert floats: integers round half away from zero, and saturate."""
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        values = np.clip(np.trunc(values + np.copysign(0.5, values)), limits.min, limits.max)
    return values.astype(dtype)


def assert_same(actual, expected):
    """Two batches have the same types, shapes and bytes."""
    assert len(actual) == len(expected)
    for one, other in zip(actual, expected):
        np.testing.assert_array_equal(one, other, strict=True)
        assert one.tobytes() == other.tobytes()


def assert_close(actual, expected, share=1e-3):
    """Two batches agree within one level, or for floats within a share of the range."""
    assert len(actual) == len(expected)
    for one, other in zip(actual, expected):
        assert (one.dtype, one.shape) == (other.dtype, other.shape)
        wide = other.astype(np.float64)
        tolerance = share * np.abs(wide).max(initial=0) if one.dtype.kind == "f" else 1
        np.testing.assert_allclose(one.astype(np.float64), wide, rtol=0, atol=tolerance)
