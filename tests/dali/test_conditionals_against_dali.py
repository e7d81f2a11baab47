"""The same functions with conditions, in both libraries."""

import functools

import numpy as np
import nvidia.dali
import pytest

import headrace
from support import conditionals

LIBRARIES = [headrace, nvidia.dali]


def run(library, function, values=conditionals.VALUES):
    return conditionals.run(library, function, values, device_id=None)


@pytest.mark.parametrize("function", conditionals.IN_DALI)
def test_results_and_types_are_equal(function):
    ours, theirs = run(headrace, function), run(nvidia.dali, function)
    np.testing.assert_array_equal(ours, theirs)
    assert [batch[0].dtype for batch in ours] == [batch[0].dtype for batch in theirs]


def test_any_number_is_a_condition():
    values = list(np.float32([0, 0.2, np.nan, -0.0]))
    np.testing.assert_array_equal(
        run(headrace, conditionals.no_else, values), run(nvidia.dali, conditionals.no_else, values)
    )


def test_a_branch_is_a_batch_of_its_own_but_sources_are_whole():
    def function(library, x):
        y = x
        if x > 4:
            x = library.fn.permute_batch(x, indices=[2, 0, 1])
            y = library.fn.external_source(lambda: np.arange(100, 108, dtype=np.int32))
        return x, y

    ours, theirs = (run(each, functools.partial(function, each)) for each in LIBRARIES)
    np.testing.assert_array_equal(ours, theirs)


def set_on_one_side(x):
    if x:
        y = x
    return y


def returns_on_one_side(x):
    if x:
        return x


def types_differ(x):
    if x:
        x = x * 0.5
    return x


def ranks_differ(x):
    if x:
        x = x + np.int32([1, 2])
    return x


def condition_has_an_axis(x):
    if x + np.int32([0]):
        x = x + 1
    return x


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(
    "function",
    [set_on_one_side, returns_on_one_side, types_differ, ranks_differ, condition_has_an_axis],
)
def test_both_refuse(library, function):
    with pytest.raises(RuntimeError):
        run(library, function)
