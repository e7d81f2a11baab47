"""Both libraries drive the same engine, so their vectors agree."""

import numpy as np
import pytest

import headrace
from support.flow import estimate, moving_clip

dali = pytest.importorskip("nvidia.dali")


@pytest.mark.parametrize("arguments", [{}, {"preset": 0.5}, {"preset": 1.0, "output_grid": 2}])
def test_vectors(real_gpu, arguments):
    clips = [moving_clip(3, 192, 256)]
    (ours,), (theirs,) = (estimate(library, clips, **arguments) for library in (headrace, dali))
    np.testing.assert_allclose(ours, theirs, atol=1 / 32)
