"""Orientation, deep types and slices."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from headrace import fn, types
from support import PerSample, run_op
from support.images import as_arrays, decoder_device, picture, pillow_pixels, save

ORIENTATION_TAG = 274
RNG = np.random.default_rng(3)
COLORS = picture(RNG, 40, 70)
DEEP = RNG.integers(0, 1 << 16, (9, 11, 1), dtype=np.uint16)
decoders = fn.experimental.decoders


def oriented(file_format, orientation):
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = orientation
    return save(COLORS, file_format, exif=exif)


def upright(file):
    return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(file))).convert("RGB"))


FILES = [oriented("JPEG", orientation) for orientation in range(10)]
FILES += [oriented("PNG", 6), oriented("WEBP", 7), oriented("TIFF", 8)]
UPRIGHT = [upright(file) for file in FILES]


def assert_all_equal(actual, expected):
    assert len(actual) == len(expected)
    for first, second in zip(actual, expected):
        assert first.dtype == second.dtype
        np.testing.assert_array_equal(first, second)


def test_images_are_turned_upright(device):
    assert_all_equal(run_op(decoders.image, as_arrays(FILES), device=device), UPRIGHT)


def test_orientation_can_be_ignored():
    stored = [pillow_pixels(file) for file in FILES[:-1]]
    images = run_op(decoders.image, as_arrays(FILES), adjust_orientation=False)
    assert_all_equal(images, [*stored, COLORS])
    assert_all_equal(run_op(fn.decoders.image, as_arrays(FILES)), [*stored, UPRIGHT[-1]])


def test_windows_lie_in_the_upright_image(device):
    files = as_arrays(FILES)
    corner = {"crop": (9, 30), "crop_pos_y": 0, "crop_pos_x": 1}
    crops = run_op(decoders.image_crop, files, device=device, **corner)
    assert_all_equal(crops, [image[:9, -30:] for image in UPRIGHT])
    slices = run_op(decoders.image_slice, files, device=device, start=(3, 5), end=(20, 33))
    assert_all_equal(slices, [image[5:33, 3:20] for image in UPRIGHT])


def test_random_windows_lie_in_the_upright_image():
    arguments = {"seed": 5, "random_area": (0.1, 0.5)}
    copies = as_arrays(save(image, "PNG") for image in UPRIGHT)
    assert_all_equal(
        run_op(decoders.image_random_crop, as_arrays(FILES), **arguments),
        run_op(decoders.image_random_crop, copies, **arguments),
    )


def test_a_later_crop_narrows_a_turned_window(device):
    def crop_twice(files):
        window = {"start": (2, 1), "end": (38, 30), "dtype": types.UINT16}
        images = decoders.image_slice(files, device=decoder_device(device), **window)
        return fn.crop(images, crop=(7, 12), crop_pos_y=1, crop_pos_x=1)

    expected = [image[23:30, 26:38].astype(np.uint16) * 257 for image in UPRIGHT]
    assert_all_equal(run_op(crop_twice, as_arrays(FILES)), expected)


@pytest.mark.parametrize(
    ("dtype", "numpy_type", "white"),
    [
        (types.UINT16, np.uint16, 65535),
        (types.INT16, np.int16, 32767),
        (types.FLOAT, np.float32, 1),
        (types.FLOAT16, np.float16, 1),
    ],
)
def test_types_have_their_whole_range(device, dtype, numpy_type, white):
    deep = [save(DEEP, name) for name in ("PNG", "TIFF", "PPM", "JPEG2000")]
    floats = np.float32(DEEP / 65535)
    files = [FILES[1], FILES[6], *deep, save(floats, "TIFF")]
    levels = [UPRIGHT[1] / 255, UPRIGHT[6] / 255] + [np.dstack([floats] * 3)] * 5
    images = run_op(decoders.image, as_arrays(files), device=device, dtype=dtype)
    tolerance = 0.51 if white > 1 else np.finfo(numpy_type).eps
    for image, level in zip(images, levels):
        assert image.dtype == numpy_type
        np.testing.assert_allclose(image, level * white, rtol=0, atol=tolerance)


@pytest.mark.parametrize("color", [types.BGR, types.GRAY, types.YCbCr])
def test_deep_colors_agree_with_bytes(color):
    file = as_arrays([b"P6 70 40 65535 " + (COLORS.astype(np.uint16) * 257).tobytes()])
    [floats] = run_op(decoders.image, file, output_type=color, dtype=types.FLOAT)
    [levels] = run_op(decoders.image, file, output_type=color)
    np.testing.assert_allclose(floats * 255, levels, rtol=0, atol=0.51)


def test_a_type_that_holds_no_image_is_refused():
    with pytest.raises((RuntimeError, ValueError), match="`dtype` must be"):
        run_op(decoders.image, as_arrays(FILES), dtype=types.INT64)


def test_peeking():
    peek = fn.experimental.peek_image_shape
    shapes = run_op(peek, as_arrays(FILES))
    assert [tuple(shape) for shape in shapes] == [image.shape for image in UPRIGHT]
    shapes = run_op(peek, as_arrays(FILES), adjust_orientation=False, image_type=types.GRAY)
    assert {tuple(shape) for shape in shapes} == {(40, 70, 1)}


def test_slices_from_inputs_and_for_each_sample(device):
    files = as_arrays(FILES[:2])
    image = UPRIGHT[0]
    anchors, shapes = np.float32([[0.1, 0.5], [0, 0]]), np.float32([[0.5, 0.25], [1, 1]])
    slices = run_op(fn.decoders.image_slice, files, anchors, shapes, device=device)
    assert_all_equal(slices, [image[20:30, 7:42], image])
    starts = PerSample([[4], [39]])
    slices = run_op(fn.decoders.image_slice, files, device=device, axis_names="H", start=starts)
    assert_all_equal(slices, [image[4:], image[39:]])
    with pytest.raises(RuntimeError, match="leaves the image"):
        run_op(fn.decoders.image_slice, files, device=device, start=(0, 0), end=(71, 5))
