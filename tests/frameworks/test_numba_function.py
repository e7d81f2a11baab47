import numpy as np
import pytest

from headrace import types
from support import run_op

numba = pytest.importorskip("numba")
plugin = pytest.importorskip("headrace.plugin.numba")
numba_function = plugin.fn.experimental.numba_function

DATA = [np.arange(6, dtype=np.uint8).reshape(2, 3), np.ones((1, 4), np.uint8)]
KINDS = {"in_types": [types.UINT8], "ins_ndim": [2], "out_types": [types.FLOAT], "outs_ndim": [2]}


def listed(arrays):
    return [array.tolist() for array in arrays]


def transposed_shapes(outs, ins):
    for sample in range(len(ins[0])):
        for axis in range(2):
            outs[0][sample][axis] = ins[0][sample][1 - axis]


def transpose(out, data):
    for row in range(data.shape[0]):
        for column in range(data.shape[1]):
            out[column, row] = data[row, column]


def test_per_sample_with_shapes_of_its_own():
    result = run_op(numba_function, DATA, run_fn=transpose, setup_fn=transposed_shapes, **KINDS)
    assert (result[0].dtype, listed(result)) == (np.float32, listed(each.T for each in DATA))


def test_the_class_with_whole_batches():
    def number(outs, samples):
        for index in range(len(samples)):
            outs[index][0, 0] = index + samples[index][0, 0]

    operator = plugin.experimental.NumbaFunction(number, batch_processing=True, **KINDS)
    assert listed(run_op(operator, DATA)) == [[[0, 0, 0], [0, 0, 0]], [[2, 0, 0, 0]]]


def test_a_kernel(real_gpu, monkeypatch):
    # numba-cuda 0.30 compiles no kernel without this alias, which NumPy 2.5 lacks.
    monkeypatch.setattr(np, "row_stack", np.vstack, raising=False)
    if not pytest.importorskip("numba.cuda").is_available():
        pytest.skip("Numba cannot use the GPU")
    grid = {"blocks": [1, 1, 1], "threads_per_block": [1, 1, 1]}
    functions = {"run_fn": transpose, "setup_fn": transposed_shapes}
    result = run_op(numba_function, DATA, device="gpu", **functions, **grid, **KINDS)
    assert listed(result) == listed(each.T for each in DATA)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"in_types": [types.INT8]}, RuntimeError, "UINT8 with 2 axes, not INT8"),
        ({"outs_ndim": [3]}, ValueError, "without setup_fn"),
        ({"ins_ndim": [2, 2]}, ValueError, "equally long"),
        ({"device": "gpu"}, ValueError, "blocks"),
    ],
)
def test_wrong_arguments(changes, error, message):
    with pytest.raises(error, match=message):
        run_op(lambda data: numba_function(data, run_fn=transpose, **{**KINDS, **changes}), DATA)
