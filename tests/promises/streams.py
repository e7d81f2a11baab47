"""A stream as it is recorded: a short digest of each batch."""

import hashlib

import numpy as np

BATCHES = 4


def _plain(value):
    if isinstance(value, dict):
        return [(key, _plain(item)) for key, item in value.items()]
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    if hasattr(value, "as_cpu"):
        return [_plain(np.array(sample)) for sample in value.as_cpu()]
    if isinstance(value, str):
        return value
    array = np.asarray(value)
    return array.dtype.name, array.shape, array.tobytes()


def take(next_batch, count=BATCHES):
    batches = (ascii(_plain(next_batch())).encode() for _ in range(count))
    return [hashlib.sha256(batch).hexdigest()[:12] for batch in batches]


def without_end(epochs):
    """Gives a function for the next batch of something that loops over one epoch at a time."""

    def batches():
        while True:
            yield from epochs

    return batches().__next__
