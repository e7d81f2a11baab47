"""if, and, or and not on DataNodes. The oracle is the same function, run on Python's numbers."""

import functools
import inspect
import traceback

import numpy as np
import pytest

import headrace
from headrace import fn, pipeline_def, types
from headrace.pipeline import do_not_convert, experimental
from support import conditionals, images, to_arrays
from support.conditionals import VALUES

run = functools.partial(conditionals.run, headrace)
OFFSET = 0


def expressions(x):
    first, second = (lambda v: v + 1 if v else v - 1), (lambda v: v * 2 if v else v - 2)
    return first(x), second(x), x and x + 1, x or 9, *map(first, [x * 3])


def long_chain(x, steps=30):
    if steps == 0:
        return x
    return x + 100 * steps if x == steps else long_chain(x, steps - 1)


def dead_variables(x):
    label = "none"
    if x > 0:
        label = "positive"
        temporary = [x + step for step in range(3)]
        x = temporary[-1]
    label = temporary = 1
    return x + label + temporary


def outer_variables(x):
    total = x

    def add():
        if x > 2:
            nonlocal total
            global OFFSET
            OFFSET = 5
            total = total + OFFSET
        else:
            OFFSET = 0

    add()
    return total, OFFSET + x


class Base:
    def apply(self, x):
        return x + 1 if x > 0 else x


class Derived(Base):
    __step = 7

    def apply(self, x, *, scale=2):
        if x < 5:
            x = super().apply(x) * scale + self.__step
        return x


def doubled(function):
    @functools.wraps(function)
    def wrapper(x):
        return function(x) * 2

    return wrapper


@doubled
def methods(x):
    return Derived().apply(x) if x != 3 else x


def generators(x):
    def steps():
        for step in range(3):
            if (twice := 2 * step) > 0:
                yield twice

    for step in steps():
        if x > step:
            x = x - step
    return x


BEYOND_DALI = [expressions, long_chain, dead_variables, outer_variables, methods, generators]


@pytest.mark.parametrize("function", conditionals.IN_DALI + BEYOND_DALI)
def test_each_sample_gets_what_python_gives(function, device):
    expected = np.array([function(value) for value in VALUES]).reshape(len(VALUES), -1).T
    np.testing.assert_array_equal(run(function, device=device), expected)


def test_a_branch_never_sees_the_other_samples(device):
    def widen(x):
        # Broadcasting fails for the samples of three elements.
        return x + np.int32([1, 2]) if fn.external_source(lambda: fits) else x

    values = [np.int32([5, 5]), np.int32([1, 2, 3]), np.int32([0])]
    fits = [np.array(True), np.array(False), np.array(True)]
    (result,) = run(widen, values, device)
    assert [sample.tolist() for sample in result] == [[6, 7], [1, 2, 3], [1, 2]]


def test_draws_do_not_depend_on_who_takes_the_branch():
    def draw(limit, x):
        return fn.random.uniform(x) if x > limit else -2.0

    (some,), (every,) = (run(functools.partial(draw, limit)) for limit in (2, -100))
    np.testing.assert_array_equal(some, np.where(np.array(VALUES) > 2, every, -2))
    assert len(set(map(float, every))) == len(VALUES)


def test_images_and_their_rewrites_in_branches(device):
    random = np.random.default_rng(0)
    pictures = [random.integers(0, 256, (20 + index, 30, 3), np.uint8) for index in range(6)]

    def small(image):
        resized = fn.resize(image, size=[12, 16])
        return fn.crop_mirror_normalize(resized, crop=[8, 8], mean=100.0, std=50.0)

    def flipped(image):
        return fn.crop_mirror_normalize(fn.flip(image), crop=[8, 8])

    @pipeline_def(batch_size=len(pictures), seed=3, enable_conditionals=True)
    def pipeline():
        image = fn.external_source(lambda: pictures, layout="HWC", dtype=types.UINT8, device=device)
        heads = fn.random.coin_flip()
        return heads, small(image), flipped(image), small(image) if heads else flipped(image)

    built = pipeline()
    for _ in range(3):
        heads, first, second, chosen = map(to_arrays, built.run())
        for index, sample in enumerate(chosen):
            np.testing.assert_array_equal(sample, (first if heads[index] else second)[index])


def test_a_decoder_in_a_branch_sees_only_its_files(device):
    random = np.random.default_rng(1)
    jpeg = bytes(images.save(images.picture(random, 40, 48), "JPEG"))
    # The GPU declines the damaged one, and the stage is repeated.
    damaged = jpeg[:-60] + b"\xff\xd0" + jpeg[-58:]
    files = [np.frombuffer(data, np.uint8) for data in (b"text", jpeg, b"text", damaged)]
    decode = functools.partial(fn.decoders.image, device="mixed" if device == "gpu" else "cpu")
    blank = np.zeros((1, 1, 3), np.uint8)

    def decode_or_blank(file):
        return decode(file) if file[0] == 0xFF else types.Constant(blank, layout="HWC")

    (result,), (expected,) = run(decode_or_blank, files), run(fn.decoders.image, files[1::2])
    for sample, wanted in zip(result, [blank, expected[0], blank, expected[1]]):
        np.testing.assert_array_equal(sample, wanted)


def test_a_serialized_pipeline_keeps_its_branches():
    @pipeline_def(batch_size=8, seed=2, enable_conditionals=True)
    def pipeline():
        x = fn.random.uniform(values=VALUES, dtype=types.INT32)
        return x, conditionals.nested(x)

    x, y = map(to_arrays, headrace.Pipeline.deserialize(pipeline().serialize()).run())
    assert y == [conditionals.nested(int(value)) for value in x]


def test_branches_may_end_on_different_devices(gpu):
    (result,) = run(lambda x: x.gpu() * 2 if x > 2 else x + 1)
    assert result == [value * 2 if value > 2 else value + 1 for value in VALUES]


def test_the_setting_may_come_with_the_call():
    def graph():
        return 4 if types.Constant(np.int32(1), device="cpu") else 5

    for decorator in pipeline_def, experimental.pipeline_def:
        create = decorator(graph, batch_size=1)
        assert to_arrays(create(enable_conditionals=True).run()[0]) == [4]
        with pytest.raises(TypeError, match="enable_conditionals=True"):
            create()


def test_do_not_convert_covers_the_callees_too():
    @do_not_convert
    def untouched(x):
        return conditionals.no_else(x)

    with pytest.raises(TypeError, match="cannot decide"):
        run(untouched)


def test_a_function_without_source_runs_as_it_is():
    add_one, choose = eval("lambda x: x + 1, lambda x: 1 if x else 2")
    assert run(add_one) == [[value + 1 for value in VALUES]]
    with pytest.raises(TypeError, match="source"):
        run(choose)


def one_sided(x):
    if x:  # here
        y = x
    return y


def no_return(x):
    if x:  # here
        return x


def text_differs(x):
    mode = "a"
    if x:  # here
        mode = "b"
    return x + len(mode)


def structure_differs(x):
    if x:  # here
        return x, x
    return (x,)


def breaks(x):
    for step in range(3):
        if x == step:  # here
            break
    return x


def types_differ(x):
    if x:  # here
        x = x * 0.5
    return x


def condition_has_an_axis(x):
    if x + np.int32([0]):  # here
        x = x + 1
    return x


def escapes(x):
    results = []
    if x:
        results.append(x + 1)  # here
    return results[0]


def marked_line(function):
    lines, first = inspect.getsourcelines(function)
    return first + next(index for index, line in enumerate(lines) if "# here" in line)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (one_sided, "y is not set in both branches"),
        (no_return, "cannot choose the return value"),
        (text_differs, "cannot choose mode"),
        (structure_differs, "differ in structure"),
        (breaks, "break or an exception cannot leave it"),
        (types_differ, "int32 with 0 axes.*float32|float32 with 0 axes.*int32"),
        (condition_has_an_axis, "one number for each sample"),
        (escapes, "only in one branch"),
    ],
)
def test_mistakes_name_their_line(function, message):
    with pytest.raises(RuntimeError, match=message) as caught:
        run(function)
    assert f"{__file__}:{marked_line(function)}" in str(caught.value)


def test_tracebacks_keep_their_lines_and_the_branch_is_left():
    def fails(x):
        if x:
            x = x + 1
            raise ValueError("on purpose")  # here

    with pytest.raises(ValueError, match="on purpose") as caught:
        run(fails)
    frame = traceback.extract_tb(caught.tb)[-1]
    assert (frame.filename, frame.name, frame.lineno) == (__file__, "fails", marked_line(fails))
    assert run(lambda x: x + 1) == [[value + 1 for value in VALUES]]
