"""The orders that `sampling` gives, buckets, and mixtures of sets."""

from collections import Counter

import numpy as np
import pytest

import headrace
from headrace import fn
from support.reading import file_pipeline, next_samples, read_labels, write_numbered_files


def batches(pipeline, count):
    return [[label for _, label in next_samples(pipeline)] for _ in range(count)]


@pytest.mark.parametrize(
    ("last_batch", "first", "second"),
    [
        ("even", [[0, 2, 4], [6]], [[1, 3, 5], [0]]),
        ("fill", [[0, 2, 4], [6, 1, 3]], [[1, 3, 5], [0, 2, 4]]),
        ("drop", [[0, 2, 4], [0, 2, 4]], [[1, 3, 5], [1, 3, 5]]),
        ("exact", [[0, 2, 4], [6]], [[1, 3, 5], [1, 3, 5]]),
    ],
)
def test_how_an_epoch_ends(tmp_path, last_batch, first, second):
    files = write_numbered_files(tmp_path, 7)
    order = {"sampling": "sequential", "last_batch": last_batch, "num_shards": 2}
    assert batches(file_pipeline(3, shard_id=0, **files, **order), 2) == first
    assert batches(file_pipeline(3, shard_id=1, **files, **order), 2) == second


def test_repeats_follow_each_other_across_ranks(tmp_path):
    files = write_numbered_files(tmp_path, 6)
    order = {"sampling": "sequential", "repeats": 3, "num_shards": 2, **files}
    assert batches(file_pipeline(3, shard_id=0, **order), 2) == [[0, 0, 1], [2, 2, 3]]
    assert batches(file_pipeline(3, shard_id=1, **order), 2) == [[0, 1, 1], [2, 3, 3]]
    shuffled = np.ravel(batches(file_pipeline(6, sampling="shuffled", repeats=2, **files), 2))
    assert sorted(shuffled[::2]) == list(range(6))
    assert list(shuffled[::2]) == list(shuffled[1::2])
    with pytest.raises(RuntimeError, match="repeats does not go with"):
        batches(file_pipeline(6, repeats=2, **files), 1)


def test_a_shuffle_is_new_each_epoch_and_follows_its_own_seed(tmp_path):
    files = write_numbered_files(tmp_path, 30)

    def epochs(**arguments):
        return batches(file_pipeline(30, sampling="shuffled", **files, **arguments), 2)

    first, second = epochs()
    assert sorted(first) == sorted(second) == list(range(30))
    assert first != second
    assert epochs(pipeline_seed=2) == [first, second]
    assert epochs(sampling_seed=1)[0] not in (first, second)


def test_short_epochs_go_on_through_the_data(tmp_path):
    files = write_numbered_files(tmp_path, 12)
    pipeline = file_pipeline(3, sampling="shuffled", epoch_size=4, **files)
    read = batches(pipeline, 6)
    assert [len(batch) for batch in read] == [3, 1] * 3
    assert sorted(label for batch in read for label in batch) == list(range(12))


def test_draws_are_the_same_at_any_batch_size_and_number_of_ranks(tmp_path):
    files = write_numbered_files(tmp_path, 12)

    def second_epoch(batch_size, ranks):
        draws = {}
        for rank in range(ranks):
            with headrace.Pipeline(batch_size, 2, None, seed=3) as pipeline:
                _, label = fn.readers.file(
                    sampling="shuffled",
                    last_batch="exact",
                    num_shards=ranks,
                    shard_id=rank,
                    **files,
                )
                pipeline.set_outputs(label, fn.random.uniform())
            pipeline.seek_epoch(1)
            for _ in range(pipeline.progress().steps_left):
                labels, numbers = (output.as_array().ravel() for output in pipeline.run())
                draws.update(zip(labels.tolist(), numbers.tolist()))
        return draws

    assert len(set(second_epoch(12, 1).values())) == 12
    assert second_epoch(12, 1) == second_epoch(5, 1) == second_epoch(2, 5)


def test_weighted_draws(tmp_path):
    files = write_numbered_files(tmp_path, 5)
    weights = [0, 1, 6, 3, 0]
    pipeline = file_pipeline(
        500, sampling="weighted", sample_weights=weights, epoch_size=4000, **files
    )
    counts = np.bincount(read_labels(pipeline, 8), minlength=5)
    assert counts[0] == counts[4] == 0
    np.testing.assert_allclose(counts / 4000, np.divide(weights, 10), atol=0.03)


def test_balanced_draws_give_each_class_and_each_of_its_files_their_turn(tmp_path):
    files = write_numbered_files(tmp_path, 9)
    labels = [7, -1, 7, 7, 3, 7, 7, 3, 7]
    pipeline = file_pipeline(18, sampling="balanced", labels=labels, epoch_size=18, **files)
    counts = Counter(name for name, _ in next_samples(pipeline))
    assert [counts[name] for name in files["files"]] == [1, 6, 1, 1, 3, 1, 1, 3, 1]


def test_buckets_keep_to_their_boundaries_and_the_budget(tmp_path):
    files = write_numbered_files(tmp_path, 12)
    lengths = [1, 9, 2, 10, 2, 5, 1, 4, 8, 1, 2, 3]
    pipeline = file_pipeline(
        4,
        sampling="sequential",
        bucket_by=lengths,
        bucket_boundaries=[2, 5],
        batch_budget=20,
        **files,
    )
    assert batches(pipeline, 6) == [[0, 2, 4, 6], [9, 10], [5, 7, 11], [1, 3], [8], [0, 2, 4, 6]]
    assert pipeline.epoch_size("Reader") == 12


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sampling": "shuffled", "random_shuffle": True}, "random_shuffle does not go with"),
        ({"last_batch": "drop"}, 'last_batch does not go with sampling="shards"'),
        ({"sampling": "shuffled", "sample_weights": [1, 1, 1]}, "sample_weights does not go"),
        ({"sampling": "weighted"}, "one value for each sample, but has 0 for 3"),
        ({"sampling": "weighted", "sample_weights": [0, 0, 0]}, "all zero"),
        ({"sampling": "shuffled", "last_batch": "drop", "num_shards": 2}, "leaves no step"),
        ({"sampling": "shuffled", "shuffle_buffer": 8}, "needs shuffle_block"),
        ({"sampling": "shuffled", "batch_budget": 8}, "give bucket_by"),
        ({"bucket_by": [1, 2, 3]}, "bucketing does not go with"),
        (
            {"sampling": "shuffled", "bucket_by": [1, 9, 3], "batch_budget": 8},
            "sample 1 has the length 9",
        ),
    ],
)
def test_wrong_arguments(tmp_path, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        file_pipeline(2, **write_numbered_files(tmp_path, 3), **arguments)


def test_readers_must_agree_on_their_epochs(tmp_path):
    files = write_numbered_files(tmp_path, 3)
    with headrace.Pipeline(1, 1, None) as pipeline:
        pipeline.set_outputs(
            fn.readers.file(name="first", **files)[1],
            fn.readers.file(sampling="shuffled", **files)[1],
        )
    with pytest.raises(RuntimeError, match='its epochs differ from those of "first"'):
        pipeline.build()


def mixture(tmp_path, batch_size, *, own=None, change=lambda label: label + 100, **arguments):
    """Labels 0 to 5 from one set, and 100 and 101 from another."""
    own = own or {"sampling": "shuffled"}
    with headrace.Pipeline(batch_size, 2, None, seed=1) as pipeline:
        first = fn.readers.file(**write_numbered_files(tmp_path / "a", 6), **own)
        contents, label = fn.readers.file(**write_numbered_files(tmp_path / "b", 2), **own)
        pipeline.set_outputs(
            *fn.readers.mix(*first, contents, change(label), name="Mix", **arguments)
        )
    pipeline.build()
    return pipeline


def test_a_mixture_by_size_is_a_permutation_of_its_sets(tmp_path):
    pipeline = mixture(tmp_path, 8, weights=[6, 2])
    first, second = batches(pipeline, 2)
    assert sorted(first) == sorted(second) == [0, 1, 2, 3, 4, 5, 100, 101]
    assert first != second
    assert pipeline.epoch_size() == {"Mix": 8}
    assert all(name == f"{label % 100}.jpg" for name, label in next_samples(pipeline))


@pytest.mark.parametrize(
    "change",
    [
        lambda label: label + 100,
        lambda label: fn.python_function(label, function=lambda x: x + 100),
    ],
)
def test_a_mixture_keeps_its_shares_over_all_ranks(tmp_path, change):
    ranks = [
        read_labels(
            mixture(
                tmp_path, 6, change=change, weights=[1, 1], epoch_size=24, num_shards=2, shard_id=k
            ),
            2,
        )
        for k in range(2)
    ]
    assert Counter(ranks[0] + ranks[1]) == {**dict.fromkeys(range(6), 2), 100: 6, 101: 6}
    assert all(min(labels) < 100 <= max(labels) for labels in ranks)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"weights": [1, 1, 1]}, "each of the 3 weights needs equally many inputs"),
        ({"weights": [1, 0.001]}, "set 1 would get no sample"),
        ({"weights": [1, 1], "own": {"num_shards": 2}}, "give num_shards and shard_id to the mix"),
        ({"weights": [1, 1], "own": {"random_shuffle": True}}, "takes no random_shuffle"),
        ({"weights": [1, 1], "change": lambda label: label * 1.5}, "output 1 of set 1 is float32"),
        ({"weights": [1, 1], "sampling": "balanced"}, "a mixture's own sampling is"),
    ],
)
def test_wrong_mixtures(tmp_path, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        mixture(tmp_path, 2, **arguments)
