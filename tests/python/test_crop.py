"""crop and crop_mirror_normalize."""

import numpy as np
import pytest

from headrace import fn, types
from support import PerSample, run_op
from support.pixels import assert_close, assert_same, convert, noise, type_of

MEAN = [123.7, 116.3, 103.5]
STD = [58.4, 57.1, 57.4]


def normalized(sample, dtype, mean, std, scale=1.0, shift=0.0):
    return convert((sample.astype(np.float64) - mean) / std * scale + shift, dtype)


@pytest.mark.parametrize(("rounding", "start"), [("round", 2), ("truncate", 1)])
def test_the_start_is_rounded(device, rounding, start):
    batch = noise((5, 5, 3))
    result = run_op(fn.crop, batch, device=device, crop=(2.9, 2), rounding=rounding)
    assert_same(result, [batch[0][start : start + 2, start : start + 2]])


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32, np.uint64])
def test_each_sample_has_its_own_window(device, dtype):
    batch = noise((9, 30, 3), (20, 11, 3), (6, 7, 3), dtype=dtype)
    result = run_op(
        fn.crop,
        batch,
        device=device,
        crop_h=PerSample([4.0, 20.0, 0.0]),
        crop_w=PerSample([21.0, 1.0, 3.0]),
        crop_pos_y=PerSample([1.0, 0.3, 0.5]),
        crop_pos_x=PerSample([0.0, 0.7, 1.0]),
    )
    assert_same(result, [batch[0][5:, :21], batch[1][:, 7:8], batch[2][:, 4:]])


@pytest.mark.parametrize(
    ("layout", "crop", "kept"),
    [
        ("CHW", (2, 4), np.s_[:, 2:4, 1:5]),
        ("HW", (2, 4), np.s_[2:4, 1:5]),
        ("FHWC", (2, 4), np.s_[:, 2:4, 1:5]),
        ("FHWC", (4, 2, 4), np.s_[1:5, 2:4, 1:5]),
        ("DHWC", (4, 2, 4), np.s_[1:5, 2:4, 1:5]),
        ("CDHW", (4, 2, 4), np.s_[:, 1:5, 2:4, 1:5]),
        ("FDHWC", (4, 2, 4), np.s_[:, 1:5, 2:4, 1:5]),
    ],
)
def test_layouts(device, layout, crop, kept):
    batch = noise([3 if letter == "C" else 6 for letter in layout])
    result = run_op(fn.crop, batch, device=device, layout=layout, crop=crop)
    assert_same(result, [batch[0][kept]])


def test_crop_converts_as_cast_does(device):
    batch = [np.float32([[[-1.0], [2.5], [300.0]]])]
    result = run_op(fn.crop, batch, device=device, dtype=types.UINT8)
    assert_same(result, [np.uint8([[[0], [3], [255]]])])


@pytest.mark.parametrize("fill", [7, [7, 8, 9]])
def test_padding(device, fill):
    batch = noise((3, 8, 3), (6, 4, 3), (0, 0, 3))
    expected = [np.full((6, 4, 3), fill, np.uint8) for _ in batch]
    expected[0][2:5] = batch[0][:, 2:6]
    expected[1][:] = batch[1]
    result = run_op(
        fn.crop, batch, device=device, crop=(6, 4), out_of_bounds_policy="pad", fill_values=fill
    )
    assert_same(result, expected)


def test_trimming(device):
    batch = noise((3, 8, 3), (0, 2, 3))
    result = run_op(
        fn.crop, batch, device=device, crop=(6, 4), out_of_bounds_policy="trim_to_shape"
    )
    assert_same(result, [batch[0][:, 2:6], batch[1]])


@pytest.mark.parametrize("layout", ["CHW", "HWC", "WCH"])
@pytest.mark.parametrize("source", [np.uint8, np.float32])
@pytest.mark.parametrize("target", [np.float16, np.float32, np.uint8, np.int8])
def test_normalizing(device, layout, source, target):
    batch = noise((4, 16, 3), (5, 16, 3), (3, 21, 3), (3, 22, 3), (1, 1, 3), dtype=source)
    mirrors = [0, 1, 0, 1, 1]
    arguments = {"mean": MEAN, "std": STD, "scale": 70.0, "shift": 20.0}
    result = run_op(
        fn.crop_mirror_normalize,
        batch,
        device=device,
        mirror=PerSample(mirrors),
        dtype=type_of(target),
        output_layout=layout,
        **arguments,
    )
    expected = [
        np.einsum(f"HWC->{layout}", normalized(sample[:, :: 1 - 2 * mirror], target, **arguments))
        for sample, mirror in zip(batch, mirrors)
    ]
    assert_close(result, expected)


def test_the_default_is_float_chw(device):
    batch = noise((224, 224, 3), (0, 5, 3))
    expected = [sample.transpose(2, 0, 1).astype(np.float32) for sample in batch]
    assert_same(run_op(fn.crop_mirror_normalize, batch, device=device), expected)


@pytest.mark.parametrize("layout", ["FCHW", "CFHW", ""])
def test_clips(device, layout):
    batch = noise((3, 4, 12, 3), (2, 5, 7, 3))
    result = run_op(
        fn.crop_mirror_normalize, batch, device=device, layout="FHWC", output_layout=layout, std=2
    )
    order = f"FHWC->{layout or 'FHWC'}"
    assert_same(result, [np.einsum(order, clip.astype(np.float32) / 2) for clip in batch])


def test_each_sample_has_its_own_mean_and_std(device):
    batch = noise((2, 9, 6), (3, 4, 6))
    means, stds = [np.arange(6, dtype=np.float32), np.full(6, 9, np.float32)], [2.0, 4.0]
    result = run_op(
        fn.crop_mirror_normalize,
        batch,
        device=device,
        mean=PerSample(means),
        std=PerSample(stds),
        output_layout="HWC",
    )
    assert_same(result, [(x - mean) / std for x, mean, std in zip(batch, means, stds)])


@pytest.mark.parametrize(("channels", "padded"), [(1, 1), (2, 2), (3, 4), (4, 4), (5, 8)])
@pytest.mark.parametrize("layout", ["HWC", "CHW"])
@pytest.mark.parametrize(("policy", "fill"), [("error", 0), ("pad", 7)])
def test_added_channels(device, channels, padded, layout, policy, fill):
    batch = noise((2, 12, channels))
    expected = np.full((2, 12, padded), fill, np.float16)
    expected[..., :channels] = batch[0] + 3.0
    result = run_op(
        fn.crop_mirror_normalize,
        batch,
        device=device,
        pad_output=True,
        shift=3,
        fill_values=7,
        out_of_bounds_policy=policy,
        output_layout=layout,
        dtype=types.FLOAT16,
    )
    assert_same(result, [np.einsum(f"HWC->{layout}", expected)])


def test_padding_is_mirrored_but_not_normalized(device):
    result = run_op(
        fn.crop_mirror_normalize,
        [np.uint8([[[2], [4], [6]]])],
        device=device,
        crop=(1, 6),
        out_of_bounds_policy="pad",
        fill_values=9,
        mirror=1,
        std=2,
    )
    assert_same(result, [np.float32([[[9, 3, 2, 1, 9, 9]]])])


@pytest.mark.parametrize("source", [np.uint8, np.int16])
@pytest.mark.parametrize("target", [np.float16, np.float32, np.uint8, np.int16])
def test_both_devices_give_the_same_bytes(gpu, source, target):
    batch = noise((100, 90, 3), (80, 84, 3), (30, 90, 3), dtype=source)
    arguments = {"crop": (80, 84), "out_of_bounds_policy": "pad", "mean": MEAN, "std": STD}
    arguments.update(scale=90.0, mirror=PerSample([1, 0, 1]), dtype=type_of(target))
    assert_same(
        run_op(fn.crop_mirror_normalize, batch, device=gpu, **arguments),
        run_op(fn.crop_mirror_normalize, batch, **arguments),
    )


def test_an_empty_sample_with_a_huge_axis(device):
    batch = [np.empty((0, 2**32, 3), np.uint8)]
    assert run_op(fn.crop_mirror_normalize, batch, device=device)[0].shape == (3, 0, 2**32)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"crop": (5, 2)}, "height of 5 is more than the input's 4"),
        ({"crop": 2}, "2 or 3 numbers"),
        ({"crop": (2, 2), "crop_h": 2, "crop_w": 2}, "not both"),
        ({"crop_h": 2}, "together"),
        ({"crop": (2, 2), "crop_pos_x": 1.5}, "crop_pos_x"),
        ({"crop": (1e30, 2), "out_of_bounds_policy": "pad"}, "too large"),
        ({"crop": (1e10, 1e10), "out_of_bounds_policy": "pad"}, "large|limit"),
        ({"out_of_bounds_policy": "wrap"}, "out_of_bounds_policy"),
        ({"out_of_bounds_policy": "pad", "fill_values": [1, 2]}, "`fill_values` has 2"),
        ({"mean": [1, 2]}, "`mean` has 2 numbers, but the input has 3 channels"),
        ({"std": [1, 0, 1]}, "`std` of 0"),
        ({"output_layout": "FCHW"}, "must reorder"),
        ({"output_layout": "HHW"}, "must reorder"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises((RuntimeError, ValueError), match=message):
        run_op(fn.crop_mirror_normalize, noise((4, 4, 3)), **arguments)
