"""fn.constant."""

import numpy as np
import pytest

from headrace import Pipeline, fn, types
from support import run_op


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"idata": 7}, np.int32([7])),
        ({"idata": 7, "shape": []}, np.int32(7)),
        ({"idata": range(6), "shape": [2, 3]}, np.int32([[0, 1, 2], [3, 4, 5]])),
        ({"idata": [], "shape": [0, 2]}, np.zeros((0, 2), np.int32)),
        ({"idata": [-1, 300], "dtype": types.UINT8}, np.uint8([0, 255])),
        ({"idata": [0, 2], "dtype": types.BOOL}, np.bool_([False, True])),
        ({"idata": 2**62 + 1, "dtype": types.INT64}, np.int64([2**62 + 1])),
        ({"fdata": 1.5, "shape": [2, 2]}, np.full((2, 2), 1.5, np.float32)),
        ({"fdata": [1.5, -2.5], "dtype": types.INT16}, np.int16([2, -3])),
        ({"fdata": [0.25, -np.inf], "dtype": types.FLOAT16}, np.float16([0.25, -np.inf])),
    ],
)
def test_values(device, arguments, expected):
    for sample in run_op(fn.constant, device=device, batch_size=3, **arguments):
        assert (sample.dtype, sample.shape) == (expected.dtype, expected.shape)
        assert np.array_equal(sample, expected)


def test_layout():
    def run(layout):
        with Pipeline(1, 1, None) as pipeline:
            pipeline.set_outputs(fn.constant(idata=0, shape=[2, 3], layout=layout))
        return pipeline.run()[0]

    assert run("HW").layout() == "HW"
    with pytest.raises(RuntimeError, match="does not suit 2 axes"):
        run("HWC")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"shape": [2]}, "exactly one"),
        ({"idata": 1, "fdata": 1}, "exactly one"),
        ({"idata": [1, 2], "shape": [2, 2]}, r"2 values do not fill the shape \(2, 2\)"),
        ({"idata": [], "shape": [1]}, "0 values"),
        ({"idata": 1, "shape": [1] * 9}, "9 axes"),
        ({"idata": 1, "shape": [2**30] * 3}, "limit"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(fn.constant, **arguments)
