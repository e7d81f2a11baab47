"""Shards that are read in order, with no scan first."""

import os
import random
from collections import Counter

import pytest

from support.containers import FORMATS, build, next_labels, read_shards, write_numbered_shards

every_format = pytest.mark.parametrize("kind", FORMATS)


def stream(paths, epoch_size, batch_size=1, kind="recordio", settings=None, **arguments):
    arguments = {"streaming": True, "sampling": "shuffled", "epoch_size": epoch_size, **arguments}
    return build(lambda: read_shards(kind, paths, **arguments), batch_size, **(settings or {}))


@pytest.fixture
def shards(tmp_path):
    """120 samples."""
    return write_numbered_shards("recordio", tmp_path, [10] * 12)


@every_format
def test_a_sequential_stream_wraps_and_each_epoch_starts_anew(kind, tmp_path):
    pattern = write_numbered_shards(kind, tmp_path, [3, 0, 4])
    pipeline = stream(pattern, 9, 3, kind, sampling="sequential")
    assert next_labels(pipeline, 4) == [*range(7), 0, 1, 0, 1, 2]


@every_format
def test_each_epoch_is_a_new_permutation(kind, tmp_path):
    pattern = write_numbered_shards(kind, tmp_path, [9, 1, 0, 30] + [2] * 10)
    pipeline = stream(pattern, 60, 6, kind, shuffle_buffer=16)
    first, second = next_labels(pipeline, 10), next_labels(pipeline, 10)
    assert sorted(first) == sorted(second) == list(range(60))
    assert first != second


def test_no_sample_comes_again_before_all_have_come(shards):
    labels = next_labels(stream(shards, 360, 120, shuffle_buffer=50), 3)
    assert [len(set(labels[start : start + 120])) for start in (0, 120, 240)] == [120] * 3


def test_the_order_follows_the_seed_and_not_threads_or_batches(shards):
    def order(batch_size, threads, **arguments):
        settings = {"threads": threads, "prefetch_queue_depth": threads}
        pipeline = stream(shards, 120, batch_size, settings=settings, shuffle_buffer=7, **arguments)
        return next_labels(pipeline, 240 // batch_size)

    assert order(1, 1) == order(40, 4) != order(40, 4, sampling_seed=1)


@pytest.mark.parametrize(("count", "ranks"), [(12, 3), (4, 4), (1, 4), (2, 6), (5, 4), (6, 4)])
@pytest.mark.parametrize("sampling", ["sequential", "shuffled"])
def test_ranks_share_out_the_samples_whatever_the_number_of_shards(
    count, ranks, sampling, tmp_path
):
    pattern = write_numbered_shards("recordio", tmp_path, [12] * count)
    total = 12 * count
    labels = []
    for rank in range(ranks):
        place = {"num_shards": ranks, "shard_id": rank, "sampling": sampling}
        labels += next_labels(stream(pattern, total, total // ranks, **place))
    assert sorted(labels) == list(range(total))


@pytest.mark.parametrize(
    ("last_batch", "sizes"), [("even", [4, 2]), ("fill", [4, 4]), ("drop", [4]), ("exact", [4, 1])]
)
def test_epochs_end_as_last_batch_says(last_batch, sizes, shards):
    pipeline = stream(shards, 11, 4, num_shards=2, shard_id=1, last_batch=last_batch)
    assert [len(next_labels(pipeline)) for _ in range(3 * len(sizes))] == sizes * 3


def test_resampled_shards_come_with_replacement(shards):
    counts = Counter(next_labels(stream(shards, 1200, 1200, resample_shards=True)))
    assert len(counts) == 120
    assert max(counts.values()) - min(counts.values()) > 2


@pytest.mark.parametrize("resample_shards", [False, True])
def test_weights_are_shares_of_samples_whatever_the_shards_hold(resample_shards, tmp_path):
    small = write_numbered_shards("recordio", tmp_path / "small", [2] * 5)
    large = write_numbered_shards("recordio", tmp_path / "large", [200], first=10)
    arguments = {"path_weights": [3, 0, 1], "resample_shards": resample_shards}
    labels = next_labels(stream([small, "never read", large], 2000, 2000, **arguments))
    assert sum(label < 10 for label in labels) == pytest.approx(1500, abs=80)


def test_a_million_shards_are_not_looked_at_before_their_turn(shards):
    pipeline = stream([shards, "absent/{0..999999}"], 10**11, 20, sampling="sequential")
    assert next_labels(pipeline) == list(range(20))


@pytest.mark.parametrize("seed", range(12))
def test_a_resumed_stream_goes_on_with_the_next_batch(seed, tmp_path):
    rng = random.Random(seed)
    kind = FORMATS[seed % 3]
    patterns = [
        write_numbered_shards(kind, tmp_path / name, [rng.randint(3, 9) for _ in range(5)], first)
        for name, first in [("a", 0), ("b", 100)]
    ]
    ranks = rng.randint(1, 3)
    arguments = {
        "num_shards": ranks,
        "shard_id": rng.randrange(ranks),
        "shuffle_buffer": rng.choice([1, 5, 20]),
        "resample_shards": rng.random() < 0.3,
        "path_weights": rng.choice([None, [1, 2]]),
        "last_batch": rng.choice(["even", "fill", "drop", "exact"]),
    }
    expected = next_labels(stream(patterns, 101, 4, kind, **arguments), 48)
    labels, checkpoint = [], None
    for batches in rng.sample([1, 2, 6, 9, 13, 17], 6):
        settings = {"checkpoint": checkpoint, "threads": rng.randint(1, 3)}
        pipeline = stream(patterns, 101, 4, kind, settings, **arguments)
        labels += next_labels(pipeline, batches)
        checkpoint = pipeline.checkpoint()
        assert len(checkpoint) < 4000
    assert labels == expected


def test_resuming_does_not_read_the_epoch_again(tmp_path):
    pattern = write_numbered_shards("recordio", tmp_path, [300] * 3)
    pipeline = stream(pattern, 900, 100, sampling="sequential")
    next_labels(pipeline, 6)
    settings = {"checkpoint": pipeline.checkpoint()}
    (tmp_path / "00.shard").unlink()
    resumed = stream(pattern, 900, 100, settings=settings, sampling="sequential")
    assert next_labels(resumed) == list(range(600, 700))


def test_one_ranks_checkpoint_serves_the_others(shards):
    def rank(number, **settings):
        place = {"num_shards": 2, "shard_id": number}
        return stream(shards, 120, 5, settings=settings, shuffle_buffer=4, **place)

    first, second = rank(0), rank(1)
    assert not set(next_labels(first, 5)) & set(next_labels(second, 5))
    assert next_labels(rank(1, checkpoint=first.checkpoint()), 9) == next_labels(second, 9)


def test_the_number_of_ranks_may_change_only_between_epochs(shards):
    pipeline = stream(shards, 120, 30, num_shards=2)
    next_labels(pipeline)
    with pytest.raises(RuntimeError, match=r"num_shards=2, .*only at an epoch's start"):
        stream(shards, 120, 30, settings={"checkpoint": pipeline.checkpoint()})
    next_labels(pipeline)
    resumed = stream(shards, 120, 30, settings={"checkpoint": pipeline.checkpoint()})
    assert next_labels(resumed, 4) == next_labels(stream(shards, 120, 30), 8)[120:]


def test_a_checkpoint_of_other_shards_is_refused(shards):
    settings = {"checkpoint": stream(shards, 50).checkpoint()}
    with pytest.raises(RuntimeError, match="12 shards"):
        stream(shards.replace("11}", "10}"), 50, settings=settings)


@every_format
def test_a_damaged_shard_is_one_bad_sample(kind, tmp_path):
    pattern = write_numbered_shards(kind, tmp_path, [3, 3, 3])
    os.truncate(tmp_path / "00.shard", {"tar": 2570, "tfrecord": 80, "recordio": 60}[kind])
    (tmp_path / "01.shard").unlink()
    pipeline = stream(pattern, 6, 1, kind, sampling="sequential")
    assert next_labels(pipeline) == [0]
    for message in r"00\.shard at index \d+: .*cut short", r"01\.shard at index 0: cannot open":
        with pytest.raises(RuntimeError, match=message):
            pipeline.run()
    assert next_labels(pipeline, 3) == [6, 7, 8]


@pytest.mark.filterwarnings("ignore:.*shard")
@pytest.mark.parametrize("shuffle_buffer", [1, 50])
def test_a_bad_sample_is_replaced_the_same_way_each_time(shuffle_buffer, shards, tmp_path):
    os.truncate(tmp_path / "03.shard", 60)

    def run(threads):
        settings = {"on_error": "replace", "threads": threads}
        pipeline = stream(shards, 110, 10, settings=settings, shuffle_buffer=shuffle_buffer)
        return next_labels(pipeline, 33), [bad.source for bad in pipeline.bad_samples()]

    assert run(1) == run(3)
    assert run(1)[1] == [f"{tmp_path}/03.shard at index 0"]


def test_shards_with_no_samples_are_an_error(tmp_path):
    with pytest.raises(RuntimeError, match="have no sample for rank 0"):
        stream(write_numbered_shards("recordio", tmp_path, [0, 0]), 5).run()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sampling": "shards", "epoch_size": None}, "needs sampling="),
        ({"epoch_size": None}, "needs epoch_size"),
        ({"num_shards": 11}, "at least num_shards"),
        ({"indexes": "a.idx"}, "no index files"),
        ({"shuffle_block": 4}, "shuffle_block"),
        ({"sampling": "sequential", "resample_shards": True}, "for resample_shards"),
        ({"path_weights": [1, 2]}, "2 weights and 1 patterns"),
        ({"path_weights": [0]}, "all path_weights are 0"),
        ({"streaming": False, "path_weights": [1]}, "need streaming=True"),
    ],
)
def test_wrong_arguments_are_refused(arguments, message):
    with pytest.raises(RuntimeError, match=message):
        stream("a.rec", **{"epoch_size": 10, **arguments})
