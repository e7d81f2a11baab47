"""readers.tfrecord on files that TensorFlow wrote, against TensorFlow's own parser."""

import numpy as np
import pytest
import tensorflow as tf

from headrace import fn, tfrecord
from support.containers import read_all

FEATURES = {
    "image": tfrecord.FixedLenFeature((), tfrecord.string, ""),
    "label": tfrecord.FixedLenFeature([1], tfrecord.int64, -1),
    "boxes": tfrecord.VarLenFeature(tfrecord.float32, 0.0),
}


def write(path, count, options=None):
    rng = np.random.default_rng(0)
    with tf.io.TFRecordWriter(str(path), options) as writer:
        for number in range(count):
            example = tf.train.Example()
            features = example.features.feature
            features["image"].bytes_list.value.append(rng.bytes(number**4))
            features["boxes"].float_list.value.extend(rng.random(number % 3 * 4))
            if number % 5:
                features["label"].int64_list.value.append((-7) ** number)
            writer.write(example.SerializeToString())
    return str(path)


def read(paths):
    return read_all(
        lambda: fn.readers.tfrecord(path=paths, features=FEATURES, name="Reader").values()
    )


def test_values_are_tensorflows(tmp_path):
    paths = [write(tmp_path / str(count), count) for count in (20, 0, 3)]
    theirs = {
        "image": tf.io.FixedLenFeature((), tf.string, ""),
        "label": tf.io.FixedLenFeature([1], tf.int64, -1),
        "boxes": tf.io.VarLenFeature(tf.float32),
    }
    expected = [tf.io.parse_single_example(data, theirs) for data in tf.data.TFRecordDataset(paths)]
    samples = read(paths)
    assert len(samples) == len(expected)
    for (image, label, boxes), parsed in zip(samples, expected):
        assert image.tobytes() == parsed["image"].numpy()
        np.testing.assert_array_equal(label, parsed["label"])
        np.testing.assert_array_equal(boxes, parsed["boxes"].values)


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
def test_compressed_files_say_how_to_unpack_them(compression, tmp_path):
    with pytest.raises(RuntimeError, match=f"compressed with {compression.lower()}.*unpack it"):
        read(write(tmp_path / "a", 5, compression))
