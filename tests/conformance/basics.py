"""Cropping, flipping, casting, constants and the simplest random numbers."""

import numpy as np

from support.conformance import (
    EXACT,
    NUMBERS,
    Call,
    argument,
    case,
    coin,
    pick,
    random_input,
    some_of,
)


@case
def flip(rng):
    layout = pick(rng, "HWC", "CHW", "FHWC", "DHWC", "FCHW", "CDHW", "FDHWC")
    images = random_input(rng, layout, pick(rng, np.uint8, np.int16, np.float32))
    names = ("horizontal", "vertical", "depthwise")
    flags = {name: argument(rng, images, lambda: int(coin(rng))) for name in names}
    return Call("flip", images, tolerance=EXACT, **some_of(rng, **flags))


@case(seeds=12)
def cast(rng):
    source = pick(rng, np.int16, np.int32, np.float32, np.float64)
    values = random_input(rng, pick(rng, 0, 1, "HWC"), source, within=(-400, 400), empty=True)
    return Call("cast", values, dtype=pick(rng, np.bool_, *NUMBERS))


@case(random=True, seeds=3)
def coin_flip(rng):
    arguments = some_of(rng, probability=rng.random(), shape=[3, 5], dtype=np.uint8)
    return Call("random.coin_flip", batch_size=250, **arguments)


@case(random=True, seeds=4)
def uniform(rng):
    domain = pick(rng, {}, {"range": (-3.0, 20.0)}, {"values": [1.0, 4.0, 9.0]})
    arguments = some_of(rng, shape=[7], dtype=pick(rng, np.float32, np.int32, np.float64))
    return Call("random.uniform", batch_size=250, **domain, **arguments)
