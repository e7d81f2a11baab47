"""readers.file against DALI's."""

import itertools

import pytest

from support.reading import (
    file_pipeline,
    read_epoch,
    read_labels,
    write_files,
    write_numbered_files,
)

dali = pytest.importorskip("nvidia.dali")


@pytest.mark.parametrize("stick", [False, True])
@pytest.mark.parametrize("pad", [False, True])
@pytest.mark.parametrize(
    ("size", "shards", "batch_size"), [(10, 3, 2), (10, 3, 3), (7, 1, 4), (5, 5, 2), (3, 2, 8)]
)
def test_order_and_meta(tmp_path, size, shards, batch_size, stick, pad):
    arguments = write_numbered_files(tmp_path, size)
    arguments.update(num_shards=shards, stick_to_shard=stick, pad_last_batch=pad)
    for shard in range(shards):
        ours = file_pipeline(batch_size, shard_id=shard, **arguments)
        theirs = file_pipeline(batch_size, shard_id=shard, library=dali, **arguments)
        assert ours.reader_meta("Reader") == theirs.reader_meta("Reader")
        assert read_labels(ours, 15) == read_labels(theirs, 15)


@pytest.mark.parametrize("shuffle", ["random_shuffle", "shuffle_after_epoch"])
def test_shuffles_repeat_samples_in_the_same_places(tmp_path, shuffle):
    arguments = {**write_numbered_files(tmp_path, 10), shuffle: True}
    arguments.update(num_shards=3, shard_id=1, pad_last_batch=True)
    ours, theirs = file_pipeline(3, **arguments), file_pipeline(3, library=dali, **arguments)
    assert ours.reader_meta("Reader") == theirs.reader_meta("Reader")
    for _ in range(5):
        mine, other = read_labels(ours, 2), read_labels(theirs, 2)
        assert list(map(mine.index, mine)) == list(map(other.index, other))


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"file_filters": ["*.txt", "?.P*"]},
        {"file_filters": ["*.jpg"], "case_sensitive_filter": True},
        {"dir_filters": ["b", "[0-9]*"]},
        {"dir_filters": ["b", "[0-9]*"], "case_sensitive_filter": True},
    ],
)
def test_folders(tmp_path, arguments):
    files = ["10.jpg", "9.JPG", "a.png", "B.wav", "é.tiff", "notes.txt"]
    folders = ["10", "9", "B", "b", "b c", "b-c", "猫"]
    write_files(tmp_path, *map("/".join, itertools.product(folders, files)))
    (tmp_path / "a").mkdir()
    (tmp_path / "link").symlink_to("9")
    arguments = {"file_root": str(tmp_path), **arguments}
    assert read_epoch(**arguments) == read_epoch(library=dali, **arguments)


def test_lists(tmp_path):
    write_files(tmp_path, "a 1.jpg", "b,2.jpg", "sub/c")
    listing = tmp_path / "list.txt"
    listing.write_bytes(f"sub/c 5\r\n\na 1.jpg\t007\n{tmp_path}/b,2.jpg   2 ".encode())
    assert read_epoch(file_list=str(listing)) == read_epoch(file_list=str(listing), library=dali)
