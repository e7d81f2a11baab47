"""Each call that can fail does so in turn. README.md says what must then hold."""

import contextlib
import os
import random

import numpy as np
import pytest
import scenarios  # noqa: F401, which declares them
from setting import SCENARIOS, Setting, define_call

from headrace import fn, plugin_manager, types
from headrace._schema import OPERATORS
from support import dali_format, internal
from support.conformance import all_cases
from support.pipelines import make_pipeline

CHOICE = os.environ.get("HEADRACE_FAULTS", "0")
IS_QUICK = CHOICE not in ("all", "scenarios", "stacks")
QUICK_POINTS, QUICK_CASES = 2, 12
NOT_SWEPT = {"python_function", "optical_flow"}  # they need Python, and a real GPU

CASES = random.Random(int(CHOICE)).sample(all_cases(), QUICK_CASES) if IS_QUICK else all_cases()
INTERNAL_CALLS = list(internal.calls_on_pixels(np.random.default_rng(0)))


@pytest.fixture
def share(tmp_path_factory, request):
    """The options that choose among the calls."""
    stacks = ["--stacks", tmp_path_factory.getbasetemp() / "stacks"]
    if IS_QUICK:
        return [*stacks, "--points", QUICK_POINTS, "--seed", CHOICE]
    is_operator = "where" in request.fixturenames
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


@pytest.mark.parametrize("where", ["cpu", "gpu"])
@pytest.mark.parametrize("call", INTERNAL_CALLS, ids=lambda call: call.operator.__name__)
def test_internal_operator(call, where, fail_in_turn, share, tmp_path):
    setting = Setting(tmp_path, where, contextlib.ExitStack())
    fail_in_turn(define_call(call, setting).serialize(), [*share, *setting.options])


def test_no_operator_is_left_out(tmp_path):
    calls = [next(case.calls())[1] for case in all_cases()] + INTERNAL_CALLS
    swept = set().union(*(call.operator_names() for call in calls))
    for name, (device, define) in SCENARIOS.items():
        (tmp_path / name).mkdir()
        with contextlib.ExitStack() as stack:
            pipeline = define(Setting(tmp_path / name, device, stack))
        swept |= {node.operator.name for node in pipeline._whole_graph().nodes}
    assert OPERATORS.keys() - swept == NOT_SWEPT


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
