"""What the fuzz targets have found, each in its smallest form."""

import numpy as np
import pytest

from headrace import _graph, fn
from headrace._schema import OPERATORS
from support import run_op


def inspected(files):
    return _graph.add_node(OPERATORS["_inspect"], [files], "cpu", None, {"kind": "image"})


@pytest.mark.parametrize(
    "graph",
    [
        lambda files: fn.copy(inspected(files)[0]),
        lambda files: (inspected(files)[0], fn.copy(files)),
        lambda files: (inspected(files)[0], inspected(files)[0]),
    ],
    ids=["read", "beside an output", "twice"],
)
def test_a_sample_whose_fault_is_noted_leaves_no_output_without_a_value(graph):
    with pytest.raises(RuntimeError, match="_inspect: it must come last"):
        run_op(graph, [np.frombuffer(b"no image", np.uint8)])


def test_an_empty_sample_takes_no_time_however_long_its_other_axes_are():
    """A loop over the channels of these would seem to hang."""
    signals = [np.empty((0, 2**35), np.int16)] * 16
    results = run_op(fn.audio_resample, signals, scale=1.25)
    assert [result.shape for result in results] == [(0, 2**35)] * 16
