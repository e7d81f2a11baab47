"""A pipeline whose every element is known, and a consumer that holds and drops its batches."""

import itertools
import os
import random

import numpy as np

from headrace import fn, types

from .pipelines import make_pipeline

STEPS = int(os.environ.get("HEADRACE_STRESS_STEPS", 60))
BATCH_SIZE = 8
ELEMENTS = {"cpu": 1 << 10, "gpu": 1 << 17}
MOST_HELD = 6


def counting_pipeline(device):
    """Element i of each sample of batch n is n + i."""

    def graph():
        numbers = (np.full(BATCH_SIZE, step, np.int32) for step in itertools.count())
        number = fn.external_source(numbers, device=device)
        return number + types.Constant(np.arange(ELEMENTS[device], dtype=np.int32), device=device)

    return make_pipeline(graph, BATCH_SIZE)


def hold_and_drop(take, read_slowly):
    """Gives what ``read_slowly(batch, n)`` gave for each batch that it was shown.

    Batches are read in a random order, some never, and each is dropped once its read is queued.
    """
    rng = random.Random(0)
    held, results = {}, []
    for step in range(STEPS):
        held[step] = take()
        for number in rng.sample(list(held), max(len(held) - rng.randrange(MOST_HELD), 0)):
            if rng.random() < 0.8:
                results.append(read_slowly(held[number], number))
            del held[number]
    assert len(results) > STEPS // 2
    return results
