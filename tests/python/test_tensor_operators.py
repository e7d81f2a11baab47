"""What the conformance cases leave out: large samples, what DALI lacks, and refusals."""

import itertools

import numpy as np
import pytest

from headrace import fn, types
from support import PerSample, run_op
from support.conformance import random_values

SIZES = [np.uint8, np.float16, np.int32, np.float64]
IMAGE = np.arange(24, dtype=np.uint8).reshape(2, 4, 3)


def noise(shape, dtype=np.uint8):
    return random_values(np.random.default_rng(0), shape, dtype)


def check(results, expected):
    assert [(each.shape, each.dtype) for each in results] == [(e.shape, e.dtype) for e in expected]
    for result, wanted in zip(results, expected):
        np.testing.assert_array_equal(result, wanted)


@pytest.mark.parametrize("dtype", SIZES)
def test_transposes_of_several_tiles(device, dtype):
    batch = [noise(shape, dtype) for shape in [(70, 131, 3), (17, 2, 66), (33, 18, 1), (0, 5, 2)]]
    orders = list(itertools.permutations(range(3)))
    results = run_op(lambda x: [fn.transpose(x, perm=p) for p in orders], batch, device=device)
    for order, result in zip(orders, results):
        check(result, [sample.transpose(order) for sample in batch])


def test_rows_at_every_alignment(device):
    rows = noise((17, 83))
    starts = [[0, start] for start in range(-17, 17)]
    window = {"start": PerSample(starts), "shape": [17, 75], "axes": [0, 1], "fill_values": 9}
    batch = [rows] * len(starts)
    results = run_op(fn.slice, batch, device=device, out_of_bounds_policy="pad", **window)
    padded = np.pad(rows, [(0, 0), (17, 17)], constant_values=9)
    check(results, [padded[:, 17 + start :][:, :75] for _, start in starts])


def test_eight_axes(device):
    sample = noise((2, 3, 2, 2, 3, 2, 2, 3), np.int16)
    check(run_op(fn.transpose, [sample], device=device), [sample.T])


def test_padding_beside_the_channels_takes_their_own_values(device):
    window = {"start": [-1, -1], "shape": [4, 5], "axis_names": "HC"}
    fill = {"out_of_bounds_policy": "pad", "fill_values": [1, 2, 3, 4, 5], "dtype": types.FLOAT}
    expected = np.tile(np.arange(1, 6, dtype=np.float32), (4, 4, 1))
    expected[1:3, :, 1:4] = IMAGE
    check(run_op(fn.slice, [IMAGE], device=device, layout="HWC", **window, **fill), [expected])


def test_a_fill_saturates(device):
    check(
        run_op(fn.pad, [IMAGE[0, 0]], device=device, shape=4, fill_value=1e9),
        [np.uint8([0, 1, 2, 255])],
    )


def test_erase_of_endless_boxes_and_of_some_channels(device):
    boxes = {"anchor": [1, 1, -np.inf, 0], "shape": [np.inf, 1, np.inf, 1], "axes": [1, 2]}
    expected = IMAGE.copy()
    expected[:, 1:, 1] = 8
    results = run_op(fn.erase, [IMAGE], device=device, layout="HWC", fill_value=[7, 8, 9], **boxes)
    check(results, [expected])


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_one_hot_of_several_tiles(device, axis):
    labels = noise((45, 77), np.int8) // 16
    expected = np.stack([labels == number for number in range(5)], axis).astype(np.float32)
    check(run_op(fn.one_hot, [labels], device=device, num_classes=5, axis=axis), [expected])


def test_one_hot_keeps_a_single_label_among_longer_lists(device):
    labels = [np.float32([1]), np.float32([np.nan, 0]), np.float32([])]
    expected = [np.float32([[0, 1]]), np.float32([[0, 0], [1, 0]]), np.zeros((0, 2), np.float32)]
    check(run_op(fn.one_hot, labels, device=device, num_classes=2), expected)


def test_lookup_of_wide_keys(device):
    keys = np.resize(np.int64([65535, 65536, -1, 2**32 + 1, 1]), 9000)
    table = {"keys": [1, 65535], "values": [5, 6], "default_value": -1}
    expected = np.resize(np.float32([6, -1, -1, -1, 5]), 9000)
    check(run_op(fn.lookup_table, [keys], device=device, **table), [expected])


def test_axes_of_views_may_differ_between_samples(device):
    def there_and_back(node, axes):
        expanded = fn.expand_dims(node, axes=axes)
        return expanded, fn.squeeze(expanded, axes=axes)

    axes = [np.int32([0]), np.int32([-1])]
    expanded, squeezed = run_op(there_and_back, [IMAGE] * 2, axes, device=device)
    check(expanded, [IMAGE[None], IMAGE[..., None]])
    check(squeezed, [IMAGE] * 2)


def test_reinterpret_as_a_wider_type_after_an_odd_sample(device):
    def second_as_words(first, second):
        return first, fn.reinterpret(second, dtype=types.INT64) + 0

    words = np.int64([1, -2])
    _, results = run_op(second_as_words, [noise(3)] * 2, [words.view(np.uint8)] * 2, device=device)
    check(results, [words] * 2)


def test_new_tensors_have_layouts(device):
    def rows(axes):
        ones = fn.ones(shape=axes, layout="HW", device=device)
        return fn.pad(fn.full_like(fn.zeros_like(ones), 7), axis_names="W", shape=3)

    check(run_op(rows, [np.int32([1, 2])], device=device), [np.int32([[7, 7, 0]])])


REFUSALS = [
    (lambda x: fn.slice(x), "give the window"),
    (lambda x: fn.slice(x, end=1, shape=1), "only one of"),
    (lambda x: fn.slice(x, start=[0, 0, 0]), "`start` has 3 numbers for 2 axes"),
    (lambda x: fn.slice(x, start=2, end=1), "cannot run from 2 to 1"),
    (lambda x: fn.slice(x, rel_start=np.inf), "cannot run from inf"),
    (lambda x: fn.slice(x, shape=[5, 1]), "from 0 to 5 leaves axis 1"),
    (lambda x: fn.slice(x, shape=1, axis_names="D"), 'layout is "HWC"'),
    (lambda x: fn.slice(x, shape=1, axes=[0, -3]), "names axis 0 twice"),
    (lambda x: fn.slice(x, shape=1, out_of_bounds_policy="pad", fill_values=[1, 2]), "3 channels"),
    (lambda x: fn.pad(x, axes=[3]), "names axis 3"),
    (lambda x: fn.pad(x, align=0), "at least 1"),
    (lambda x: fn.pad(x, shape=2**30), "past the limit"),
    (lambda x: fn.cat(x, x[:, :1]), "differ along axis 1"),
    (lambda x: fn.cat(x, x * 0.5), "input 1 is float32"),
    (lambda x: fn.stack(x, x[:1]), "differ along axis 0"),
    (lambda x: fn.stack(x, axis_name="AB"), "one letter"),
    (lambda x: fn.transpose(x, perm=[0, 1]), "`perm` has 2 numbers"),
    (lambda x: fn.transpose(x, output_layout="HW"), "has 3 axes"),
    (lambda x: fn.erase(x, shape=[1, 1, 1]), "each box takes 2"),
    (lambda x: fn.erase(x, anchor=[1, 1]), "`anchor` has 2 numbers"),
    (lambda x: fn.reshape(x, shape=[5, -1]), r"\(2, 4, 3\) cannot become uint8 of shape \(5, -1\)"),
    (lambda x: fn.reshape(x, shape=[0, -1]), "cannot become"),
    (lambda x: fn.reshape(x, shape=[-1, -1]), "only one extent"),
    (lambda x: fn.reshape(x, shape=[2**62, 2**62]), "past the limit"),
    (lambda x: fn.reshape(x, shape=[1] * 9), "the limit is 8"),
    (lambda x: fn.reshape(x, src_dims=[3]), "refers to axis 3"),
    (lambda x: fn.reinterpret(x, dtype=types.INT16), "cannot become int16"),
    (lambda x: fn.squeeze(x, axes=[0]), "only axes of extent 1"),
    (lambda x: fn.expand_dims(x, axes=[0], new_axis_names="AB"), "one letter for each"),
    (lambda x: fn.per_frame(x), "does not start with F"),
    (lambda x: fn.shapes(fn.pad(x, shape=[300, 1, 1]), dtype=types.UINT8), "cannot hold"),
    (lambda x: fn.lookup_table(x, keys=[1]), "1 `keys`, but 0 `values`"),
    (lambda x: fn.lookup_table(x * 0.5), "must hold integers"),
    (lambda x: fn.full(x, shape=[4, 3]), "cannot be broadcast"),
    (lambda x: fn.permute_batch(x, indices=[1]), "names sample 1"),
    (lambda x: fn.permute_batch(x, indices=[0, 0]), "has 2 numbers"),
    (lambda x: fn.element_extract(x, element_map=[0]), "must start with F"),
    (lambda x: fn.element_extract(x, element_map=[0] * 99), "`element_map` needs 1 to"),
    (lambda x: fn.sequence_rearrange(fn.per_frame(x, replace=True), new_order=[2]), "frame 2"),
]


@pytest.mark.parametrize(("function", "message"), REFUSALS, ids=[text for _, text in REFUSALS])
def test_refusals(function, message):
    with pytest.raises((RuntimeError, ValueError), match=message):
        run_op(function, [IMAGE], layout="HWC")
