"""Reductions, normalize, expressions, random numbers and noise."""

import numpy as np

from support.conformance import (
    INTEGERS,
    Call,
    Input,
    PerSample,
    Tolerance,
    argument,
    case,
    coin,
    pick,
    random_input,
    random_values,
    some_of,
)

REDUCIBLE = (*INTEGERS, np.uint8, np.float32, np.float32)
# DALI takes a float's reciprocal root, and sums in floats.
NORMALIZED = Tolerance(absolute=1e-3)


def _some_axes(rng, layout):
    axes = sorted(rng.permutation(len(layout))[: rng.integers(len(layout)) + 1].tolist())
    return pick(rng, {}, {"axes": axes}, {"axis_names": "".join(layout[axis] for axis in axes)})


def _uniform(rng, low, high):
    return lambda: float(rng.uniform(low, high))


@case(over=["sum", "min", "max", "mean", "mean_square", "rms"])
def reduction(rng, name):
    layout = pick(rng, "HWC", "FCHW", "t")
    data = random_input(rng, layout, pick(rng, *REDUCIBLE), within=(0, 100), empty=name == "sum")
    dtype = pick(rng, None, np.float32) if name in ("sum", "mean") else None
    axes = _some_axes(rng, layout)
    return Call(f"reductions.{name}", data, keep_dims=coin(rng), dtype=dtype, **axes)


@case(over=["variance", "std_dev"])
def spread(rng, name):
    def about_the_mean(package, data, ddof, **arguments):
        mean = package.fn.reductions.mean(data, **arguments)
        return getattr(package.fn.reductions, name)(data, mean, ddof=ddof, **arguments)

    data = random_input(rng, "DHW", pick(rng, *REDUCIBLE), within=(0, 100), smallest=2)
    axes = _some_axes(rng, "DHW")
    return Call(about_the_mean, data, ddof=pick(rng, 0, 1), keep_dims=coin(rng), **axes)


def _normalize_options(rng):
    dtype = pick(rng, np.float32, np.float32, np.uint8, np.int16)
    return some_of(rng, ddof=1, epsilon=0.5, scale=20.0, shift=100.0, dtype=dtype)


@case(seeds=12)
def normalize(rng):
    layout = pick(rng, "HWC", "CDHW", "ft")
    data = random_input(rng, layout, pick(rng, np.uint8, np.int16, np.float32), within=(0, 200))
    given = pick(rng, {}, {}, {"mean": 90.0}, {"stddev": 4.0}, {"mean": 9.0, "stddev": 2.0})
    axes = _some_axes(rng, layout) if len(given) < 2 else {}
    arguments = {**axes, **given, **_normalize_options(rng)}
    return Call("normalize", data, tolerance=NORMALIZED, **arguments)


@case
def normalize_with_arrays(rng):
    data = random_input(rng, "HWC", pick(rng, np.uint8, np.float32), within=(0, 200))

    def draw():
        return random_values(rng, (1, 1, data[0].shape[2]), np.float32, (1, 99))

    names = pick(rng, ["mean"], ["stddev"], ["mean", "stddev"])
    given = {name: argument(rng, data, draw) for name in names}
    return Call("normalize", data, tolerance=NORMALIZED, **given, **_normalize_options(rng))


@case
def normalize_over_the_batch(rng):
    data = random_input(rng, "HWC", pick(rng, np.uint8, np.float32), within=(0, 200))
    arguments = {"axis_names": pick(rng, None, "HW"), **_normalize_options(rng)}
    return Call("normalize", data, batch=True, tolerance=NORMALIZED, **arguments)


@case
def blending(rng):
    def blend(package, first, second, share):
        chosen = share > 0.5
        mixed = package.fn.cast(share * first + (1 - share) * second, dtype=package.types.UINT8)
        return mixed, chosen * first + (chosen ^ True) * second

    first = random_input(rng, "HWC", pick(rng, np.uint8, np.int16, np.float32), empty=True)
    second = Input([random_values(rng, sample.shape) for sample in first], "HWC")
    return Call(blend, first, second, share=PerSample(rng.random(len(first)).tolist()))


@case(random=True, seeds=4)
def normal(rng):
    dtype = pick(rng, np.float32, np.float64, np.int32, np.uint8)
    arguments = some_of(rng, mean=20.0, stddev=float(rng.uniform(5, 30)), dtype=dtype, shape=[9, 5])
    return Call("random.normal", batch_size=50, **arguments)


@case(random=True, seeds=3)
def beta(rng):
    alpha, beta = rng.uniform(0.3, 4, 2).tolist()
    return Call("random.beta", batch_size=50, **some_of(rng, alpha=alpha, beta=beta, shape=[20]))


@case(random=True)
def choice(rng):
    items = pick(rng, np.array(4, np.int32), *(random_values(rng, (4, 3, 2)[:n]) for n in (1, 3)))
    batch = Input([items] * 50, "HWC" if items.ndim == 3 else "", on_host=True)
    shape = pick(rng, None, [20], [5, 4])
    return Call("random.choice", batch, shape=shape, **some_of(rng, p=[0.1, 0.2, 0.0, 0.7]))


@case(random=True, seeds=3)
def batch_permutation(rng):
    options = {"allow_repetitions": coin(rng), "no_fixed_points": coin(rng)}
    return Call("batch_permutation", batch_size=25, **options)


def _copies_of_an_image(rng):
    layout = pick(rng, "HWC", "CHW")
    image = random_values(rng, (4, 5, 3), pick(rng, np.uint8, np.int16, np.float32), (0, 200))
    return Input([image] * 50, layout)


@case(random=True, seeds=3)
def gaussian_noise(rng):
    images = _copies_of_an_image(rng)
    stddev = argument(rng, images, _uniform(rng, 5, 40))
    return Call("noise.gaussian", images, **some_of(rng, mean=-8.0, stddev=stddev))


@case(random=True, seeds=4)
def shot_noise(rng):
    return Call("noise.shot", _copies_of_an_image(rng), factor=pick(rng, None, 0.5, 6.0))


@case(random=True, seeds=4)
def salt_and_pepper(rng):
    images = _copies_of_an_image(rng)
    options = {"salt_vs_pepper": 0.8, "salt_val": 150.0, "pepper_val": 3.0, "per_channel": True}
    prob = argument(rng, images, _uniform(rng, 0.1, 0.6))
    return Call("noise.salt_and_pepper", images, prob=prob, **some_of(rng, **options))


@case
def generic_expression(rng):
    first = random_input(rng, "HWC", pick(rng, np.uint8, np.int16, np.float32))
    text = pick(rng, "add(&0 $0:int32)", "mul(&0 $0:float32)", "sub(mul(&0 $0:float32) &0)")
    constants = {"integer_constants": [7]} if "int32" in text else {"real_constants": [0.25]}
    return Call("arithmetic_generic_op", first, expression_desc=text, **constants)
