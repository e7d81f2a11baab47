"""The operators of a classification pipeline."""

import io

import numpy as np
from PIL import Image

from headrace import types
from support.conformance import (
    EXACT,
    NUMBERS,
    Call,
    Input,
    PerSample,
    argument,
    case,
    coin,
    pick,
    random_input,
    random_shapes,
    random_values,
    some_of,
)

IMAGENET = {"mean": [123.7, 116.3, 103.5], "std": [58.4, 57.1, 57.4]}
FILTERS = [
    getattr(types, f"INTERP_{name}")
    for name in ("LINEAR", "CUBIC", "LANCZOS3", "TRIANGULAR", "GAUSSIAN")
]


def _window(rng, images, policy="error"):
    """Arguments for a crop, which only under another policy may be larger than an image."""
    letters = [letter for letter in images.layout if letter in "DHW"]
    extents = [[each.shape[images.layout.index(letter)] for letter in letters] for each in images]
    room = 1 if policy == "error" else 1.5
    sizes = np.float32([rng.uniform(1, np.multiply(extent, room)) for extent in extents])
    by_axis = {f"crop_{letter.lower()}": PerSample(size) for letter, size in zip(letters, sizes.T)}
    size = pick(rng, {"crop": PerSample(sizes)}, {"crop": sizes.min(0).tolist()}, by_axis)
    positions = {f"crop_pos_{axis}": argument(rng, images, rng.random) for axis in "xyz"}
    rounding = pick(rng, "round", "truncate")
    return {**size, **some_of(rng, rounding=rounding, **positions), "out_of_bounds_policy": policy}


@case(over=["error", "pad", "trim_to_shape"], seeds=10)
def crop(rng, policy):
    layout = pick(rng, "HWC", "CHW", "FHWC", "DHWC", "CDHW", "FCHW")
    images = random_input(rng, layout, pick(rng, np.uint8, np.int16, np.float32), C=3)
    fill = pick(rng, 7.0, [1.0, 2.0, 3.0])
    arguments = some_of(rng, fill_values=fill, dtype=pick(rng, images[0].dtype, np.float32))
    return Call("crop", images, tolerance=EXACT, **_window(rng, images, policy), **arguments)


@case(over=["round", "truncate"], seeds=1)
def crop_at_halves(rng, rounding):
    rows = [np.arange(n, dtype=np.int32).reshape(1, n, 1) for n in rng.integers(10, 400, 400)]
    positions = PerSample(np.float32(rng.integers(0, 21, len(rows)) / 20))
    arguments = {"crop": (1, 10), "crop_pos_x": positions, "rounding": rounding}
    return Call("crop", Input(rows, "HWC"), tolerance=EXACT, **arguments)


@case(over=["HWC-CHW", "HWC-HWC", "CHW-HWC", "FHWC-FCHW", "FHWC-CFHW", "DHWC-CDHW", "FDHWC-"])
def crop_mirror_normalize(rng, layouts):
    layout, output_layout = layouts.split("-")
    images = random_input(
        rng, layout, pick(rng, np.uint8, np.int16, np.float32), within=(0, 255), C=3
    )
    moments = {name: argument(rng, images, lambda: [rng.uniform(20, 99)]) for name in IMAGENET}
    arguments = some_of(
        rng,
        mirror=argument(rng, images, lambda: int(coin(rng))),
        dtype=pick(rng, np.float16, np.uint8, np.int8),
        scale=rng.uniform(1, 80),
        shift=rng.uniform(0, 128),
        pad_output=True,
    )
    # With a fill for each channel, DALI loses all channels but the first unless each has a mean.
    fills = [1.0, 2.0, 3.0, 4.0][: 3 + ("pad_output" in arguments)]
    levels = pick(
        rng, IMAGENET, {**IMAGENET, "fill_values": fills}, {**moments, "fill_values": 2.0}
    )
    window = pick(rng, {}, _window(rng, images), _window(rng, images, "pad"))
    arguments.update(window, output_layout=output_layout, **levels)
    return Call("crop_mirror_normalize", images, **arguments)


@case(seeds=16)
def resize(rng):
    layout = pick(rng, "HWC", "HWC", "CHW", "FHWC", "DHWC")
    images = random_input(rng, layout, pick(rng, np.uint8, np.uint8, np.int16, np.float32))
    name = pick(rng, "size", "resize_x", "resize_y", "resize_longer")
    size = {name: argument(rng, images, lambda: rng.uniform(1, 30))}
    arguments = some_of(rng, interp_type=pick(rng, *FILTERS), antialias=coin(rng), dtype=np.float32)
    return Call("resize", images, **size, **arguments)


def _window_statistics(ramps):
    return [*ramps.shape, *ramps[0, 0], *ramps[-1, -1]]


def _ramps(rng):
    """An image in which each pixel gives its own place."""
    y, x = np.indices(rng.integers(60, 120, 2), np.uint8) * 2
    return np.stack([y, x, x], -1)


def _random_window(rng):
    return some_of(rng, random_area=(0.3, 0.9), random_aspect_ratio=(0.5, 1.5), num_attempts=2)


@case(random=True, seeds=2)
def random_resized_crop(rng):
    images = Input([_ramps(rng)] * 50, "HWC")
    arguments = {"size": (6, 5), "statistics": _window_statistics, **_random_window(rng)}
    return Call("random_resized_crop", images, **arguments)


def _encode(pixels, file_format, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, file_format, **options)
    return np.frombuffer(file.getvalue(), np.uint8)


def _jpegs(rng):
    images = [random_values(rng, shape) for shape in random_shapes(rng, "HWC", C=3)]
    return [_encode(image, "JPEG", subsampling=pick(rng, 0, 1, 2)) for image in images]


@case(seeds=4)
def decode(rng):
    return Call(
        "decoders.image", _jpegs(rng), output_type=pick(rng, types.RGB, types.BGR, types.GRAY)
    )


@case(seeds=2)
def decode_and_crop(rng):
    files = [_encode(_ramps(rng), "JPEG", subsampling=0) for _ in range(3)]
    position = {f"crop_pos_{axis}": rng.random() for axis in "xy"}
    return Call("decoders.image_crop", files, crop=rng.integers(1, 60, 2).tolist(), **position)


@case(random=True, seeds=2)
def decode_and_random_crop(rng):
    files = [_encode(_ramps(rng), "PNG")] * 10
    return Call(
        "decoders.image_random_crop", files, statistics=_window_statistics, **_random_window(rng)
    )


@case(seeds=2)
def peek_image_shape(rng):
    def peek(package, files, **arguments):
        return package.fn.peek_image_shape(files, **arguments)

    files = Input(_jpegs(rng), on_host=True)
    return Call(peek, files, tolerance=EXACT, **some_of(rng, dtype=np.int32))


@case
def constant(rng):
    shape = random_shapes(rng, pick(rng, 1, 2, 3))[0]
    values = rng.integers(-300, 300, pick(rng, 1, np.prod(shape))).tolist()
    data = pick(rng, {"idata": values}, {"fdata": [value / 4 for value in values]})
    dtype = pick(rng, None, np.uint8, np.int16, np.float32)
    return Call("constant", shape=shape, dtype=dtype, tolerance=EXACT, **data)


@case(seeds=10)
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
