"""Chains of arithmetic that run as one pass, and expressions that are given as text."""

import operator

import numpy as np
import pytest

from headrace import fn, math, pipeline_def, types
from support import run_op, to_arrays

SEPARATELY = {"disabled_rewrites": ("expressions",)}
COMMON_TYPES = [np.uint8, np.float32, np.int32]
TYPES = 3 * COMMON_TYPES + [np.int8, np.int16, np.uint16, np.int64, np.float16, np.float64]
SHAPES = [(13, 61, 3), (13, 61, 3), (3,), (13, 61, 1), (13, 1, 1), ()]
UNARY = [operator.neg, abs, math.floor, math.sqrt, lambda x: x**2, math.log, math.exp]
BINARY = [
    *(operator.add, operator.sub, operator.mul) * 2,
    *(operator.truediv, operator.floordiv, operator.mod, math.min, math.max),
    lambda a, b: (a < b) * a,
    lambda a, b: ((a >= b) ^ True) * b,
    lambda a, b: math.clamp(a, 3, b),
]


def pick(rng, options):
    return options[rng.integers(len(options))]


def draw_tree(rng, nodes, depth):
    if depth == 0:
        return pick(rng, nodes)
    first = draw_tree(rng, nodes, depth - 1)
    kind = rng.integers(6)
    if kind == 0:
        return pick(rng, UNARY)(first)
    if kind == 1:
        return fn.cast(first, dtype=types.to_dali_type(np.dtype(pick(rng, TYPES))))
    constant = pick(rng, [2, -7, 0.5, np.uint8(200), np.float32([1, 2.5, 3])])
    second = constant if kind == 2 else draw_tree(rng, nodes, rng.integers(depth))
    nodes.append(pick(rng, BINARY)(*pick(rng, [(first, second), (second, first)])))
    return nodes[-1]


def canonical_bytes(array):
    """NaN has many spellings, which devices choose among as they like."""
    return (
        np.where(np.isnan(array), np.nan, array) if array.dtype.kind == "f" else array
    ).tobytes()


@pytest.mark.parametrize("seed", range(12))
def test_one_pass_gives_the_bytes_of_separate_steps(seed, device):
    def expressions(*inputs):
        rng = np.random.default_rng(seed)
        return [draw_tree(rng, list(inputs), depth) for depth in (2, 3, 3, 4, 4, 5, 9)]

    rng = np.random.default_rng(seed)
    batches = [[rng.integers(-300, 300, shape).astype(pick(rng, TYPES))] for shape in SHAPES]
    expected = run_op(expressions, *batches, pipeline_arguments=SEPARATELY)
    for (one,), (other,) in zip(run_op(expressions, *batches, device=device), expected):
        assert (one.dtype, one.shape) == (other.dtype, other.shape)
        assert canonical_bytes(one) == canonical_bytes(other)


def test_a_step_that_others_need_is_kept(device):
    def outputs(x):
        returned, measured = x + 1, x + 2
        return [returned, returned * 2, measured * 2, fn.random.coin_flip(measured, probability=1)]

    results = run_op(outputs, [np.int32([1, 2])], device=device)
    assert [result.tolist() for (result,) in results] == [[2, 3], [4, 6], [6, 8], [1, 1]]


@pytest.mark.parametrize("settings", [{}, SEPARATELY])
def test_chains_that_enter_and_leave_a_branch(settings, device):
    samples = [np.full(20, value, np.int32) for value in range(4)]

    @pipeline_def(batch_size=4, num_threads=2, enable_conditionals=True, **settings)
    def branching():
        x = fn.external_source(lambda: samples, device=device)
        before = x * 2 + 1
        if fn.external_source(lambda: np.int32([0, 1, 2, 3])) % 2 == 1:
            inside = (before + 3) * x - types.Constant(np.int32(2), device="cpu") * 5
        else:
            inside = -x * 7
        return inside * 10 + 1

    (results,) = branching().run()
    assert [set(sample) for sample in to_arrays(results)] == [{1}, {-39}, {-139}, {201}]


def test_a_chain_may_be_long_and_cross_devices(device):
    def chain(x):
        for step in range(60):
            x = (x.cpu() if step == 30 else x) + 1
        return x, types.Constant(np.int32(4), device=device) * 2 + 1

    (counted,), (constant,) = run_op(chain, [np.arange(50, dtype=np.int32)], device=device)
    assert (counted.tolist(), constant) == (list(range(60, 110)), 9)


def test_a_large_constant_reaches_every_sample(device):
    table = np.arange(9000, dtype=np.float32).reshape(90, 100)
    results = run_op(lambda x: x * table, [np.float32([1]), np.float32([2])], device=device)
    np.testing.assert_array_equal(results, [table, 2 * table])


def test_an_expression_as_text(device):
    (result,) = run_op(
        fn.arithmetic_generic_op,
        [np.uint8([100, 200])],
        [np.uint8([1, 2])],
        expression_desc="fdiv(add(plus(&0) mul(&1 $1:uint8)) $0:float32)",
        integer_constants=[0, 50],
        real_constants=[2.0],
        device=device,
    )
    assert (result.dtype, result.tolist()) == (np.float32, [75, 22])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a function"),
        ("add(&0)", "takes 2 operands"),
        ("add(&0 &1)", "&0 to &0"),
        ("add(&0 $0:int32)", "no item 0"),
        ("add(&0 $0:text)", "needs a type"),
        ("abs(&0", "closing"),
        ("abs(&0))", "to end"),
        ("abs(" * 100, "more than 24 terms"),
    ],
)
def test_bad_text(text, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(fn.arithmetic_generic_op, [np.ones(2)], expression_desc=text)
