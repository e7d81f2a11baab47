"""Rewrites around a resize change no byte."""

import io

import numpy as np
import pytest
from PIL import Image

import headrace
from headrace import fn, types
from support import PerSample, run_op
from support.resampling import FILTERS, interp, noise

NORMALISE = {"mean": 118.5, "std": 57.25}


def assert_rewrites_change_nothing(function, batch, device, **arguments):
    def run(on, disabled):
        settings = {"disabled_rewrites": disabled}
        return run_op(function, batch, device=on, pipeline_arguments=settings, **arguments)

    expected = run("cpu", ["regions", "stores"])
    for disabled in ([], ["stores"]):
        for actual, plain in zip(run(device, disabled), expected):
            assert (actual.shape, actual.dtype) == (plain.shape, plain.dtype)
            assert actual.tobytes() == plain.tobytes()


@pytest.mark.parametrize("pad_output", [False, True])
@pytest.mark.parametrize("output_layout", ["CHW", "HWC"])
@pytest.mark.parametrize("dtype", [types.FLOAT16, types.FLOAT, types.UINT8, types.INT8])
def test_store_after_resize(device, dtype, output_layout, pad_output):
    def chain(images, mirror):
        return fn.crop_mirror_normalize(
            fn.resize(images, resize_shorter=26),
            crop=(19, 22),
            crop_pos_x=0.3,
            mirror=mirror,
            dtype=dtype,
            output_layout=output_layout,
            pad_output=pad_output,
            scale=40,
            **NORMALISE,
        )

    batch = noise(1, (40, 57, 3), (31, 9, 3), (33, 80, 1), (20, 20, 2), (50, 41, 4), (9, 9, 5))
    mirror = PerSample([1, 0, 1, 0, 1, 0])
    assert_rewrites_change_nothing(chain, batch, device, layout="HWC", mirror=mirror)


@pytest.mark.parametrize("dtype", [types.UINT8, types.FLOAT])
@pytest.mark.parametrize("name", FILTERS)
def test_crop_after_two_resizes(device, name, dtype):
    def chain(images):
        first = fn.resize(images, size=(50, -70), interp_type=interp(headrace, name))
        second = fn.resize(first, size=(-35, 90), interp_type=interp(headrace, name), dtype=dtype)
        return fn.crop(second, crop=(9, 31), crop_pos_y=0.8, crop_pos_x=0.1)

    assert_rewrites_change_nothing(chain, noise(2, (40, 57, 3), (99, 9, 1)), device, layout="HWC")


def test_store_as_bfloat16(device):
    def chain(images):
        small = fn.resize(images, size=(21, 150))
        stored = fn.crop_mirror_normalize(small, dtype=types.BFLOAT16, **NORMALISE)
        return fn.cast(stored, dtype=types.FLOAT)  # NumPy has no bfloat16

    assert_rewrites_change_nothing(chain, noise(5, (40, 600, 3)), device, layout="HWC")


def test_planar_images_are_left_alone(device):
    def chain(images):
        return fn.crop(fn.resize(images, size=(20, 30)), crop=(7, 9))

    assert_rewrites_change_nothing(chain, noise(3, (1, 40, 57), (3, 12, 9)), device, layout="CHW")


def jpeg_of(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=90)
    return np.frombuffer(file.getvalue(), np.uint8)


@pytest.mark.parametrize("name", ["NN", "LINEAR", "LANCZOS3"])
def test_decoder_before_random_resized_crop(device, name):
    files = [jpeg_of(pixels) for pixels in noise(4, *[(90, 120, 3)] * 4, (17, 9, 3))]

    # The one input only says which device this run is on.
    def chain(marker):
        source = fn.external_source(lambda: files)
        images = fn.decoders.image(source, device="mixed" if marker.device == "gpu" else "cpu")
        crops = fn.random_resized_crop(images, size=20, interp_type=interp(headrace, name), seed=1)
        return fn.crop_mirror_normalize(crops, dtype=types.FLOAT16, mirror=1, **NORMALISE)

    assert_rewrites_change_nothing(chain, files, device)
