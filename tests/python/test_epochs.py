"""How the iterators count, without any framework."""

import os

import numpy as np
import pytest

from headrace import fn
from headrace.plugin.base_iterator import LastBatchPolicy
from support.pipelines import (
    ListIterator,
    make_pipeline,
    numbered_batches,
    reader_pipeline,
    write_numbered_files,
)

FILL, DROP, PARTIAL = LastBatchPolicy


@pytest.fixture
def files(tmp_path):
    return write_numbered_files(tmp_path, 10)


def spell(batch):
    return "/".join("".join(map(str, part)) for part in batch)


def epoch(iterator):
    return " ".join(spell(batch) for batch in iterator)


def over_reader(files, batch_size=4, policy=FILL, auto_reset=False, **reader):
    pipeline = reader_pipeline(files, batch_size, **reader)
    return ListIterator(pipeline, -1, "files", auto_reset, last_batch_policy=policy)


@pytest.mark.parametrize("auto_reset", [False, True])
@pytest.mark.parametrize(
    ("policy", "padded", "first", "second"),
    [
        (FILL, True, "0123 4567 8999", "0123 4567 8999"),
        (FILL, False, "0123 4567 8901", "2345 6789"),
        (PARTIAL, True, "0123 4567 89", "0123 4567 89"),
        (PARTIAL, False, "0123 4567 89", "2345 6789 01"),
        (DROP, True, "0123 4567", "0123 4567"),
        (DROP, False, "0123 4567", "2345 6789"),
    ],
)
def test_policies(files, policy, padded, first, second, auto_reset):
    iterator = over_reader(files, 4, policy, auto_reset, pad_last_batch=padded)
    assert len(iterator) == len(first.split())
    assert epoch(iterator) == first
    assert epoch(iterator) == second


def test_drop_never_gives_a_batch_of_padding(files):
    iterator = over_reader(files, 3, DROP, num_shards=3, pad_last_batch=True)
    assert [epoch(iterator) for _ in range(4)] == ["012", "345", "678", "012"]


def test_partial_may_give_an_empty_batch(files):
    iterator = over_reader(files, 3, PARTIAL, num_shards=3, pad_last_batch=True)
    assert list(iterator) == [[[0, 1, 2]], [[]]]


def test_a_size_counts_the_samples_of_all_pipelines(files):
    pipelines = [reader_pipeline(files, 2, num_shards=2, shard_id=shard) for shard in range(2)]
    iterator = ListIterator(pipelines, size=5, last_batch_policy=PARTIAL)
    assert (len(iterator), epoch(iterator)) == (2, "01/56 2")


def test_a_loop_resumes_after_break_and_reset_only_warns(files):
    iterator = over_reader(files)
    assert spell(next(iterator)) == "0123"
    with pytest.warns(UserWarning, match="middle of an epoch"):
        iterator.reset()
    assert epoch(iterator) == "4567 8901"
    with pytest.raises(StopIteration):
        next(iterator)


def test_an_epoch_of_one_batch(files):
    iterator = over_reader(files[:3], 4, PARTIAL, pad_last_batch=True)
    assert [epoch(iterator) for _ in range(2)] == ["012", "012"]


def test_a_failed_batch_keeps_its_place_in_the_epoch(files):
    os.remove(files[5])
    iterator = over_reader(files, 4, PARTIAL, pad_last_batch=True)
    for _ in range(2):
        assert spell(next(iter(iterator))) == "0123"
        with pytest.raises(RuntimeError, match=r"5\.bin"):
            next(iterator)
        assert epoch(iterator) == "89"


def test_a_bad_file_in_a_dropped_batch_does_not_matter(files):
    os.remove(files[9])
    iterator = over_reader(files, 4, DROP, True, pad_last_batch=True)
    assert [epoch(iterator) for _ in range(2)] == ["0123 4567"] * 2


@pytest.mark.parametrize("auto_reset", [False, True])
@pytest.mark.parametrize("prepare", [False, True])
def test_an_external_source_ends_the_epoch(auto_reset, prepare):
    batches = [*numbered_batches(4), np.array([4])]
    pipeline = make_pipeline(lambda: fn.external_source(batches, cycle="raise"))
    iterator = ListIterator(pipeline, auto_reset=auto_reset, prepare_first_batch=prepare)
    assert [epoch(iterator) for _ in range(3)] == ["01 23 4"] * 3


def test_wrong_settings(files):
    def pipeline(batch_size=2):
        return reader_pipeline(files, batch_size)

    with pytest.raises(ValueError, match="reader_name takes the place"):
        ListIterator(pipeline(), size=4, reader_name="files")
    with pytest.raises(ValueError, match="same batch size"):
        ListIterator([pipeline(2), pipeline(3)], reader_name="files")
    with pytest.raises(ValueError, match="several pipelines"):
        ListIterator([pipeline(), pipeline()])
    with pytest.raises(RuntimeError, match="no batch"):
        over_reader(files, 11, DROP)
    with pytest.raises(RuntimeError, match="batches of 2"):
        ListIterator(make_pipeline(lambda: fn.external_source([np.array([1])])), size=4)
