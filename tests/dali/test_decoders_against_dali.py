"""The image decoders against DALI's CPU operators."""

import numpy as np
import pytest

import headrace
from support.images import as_arrays, assert_same_pixels, one_of_each_kind

dali = pytest.importorskip("nvidia.dali")

FILES = one_of_each_kind(np.random.default_rng(7), 37, 50)
del FILES["palette.gif"]  # DALI reads no GIF


def run(library, define, files):
    pipeline = library.Pipeline(len(files), 1, None, seed=1, prefetch_queue_depth=1)
    with pipeline:
        source = library.fn.external_source(lambda: as_arrays(files))
        pipeline.set_outputs(define(library, source))
    pipeline.build()
    (batch,) = pipeline.run()
    return [np.array(batch.at(index)) for index in range(len(files))]


def on_both(define):
    """Yields each file's name, our result and DALI's."""
    files = list(FILES.values())
    return zip(FILES, run(headrace, define, files), run(dali, define, files))


def decoder_of(output_type):
    return lambda library, files: library.fn.decoders.image(
        files, output_type=getattr(library.types, output_type)
    )


@pytest.mark.parametrize("output_type", ["RGB", "BGR", "ANY_DATA"])
def test_exact_output_types(output_type):
    for name, ours, theirs in on_both(decoder_of(output_type)):
        assert_same_pixels(ours, theirs, name)


@pytest.mark.parametrize("output_type", ["GRAY", "YCbCr"])
def test_converted_output_types(output_type):
    for name, ours, theirs in on_both(decoder_of(output_type)):
        assert ours.shape == theirs.shape, name
        assert np.abs(ours.astype(int) - theirs).max() <= 1, name


@pytest.mark.parametrize(
    "window",
    [
        {},
        {"crop": (20, 31)},
        {"crop": (20, 31), "rounding": "truncate"},
        {"crop_h": 9.7, "crop_w": 16, "crop_pos_x": 1.0, "crop_pos_y": 0.3},
    ],
    ids=str,
)
def test_image_crop(window):
    results = on_both(lambda library, files: library.fn.decoders.image_crop(files, **window))
    for name, ours, theirs in results:
        assert_same_pixels(ours, theirs, name)


def test_random_windows_have_the_same_sizes_on_average():
    def define(library, files):
        return library.fn.decoders.image_random_crop(files)

    ours, theirs = (
        np.array([image.shape[:2] for image in run(library, define, [FILES["grey.jpg"]] * 2000)])
        for library in (headrace, dali)
    )
    np.testing.assert_allclose(ours.mean(axis=0), theirs.mean(axis=0), rtol=0.04)
    np.testing.assert_allclose(ours.std(axis=0), theirs.std(axis=0), rtol=0.08)


def test_peek_image_shape():
    for name, ours, theirs in on_both(lambda library, files: library.fn.peek_image_shape(files)):
        assert ours.dtype == theirs.dtype
        assert ours.tolist() == theirs.tolist(), name
