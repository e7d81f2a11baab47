"""Shards, padding and shuffles, as a pipeline sees them."""

import os

import pytest

from support.reading import file_pipeline, read_labels, write_numbered_files


@pytest.fixture(scope="module")
def ten(tmp_path_factory):
    return write_numbered_files(tmp_path_factory.mktemp("ten"), 10)


@pytest.fixture(scope="module")
def sixty(tmp_path_factory):
    return write_numbered_files(tmp_path_factory.mktemp("sixty"), 60)


@pytest.mark.parametrize(
    ("batch_size", "arguments", "stream"),
    [
        (2, {}, "01 23 45 67 89 01"),
        (2, {"shard_id": 2}, "67 89 01"),
        (2, {"stick_to_shard": True}, "01 20 12 01"),
        (2, {"pad_last_batch": True}, "01 22 34 55 67 89 01 22"),
        (2, {"pad_last_batch": True, "stick_to_shard": True}, "01 22 01 22"),
        (3, {"pad_last_batch": True}, "012 222 345 555 678 999"),
        (12, {}, "012345678901"),
    ],
)
def test_shards(ten, batch_size, arguments, stream):
    pipeline = file_pipeline(batch_size, num_shards=3, **ten, **arguments)
    batches = ["".join(map(str, read_labels(pipeline, 1))) for _ in stream.split()]
    assert " ".join(batches) == stream


def test_reader_meta(ten):
    arguments = {"num_shards": 3, "shard_id": 1, "pad_last_batch": True}
    pipeline = file_pipeline(5, shuffle_after_epoch=True, **ten, **arguments)
    assert pipeline.reader_meta("Reader") == {
        "epoch_size": 10,
        "epoch_size_padded": 12,
        "number_of_shards": 3,
        "shard_id": 1,
        "pad_last_batch": True,
        "stick_to_shard": True,
    }


@pytest.mark.parametrize("shuffle", ["random_shuffle", "shuffle_after_epoch"])
def test_ranks_with_their_own_seeds_share_out_each_epoch(sixty, shuffle):
    ranks = [
        file_pipeline(10, num_shards=3, shard_id=rank, seed=rank, **sixty, **{shuffle: True})
        for rank in range(3)
    ]
    epochs = [[label for rank in ranks for label in read_labels(rank, 2)] for _ in range(4)]
    assert all(sorted(epoch) == list(range(60)) for epoch in epochs)
    assert len({tuple(epoch) for epoch in epochs}) == len(epochs)
    assert max(epochs[0][:20]) >= 40, "a shard is drawn from all of the data"


def test_what_decides_a_shuffle(sixty):
    def order(batch_size=60, **arguments):
        return read_labels(file_pipeline(batch_size, **sixty, **arguments), 120 // batch_size)

    shuffled = order(random_shuffle=True)
    assert order(5, random_shuffle=True, threads=7, initial_fill=1) == shuffled
    assert order(random_shuffle=True, pipeline_seed=2) != shuffled
    assert order(random_shuffle=True, seed=5) == order(random_shuffle=True, seed=5, pipeline_seed=2)

    common = order(shuffle_after_epoch=True)
    assert order(shuffle_after_epoch=True, pipeline_seed=2, seed=3) == common
    assert order(shuffle_after_epoch=True, shuffle_after_epoch_seed=3) != common


def test_files_that_are_not_cached(tmp_path):
    arguments = write_numbered_files(tmp_path, 200)
    for path in tmp_path.iterdir():
        with path.open() as file:
            os.fdatasync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    (tmp_path / "199.jpg").unlink()
    pipeline = file_pipeline(50, **arguments)
    assert read_labels(pipeline, 3) == list(range(150)), "a bad file fails only in its turn"
    with pytest.raises(RuntimeError, match=r"199\.jpg"):
        pipeline.run()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"num_shards": 11}, r"num_shards \(11\) exceeds the number of samples \(10\)"),
        ({"num_shards": 0}, "num_shards"),
        ({"num_shards": 2, "shard_id": 2}, "shard_id"),
        ({"shard_id": -1}, "shard_id"),
        ({"shuffle_after_epoch": True, "random_shuffle": True}, "with random_shuffle"),
        ({"shuffle_after_epoch": True, "stick_to_shard": True}, "with stick_to_shard"),
    ],
)
def test_impossible_settings(ten, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        file_pipeline(**ten, **arguments)
