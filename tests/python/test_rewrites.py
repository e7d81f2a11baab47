"""Rewrites change no output byte: random chains of operators, with each rewrite on and off."""

import io
import random

import numpy as np
import pytest
from PIL import Image

from headrace import Pipeline, fn, types
from support import to_arrays
from support.pixels import assert_same, noise

CHAINS = 32
BATCHES = 2
BATCH_SIZE = 4
ALL_REWRITES = ("regions", "stores")


def encode(pixels, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, **options)
    return np.frombuffer(file.getvalue(), np.uint8)


def draw_files(rng):
    """One batch, with files for our JPEG decoder and for the libraries."""
    kinds = [
        {"format": "JPEG", "subsampling": 2},
        {"format": "JPEG", "subsampling": rng.choice([0, 1])},
        {"format": "JPEG", "progressive": True},
        {"format": "PNG"},
    ]
    shapes = [(rng.randint(8, 70), rng.randint(8, 70), 3) for _ in kinds]
    images = noise(*shapes, seed=rng.getrandbits(32))
    return [encode(pixels, **options) for pixels, options in zip(images, kinds)]


def between(low, high):
    return fn.random.uniform(range=(low, high))


def draw_size(rng):
    return rng.randint(1, 48), rng.choice([rng.randint(1, 48), 4 * rng.randint(1, 12)])


def draw_window(rng):
    return {
        "crop_h": between(1, 40),
        "crop_w": rng.choice([between(1, 40), 4 * rng.randint(1, 10)]),
        "crop_pos_x": between(0, 1),
        "crop_pos_y": between(0, 1),
        "out_of_bounds_policy": rng.choice(["pad", "trim_to_shape", "trim_to_shape"]),
    }


def draw_filter(rng):
    filters = [types.INTERP_NN, types.INTERP_LINEAR, types.INTERP_CUBIC, types.INTERP_LANCZOS3]
    return {"interp_type": rng.choice(filters), "antialias": rng.random() < 0.7}


def resize(rng, images):
    return fn.resize(images, size=draw_size(rng), **draw_filter(rng))


def random_resized_crop(rng, images):
    return fn.random_resized_crop(images, size=draw_size(rng), **draw_filter(rng))


def crop(rng, images):
    return fn.crop(images, **draw_window(rng))


def slice_window(rng, images):
    window = {"rel_start": between(-0.2, 0.5), "rel_shape": between(0.5, 0.7), "axes": [0, 1]}
    dtype = rng.choice([None, types.FLOAT])
    return fn.slice(images, out_of_bounds_policy="pad", dtype=dtype, **window)


def subscript(rng, images):
    return images[-rng.randint(1, 30) :: 2, rng.randint(0, 30) :: -3]


def transpose(rng, images):
    return fn.transpose(images, perm=rng.choice([[2, 0, 1], [2, 0, 1], [2, 1, 0]]))


def flip(rng, images):
    vertical = fn.random.coin_flip(probability=rng.choice([0, 0.5]))
    return fn.flip(images, horizontal=fn.random.coin_flip(), vertical=vertical)


def cast(rng, images):
    return fn.cast(images, dtype=rng.choice([types.UINT8, types.INT16, types.FLOAT]))


def color_twist(rng, images):
    saturation = between(0, rng.choice([2, 12]))
    return fn.color_twist(images, hue=between(-90, 90), saturation=saturation, contrast=1.2)


def gaussian_blur(rng, images):
    return fn.gaussian_blur(images, sigma=between(0.1, 3), window_size=rng.choice([0, 3, 23]))


def crop_mirror_normalize(rng, images):
    return fn.crop_mirror_normalize(
        images,
        mirror=fn.random.coin_flip(),
        mean=120.5,
        std=rng.choice([0.7, 58.4]),
        dtype=rng.choice([types.FLOAT16, types.FLOAT, types.UINT8, types.INT8]),
        output_layout=rng.choice(["CHW", "CHW", "HWC", "WHC"]),
        pad_output=rng.random() < 0.25,
        **rng.choice([draw_window(rng), {}]),
    )


STEPS = [resize, random_resized_crop, crop, flip, cast, color_twist, gaussian_blur]
LAST_STEPS = [crop_mirror_normalize, crop, flip, cast]


def build_chain(rng, device, steps):
    batches = [draw_files(rng) for _ in range(BATCHES)]
    decoder = rng.choice([fn.decoders.image, fn.decoders.image, fn.decoders.image_random_crop])
    gray = color_twist not in steps and rng.random() < 0.15
    images = decoder(
        fn.external_source(batches, cycle=True),
        device="mixed" if device == "gpu" else "cpu",
        output_type=types.GRAY if gray else types.RGB,
    )
    outputs = []
    for step in steps:
        # A second reader must still get the whole, unfolded image.
        if len(steps) > 2 and rng.random() < 0.15:
            outputs.append(images)
        images = step(rng, images)
    return [*outputs, images]


def run_chain(steps, seed, device, disabled_rewrites):
    with Pipeline(BATCH_SIZE, 2, seed=seed, disabled_rewrites=disabled_rewrites) as pipeline:
        pipeline.set_outputs(*build_chain(random.Random(seed), device, steps))
    return [
        sample for _ in range(BATCHES) for batch in pipeline.run() for sample in to_arrays(batch)
    ]


def check_chain(steps, seed, device):
    # The rewritten chains run first, so that no reused memory holds the right answer.
    results = [run_chain(steps, seed, device, off) for off in [(), ["regions"], ["stores"]]]
    expected = run_chain(steps, seed, device, ALL_REWRITES)
    for result in results:
        assert_same(result, expected)


@pytest.mark.parametrize("last", LAST_STEPS)
@pytest.mark.parametrize("first", STEPS)
def test_every_pair(device, first, last):
    check_chain(
        [first, last], STEPS.index(first) * len(LAST_STEPS) + LAST_STEPS.index(last), device
    )


@pytest.mark.parametrize("last", [slice_window, subscript, transpose])
@pytest.mark.parametrize("seed", range(4))
def test_tensor_operators_after_a_decoder_or_a_resize(device, last, seed):
    check_chain([resize, last] if seed % 2 else [last], seed, device)


@pytest.mark.parametrize("middle", [color_twist, gaussian_blur])
@pytest.mark.parametrize("seed", range(4))
def test_a_folded_window_narrows_the_step_before(device, middle, seed):
    check_chain([resize, middle, crop], seed, device)


@pytest.mark.parametrize("seed", range(CHAINS))
def test_random_chains(device, seed):
    rng = random.Random(f"steps {seed}")
    check_chain([*rng.choices(STEPS, k=rng.randint(0, 4)), rng.choice(LAST_STEPS)], seed, device)
