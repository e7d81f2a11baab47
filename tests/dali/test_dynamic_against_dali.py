"""The same dynamic-mode programs in both libraries, on the CPU."""

import numpy as np
import nvidia.dali
import nvidia.dali.experimental.dynamic as their_ndd
import pytest

from headrace.experimental import dynamic as our_ndd

IMAGES = [np.random.default_rng(n).integers(0, 256, (9 + n, 12, 3), np.uint8) for n in range(3)]


@pytest.fixture(autouse=True, params=[pytest.param("cpu", marks=pytest.mark.gpu)])
def dali_can_run(request):
    """Before version 2, DALI's dynamic mode needs a GPU even to work on the CPU."""
    if nvidia.dali.__version__.startswith("1."):
        request.getfixturevalue("real_gpu")


def images(ndd):
    return ndd.batch(IMAGES, layout="HWC")


def image(ndd):
    return ndd.tensor(IMAGES[0], layout="HWC")


PROGRAMS = {
    "numbers": lambda ndd: ndd.tensor([[1, 2], [3, 4]]),
    "typed numbers": lambda ndd: ndd.tensor([1, 2], dtype=ndd.float16),
    "array as a batch": lambda ndd: ndd.as_batch(IMAGES[0]),
    "broadcast": lambda ndd: ndd.Batch.broadcast(1.5, 3),
    "one sample": lambda ndd: images(ndd).tensors[1],
    "tensor arithmetic": lambda ndd: (image(ndd) * 2 - 0.5) / 3,
    "batch with tensor": lambda ndd: ndd.batch([[1, 2], [3, 4]]) + ndd.tensor([10, 20]),
    "comparison": lambda ndd: (images(ndd) > 100) & (images(ndd) <= 200),
    "math": lambda ndd: ndd.math.clamp(ndd.math.sqrt(image(ndd)), 3, 9),
    "subscript": lambda ndd: image(ndd)[1:5, 2],
    "sample subscript": lambda ndd: images(ndd).slice[ndd.batch([0, 1, 2]) :, ..., 1],
    "constant argument": lambda ndd: ndd.crop(images(ndd), crop=[4, 5], crop_pos_x=0.0),
    "batch argument": lambda ndd: ndd.flip(images(ndd), horizontal=ndd.batch([1, 0, 1])),
    "type argument": lambda ndd: ndd.crop_mirror_normalize(
        image(ndd), dtype=ndd.float16, std=[2.0]
    ),
    "batch size": lambda ndd: ndd.transforms.scale(scale=[2.0, 3.0], batch_size=2),
    "several inputs": lambda ndd: ndd.cat(images(ndd), image(ndd)),
}


def describe(ndd, result):
    is_batch = isinstance(result, ndd.Batch)
    samples = [np.asarray(each.evaluate()) for each in (result if is_batch else [result])]
    return (is_batch, str(result.dtype), result.layout, [each.shape for each in samples]), samples


@pytest.mark.parametrize("name", PROGRAMS)
def test_results_are_equal(name):
    their_form, theirs = describe(their_ndd, PROGRAMS[name](their_ndd))
    our_form, ours = describe(our_ndd, PROGRAMS[name](our_ndd))
    assert our_form == their_form
    for our_sample, their_sample in zip(ours, theirs):
        np.testing.assert_allclose(our_sample, their_sample, rtol=1e-5)


@pytest.mark.parametrize("batch_size", [None, 2])
@pytest.mark.parametrize("sharding", [{}, {"num_shards": 2, "shard_id": 1, "pad_last_batch": True}])
def test_epochs_are_equal(tmp_path, batch_size, sharding):
    for label in range(7):
        (tmp_path / str(label)).mkdir()
        (tmp_path / str(label) / "image.jpg").write_bytes(b"x")

    def epochs(ndd):
        reader = ndd.readers.File(file_root=str(tmp_path), **sharding)
        return [
            [np.ravel(describe(ndd, labels)[1]).tolist() for _, labels in epoch]
            for epoch in (reader.next_epoch(batch_size=batch_size) for _ in range(3))
        ]

    assert epochs(our_ndd) == epochs(their_ndd)
