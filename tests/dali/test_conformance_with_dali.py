"""Every case of tests/conformance, beside real DALI."""

import math

import nvidia.dali as dali
import pytest

import headrace
from support import agreement
from support.conformance import all_cases


@pytest.mark.parametrize("case", all_cases(), ids=lambda case: case.name)
def test_agrees_with_dali(case, request):
    device = request.getfixturevalue("real_gpu") if case.dali_device == "gpu" else "cpu"
    for seed, call in case.calls():
        wanted = agreement.SAMPLES_FOR_A_DISTRIBUTION if case.random else 1
        batches = math.ceil(wanted / call.batch_size)
        with agreement.naming(seed, call):
            ours, theirs = (call.run(package, device, batches) for package in (headrace, dali))
            if case.random:
                agreement.assert_distributions_agree(ours, theirs, call.statistics)
            else:
                agreement.assert_outputs_agree(ours, theirs, call.tolerance)
