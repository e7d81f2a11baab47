"""Expressions, reductions, random tensors and noise."""

import numpy as np

from bench.operators import case

CROP = (224, 224)


def _channels(*values):
    return np.float32(values).reshape(1, 1, -1)


@case(operator="arithmetic_generic_op")
def scale_bytes(bench):
    return bench.images(CROP) * 0.5


@case(operator="arithmetic_generic_op")
def mix_images(bench):
    share = bench.uniform(0, 1)
    mixed = share * bench.images(CROP) + (1 - share) * bench.images(CROP)
    return bench.fn.cast(mixed, dtype=bench.types.UINT8)


@case(operator="arithmetic_generic_op")
def select_images(bench):
    condition = bench.fn.cast(bench.coins(), dtype=bench.types.BOOL)
    return condition * bench.images(CROP) + (condition ^ True) * bench.images(CROP)


@case(operator="arithmetic_generic_op")
def scale_channels(bench):
    return (bench.images(CROP) - _channels(124, 116, 104)) / _channels(58, 57, 57)


@case(operator="arithmetic_generic_op")
def logarithm(bench):
    return bench.math.log(bench.images(CROP, np.float32) + 1.0)


@case
def normalize(bench):
    return bench.fn.normalize(bench.images(CROP), axis_names="HW")


@case(operator="normalize")
def normalize_given(bench):
    mean, stddev = _channels(124, 116, 104), _channels(58, 57, 57)
    return bench.fn.normalize(bench.images(CROP), mean=mean, stddev=stddev)


@case(operator="normalize")
def normalize_features(bench):
    return bench.fn.normalize(bench.feed([bench.rng.random((80, 1200), np.float32)]), axes=[1])


@case(operator="normalize")
def normalize_batch(bench):
    return bench.fn.normalize(bench.images(CROP), axis_names="HW", batch=True)


@case(operator="reductions.max")
def reduce_max(bench):
    return bench.fn.reductions.max(bench.images(dtype=np.float32))


@case(operator="reductions.min")
def reduce_min(bench):
    return bench.fn.reductions.min(bench.images())


@case(operator="reductions.mean")
def mean_of_channels(bench):
    return bench.fn.reductions.mean(bench.images(CROP), axis_names="C")


@case(operator="reductions.std_dev")
def std_dev(bench):
    images = bench.images(dtype=np.float32)
    mean = bench.fn.reductions.mean(images, axis_names="HW")
    return bench.fn.reductions.std_dev(images, mean, axis_names="HW")


@case(operator="random.normal")
def normal(bench):
    return bench.fn.random.normal(bench.images(CROP))


@case(operator="random.uniform")
def uniform_tensor(bench):
    return bench.fn.random.uniform(bench.images(CROP))


@case(operator="random.coin_flip")
def coin_flip_tensor(bench):
    return bench.fn.random.coin_flip(bench.images(CROP))


@case(operator="noise.gaussian")
def gaussian_noise(bench):
    return bench.fn.noise.gaussian(bench.images(CROP), stddev=10)


@case(operator="noise.shot")
def shot_noise(bench):
    return bench.fn.noise.shot(bench.images(CROP))


@case(operator="noise.salt_and_pepper")
def salt_and_pepper(bench):
    return bench.fn.noise.salt_and_pepper(bench.images(CROP))
