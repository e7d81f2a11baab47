"""The loader's buckets, by aspect ratio, length and key."""

import io
import itertools

import numpy as np
import pytest
from PIL import Image

from headrace import fn
from headrace.loader import AspectBuckets, Buckets, read_image_sizes
from support.loading import Items, small_loader

SIZES = [(16, 32), (24, 24), (32, 16)]
SHAPES = [(20, 47), (31, 30), (50, 21), (25, 28), (9, 20)]
BUCKET_OF_SHAPE = [0, 1, 2, 1, 0]
COUNT = 23


def pixels_of(number):
    return np.random.default_rng(number).integers(0, 256, (*SHAPES[number % 5], 3), np.uint8)


def item(number):
    file = io.BytesIO()
    Image.fromarray(pixels_of(number)).save(file, "PNG")
    height, width = SHAPES[number % 5]
    words = {"text": "a" * (number + 1), "language": ["en", "de", "fr"][number % 3]}
    return {"image": file.getvalue(), "number": number, "height": height, "width": width, **words}


ITEMS = [item(number) for number in range(COUNT)]


def by_aspect(source=ITEMS, loader=(), **arguments):
    buckets = AspectBuckets(sizes=SIZES, **arguments)
    return small_loader(source, **{"buckets": buckets, "transform": None, **dict(loader)})


def groups(batches):
    return [batch["number"].tolist() for batch in batches]


@pytest.mark.parametrize("image_sizes", [None, ("height", "width"), (SHAPES * 5)[:COUNT]])
def test_each_batch_has_its_buckets_size(image_sizes):
    batches = list(by_aspect(image_sizes=image_sizes))
    assert sorted(itertools.chain(*groups(batches))) == list(range(COUNT))
    for batch in batches:
        (bucket,) = {BUCKET_OF_SHAPE[number % 5] for number in batch["number"]}
        assert batch["image"].shape[1:] == (3, *SIZES[bucket])


def test_the_outputs_describe_the_crop(device):
    outputs = ["original_size", "crop_offset", "flip"]
    loader = by_aspect(
        random_crop=True, random_flip=True, outputs=outputs, loader={"device": device}
    )
    seen = set()
    for batch in loader:
        for image, number, size, (top, left), flip in zip(
            *map(batch.get, ["image", "number", *outputs])
        ):
            assert tuple(size) == SHAPES[number % 5]
            height, width = np.rint(size * max(image.shape[1:] / size)).astype(int)
            resized = Image.fromarray(pixels_of(number)).resize((width, height), Image.BILINEAR)
            whole = np.asarray(resized)[:, :: -1 if flip else 1].transpose(2, 0, 1)
            crop = whole[:, top : top + image.shape[1], left : left + image.shape[2]]
            np.testing.assert_allclose((image + 1) * 127.5, crop, atol=1.01)
            seen.add((bool(flip), top + left > 1))
    assert len(seen) == 4


def test_a_transform_takes_the_crops():
    for batch in by_aspect(loader={"transform": fn.flip}):
        assert (batch["image"].dtype, batch["image"].shape[1:3] in SIZES) == (np.uint8, True)


def test_sizes_from_a_resolution():
    buckets = AspectBuckets(resolution=32, step=8)
    shapes = {
        batch["image"].shape[2:] for batch in small_loader(ITEMS, buckets=buckets, transform=None)
    }
    assert shapes == {(24, 40), (32, 32), (40, 24)}


@pytest.mark.filterwarnings("ignore:replaced the bad sample")
def test_substitutes_take_the_size_of_their_batch():
    damaged = Items(COUNT, lambda n: {**ITEMS[n], "image": b"none"} if n == 3 else ITEMS[n])
    assert read_image_sizes(damaged).tolist()[2:5] == [[50, 21], [0, 0], [9, 20]]
    options = {"on_error": "replace", "hook": lambda sample, _: sample["number"] % 5 != 2}
    loader = by_aspect(damaged, options)
    batches = list(loader)
    assert {batch["image"].shape[2:] for batch in batches} == set(SIZES)
    assert not {2, 3, 7} & set(itertools.chain(*groups(batches)))
    assert len(loader.bad_samples()) == 1


def test_ranks_have_equal_steps_and_resume():
    ranks = [{"rank": rank, "world_size": 3} for rank in range(3)]
    epochs = [list(by_aspect(loader=rank, random_crop=True)) for rank in ranks]
    assert len(set(map(len, epochs))) == 1
    assert {n for epoch in epochs for group in groups(epoch) for n in group} == set(range(COUNT))
    first, second = (by_aspect(loader=rank, random_crop=True) for rank in ranks[:2])
    next(iter(first))
    second.load_state_dict(first.state_dict())
    assert [batch["image"].tobytes() for batch in second] == [
        batch["image"].tobytes() for batch in epochs[1][1:]
    ]


def test_validation_on_more_ranks_than_batches():
    options = {"train": False, "world_size": 4, "batch_size": 16}
    epochs = [groups(by_aspect(loader={**options, "rank": rank})) for rank in range(4)]
    assert sorted(n for epoch in epochs for group in epoch for n in group) == list(range(COUNT))


@pytest.mark.parametrize("by", ["text", lambda sample: len(sample["text"]), range(1, COUNT + 1)])
def test_lengths_and_a_budget(by):
    batches = list(small_loader(ITEMS, 8, buckets=Buckets(by, boundaries=[6, 12], budget=48)))
    assert sorted(map(len, groups(batches))) == [1, 2, 2, 2, 2, 2, 2, 4, 6]
    assert all(len(batch["text"]) * max(map(len, batch["text"])) <= 48 for batch in batches)


def test_a_source_function(tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(5)]
    for path, each in zip(paths, ITEMS):
        path.write_bytes(each["image"])
    loader = by_aspect(lambda **how: fn.readers.file(files=paths, **how), outputs=["original_size"])
    assert sorted(tuple(size) for _, _, sizes in loader for size in sizes) == sorted(SHAPES)


def test_keys():
    batches = list(small_loader(ITEMS, 8, buckets=Buckets("language")))
    assert sorted("".join(set(batch["language"])) for batch in batches) == ["de", "en", "fr"]


def test_wrong_buckets():
    with pytest.raises(ValueError, match="the fields are"):
        len(small_loader(ITEMS, buckets=Buckets("length")))
    with pytest.raises(RuntimeError, match="one value for each sample"):
        len(by_aspect(image_sizes=SHAPES))
    with pytest.raises(ValueError, match="neither streaming"):
        by_aspect(loader={"epoch_size": 5})
    with pytest.raises(ValueError, match="outputs must"):
        AspectBuckets(outputs=["size"])
    with pytest.raises(ValueError, match="sizes must"):
        AspectBuckets(sizes=[512, 768])
