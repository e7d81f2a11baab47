"""Colour and filters, with the arguments of common augmentations."""

import numpy as np

from bench.operators import case

CROP = (224, 224)


@case
def color_twist(bench):
    factors = {name: bench.uniform(0.6, 1.4) for name in ("brightness", "contrast", "saturation")}
    return bench.fn.color_twist(bench.images(CROP), hue=bench.uniform(-36, 36), **factors)


@case
def gaussian_blur(bench):
    return bench.fn.gaussian_blur(bench.images(CROP), sigma=bench.uniform(0.1, 2), window_size=23)


@case(operator="gaussian_blur", batch_share=1 / 8)
def gaussian_blur_volumes(bench):
    volumes = bench.feed([bench.rng.random((2, 64, 64, 64), np.float32)], "CDHW")
    return bench.fn.gaussian_blur(volumes, sigma=bench.uniform(0.5, 1.5))


@case
def hsv(bench):
    return bench.fn.hsv(
        bench.images(CROP), hue=bench.uniform(-20, 20), saturation=bench.uniform(0, 2)
    )


@case(operator="hsv")
def hsv_to_floats(bench):
    arguments = {"hue": bench.uniform(-20, 20), "saturation": bench.uniform(0.5, 1.5)}
    return bench.fn.hsv(bench.images(CROP), dtype=bench.types.FLOAT, **arguments)


def _brightness_contrast(bench, dtype):
    factors = {name: bench.uniform(0.6, 1.4) for name in ("brightness", "contrast")}
    return bench.fn.brightness_contrast(bench.images(CROP, dtype), contrast_center=128, **factors)


@case
def brightness_contrast(bench):
    return _brightness_contrast(bench, np.uint8)


@case(operator="brightness_contrast")
def brightness_contrast_floats(bench):
    return _brightness_contrast(bench, np.float32)


@case
def color_space_conversion(bench):
    spaces = {"image_type": bench.types.RGB, "output_type": bench.types.GRAY}
    return bench.fn.color_space_conversion(bench.images(CROP), **spaces)


@case(operator="experimental.equalize")
def equalize(bench):
    return bench.fn.experimental.equalize(bench.images(CROP))


@case(operator="experimental.debayer")
def debayer(bench):
    mosaics = bench.images((480, 640), channels=1)
    return bench.fn.experimental.debayer(mosaics, blue_position=[0, 0])


@case
def laplacian(bench):
    return bench.fn.laplacian(bench.images(CROP), dtype=bench.types.FLOAT)


@case(operator="experimental.filter")
def sharpen(bench):
    weights = bench.feed([np.float32([[-1, -1, -1], [-1, 17, -1], [-1, -1, -1]]) / 9])
    return bench.fn.experimental.filter(bench.images(CROP), weights)


@case
def jpeg_compression_distortion(bench):
    quality = bench.uniform(10, 95, dtype=np.int32)
    return bench.fn.jpeg_compression_distortion(bench.images(CROP), quality=quality)
