"""The comparisons that the conformance cases rely on do notice a difference."""

import numpy as np
import pytest

from support import agreement
from support.agreement import CLOSE, EXACT, Tolerance
from support.calls import Output


def outputs(*samples, layout=""):
    return [Output(list(samples), layout)]


@pytest.mark.parametrize(
    ("reference", "near", "far", "tolerance"),
    [
        (np.uint8([0, 255]), np.uint8([1, 254]), np.uint8([2, 255]), CLOSE),
        (np.float32([0, 100]), np.float32([0.09, 100]), np.float32([0.11, 100]), CLOSE),
        (np.float32([np.nan, 1]), np.float32([np.nan, 1]), np.float32([0, 1]), CLOSE),
        (np.float32([np.inf, 1]), np.float32([np.inf, 1]), np.float32([np.inf, 2]), CLOSE),
        (np.int64([2**60]), np.int64([2**60]), np.int64([2**60 + 1]), EXACT),
        (np.uint8([0, 0]), np.uint8([9, 0]), np.uint8([9, 9]), Tolerance(outliers=0.5)),
        (np.uint8([0]), np.uint8([0]), np.int8([0]), CLOSE),
        (np.uint8([0]), np.uint8([0]), np.uint8([[0]]), CLOSE),
    ],
)
def test_values_types_and_shapes(reference, near, far, tolerance):
    agreement.assert_outputs_agree(outputs(near), outputs(reference), tolerance)
    with pytest.raises(AssertionError):
        agreement.assert_outputs_agree(outputs(far), outputs(reference), tolerance)


def test_layouts():
    with pytest.raises(AssertionError, match="layouts"):
        agreement.assert_outputs_agree(outputs(layout="HWC"), outputs(layout="CHW"), CLOSE)


@pytest.mark.parametrize(("mean", "deviation"), [(0.15, 1), (0, 1.1)])
def test_distributions(mean, deviation):
    rng = np.random.default_rng(0)
    shape = (agreement.SAMPLES_FOR_A_DISTRIBUTION, 20)
    reference = outputs(*rng.normal(0, 1, shape))
    agreement.assert_distributions_agree(outputs(*rng.normal(0, 1, shape)), reference)
    with pytest.raises(AssertionError, match="quartiles"):
        agreement.assert_distributions_agree(
            outputs(*rng.normal(mean, deviation, shape)), reference
        )
