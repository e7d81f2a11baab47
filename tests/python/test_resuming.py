"""The Python side of checkpoints and bad samples: sources, iterators, files and warnings."""

import itertools
import signal
import threading
import warnings

import numpy as np
import pytest

from headrace import Pipeline, fn
from headrace.plugin.base_iterator import LastBatchPolicy
from support.pipelines import ListIterator, make_pipeline, values, write_numbered_files


def reading(files, batch_size=2, reader=(), **settings):
    def graph():
        _, labels = fn.readers.file(files=files, name="files", **dict(reader))
        return labels + fn.random.uniform(range=(0, 0.5))

    return make_pipeline(graph, batch_size, **{"seed": 1, **settings})


def take(pipeline, count):
    return [values(pipeline.run()[0]) for _ in range(count)]


def take_epochs(iterator, count):
    """That many events: batches, and None for the end of an epoch."""
    events = []
    for _ in range(count):
        events.append(next(iterator, None))
        if events[-1] is None:
            iterator.reset()
    return events


@pytest.fixture
def files(tmp_path):
    return write_numbered_files(tmp_path, 11)


def test_a_checkpoint_file_resumes_whatever_the_seed(files, tmp_path):
    first = reading(files, reader={"random_shuffle": True})
    take(first, 3)
    path = tmp_path / "saved" / "checkpoint"
    path.parent.mkdir()
    path.write_bytes(b"old")
    assert first.checkpoint(path) == path.read_bytes()
    assert list(path.parent.iterdir()) == [path]
    second = reading(files, reader={"random_shuffle": True}, seed=9, checkpoint=path.read_bytes())
    assert take(second, 8) == take(first, 8)
    assert (first.is_restored_from_checkpoint, second.is_restored_from_checkpoint) == (False, True)


def test_moves_and_progress(files):
    pipeline = reading(files, 4, {"sampling": "shuffled"})
    stream = take(pipeline, 7)
    assert pipeline.progress() == (7, 2, 3, 2)
    pipeline.seek(2)
    checkpoint = pipeline.checkpoint()
    assert take(pipeline, 3) == stream[2:5]
    pipeline.seek_epoch(1)
    assert take(pipeline, 3) == stream[3:6]
    pipeline.restore(checkpoint)
    assert take(pipeline, 2) == stream[2:4]
    assert reading(files).progress() == (0, None, None, None)


def test_wrong_checkpoints_are_refused(files):
    checkpoint = reading(files).checkpoint()
    with pytest.raises(RuntimeError, match="11 samples"):
        reading(files[:5], checkpoint=checkpoint).build()
    with pytest.raises(RuntimeError, match="checkpoint"):
        reading(files).restore(checkpoint[:-3])
    with pytest.raises(TypeError, match="not str"):
        reading(files, checkpoint="saved.checkpoint")
    pipeline = reading(files)
    pipeline.build()
    with pytest.raises(RuntimeError, match="later Headrace"):
        pipeline.restore(pipeline._engine.checkpoint(b'{"version": 2}'))


def test_a_python_function_resumes_under_another_number():
    def graph():
        return fn.python_function(fn.random.uniform(), function=lambda value: value + 1)

    first = make_pipeline(graph)
    take(first, 2)
    assert take(make_pipeline(graph, checkpoint=first.checkpoint()), 2) == take(first, 2)


def test_an_interrupted_wait_takes_no_batch():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    signals = [signal.SIGINT]

    def interrupt(batch):
        while signals:
            signal.pthread_kill(threading.main_thread().ident, signals.pop())
        return batch

    def graph():
        return fn.python_function(fn.random.uniform(), function=interrupt, batch_processing=True)

    pipeline = make_pipeline(graph)
    with pytest.raises(KeyboardInterrupt):
        pipeline.run()
    assert take(make_pipeline(graph, checkpoint=pipeline.checkpoint()), 2) == take(pipeline, 2)


def numbered_sample(info):
    if info.iteration == 3:
        raise StopIteration
    return np.float32(100 * info.epoch_idx + info.idx_in_epoch)


@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize("stop", [0, 2, 3, 4, 6])
def test_a_callback_resumes_in_its_epoch(parallel, stop):
    def iterator(**settings):
        def graph():
            numbers = fn.external_source(numbered_sample, batch=False, parallel=parallel)
            return numbers + fn.random.uniform(range=(0, 0.5))

        return ListIterator(make_pipeline(graph, **settings))

    first = iterator()
    take_epochs(first, stop)
    second = iterator(checkpoint=first.checkpoints()[0], prefetch_queue_depth=4)
    assert take_epochs(second, 6) == take_epochs(first, 6)


@pytest.mark.parametrize("source", [[np.zeros(2)] * 9, lambda: np.zeros(2)])
def test_a_source_that_cannot_resume_is_named(source):
    pipeline = make_pipeline(lambda: fn.external_source(source, name="mine"))
    iterator = ListIterator(pipeline)
    for call in (iterator.checkpoints, pipeline.checkpoint, lambda: pipeline.seek(1)):
        with pytest.raises(RuntimeError, match="'mine' cannot resume"):
            call()


def test_fed_data_is_dropped_by_a_move():
    pipeline = make_pipeline(lambda: fn.external_source(name="x"))
    for number in range(2):
        pipeline.feed_input("x", np.full(2, number))
    pipeline.run()
    pipeline.restore(pipeline.checkpoint())
    assert values(pipeline.run(x=np.full(2, 7))[0]) == [7, 7]


READERS = [({"pad_last_batch": pad}, policy) for pad in (False, True) for policy in LastBatchPolicy]


@pytest.mark.parametrize("prepare", [False, True])
@pytest.mark.parametrize(
    ("reader", "policy"), [*READERS, ({"sampling": "shuffled"}, LastBatchPolicy.FILL)]
)
def test_iterators_resume_at_every_step(files, reader, policy, prepare):
    def iterator(checkpoints=(None, None)):
        pipelines = [
            reading(files, 2, {**reader, "shard_id": rank, "num_shards": 2}, checkpoint=checkpoint)
            for rank, checkpoint in enumerate(checkpoints)
        ]
        return ListIterator(
            pipelines, reader_name="files", last_batch_policy=policy, prepare_first_batch=prepare
        )

    expected, running = take_epochs(iterator(), 15), iterator()
    for step in range(9):
        resumed = iterator(iterator(running.checkpoints()).checkpoints())
        assert take_epochs(resumed, 6) == expected[step : step + 6]
        take_epochs(running, 1)


def test_iterators_follow_the_epochs_of_sampling(files):
    iterator = ListIterator(reading(files, 4, {"sampling": "shuffled"}))
    epochs = [[[int(label) for label in batch] for (batch,) in iterator] for _ in range(2)]
    assert len(iterator) == 3
    assert epochs[0] != epochs[1]
    for epoch in epochs:
        assert list(map(len, epoch)) == [4, 4, 3]
        assert sorted(itertools.chain(*epoch)) == list(range(11))
    with pytest.raises(ValueError, match="give it last_batch"):
        ListIterator(
            reading(files, 4, {"sampling": "shuffled"}), last_batch_policy=LastBatchPolicy.DROP
        )


def test_bad_samples_are_listed_and_warnings_limited(tmp_path):
    files = write_numbered_files(tmp_path, 100)
    missing = [f"{name}.missing" for name in files[::10]]
    files[::10] = missing
    pipeline = reading(files, 10, on_error="replace")
    assert pipeline.bad_samples() == []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        take(pipeline, 20)
    assert sorted(bad.source for bad in pipeline.bad_samples()) == sorted(missing)
    assert all("No such file" in bad.reason for bad in pipeline.bad_samples())
    assert len(caught) == 5
    assert missing[0] in str(caught[0].message)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "settings",
    [{"on_error": "skip"}, {"max_bad_samples": 1}, {"on_error": "replace", "max_bad_samples": -1}],
)
def test_wrong_settings_for_errors(settings):
    with pytest.raises(ValueError, match=list(settings)[-1]):
        Pipeline(1, **settings)


def test_settings_for_errors_are_serialized(files):
    stored = reading(files, on_error="replace", max_bad_samples=3).serialize()
    pipeline = Pipeline.deserialize(stored)
    assert (pipeline.on_error, pipeline.max_bad_samples) == ("replace", 3)
    assert Pipeline.deserialize(stored, on_error="raise").max_bad_samples is None
