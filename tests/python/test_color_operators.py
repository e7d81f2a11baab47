"""What the conformance cases cannot show of the colour and filter operators."""

import io

import numpy as np
import pytest
from PIL import Image

from headrace import fn, types
from support import PerSample, run_op
from support.pixels import assert_same, noise

RGB_TO_GRAY = {"image_type": types.RGB, "output_type": types.GRAY}
BLUE = {"blue_position": [0, 0]}
METHODS = ["bilinear_ocv", "edgeaware_ocv", "vng_ocv", "default_npp"]


def sharpen(images, weights=((0, -1, 0), (-1, 5, -1), (0, -1, 0)), **arguments):
    return fn.experimental.filter(images, np.float32(weights), **arguments)


def through_jpeg(image, quality):
    file = io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", quality=quality, subsampling="4:2:0")
    return np.array(Image.open(file))


def test_distortion_gives_the_pixels_of_a_jpeg_file(device):
    images = noise((1, 1, 3), (9, 4, 3), (16, 5, 3), (18, 64, 3), (33, 530, 3))
    images.append(np.where(images[3] > 127, 255, 0).astype(np.uint8))
    qualities = [50, 1, 100, 75, 20, 3]
    arguments = {"quality": PerSample(qualities), "device": device}
    distorted = run_op(fn.jpeg_compression_distortion, images, **arguments)
    assert_same(distorted, list(map(through_jpeg, images, qualities)))


@pytest.mark.parametrize("algorithm", METHODS)
def test_debayer_restores_a_flat_colour_at_any_size(device, algorithm):
    color = red, green, blue = 60000, 3000, 40000
    tile = np.uint16([[red, green], [green, blue]])
    shapes = [(2, 2), (2, 7), (3, 3), (19, 70)]
    mosaics = [np.tile(tile, (10, 35))[:height, :width].copy() for height, width in shapes]
    images = run_op(fn.experimental.debayer, mosaics, algorithm=algorithm, device=device, **BLUE)
    assert_same(images, [np.full((*shape, 3), color, np.uint16) for shape in shapes])


def test_debayer_has_a_default_for_each_device(device):
    mosaics = noise((8, 10))
    named = {"cpu": "bilinear_ocv", "gpu": "default_npp"}[device]
    expected = run_op(fn.experimental.debayer, mosaics, algorithm=named, **BLUE)
    assert_same(run_op(fn.experimental.debayer, mosaics, device=device, **BLUE), expected)


@pytest.mark.parametrize(
    ("operator", "channels", "arguments"),
    [
        (fn.brightness, 2, {"brightness": 1.3}),
        (fn.hsv, 3, {"hue": 40.0}),
        (fn.color_space_conversion, 3, RGB_TO_GRAY),
        (fn.experimental.equalize, 5, {}),
        (fn.experimental.debayer, 1, BLUE),
        (fn.jpeg_compression_distortion, 3, {}),
    ],
)
def test_four_axes_with_no_layout_are_frames(device, operator, channels, arguments):
    sequences = noise((3, 6, 8, channels), (0, 6, 8, channels), (2, 0, 8, channels))
    actual = run_op(operator, sequences, device=device, **arguments)
    frames = np.stack(run_op(operator, list(sequences[0]), device=device, **arguments))
    assert_same(actual[:1], [frames])
    assert [each.shape[:3] for each in actual[1:]] == [(0, 6, 8), (2, 0, 8)]


@pytest.mark.parametrize("operator", [fn.laplacian, sharpen])
def test_filters_take_empty_images(device, operator):
    images = noise((0, 5, 3), (5, 0, 3), (5, 5, 0))
    assert_same(run_op(operator, images, layout="HWC", device=device), images)


@pytest.mark.parametrize("space", [types.RGB, types.BGR, types.YCbCr])
def test_a_colour_space_converts_to_itself(device, space):
    images = noise((7, 30, 3))
    arguments = {"image_type": space, "output_type": space, "device": device}
    assert_same(run_op(fn.color_space_conversion, images, **arguments), images)


def test_a_constant_border_fills_every_channel(device):
    def shift(images):
        return fn.experimental.filter(
            images, np.float32([[1, 0]]), np.float32(9), border="constant"
        )

    (shifted,) = run_op(shift, noise((2, 3, 5)), layout="HWC", device=device)
    assert (shifted[:, 0] == 9).all()


def test_brightness_keeps_a_nan_in_its_channel(device):
    (image,) = run_op(fn.brightness, [np.float32([[[1, np.nan, 3]]])], brightness=2, device=device)
    np.testing.assert_array_equal(image, [[[2, np.nan, 6]]])


@pytest.mark.parametrize(
    ("operator", "image", "arguments", "message"),
    [
        (fn.hsv, np.zeros((4, 4, 4), np.uint8), {}, "needs 3 channels"),
        (fn.contrast, np.zeros((4, 4, 3)), {"contrast": np.inf}, "a factor of inf"),
        (fn.color_space_conversion, np.zeros((4, 4, 3)), RGB_TO_GRAY, "must be uint8"),
        (fn.color_space_conversion, np.zeros((4, 4, 1), np.uint8), RGB_TO_GRAY, "3 channels"),
        (
            fn.color_space_conversion,
            np.zeros((4, 4, 3), np.uint8),
            {**RGB_TO_GRAY, "image_type": types.ANY_DATA},
            "must be RGB, BGR",
        ),
        (fn.experimental.equalize, np.zeros((4, 4, 3), np.uint16), {}, "must be uint8"),
        (fn.experimental.debayer, np.zeros((4, 4, 3), np.uint8), BLUE, "needs 1 channel,"),
        (fn.experimental.debayer, np.zeros((1, 4, 1), np.uint8), BLUE, "lacks a colour"),
        (
            fn.experimental.debayer,
            np.zeros((4, 4, 1), np.uint8),
            {"blue_position": [0, 2]},
            "blue_position",
        ),
        (fn.jpeg_compression_distortion, np.zeros((4, 4, 1), np.uint8), {}, "needs 3 channels"),
        (fn.laplacian, np.zeros((4, 4, 3)), {"window_size": 4}, "must be odd"),
        (fn.laplacian, np.zeros((4, 4, 3)), {"window_size": PerSample([25])}, "window_size"),
        (fn.laplacian, np.zeros((4, 4, 3)), {"smoothing_size": PerSample([-1])}, "smoothing_size"),
        (fn.laplacian, np.zeros((4, 4, 3)), {"scale": 2, "normalized_kernel": True}, "not both"),
        (sharpen, np.zeros((4, 4, 3)), {"anchor": [0, 3]}, "outside a filter of 3"),
        (sharpen, np.zeros((4, 2, 3)), {"mode": "valid"}, "does not fit"),
        (sharpen, np.zeros((4, 4, 3)), {"border": "mirror"}, "`border` must be"),
        (sharpen, np.zeros((4, 4, 3)), {"weights": [1, 2]}, "float32 with 2 axes"),
    ],
)
def test_bad_input_is_refused(operator, image, arguments, message):
    with pytest.raises((RuntimeError, ValueError), match=message):
        run_op(operator, [image], layout="HWC", **arguments)
