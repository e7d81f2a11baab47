"""TensorFlow's checkpoints of our iterators, from earlier and later releases of Headrace."""

from pathlib import Path

import pytest
import tensorflow as tf

from headrace.plugin.tf import DALIDataset
from support.tf import noise, take

# Saved after three batches of noise(seed=1). Neither the files nor the stream may ever change.
STORED = Path(__file__).with_name("stored")
RECORDED = [[[[139, 111, 121], [90, 148, 188]]], [[[82, 177, 114], [28, 209, 182]]]]


def restored(path):
    iterator = iter(DALIDataset(noise(seed=2)))
    tf.train.Checkpoint(data=iterator).read(path).assert_consumed()
    return iterator


def test_a_stored_iterator_gives_its_recorded_stream():
    """TensorFlow does not read its own iterators across all of its releases."""
    release = tuple(map(int, tf.__version__.split(".")[:2]))
    if (2, 9) < release < (2, 22):
        pytest.skip("no iterator of this TensorFlow is stored")
    path = STORED / ("tensorflow-2.9" if release == (2, 9) else "tensorflow-2.22")
    assert take(restored(str(path)), len(RECORDED)) == RECORDED


def test_a_later_version_is_named(tmp_path, monkeypatch):
    checkpoint = noise().checkpoint()
    pipeline = noise(checkpoint=checkpoint)
    monkeypatch.setattr(pipeline, "checkpoint", lambda: checkpoint[:8] + b"\2" + checkpoint[9:])
    path = tf.train.Checkpoint(data=iter(DALIDataset(pipeline))).write(str(tmp_path / "later"))
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"version 2, .* a later one"):
        next(restored(path))
