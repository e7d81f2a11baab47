"""TensorFlow gets the bytes that C gets, and the loader's batches."""

import tensorflow as tf

from headrace.plugin.tf import DALIDataset
from support import handover


def test_one_seed_gives_the_bytes_of_c(tmp_path):
    handover.check_bytes_equal_those_of_c(tmp_path, "cpu", lambda each: iter(DALIDataset(each)))


def test_the_loader(device):
    images, _, ragged = handover.check_loader("tensorflow", tf.Tensor, device)
    # TensorFlow aborts where a kernel meets memory that is not aligned.
    assert tf.reduce_max(images[..., 0]) == 3
    assert [int(tf.reduce_sum(tf.cast(each, tf.int32))) for each in ragged] == [0, 0, 1, 3]


def test_tensorflow_may_be_imported_first():
    handover.check_imported_first("tensorflow")
