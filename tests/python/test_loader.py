"""The loader's epochs, ranks and states, and what it does with a sample."""

import itertools
import json
import pickle

import numpy as np
import pytest

from headrace import Loader, fn, types
from headrace.loader import EvalPreset, TrainPreset, decode_image
from support.loading import crops, numbers, small_loader, write_pictures

COUNT = 23


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("pictures")
    write_pictures(root, COUNT, classes=3)
    return root


def test_presets(folder, device):
    def first(preset):
        return next(iter(Loader(folder, 2, preset=preset, framework="numpy", device=device)))

    images, labels = first(TrainPreset(8, dtype=types.FLOAT16, layout="HWC"))
    assert (images.shape, images.dtype) == ((2, 8, 8, 3), np.float16)
    assert (labels.shape, labels.dtype) == ((2,), np.int64)
    images, _ = first(EvalPreset(8, mean=[0], std=[1 / 255]))
    assert images[:, 0, 0, 0].tolist() == [0, 3]


@pytest.mark.parametrize("preset", ["train", "eval"])
def test_a_preset_is_one_line(folder, preset):
    images, _ = next(iter(Loader(folder, 2, preset=preset, device="cpu", framework="numpy")))
    assert (images.shape, images.dtype) == ((2, 3, 224, 224), np.float32)


def test_each_loop_gives_a_new_epoch(folder):
    loader = small_loader(folder)
    epochs = [list(loader) for _ in range(3)]
    assert (len(loader), loader.epoch) == (6, 3)
    for epoch in epochs:
        assert len(epoch) == 6
        assert sorted(numbers(epoch)) == list(range(COUNT))
        assert [label for _, each in epoch for label in each] == [n % 3 for n in numbers(epoch)]
    assert numbers(epochs[0]) != numbers(epochs[1])
    for epoch in (1, 1, 0, 2):
        loader.set_epoch(epoch)
        assert crops(loader) == crops(epochs[epoch])


@pytest.mark.parametrize("taken", [1, 6])
def test_a_loop_after_a_break_is_whole(folder, taken):
    unbroken, loader = small_loader(folder), small_loader(folder)
    list(unbroken)
    broken = iter(loader)
    list(itertools.islice(broken, taken))
    assert crops(loader) == crops(unbroken)
    with pytest.raises(RuntimeError, match="newer loop"):
        next(broken)


@pytest.mark.parametrize("size", [1, 2, 7, 12])
@pytest.mark.parametrize("ranks", [1, 3, 5])
def test_ranks(folder, size, ranks):
    files = sorted(folder.glob("*/*"), key=lambda path: path.name)[:size]

    def of_each_rank(**arguments):
        loaders = [
            small_loader(files, 2, rank=rank, world_size=ranks, **arguments)
            for rank in range(ranks)
        ]
        epochs = list(map(list, loaders))
        assert list(map(len, epochs)) == list(map(len, loaders))
        assert all(len(labels) > 0 for epoch in epochs for _, labels in epoch)
        return epochs

    training = of_each_rank()
    assert len(set(map(len, training))) == 1
    assert set(numbers(itertools.chain(*training))) == set(range(size))
    assert sorted(numbers(itertools.chain(*of_each_rank(train=False)))) == list(range(size))


def test_any_batch_size_gives_the_same_samples_and_crops(folder):
    def two_epochs(batch_size):
        loader = small_loader(folder, batch_size, seed=5)
        return crops(loader) + crops(loader)

    assert two_epochs(1) == two_epochs(5) == two_epochs(64)


@pytest.mark.parametrize("taken", [0, 2, 6])
@pytest.mark.parametrize("sets_epoch", [False, True])
def test_a_state_gives_the_rest_of_the_loop(folder, taken, sets_epoch):
    first = small_loader(folder)
    first.set_epoch(4)
    loop = iter(first)
    list(itertools.islice(loop, taken))
    second = small_loader(folder, num_threads=1, prefetch_queue_depth=5)
    second.load_state_dict(json.loads(json.dumps(first.state_dict())))
    if sets_epoch:
        second.set_epoch(4)
    assert crops(second) == crops(loop)
    second.load_state_dict(first.state_dict())
    assert crops(second) == crops(first) != []


def test_a_state_resumes_on_other_ranks(folder):
    before = [small_loader(folder, 2, rank=rank, world_size=2) for rank in range(2)]
    seen = [batch for loader in before for batch in itertools.islice(loader, 2)]
    for rank in range(3):
        loader = small_loader(folder, 4, rank=rank, world_size=3)
        loader.load_state_dict(before[0].state_dict())
        seen += loader
    assert sorted(crops(seen)) == sorted(crops(small_loader(folder)))


def test_wrong_states_are_refused(folder):
    state = small_loader(folder).state_dict()
    other = small_loader(folder, transform=lambda images: fn.resize(images, size=(4, 4)))
    with pytest.raises(RuntimeError, match="resize"):
        other.load_state_dict(state)
    other.load_state_dict(state, strict=False)
    with pytest.raises(RuntimeError, match="23 samples"):
        small_loader(list(folder.glob("0/*"))).load_state_dict(state, strict=False)
    with pytest.raises(ValueError, match="later Headrace"):
        other.load_state_dict({**state, "version": 2})
    with pytest.raises(ValueError, match="state_dict"):
        other.load_state_dict({"epoch": 1})


def test_a_copy_goes_on_from_the_same_place(folder):
    loader = small_loader(folder)
    loop = iter(loader)
    next(loop)
    assert crops(pickle.loads(pickle.dumps(loader))) == crops(loop)


def test_orders(folder):
    weights = [1, 1] + [0] * (COUNT - 2)
    assert set(numbers(small_loader(folder, sample_weights=weights))) == {0, 3}
    assert len(small_loader(folder, drop_last=True)) == 5
    assert len(small_loader(folder, epoch_size=8)) == 2
    assert numbers(small_loader(folder, seed=1)) != numbers(small_loader(folder, seed=2))


def test_process_sees_the_whole_sample(folder, device):
    def process(sample):
        files, labels = sample
        return {"image": decode_image(files), "twice": labels * 2}

    arguments = {"transform": None, "process": process, "device": device, "train": False}
    with pytest.raises(RuntimeError, match=r"ragged=\['image'\]"):
        list(small_loader(folder, COUNT, **arguments))
    (batch,) = small_loader(folder, COUNT, ragged=["image"], **arguments)
    assert [len(image) for image in batch["image"]] == (12 + batch["twice"] // 2).tolist()


def test_bad_files(tmp_path):
    paths = write_pictures(tmp_path, 12)
    paths[5].write_bytes(b"no picture")
    loop = iter(small_loader(tmp_path, train=False))
    next(loop)
    with pytest.raises(RuntimeError, match=paths[5].name):
        next(loop)
    assert numbers(loop) == [8, 9, 10, 11]

    loader = small_loader(tmp_path, on_error="replace")
    with pytest.warns(UserWarning, match=paths[5].name):
        seen = numbers(loader)
    assert (len(seen), set(seen)) == (12, set(range(12)) - {5})
    assert [bad.source for bad in loader.bad_samples()] == [str(paths[5])]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"preset": "trian", "transform": None}, "did you mean 'train'"),
        ({"preset": "train"}, "a preset is a transform"),
        ({"train": False, "drop_last": True}, "drop_last"),
        ({"rank": 1}, "both rank and world_size"),
        ({"rank": 2, "world_size": 2}, "2 of 2"),
        ({"framework": "pytorch"}, "did you mean 'torch'"),
        ({"device": "tpu"}, "device must be"),
        ({"batch_size": 0}, "batch_size"),
        ({"reader_options": {"shard_id": 1}}, "its own shards"),
        ({"seed": -1}, "seed"),
        ({"ragged": ["boxes"]}, "boxes"),
    ],
)
def test_mistakes(folder, arguments, message):
    with pytest.raises(ValueError, match=message):
        len(small_loader(folder, **arguments))
