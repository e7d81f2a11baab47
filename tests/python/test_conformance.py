"""Every case of tests/conformance, as our GPU beside our CPU, and beside its model."""

import pytest

import headrace
from support import agreement
from support.conformance import all_cases

CASES = all_cases()
MODELLED = [case for case in CASES if next(case.calls())[1].expected is not None]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_gpu_agrees_with_cpu(case, gpu):
    for seed, call in case.calls():
        with agreement.naming(seed, call):
            on_gpu, on_cpu = call.run(headrace, gpu), call.run(headrace, "cpu")
            agreement.assert_outputs_agree(on_gpu, on_cpu, call.gpu_tolerance)


@pytest.mark.parametrize("case", MODELLED, ids=lambda case: case.name)
def test_cpu_agrees_with_model(case):
    for seed, call in case.calls():
        expected = call.expected if isinstance(call.expected, tuple) else (call.expected,)
        with agreement.naming(seed, call):
            outputs = call.run(headrace, "cpu")
            assert len(outputs) == len(expected)
            for output, samples in zip(outputs, expected):
                agreement.assert_samples_agree(output.samples, samples, call.tolerance)
