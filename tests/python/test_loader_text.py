"""Text and metadata beside images, and the hook that sees them."""

import collections
import json
import math

import numpy as np
import pytest

from headrace.loader import Manifest, Mixture, SideFiles, WebDataset
from support.containers import write_tar
from support.loading import Items, numbers, picture, small_loader

COUNT = 20
MEMBERS = {"image": "png", "text": "txt", "score": "json:scores.clip", "meta": "json"}
CAPTION = 'a "café", 2;\nby night'


def members_of(number):
    return {
        f"{number:03}.png": picture(number),
        f"{number:03}.txt": f"picture {number} ☃\r\n".encode(["utf-8-sig", "utf-16"][number % 2]),
        f"{number:03}.json": json.dumps({"scores": {"clip": number}}).encode("utf-8-sig"),
    }


@pytest.fixture
def folder(tmp_path):
    members = {name: data for n in range(COUNT) for name, data in members_of(n).items()}
    (tmp_path / "in").mkdir()
    for name, data in members.items():
        (tmp_path / "in" / name).write_bytes(data)
    write_tar(tmp_path / "all.tar", members.items())
    return tmp_path


@pytest.fixture
def shards(folder):
    return WebDataset(folder / "all.tar", MEMBERS)


def column(batches, key):
    return [value for batch in batches for value in batch[key]]


@pytest.mark.parametrize("kind, name", [(WebDataset, "all.tar"), (SideFiles, "")])
def test_members(folder, device, kind, name):
    batches = list(small_loader(kind(folder / name, MEMBERS), device=device))
    order = numbers(batches)
    assert sorted(order) == list(range(COUNT))
    assert column(batches, "text") == [f"picture {n} ☃" for n in order]
    assert column(batches, "score") == order
    assert column(batches, "meta") == [{"scores": {"clip": n}} for n in order]


@pytest.mark.filterwarnings("ignore:replaced the bad sample")
def test_bad_side_files(folder):
    (folder / "in/001.txt").unlink()
    (folder / "in/002.txt").write_bytes("café".encode("cp1252"))
    (folder / "in/003.json").write_text("{}")
    (folder / "in/004.json").write_text("{")
    loader = small_loader(SideFiles(folder, MEMBERS), on_error="replace")
    assert not {1, 2, 3, 4} & set(numbers(loader))
    reasons = {bad.source.rpartition("/")[2]: bad.reason for bad in loader.bad_samples()}
    assert sorted(reasons) == ["001.txt", "002.txt", "003.json", "004.json"]
    assert "not UTF-8" in reasons["002.txt"]
    assert "no field 'scores.clip'" in reasons["003.json"]


def test_side_files_in_another_encoding(tmp_path):
    (tmp_path / "a.b.PNG").write_bytes(picture(0))
    (tmp_path / "a.b.txt").write_bytes("café\r\n".encode("cp1252"))
    assert column(small_loader(SideFiles(tmp_path, encoding="cp1252")), 1) == ["café"]


def csv_text(delimiter=",", point=".", end="\n"):
    quoted = '"' + CAPTION.replace('"', '""') + '"'
    rows = [
        ["image", "caption", "id", "width", "score"],
        ["in/000.png", quoted, "007", "16", f"0{point}5"],
        ["", "", "", "", ""],
        ["in\\001.png", "NA", "12", "17", ""],
    ]
    return "".join(delimiter.join(row) + end for row in rows)


ROWS = [
    {"image": "in/000.png", "caption": CAPTION, "id": "007", "width": 16, "score": 0.5},
    {"image": "in/001.png", "caption": "NA", "id": "12", "width": 17},
]
MANIFESTS = {
    "plain.csv": csv_text().encode(),
    "excel.csv": csv_text(end="\r\n").encode("utf-8-sig"),
    "german.csv": csv_text(";", ",").encode(),
    "typed.csv": csv_text(", ").encode(),
    "stated.csv": ("sep=|\r\n" + csv_text("|")).encode(),
    "unicode.txt": csv_text("\t", end="\r\n").encode("utf-16"),
    "notepad.jsonl": "\r\n\r\n".join(map(json.dumps, ROWS)).encode("utf-16"),
    "array.json": json.dumps(ROWS, indent=1).encode("utf-8-sig"),
}


@pytest.mark.parametrize("name", MANIFESTS)
def test_manifests(folder, name):
    (folder / name).write_bytes(MANIFESTS[name])
    (batch,) = small_loader(Manifest(folder / name), train=False)
    assert numbers([batch]) == [0, 1]
    assert (batch["caption"], batch["id"]) == ([CAPTION, "NA"], ["007", "12"])
    assert (batch["width"].dtype, batch["width"].tolist()) == (np.int64, [16, 17])
    np.testing.assert_array_equal(batch["score"], np.float32([0.5, math.nan]), strict=True)


@pytest.mark.parametrize(
    ("number", "dtype"), [(2**24, np.float32), (2**24 + 1, np.float64), (-(2**53) - 1, None)]
)
def test_integers_beside_a_gap_are_not_rounded(folder, number, dtype):
    (folder / "list.csv").write_text(f"image,id\nin/000.png,{number}\nin/001.png,\n")
    (batch,) = small_loader(Manifest(folder / "list.csv"), train=False)
    assert int(batch["id"][0]) == number
    assert getattr(batch["id"], "dtype", None) == dtype


def test_wrong_manifests(folder):
    path = folder / "list.csv"
    path.write_bytes(csv_text().encode("cp1252"))
    with pytest.raises(ValueError, match="give its encoding"):
        len(small_loader(Manifest(path)))
    assert CAPTION in column(small_loader(Manifest(path, encoding="cp1252")), "caption")
    path.write_text('image,caption\nin/000.png,"open\nin/001.png,b\n')
    with pytest.raises(ValueError, match="line 3"):
        len(small_loader(Manifest(path)))
    path.write_text("image,caption\nin/000.png,a\nin/001.png,one,too many\n")
    with pytest.raises(RuntimeError, match=r"row 1.*3 cells"):
        list(small_loader(Manifest(path)))
    with pytest.raises(ValueError, match="no column 'text'"):
        len(small_loader(Manifest(path, columns=["image", "text"])))


@pytest.mark.parametrize("first", ["My photos", "My photos,", "in/002.png,a"])
def test_a_csv_file_needs_a_heading(folder, first):
    (folder / "list.csv").write_text(f"{first}\nin/000.png,b\nin/001.png,c\n")
    with pytest.raises(ValueError, match="first row must name"):
        len(small_loader(Manifest(folder / "list.csv")))


def test_a_doubtful_number_is_not_guessed(folder):
    rows = [f"in/000.png;{cell}" for cell in ("0,5", "2", "1.640")]
    (folder / "list.csv").write_text("\n".join(["image;score", *rows]))
    with pytest.warns(Warning, match="'1.640' is no plain number"):
        (batch,) = small_loader(Manifest(folder / "list.csv"), train=False)
    assert batch["score"] == ["0,5", "2", "1.640"]


@pytest.mark.filterwarnings("error")
def test_text_among_json_numbers_is_pointed_out(folder):
    scores = [0.5, "n/a", 2]
    path = folder / "list.json"
    path.write_text(json.dumps([{"image": "in/000.png", "score": score} for score in scores]))
    with pytest.warns(Warning, match="'n/a' is no plain number"):
        len(small_loader(Manifest(path)))
    (batch,) = small_loader(Manifest(path, text=["score"]), train=False)
    assert batch["score"] == scores


def test_text_files_mix_with_other_text(folder):
    items = Items(4, lambda n: (picture(n), f"picture {n} ☃"))
    batches = list(small_loader(Mixture([SideFiles(folder), items], [1, 1])))
    assert column(batches, 1) == [f"picture {n} ☃" for n in numbers(batches)]


def tokenise(sample, rng):
    if sample["score"] % 5 == 0:
        return None
    tokens = [sample["score"], sample["image"].height, rng.randrange(1000)]
    return {"tokens": tokens, "text": sample["text"].upper()}


def test_a_hook_makes_fields_and_rejects(shards, device):
    loader = small_loader(shards, 8, hook=tokenise, device=device)
    batches = list(loader)
    order = numbers(batches)
    assert len(order) == COUNT
    assert set(order) == {n for n in range(COUNT) if n % 5}
    assert [row[:2].tolist() for row in column(batches, "tokens")] == [
        [n, 12 + n % 3] for n in order
    ]
    assert column(batches, "text") == [f"PICTURE {n} ☃" for n in order]
    assert column(batches, "score") == order
    assert loader.bad_samples() == []


def test_a_hook_is_seeded(shards):
    def draws(loader):
        return [int(row[2]) for row in column(loader, "tokens")]

    loader = small_loader(shards, 8, hook=tokenise)
    first, state, second = draws(loader), loader.state_dict(), draws(loader)
    other = small_loader(shards, 3, hook=tokenise, num_threads=1)
    assert draws(other) == first != second
    other.load_state_dict(state)
    assert draws(other) == second != draws(small_loader(shards, 8, hook=tokenise, seed=1))


@pytest.mark.parametrize("share", [0.2, 0.9])
def test_a_hook_is_asked_once_for_each_sample(folder, share):
    asked = collections.Counter()

    def hook(sample, rng):
        draw = rng.random()
        asked[draw] += 1
        return draw > share

    loader = small_loader(WebDataset(folder / "all.tar", ["png", "txt"]), 16, hook=hook)
    batches = [*loader, *loader]
    assert column(batches, 1) == [f"picture {n} ☃" for n in numbers(batches)]
    assert set(asked.copy().values()) == {1}


def test_samples_that_stay_are_not_read_again(folder):
    def hook(sample, rng):
        if sample[1] != "picture 0 ☃":
            return True
        (folder / "in/001.txt").write_text("changed")
        return False

    loader = small_loader(SideFiles(folder), hook=hook, train=False, prefetch_queue_depth=1)
    assert next(iter(loader))[1][1] == "picture 1 ☃"


def test_a_rejected_sample_is_not_decoded():
    items = Items(8, lambda n: (picture(n)[: 60 if n % 2 else None], n))
    assert set(numbers(small_loader(items, hook=lambda sample, _: sample[1] % 2 == 0))) == {
        0, 2, 4, 6,
    }  # fmt: skip


def test_wrong_hooks(folder):
    def run(hook):
        return list(small_loader(SideFiles(folder), hook=hook))

    with pytest.raises(RuntimeError, match="the hook rejects nearly everything"):
        run(lambda sample, rng: None)
    with pytest.raises(RuntimeError, match=r"png.*the hook raised ZeroDivisionError"):
        run(lambda sample, rng: 1 / 0)
    with pytest.raises(TypeError, match="a hook returns a dict"):
        run(lambda sample, rng: sample)
    with pytest.raises(RuntimeError, match=r"ragged=\['tokens'\]"):
        run(lambda sample, rng: {"tokens": [1] * sample[0].height})


def test_ragged_tokens(shards):
    def hook(sample, rng):
        return {"tokens": list(range(sample["score"]))}

    batches = list(small_loader(shards, hook=hook, ragged=["tokens"]))
    assert [len(tokens) for tokens in column(batches, "tokens")] == numbers(batches)
