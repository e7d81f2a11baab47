"""Trains with no seed for the data, and prints what the steps after the checkpoint see and do.

The first run saves the checkpoint on its way; a second one begins there.
"""

import hashlib
import sys

import tensorflow as tf

from headrace.plugin.tf import DALIDataset
from support.tf import CLASSES, SIDE, training

STEPS_BEFORE = 5
STEPS_AFTER = 4

pictures, folder = sys.argv[1:]
weights = tf.Variable(tf.zeros([SIDE * SIDE * 3, CLASSES]))
iterator = iter(DALIDataset(training(pictures), (tf.float32, tf.int32), (None, (None,))))
checkpoint = tf.train.Checkpoint(weights=weights, data=iterator)


@tf.function
def step(iterator):
    images, labels = next(iterator)
    with tf.GradientTape() as tape:
        logits = tf.reshape(images, [-1, weights.shape[0]]) @ weights
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
    weights.assign_sub(0.001 * tape.gradient(loss, weights))
    return images, loss


if latest := tf.train.latest_checkpoint(folder):
    checkpoint.restore(latest).assert_consumed()
else:
    for _ in range(STEPS_BEFORE):
        step(iterator)
    checkpoint.save(f"{folder}/checkpoint")
for _ in range(STEPS_AFTER):
    images, loss = step(iterator)
    print(hashlib.sha256(images.numpy()).hexdigest(), float(loss))
