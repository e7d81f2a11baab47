"""Each call that can fail does so in turn. README.md says what must then hold."""

import contextlib
import os
import random

import pytest
from scenarios import SCENARIOS, Setting, define_call

from support.conformance import all_cases

CHOICE = os.environ.get("HEADRACE_FAULTS", "0")
IS_QUICK = CHOICE not in ("all", "stacks")
QUICK_POINTS, QUICK_CASES = 2, 12

CASES = random.Random(int(CHOICE)).sample(all_cases(), QUICK_CASES) if IS_QUICK else all_cases()


@pytest.fixture
def share(tmp_path_factory):
    """The options that choose among the calls."""
    stacks = ["--stacks", tmp_path_factory.getbasetemp() / "stacks"]
    if IS_QUICK:
        return [*stacks, "--points", QUICK_POINTS, "--seed", CHOICE]
    return stacks if CHOICE == "stacks" else []


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(name, fail_in_turn, share, tmp_path):
    device, define = SCENARIOS[name]
    with contextlib.ExitStack() as stack:
        setting = Setting(tmp_path, device, stack)
        fail_in_turn(define(setting), [*share, *setting.options])
    assert not list(tmp_path.rglob("*.tmp")), "a draft was left behind"


@pytest.mark.parametrize("where", ["cpu", "gpu"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_operator(case, where, fail_in_turn, share, tmp_path):
    setting = Setting(tmp_path, where, contextlib.ExitStack())
    _, call = next(case.calls())
    fail_in_turn(define_call(call, setting), [*share, *setting.options])
