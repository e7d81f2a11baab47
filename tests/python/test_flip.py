import itertools

import numpy as np
import pytest

from headrace import fn
from support import PerSample, run_op
from support.pixels import assert_same, noise

SHAPES = {
    "HW": (5, 19),
    "HWC": (5, 19, 3),
    "CHW": (3, 5, 19),
    "FHWC": (2, 5, 12, 3),
    "DHWC": (3, 5, 9, 1),
    "CDHW": (2, 3, 4, 5),
    "FDHWC": (2, 3, 4, 5, 2),
}


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32, np.float64])
@pytest.mark.parametrize("layout", SHAPES)
def test_every_combination_of_axes(device, layout, dtype):
    choices = list(itertools.product((0, 1), repeat=3))
    batch = noise(*[SHAPES[layout]] * len(choices), dtype=dtype)
    flags = dict(zip(("depthwise", "vertical", "horizontal"), map(PerSample, zip(*choices))))
    expected = [
        np.flip(sample, [layout.index(a) for a, on in zip("DHW", choice) if on and a in layout])
        for sample, choice in zip(batch, choices)
    ]
    assert_same(run_op(fn.flip, batch, device=device, layout=layout, **flags), expected)


@pytest.mark.parametrize("channels", [1, 2, 3, 4, 5])
def test_widths_around_the_vector_sizes(device, channels):
    batch = noise(*[(3, width, channels) for width in range(19)], (0, 4, channels))
    assert_same(run_op(fn.flip, batch, device=device), [sample[:, ::-1] for sample in batch])


def test_horizontal_stays_on_beside_vertical(device):
    batch = noise((90, 100, 3), (2, 2100, 3))
    result = run_op(fn.flip, batch, device=device, vertical=1)
    assert_same(result, [sample[::-1, ::-1] for sample in batch])


def test_four_axes_with_no_layout_are_a_clip(device):
    batch = noise((3, 2, 2, 1))
    assert_same(run_op(fn.flip, batch, device=device, horizontal=0, depthwise=1), batch)


def test_every_bit_is_kept(device):
    signalling_nans = np.uint32([[0x7F800001, 0xFF800002]]).view(np.float32)
    [result] = run_op(fn.flip, [signalling_nans], device=device)
    assert result.view(np.uint32).tolist() == [[0xFF800002, 0x7F800001]]


@pytest.mark.parametrize(
    ("shape", "layout", "message"),
    [((4,), None, "2 to 5 axes"), ((1,) * 6, None, "2 to 5 axes"), ((2, 2), "TC", "H and W")],
)
def test_input_that_is_no_image_is_refused(shape, layout, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(fn.flip, noise(shape), layout=layout)
