"""Every case of tests/conformance, beside real DALI."""

import functools
import math

import nvidia.dali as dali
import pytest

import headrace
from headrace._schema import OPERATORS, OperatorFlag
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


# DALI's need libraries that its conda package lacks, so tests/python checks ours against Pillow
# and liblz4. The rest work on files, which their own tests write.
TESTED_OTHERWISE = {
    "experimental.decoders.image",
    "experimental.decoders.image_crop",
    "experimental.decoders.image_random_crop",
    "experimental.decoders.image_slice",
    "experimental.peek_image_shape",
    "experimental.inflate",
    "dump_image",
    "decoders.numpy",
    "experimental.decoders.video",
    "get_property",
    "io.file.read",
    "decoders.audio",
    "optical_flow",
}


def is_in_dali(name):
    return functools.reduce(
        lambda module, part: getattr(module, part, None), name.split("."), dali.fn
    )


def test_every_operator_has_a_case():
    calls = [call for case in all_cases() for _, call in case.calls()]
    covered = set().union(*(call.operator_names() for call in calls))
    wanted = {
        name
        for name, operator in OPERATORS.items()
        if is_in_dali(name)
        and "readers." not in name
        and OperatorFlag.INTERNAL not in operator.flags
    }
    assert wanted - covered == TESTED_OTHERWISE
