"""Expressions, constants and random numbers against DALI's."""

import operator

import numpy as np
import pytest

import headrace
from support import run_op

dali = pytest.importorskip("nvidia.dali")
pytest.importorskip("nvidia.dali.math")

TYPES = ["?", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f4", "f8"]
BINARY = ["min", "max", "pow", "fpow", "atan2"]
UNARY = sorted(set(headrace.math.__all__) - {*BINARY, "clamp"})


def wrapped(values, dtype):
    return np.array(values, float if dtype.startswith("f") else int).astype(dtype)


def compare(expressions, *operands):
    """`expressions` takes the library, then a node for each operand."""

    def run(library):
        batches = ([operand] for operand in operands)
        return run_op(lambda *nodes: expressions(library, *nodes), *batches, library=library)

    for index, ((ours,), (theirs,)) in enumerate(zip(run(headrace), run(dali))):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), index
        if ours.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=1e-6, err_msg=f"expression {index}")
        else:
            np.testing.assert_array_equal(ours, theirs, err_msg=f"expression {index}")


@pytest.mark.parametrize("left", TYPES)
@pytest.mark.parametrize("right", TYPES)
def test_binary(left, right):
    def expressions(library, x, y):
        names = ["mul", "eq", "ne"]
        if {left[0], right[0]} != {"i", "f"}:  # DALI finds that -100 < -3.0 is false
            names += ["lt", "le", "gt", "ge"]
        if "f" not in left + right:
            names += ["and_", "or_", "xor"]
        functions = [getattr(operator, name) for name in names]
        if (left, right) != ("?", "?"):
            functions += [operator.add, operator.sub, operator.truediv, operator.floordiv]
            functions += [getattr(library.math, name) for name in BINARY]
            functions += [lambda x, y: library.math.clamp(x, y, 5)]
        return [function(x, y) for function in functions]

    divisors = wrapped([-3, 1, 2.5, 7], right)  # DALI traps on an integer zero
    compare(expressions, wrapped([-100, -7.5, -1, 0, 1, 2.25, 100], left)[:, None], divisors)


@pytest.mark.parametrize("dtype", TYPES[1:])
def test_unary(dtype):
    def expressions(library, x):
        nonzero = x + (x == 0)  # DALI's rsqrt gives NaN for 0, not infinity
        results = [getattr(library.math, name)(x) for name in UNARY if name != "rsqrt"]
        return [-x, +x, library.math.rsqrt(nonzero), *results]

    compare(expressions, wrapped([-3, -0.75, 0, 0.5, 1, 2.5, 40], dtype))


@pytest.mark.parametrize("dtype", ["u1", "i8", "f4", "f8"])
def test_constants(dtype):
    def expressions(library, x):
        typed = library.types.Constant(3, library.types.UINT16)
        others = [2, 0.1, True, typed, np.int64(2), [1, 2], np.array([0.5, 1]), np.uint8([1, 2])]
        return [*(x * other for other in others), 2 - x, 2**x, 1.5 // x]

    compare(expressions, np.array([3, 20], dtype))


def test_constant_operator():
    def expressions(library):
        constant, types = library.fn.constant, library.types
        return [
            constant(idata=1),
            constant(idata=[1], shape=[]),
            constant(fdata=1.5, shape=[2, 2]),
            constant(fdata=[1.5, -2.5, 300], dtype=types.INT8),
            constant(idata=[-1, 300], dtype=types.UINT8),
        ]

    compare(expressions)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("coin_flip", {"probability": 0.3}),
        ("uniform", {}),
        ("uniform", {"range": [2, 5], "dtype": "INT32"}),
        ("uniform", {"values": [1.5, 2.5, 8], "dtype": "UINT8"}),
    ],
)
def test_distributions(name, arguments):
    def draw(library):
        dtype = getattr(library.types, arguments.get("dtype", ""), None)
        generator = getattr(library.fn.random, name)
        return run_op(generator, shape=[40_000], **{**arguments, "dtype": dtype})[0]

    ours, theirs = draw(headrace), draw(dali)
    assert ours.dtype == theirs.dtype
    for threshold in np.linspace(theirs.min(), theirs.max(), 10):
        assert np.mean(ours <= threshold) == pytest.approx(np.mean(theirs <= threshold), abs=0.015)
