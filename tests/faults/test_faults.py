"""Each call that can fail does so in turn. README.md says what must then hold."""

import contextlib
import os
import random

import pytest
from scenarios import SCENARIOS, Setting, define_call

from headrace import fn, plugin_manager, types
from support import dali_format
from support.conformance import all_cases
from support.pipelines import make_pipeline

CHOICE = os.environ.get("HEADRACE_FAULTS", "0")
IS_QUICK = CHOICE not in ("all", "scenarios", "stacks")
QUICK_POINTS, QUICK_CASES = 2, 12

CASES = random.Random(int(CHOICE)).sample(all_cases(), QUICK_CASES) if IS_QUICK else all_cases()


@pytest.fixture
def share(tmp_path_factory, request):
    """The options that choose among the calls."""
    stacks = ["--stacks", tmp_path_factory.getbasetemp() / "stacks"]
    if IS_QUICK:
        return [*stacks, "--points", QUICK_POINTS, "--seed", CHOICE]
    is_operator = "case" in request.fixturenames
    return stacks if CHOICE == "stacks" or (CHOICE == "scenarios" and is_operator) else []


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(name, fail_in_turn, share, tmp_path):
    device, define = SCENARIOS[name]
    with contextlib.ExitStack() as stack:
        setting = Setting(tmp_path, device, stack)
        fail_in_turn(define(setting).serialize(), [*share, *setting.options])
    assert not list(tmp_path.rglob("*.tmp")), "a draft was left behind"


@pytest.mark.parametrize("where", ["cpu", "gpu"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_operator(case, where, fail_in_turn, share, tmp_path):
    setting = Setting(tmp_path, where, contextlib.ExitStack())
    _, call = next(case.calls())
    fail_in_turn(define_call(call, setting).serialize(), [*share, *setting.options])


def test_a_pipeline_that_dali_serialized(fail_in_turn, share):
    def graph():
        return fn.normalize(
            fn.random.uniform(shape=[4], range=[1.0, 2.0]), mean=fn.random.uniform()
        )

    fail_in_turn(
        dali_format.translate(make_pipeline(graph, seed=1).serialize()), [*share, "--brief"]
    )


def test_a_plugins_operator(fail_in_turn, example_plugin, share):
    def graph():
        return fn.example.posterize(fn.random.uniform(shape=[4], range=[0, 255], dtype=types.UINT8))

    plugin_manager.load_library(example_plugin)
    fail_in_turn(make_pipeline(graph, seed=1).serialize(), [*share, "--plugin", example_plugin])
