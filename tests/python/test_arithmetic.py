"""Operators on DataNodes, and headrace.math, against NumPy."""

import operator

import numpy as np
import pytest

from headrace import Pipeline, fn, math, types
from support import run_op
from support.reading import write_files

INTEGERS = [np.uint8, np.uint16, np.uint32, np.uint64, np.int8, np.int16, np.int32, np.int64]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def evaluate(function, *operands, **settings):
    (result,) = run_op(function, *([operand] for operand in operands), **settings)
    return result


def evaluate_all(functions, *operands, device):
    def apply_all(*nodes):
        return [function(*nodes) for function in functions]

    batches = run_op(apply_all, *([operand] for operand in operands), device=device)
    return [sample for (sample,) in batches]


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(actual, expected)


def edge_values(dtype):
    limits = np.iinfo(dtype)
    values = [limits.min, limits.min + 1, -7, -1, 0, 1, 2, 7, 63, 64, limits.max - 1, limits.max]
    return np.array([value for value in values if value >= limits.min], dtype)


def quotient(a, b):
    return 0 if b == 0 else abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


# What each function does to Python's unbounded integers, before the result wraps.
INTEGER_RULES = {
    operator.add: operator.add,
    operator.sub: operator.sub,
    operator.mul: operator.mul,
    operator.and_: operator.and_,
    operator.or_: operator.or_,
    operator.xor: operator.xor,
    operator.floordiv: quotient,
    operator.mod: lambda a, b: a - b * quotient(a, b) if b else 0,
    operator.pow: lambda a, b: pow(a, b, 2**64) if b >= 0 else 0,
    operator.lshift: lambda a, b: a << (b if 0 <= b < 64 else 64),
    operator.rshift: lambda a, b: a >> (b if 0 <= b < 64 else 64),
    math.min: min,
    math.max: max,
    (lambda a, b: -a + ~b): lambda a, b: -a + ~b,
    (lambda a, b: abs(+a) - b): lambda a, b: abs(a) - b,
    (lambda a, b: math.clamp(a, b, a ^ b)): lambda a, b: min(max(a, b), a ^ b),
}


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_wrap_and_never_trap(device, dtype):
    values = edge_values(dtype)
    results = evaluate_all(INTEGER_RULES, values[:, None], values, device=device)
    for rule, result in zip(INTEGER_RULES.values(), results):
        exact = [[rule(a, b) % 2**64 for b in values.tolist()] for a in values.tolist()]
        assert_same(result, np.array(exact, np.uint64).astype(dtype))


@pytest.mark.parametrize(
    ("left", "right"), [(np.int32, np.uint32), (np.uint64, np.int64), (np.int8, np.uint64)]
)
def test_comparisons_are_exact_across_signs(device, left, right):
    a, b = edge_values(left)[:, None], edge_values(right)
    for compare, result in zip(COMPARISONS, evaluate_all(COMPARISONS, a, b, device=device)):
        assert_same(result, compare(a.astype(object), b.astype(object)))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_floats_are_exact(device, dtype):
    values = np.array([-np.inf, -7.5, -0.1, 0, 0.3, 2, 1000, np.inf, np.nan], dtype)
    functions = [operator.add, operator.sub, operator.mul, operator.truediv, *COMPARISONS]
    rules = {function: function for function in functions}
    rules[operator.floordiv] = np.divide
    rules[operator.mod] = np.fmod
    rules[math.min] = lambda a, b: np.where(a < b, a, b)
    rules[math.max] = lambda a, b: np.where(a > b, a, b)
    rules[lambda a, b: math.clamp(-a, -1, 1)] = lambda a, b: np.clip(-a, -1, 1)
    results = evaluate_all(rules, values[:, None], values, device=device)
    for rule, result in zip(rules.values(), results):
        with np.errstate(all="ignore"):
            assert_same(result, rule(values[:, None], values))


def numpy_function(name):
    special = {"rsqrt": lambda x: 1 / np.sqrt(x), "fpow": np.power}
    is_inverse = name.startswith(("asin", "acos", "atan"))
    return special.get(name) or getattr(np, "arc" + name[1:] if is_inverse else name)


@pytest.mark.parametrize(
    ("dtype", "result_type"),
    [(np.int16, np.float32), (np.float32, np.float32), (np.float64, np.float64)],
)
def test_real_functions(device, dtype, result_type):
    unary = sorted(set(math.__all__) - {"abs", "min", "max", "clamp", "pow", "fpow", "atan2"})
    values = np.linspace(-3, 3, 25).astype(dtype)
    tolerance = 8 * np.finfo(result_type).eps
    for names, operands in [(unary, [values]), (["fpow", "atan2"], [values[:, None], values])]:
        results = evaluate_all([getattr(math, name) for name in names], *operands, device=device)
        for name, result in zip(names, results):
            with np.errstate(all="ignore"):
                expected = numpy_function(name)(*(array.astype(np.float64) for array in operands))
            assert result.dtype == result_type
            np.testing.assert_allclose(result, expected, tolerance, err_msg=name)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (lambda x: x + x, np.uint8(144)),
        (lambda x: x + 1, np.int32(201)),
        (lambda x: 1 - x, np.int32(-199)),
        (lambda x: x * 0.5, np.float32(100)),
        (lambda x: 100 / x, np.float32(0.5)),
        (lambda x: 401 // x + 401 % x, np.int32(3)),
        (lambda x: 2 ** (x - 197), np.int32(8)),
        (lambda x: (1 << (x - 198)) + (1024 >> (x - 191)), np.int32(6)),
        (lambda x: (8 & x) + (1 | x) + (8 ^ x), np.int32(401)),
        (lambda x: x * True, np.uint8(200)),
        (lambda x: (x > 1) * (x > 2) ^ True, np.False_),
        (lambda x: ~(x < 1), np.True_),
        (lambda x: 100 - x < -3.0, np.True_),
        (lambda x: x + 2**40, np.int64(2**40 + 200)),
        (lambda x: x + np.int8(1), np.int16(201)),
        (lambda x: x + np.int64(1), np.int64(201)),
        (lambda x: np.float64(2) * x, np.float32(400)),
        (lambda x: x * np.float16(2), np.float16(400)),
        (lambda x: types.Constant(1, types.UINT16) + x, np.uint16(201)),
        (lambda x: x * [1, 2], np.int32([200, 400])),
        (lambda x: np.array([1.0, 2.0]) - x, np.float32([-199, -198])),
        (lambda x: np.array([1, 300]) < x, np.bool_([True, False])),
    ],
)
def test_constants_and_types(device, expression, expected):
    assert_same(evaluate(expression, np.array(200, np.uint8), device=device), expected)


def test_each_sample_broadcasts_in_its_own_way(device):
    rng = np.random.default_rng(0)
    outputs = [(3, 50, 17, 3), (2, 0, 4, 1), (1, 1, 1, 1), *rng.integers(1, 6, (20, 4))]

    def batch(rank, chance_to_keep):
        shapes = [np.where(rng.random(4) < chance_to_keep, shape, 1) for shape in outputs]
        return [rng.normal(size=shape[-rank:]).astype(np.float32) for shape in shapes]

    batches = batch(3, 1), batch(4, 0.6), batch(1, 0.6)
    for result, *operands in zip(run_op(math.clamp, *batches, device=device), *batches):
        assert_same(result, np.clip(*operands))


def test_one_operand_on_the_gpu_takes_the_others_there(gpu):
    def mixed(a, b):
        result = a * b.gpu()
        assert (result.device, (a * b).device) == (gpu, "cpu")
        return result

    assert_same(evaluate(mixed, np.int32([2, 3]), np.int32([4])), np.int32([8, 12]))


@pytest.mark.parametrize(
    ("left", "right", "expected"), [("HW", "W", "HW"), ("HW", "", "HW"), ("", "W", "")]
)
def test_layouts(left, right, expected):
    with Pipeline(1, 1, None) as pipeline:
        matrix = fn.constant(idata=1, shape=[2, 3], layout=left)
        row = fn.constant(idata=1, shape=[3], layout=right)
        pipeline.set_outputs(matrix + row, row + matrix)
    assert [batch.layout() for batch in pipeline.run()] == [expected, expected]


def test_the_file_name_survives_a_constant_on_the_left(tmp_path):
    write_files(tmp_path, "a/1.jpg")
    with Pipeline(1, 1, None) as pipeline:
        pipeline.set_outputs(255 - fn.readers.file(file_root=tmp_path)[0])
    assert pipeline.run()[0][0].source_info() == "a/1.jpg"


@pytest.mark.parametrize(
    ("function", "operands", "layout", "message"),
    [
        (operator.add, [np.ones((2, 3)), np.ones(2)], None, r"\(2, 3\) and \(2,?\) cannot be"),
        (operator.add, [np.ones((2, 3)), np.ones(3)], ["HW", "C"], '"HW" and "C" disagree'),
        (operator.add, [np.ones((2**20, 1), "u1"), np.ones(2**20, "u1")], None, "limit"),
        (operator.add, [np.ones(1, bool)] * 2, None, "add does not take bools alone"),
        (operator.neg, [np.ones(1, bool)], None, "negate does not take bools alone"),
        (operator.and_, [np.ones(1, int), np.ones(1)], None, "integers, but was given float64"),
    ],
)
def test_bad_operands(function, operands, layout, message):
    with pytest.raises(RuntimeError, match=message):
        evaluate(function, *operands, layout=layout)


@pytest.mark.parametrize("other", [None, "1", 1j, 2**70])
def test_operands_that_are_no_numbers(other):
    with pytest.raises(TypeError):
        fn.constant(idata=1) + other
