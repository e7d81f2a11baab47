"""Bad samples: what they cost, how they are replaced, and when a run stops."""

import os
import resource

import numpy as np
import pytest

import headrace
from headrace import fn
from support import to_arrays
from support.images import baseline_jpeg, noise, save
from support.reading import write_numbered_files

pytestmark = pytest.mark.filterwarnings("ignore:.*bad sample")

COUNT = 12
BAD = (2, 7, 8)


def image(index):
    return baseline_jpeg(noise(np.random.default_rng(index), 16 + index, 48), "420")


def damaged(index):
    """Found by the reader, by the decoder's look at the header, and by decoding."""
    whole = save(noise(np.random.default_rng(0), 40, 48), "PNG") if index == 8 else image(index)
    return b"" if index == 2 else whole[: len(whole) - 300]


@pytest.fixture
def files(tmp_path):
    arguments = write_numbered_files(tmp_path, COUNT)
    for index in range(COUNT):
        (tmp_path / f"{index}.jpg").write_bytes(damaged(index) if index in BAD else image(index))
    return arguments


def decoding(files, device, batch_size, *, threads=3, between=lambda x: x, order=None, **settings):
    """Gives images, their labels, a second reader's labels and a random number."""
    order = order or {}
    with headrace.Pipeline(batch_size, threads, 0, seed=1, **settings) as pipeline:
        encoded, label = fn.readers.file(**files, **order, seed=5)
        _, twin = fn.readers.file(files=[__file__] * COUNT, **order, seed=5)
        images = fn.decoders.image(between(encoded), device="mixed" if device == "gpu" else "cpu")
        pipeline.set_outputs(images, label, twin, fn.random.uniform())
    return pipeline


def stream(pipeline, batches):
    """Pairs of a label and a random number, having checked that all outputs are of one sample."""
    samples = []
    for _ in range(batches):
        for pixels, label, twin, number in zip(*map(to_arrays, pipeline.run())):
            assert pixels.shape[0] - 16 == label == twin
            samples.append((label.item(), number.item()))
    return samples


def through_python(encoded):
    return fn.python_function(encoded, function=lambda contents: contents)


def test_by_default_a_bad_sample_costs_its_batch(files, device):
    pipeline = decoding(files, device, 3)
    with pytest.raises(RuntimeError, match=r"2\.jpg: the file is empty"):
        pipeline.run()
    assert [label for label, _ in stream(pipeline, 1)] == [3, 4, 5]
    with pytest.raises(RuntimeError, match=r"7\.jpg.*cut short"):
        pipeline.run()
    assert [label for label, _ in stream(pipeline, 1)] == [9, 10, 11]
    assert [os.path.basename(bad.source) for bad in pipeline.bad_samples()] == ["2.jpg", "7.jpg"]


@pytest.mark.parametrize(
    "order", [None, {"random_shuffle": True}, {"sampling": "shuffled", "last_batch": "fill"}]
)
def test_replacement_depends_on_nothing_but_the_position(files, device, order):
    expected = stream(decoding(files, "cpu", 1, threads=1, order=order, on_error="replace"), 24)
    assert {label for label, _ in expected} == set(range(COUNT)) - set(BAD)
    for batch_size, between in ((4, lambda x: x), (12, through_python)):
        pipeline = decoding(
            files, device, batch_size, between=between, order=order, on_error="replace"
        )
        assert stream(pipeline, 24 // batch_size) == expected


def test_good_samples_keep_their_slots_and_bad_ones_are_listed(files, device):
    pipeline = decoding(files, device, COUNT, on_error="replace")
    for _ in range(2):
        labels = [label for label, _ in stream(pipeline, 1)]
        assert [slot for slot in range(COUNT) if labels[slot] != slot] == list(BAD)
    reasons = {bad.source: bad.reason for bad in pipeline.bad_samples()}
    assert sorted(reasons) == [f"{files['file_root']}/{index}.jpg" for index in BAD]
    assert reasons[f"{files['file_root']}/2.jpg"] == "readers.file: the file is empty"


def test_a_replacement_comes_from_the_ranks_own_shard(files):
    order = {"num_shards": 2, "shard_id": 1, "stick_to_shard": True}
    pipeline = decoding(files, "cpu", 6, order=order, on_error="replace")
    assert {label for label, _ in stream(pipeline, 10)} == {6, 9, 10, 11}


def test_a_run_stops_past_max_bad_samples_and_stays_there(files):
    assert len(stream(decoding(files, "cpu", 4, on_error="replace", max_bad_samples=3), 30)) == 120
    pipeline = decoding(files, "cpu", 2, on_error="replace", max_bad_samples=0)
    stream(pipeline, 1)
    for _ in range(2):
        with pytest.raises(RuntimeError, match=r"max_bad_samples is 0\. The last is .*\.jpg"):
            pipeline.run()
        assert pipeline.progress().step == 1


@pytest.mark.parametrize(("good", "limit"), [(3, None), (0, None), (0, 100)])
def test_a_run_stops_when_its_data_is_plainly_broken(tmp_path, good, limit):
    files = write_numbered_files(tmp_path, COUNT)
    for index in range(good):
        (tmp_path / f"{index}.jpg").write_bytes(image(index))
    pipeline = decoding(files, "cpu", 8, on_error="replace", max_bad_samples=limit)
    with pytest.raises(RuntimeError, match=r"the data is broken.*\.jpg: decoders\.image"):
        stream(pipeline, 100)


def test_a_neighbour_replaces_a_bad_sample_that_was_fed(files, device):
    def batches():
        for indices in ([0, 2, 7, 1, 8], [2, 7], [3, 4]):
            contents = [damaged(i) if i in BAD else image(i) for i in indices]
            yield [np.frombuffer(each, np.uint8) for each in contents], np.array(indices)

    with headrace.Pipeline(5, 2, 0, on_error="replace") as pipeline:
        encoded, label = fn.external_source(batches, num_outputs=2)
        _, beside = fn.readers.file(files=[__file__] * COUNT)
        images = fn.decoders.image(encoded, device="mixed" if device == "gpu" else "cpu")
        pipeline.set_outputs(images, label, beside)
    images, labels, besides = map(to_arrays, pipeline.run())
    assert [pixels.shape[0] - 16 for pixels in images] == list(labels) == [0, 1, 1, 1, 0]
    assert np.concatenate(besides).tolist() == [0, 3, 3, 3, 0]
    with pytest.raises(RuntimeError, match="all samples of the fed batch are bad"):
        pipeline.run()
    assert list(to_arrays(pipeline.run()[1])) == [3, 4]


def test_an_outage_is_no_bad_sample_and_loses_no_batch(tmp_path):
    with headrace.Pipeline(2, 1, None, on_error="replace") as pipeline:
        pipeline.set_outputs(fn.readers.file(**write_numbered_files(tmp_path, 6))[1])
    pipeline.build()
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        for _ in range(2):
            with pytest.raises(RuntimeError, match="Too many open files"):
                pipeline.run()
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    labels = [pipeline.run()[0].as_array().ravel().tolist() for _ in range(3)]
    assert labels == [[0, 1], [2, 3], [4, 5]]
    assert pipeline.bad_samples() == []
