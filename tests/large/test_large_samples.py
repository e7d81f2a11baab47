"""Operators on images whose offsets pass 2^31 or 2^32: they are right, or refuse by a limit.

An image is zeros but for its last rows, so an index that wraps reads or leaves the wrong values.
The last rows of the result must be those that the operator makes of the last rows alone.
"""

from functools import partial

import numpy as np
import pytest

from headrace import Pipeline, fn, math, types

WIDTH = 4000
MARKED_ROWS, SMALL_ROWS, COMPARED_ROWS = 16, 64, 24
# Heights are multiples of SMALL_ROWS, so that blocks of pixels lie alike in both images.
SIZES = {
    "31_bits": (179_200, np.uint8),
    "32_bits": (358_400, np.uint8),
    "floats": (89_600, np.float32),
}
NARROW = 2**31 - 1


def last_rows(result):
    return result[-COMPARED_ROWS:]


def first_rows(result):
    return result[:COMPARED_ROWS]


def last_of_planes(result):
    return result[:, -COMPARED_ROWS:]


def whole(result):
    return result


def case(name, operator, part=last_rows, *, takes_floats=True, most_values=2**36):
    return [
        pytest.param(operator, part, *SIZES[size], most_values, id=f"{name}-{size}")
        for size in SIZES
        if takes_floats or size != "floats"
    ]


of_bytes = partial(case, takes_floats=False)


def as_planes(image):
    return fn.crop_mirror_normalize(image, mirror=1, dtype=types.UINT8)


def to_bgr(image):
    return fn.color_space_conversion(image, image_type=types.RGB, output_type=types.BGR)


def narrowed(image):
    return fn.resize(image, resize_x=50, mode="stretch")


def shifted(image):
    return fn.warp_affine(image, matrix=[1, 0, 3, 0, 1, 0], interp_type=types.INTERP_NN)


def debayered(image):
    cells = fn.reshape(image, shape=[-1, 3 * WIDTH], layout="HW")
    return fn.experimental.debayer(cells[:, :WIDTH], blue_position=[0, 0])


CASES = [
    *case("copy", fn.copy),
    *case("cast", lambda x: fn.cast(x, dtype=types.INT8)),
    *case("arithmetic", lambda x: math.max(x, x[:, :1])),
    *case("flip", lambda x: fn.flip(x, vertical=1), first_rows),
    *case("transpose", lambda x: fn.transpose(x, perm=[2, 0, 1]), last_of_planes),
    *case("subscript", lambda x: x[:, 1:, ::-1]),
    *case("slice", lambda x: fn.slice(x, start=[1], shape=[WIDTH - 2], axes=[1])),
    *case("pad", lambda x: fn.pad(x, axes=[1], align=[7], fill_value=9)),
    *case("cat", lambda x: fn.cat(x, x[:, :5], axis=1)),
    *case("erase", lambda x: fn.erase(x, anchor=[3], shape=[5], axes=[1], fill_value=9)),
    *case("crop_mirror_normalize", as_planes, last_of_planes),
    *case("sum", fn.reductions.sum, whole, takes_floats=False),
    *case("max_of_rows", lambda x: fn.reductions.max(x, axes=[1, 2])),
    *case("max_of_columns", lambda x: fn.reductions.max(x, axes=[0]), whole),
    *case("normalize", lambda x: fn.normalize(x, mean=1, stddev=2, dtype=types.INT8)),
    *case("brightness", lambda x: fn.brightness(x, brightness=0.5)),
    *case("hue", lambda x: fn.hue(x, hue=30)),
    *case("gaussian_blur", lambda x: fn.gaussian_blur(x, window_size=3)),
    *case("paste", fn.multi_paste),
    *case("resize", narrowed, most_values=NARROW),
    *case("warp", shifted, most_values=NARROW),
    *of_bytes("lookup", lambda x: fn.lookup_table(x, keys=[7], values=[9], dtype=types.UINT8)),
    *of_bytes("to_bgr", to_bgr),
    *of_bytes("jpeg_distortion", fn.jpeg_compression_distortion),
    *of_bytes("debayer", debayered),
]


def run(operator, image, device):
    with Pipeline(1, 1, 0 if device == "gpu" else None, prefetch_queue_depth=1) as pipeline:
        source = fn.external_source(name="image", layout="HWC", no_copy=True)
        pipeline.set_outputs(operator(source.gpu() if device == "gpu" else source))
    pipeline.feed_input("image", [image])
    return np.asarray(pipeline.run()[0].as_cpu()[0])


@pytest.mark.parametrize(("operator", "part", "height", "dtype", "most_values"), CASES)
def test_the_last_rows(device, operator, part, height, dtype, most_values):
    image = np.zeros((height, WIDTH, 3), dtype)
    image[-MARKED_ROWS:] = np.random.default_rng(0).integers(1, 100, (MARKED_ROWS, WIDTH, 3))
    if image.size > most_values:
        with pytest.raises(RuntimeError, match=f"limits are .* {most_values} values"):
            run(operator, image, device)
        return
    expected = part(run(operator, image[-SMALL_ROWS:], device))
    assert expected.any()
    # A large image may take an operator's general path, which rounds otherwise.
    np.testing.assert_allclose(part(run(operator, image, device)), expected, rtol=0, atol=1)


def test_a_resize_that_is_padded_past_31_bits(device):
    def enlarged(image):
        image = fn.resize(image, size=[24_000, 24_000])
        return fn.crop_mirror_normalize(
            image, pad_output=True, dtype=types.UINT8, output_layout="HWC"
        )

    result = run(enlarged, np.full((8, 8, 3), [1, 2, 3], np.uint8), device)
    assert result.shape == (24_000, 24_000, 4)
    assert (last_rows(result) == [1, 2, 3, 0]).all()
