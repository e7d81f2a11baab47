"""The operators of a classification pipeline."""

import numpy as np

from bench.operators import case

CROP = (224, 224)
IMAGENET = {"mean": [123.7, 116.3, 103.5], "std": [58.4, 57.1, 57.4]}


def _decoder_device(bench):
    return "mixed" if bench.device == "gpu" else "cpu"


@case(operator="decoders.image")
def decode_jpeg(bench):
    return bench.fn.decoders.image(bench.encoded(quality=90), device=_decoder_device(bench))


@case(operator="decoders.image_random_crop")
def decode_jpeg_random_crop(bench):
    files = bench.encoded(quality=90)
    return bench.fn.decoders.image_random_crop(files, device=_decoder_device(bench))


@case(devices=("cpu",))
def peek_image_shape(bench):
    return bench.fn.peek_image_shape(bench.encoded(quality=90))


@case
def resize(bench):
    return bench.fn.resize(bench.images(), resize_shorter=256)


@case(operator="resize")
def resize_floats(bench):
    return bench.fn.resize(bench.images(dtype=np.float32), size=CROP)


@case
def random_resized_crop(bench):
    return bench.fn.random_resized_crop(bench.images(), size=CROP)


@case
def crop(bench):
    position = {"crop_pos_x": bench.uniform(0, 1), "crop_pos_y": bench.uniform(0, 1)}
    return bench.fn.crop(bench.images(), crop=CROP, **position)


@case
def crop_mirror_normalize(bench):
    images = bench.images()
    return bench.fn.crop_mirror_normalize(images, crop=CROP, mirror=bench.coins(), **IMAGENET)


@case
def flip(bench):
    return bench.fn.flip(bench.images(), horizontal=bench.coins())


@case
def cast(bench):
    return bench.fn.cast(bench.images(CROP), dtype=bench.types.FLOAT)


@case(operator="random.coin_flip")
def coin_flip(bench):
    return bench.fn.random.coin_flip(device=bench.device)


@case(operator="random.uniform")
def uniform(bench):
    return bench.fn.random.uniform(range=(0.6, 1.4), device=bench.device)
