"""Colour and filters, with the arguments of common augmentations."""

from bench.operators import case

CROP = (224, 224)


@case
def color_twist(bench):
    factors = {name: bench.uniform(0.6, 1.4) for name in ("brightness", "contrast", "saturation")}
    return bench.fn.color_twist(bench.images(CROP), hue=bench.uniform(-36, 36), **factors)


@case
def gaussian_blur(bench):
    return bench.fn.gaussian_blur(bench.images(CROP), sigma=bench.uniform(0.1, 2), window_size=23)
