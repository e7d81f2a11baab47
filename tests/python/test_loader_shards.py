"""Tar and TFRecord shards as a loader's source."""

import pytest

from headrace.loader import WebDataset
from support.containers import example, write_tar, write_tfrecord
from support.loading import crops, numbers, picture, small_loader

pytestmark = pytest.mark.filterwarnings("ignore:replaced the bad sample")
ALL = list(range(10))


def write_shards(folder, members):
    for shard in range(2):
        samples = range(5 * shard, 5 * shard + 5)
        named = [(f"{n}.{ending}", data) for n in samples for ending, data in members(n).items()]
        write_tar(folder / f"part-{shard}.tar", named)


def test_tar_shards(tmp_path):
    def members(n):
        return {"png": picture(n), "cls": b"%d\n" % n, "txt": "é".encode() * n, "json": b"[%d]" % n}

    write_shards(tmp_path, members)
    pattern = tmp_path / "part-{0..1}.tar"
    for source in (pattern, tmp_path / "*.tar", tmp_path, sorted(tmp_path.iterdir())):
        (batch,) = small_loader(source, 10, train=False)
        assert numbers([batch]) == batch[1].tolist() == ALL
    named = WebDataset(pattern, {"image": "jpg;png", "text": "txt", "meta": "json"})
    (batch,) = small_loader(named, 10)
    assert batch["text"] == ["é" * n for n in numbers([batch])]
    assert batch["meta"] == [[n] for n in numbers([batch])]


@pytest.mark.parametrize(
    ("ending", "contents"),
    [("cls", b"cat"), ("cls", b"1 2"), ("cls", b"9" * 30), ("txt", b"\xff"), ("json", b"{")],
)
def test_a_damaged_member_is_a_bad_sample(tmp_path, ending, contents):
    write_shards(tmp_path, lambda n: {"png": picture(n), ending: contents if n == 6 else b"1"})
    loader = small_loader(WebDataset(tmp_path, ["png", ending]), on_error="replace")
    assert set(numbers(loader)) == set(ALL) - {6}
    (bad,) = loader.bad_samples()
    assert "part-1.tar" in bad.source


def test_a_stream_of_shards_resumes(tmp_path):
    write_shards(tmp_path, lambda n: {"PNG": picture(n), "cls": b"%d" % n})
    first, second = (
        small_loader(tmp_path, epoch_size=10, reader_options={"streaming": True}) for _ in range(2)
    )
    assert (len(first), sorted(numbers(first))) == (3, ALL)
    loop = iter(first)
    next(loop)
    second.load_state_dict(first.state_dict())
    assert crops(second) == crops(loop)


@pytest.mark.parametrize("name", ["train-{}.tfrecord", "train-{}-of-00002"])
def test_tfrecord_shards(tmp_path, name):
    def record(n):
        label = {} if n == 6 else {"image/class/label": [n]}
        return example(**{"image/encoded": picture(n), **label})

    for shard in range(2):
        write_tfrecord(tmp_path / name.format(shard), [record(5 * shard + n) for n in range(5)])
        (tmp_path / f"{name.format(shard)}.idx").touch()
    for source in (tmp_path, tmp_path / name.format("*"), tmp_path / name.format("{0..1}")):
        (batch,) = small_loader(source, 10, on_error="replace")
        assert numbers([batch]) == batch[1].tolist()
        assert set(batch[1]) == set(ALL) - {6}
