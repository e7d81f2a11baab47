"""Each kind of source that a loader takes."""

import collections
import itertools

import numpy as np
import pytest
from PIL import Image

from headrace import fn
from headrace.loader import Mixture, Records
from support.loading import Items, crops, numbers, picture, small_loader, write_pictures

pytestmark = pytest.mark.filterwarnings("ignore:replaced the bad sample")
ALL = list(range(10))


@pytest.fixture
def paths(tmp_path):
    return write_pictures(tmp_path, 10)


def test_lists(paths, tmp_path):
    pairs = [(path, 7 * number) for number, path in enumerate(paths)]
    listed = tmp_path / "list.csv"
    listed.write_text("".join(f"{path},{label}\r\n" for path, label in pairs), "utf-8-sig")
    for source in (pairs, listed):
        ((_, labels),) = batches = list(small_loader(source, 10, train=False))
        assert (numbers(batches), labels.tolist()) == (ALL, [7 * number for number in ALL])
    for source in (paths, tmp_path / "*" / "*.png"):
        assert numbers(small_loader(source, train=False)) == ALL
    files, _ = next(iter(small_loader(paths, transform=None, train=False)))
    assert files[1].tobytes() == picture(1)


def test_a_function(paths):
    def read(**arguments):
        files, labels = fn.readers.file(files=paths, **arguments)
        return {"image": files, "label": labels}

    assert numbers(small_loader(read, train=False, rank=1, world_size=2)) == ALL[1::2]
    with pytest.raises(ValueError, match="pass its keywords on"):
        len(small_loader(lambda **_: fn.readers.file(files=paths)))


def test_the_fields_of_a_data_set(paths, device):
    def item(n):
        return {
            "caption": f"{n}.jpg" if n else "007",
            "image": [paths[n], picture(n), {"bytes": None, "path": str(paths[n])}][n % 3],
            "label": n,
            "score": n / 2 if n else 0,
            "point": np.int16([n, n]),
            "boxes": [[n, 0.5]] * (n % 3),
            "extra": {"n": n} if n else None,
        }

    for batch in small_loader(Items(10, item), device=device):
        found = numbers([batch])
        assert list(batch) == list(item(0))
        assert (batch["label"].dtype, batch["label"].tolist()) == (np.int64, found)
        assert (batch["score"].dtype, batch["point"].dtype) == (np.float32, np.int16)
        assert [boxes.shape for boxes in batch["boxes"]] == [(n % 3, 2) for n in found]
        for key in list(batch)[2:]:
            given = [value.tolist() if hasattr(value, "dtype") else value for value in batch[key]]
            np.testing.assert_equal(given, [item(n)[key] for n in found])
        assert batch["caption"] == [item(n)["caption"] for n in found]


def test_which_text_is_a_path(paths, tmp_path):
    assert numbers(small_loader(Items(10, lambda n: (str(paths[n]), "a")), train=False)) == ALL
    bare = [path.rename(path.with_suffix("")) for path in paths]
    dataset = Items(10, lambda n: {"image": str(bare[n])})
    with pytest.raises(ValueError, match="files="):
        len(small_loader(dataset))
    assert numbers(small_loader(Records(dataset, files="image"), train=False)) == ALL


def faulty(n):
    if n == 3:
        raise KeyError("no such row")
    return {7: "missing.png", 11: b"damaged"}.get(n) or picture(n), 1.5 if n == 14 else n, f"#{n}"


def test_a_data_sets_bad_samples_are_replaced_whole_and_resume():
    def loader(**arguments):
        return small_loader(Items(64, faulty), on_error="replace", **arguments)

    first = loader()
    batches = list(first)
    for batch in batches:
        assert batch[1].tolist() == numbers([batch])
        assert batch[2] == [f"#{n}" for n in batch[1]]
    assert (len(numbers(batches)), set(numbers(batches))) == (64, set(range(64)) - {3, 7, 11, 14})
    reasons = dict(first.bad_samples())
    assert len(reasons) == 4
    assert "KeyError: 'no such row'" in reasons["Items, item 3"]
    assert "No such file" in reasons["missing.png"]
    assert "decoders.image" in reasons["Items, item 11"]
    assert "field 1: ValueError: expected int64" in reasons["Items, item 14"]

    loop = iter(first)
    next(loop)
    second = loader(batch_size=7, num_threads=1)
    second.load_state_dict(first.state_dict())
    assert crops(second) == crops(loop)


def test_a_damaged_first_item_hides_no_field():
    loader = small_loader(Items(8, lambda n: (picture(n), n) if n else None), on_error="replace")
    assert {label for _, labels in loader for label in labels} == set(range(1, 8))


def test_an_outage_is_an_error_and_loses_nothing():
    is_down = True

    def item(n):
        if n == 5 and is_down:
            raise ConnectionResetError("the server is gone")
        return picture(n), n

    loader = small_loader(Items(32, item), train=False, on_error="replace")
    loop = iter(loader)
    next(loop)
    with pytest.raises(RuntimeError, match="the server is gone"):
        next(loop)
    is_down = False
    assert (numbers(loop), loader.bad_samples()) == (list(range(4, 32)), [])


def test_a_state_knows_its_data_set_wherever_the_files_lie(paths, tmp_path):
    def loader(files):
        return small_loader(Items(10, lambda n: (files[n], n)))

    state = loader(paths).state_dict()
    loader(write_pictures(tmp_path / "moved", 10)).load_state_dict(state)
    with pytest.raises(RuntimeError, match="fingerprint"):
        loader(paths[::-1]).load_state_dict(state)


def test_balanced_sampling_of_a_data_set():
    dataset = Items(20, lambda n: (picture(n), n))
    dataset.targets = [0] * 19 + [1]
    assert numbers(small_loader(dataset, sampling="balanced")).count(19) == 10


def test_a_mixture(paths):
    def loader():
        extra = Items(
            30, lambda n: {"image": picture(100 + n), "label": 100 + n if n != 2 else "x"}
        )
        mixture = Mixture([paths, extra], weights=[3, 1])
        return small_loader(mixture, epoch_size=120, on_error="replace")

    first = loader()
    batches = list(first)
    assert [label for _, labels in batches for label in labels] == numbers(batches)
    counts = collections.Counter(numbers(batches))
    assert [counts[number] for number in ALL] == [9] * 10
    assert [bad.source for bad in first.bad_samples()] == ["Items, item 2"]
    loop = iter(first)
    list(itertools.islice(loop, 3))
    second = loader()
    second.load_state_dict(first.state_dict())
    assert crops(second) == crops(loop)


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("no/such/folder", FileNotFoundError, "no/such/folder"),
        ([], ValueError, "empty"),
        (iter([1]), TypeError, "list_iterator"),
        ({"train": [], "test": []}, TypeError, "choose one of its parts"),
        (Items(0, picture), ValueError, "empty"),
        (Items(3, lambda n: n / 0), ZeroDivisionError, "zero"),
        (Items(3, lambda n: (Image.new("L", (1, 1)), n)), TypeError, "dataset.samples"),
        (Items(3, lambda n: (b"x", *range(40))), ValueError, "choose among"),
        (Mixture([Mixture([], [])], [1]), ValueError, "cannot hold another"),
        (Mixture([[(b"x", "a")], [(b"x", 1)]], [1, 1]), ValueError, "only some"),
        (Mixture([[(b"x", 1, 1)], [(b"x", 1)]], [1, 1]), ValueError, "different fields"),
    ],
)
def test_mistakes(source, error, message):
    with pytest.raises(error, match=message):
        len(small_loader(source))
