"""What must hold of every framework. They sit in several environments, so C is the measure."""

import hashlib
import itertools
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import ranks
from support.loading import Items, picture, small_loader
from support.programs import build_program
from support.tf import training, write_pictures

BATCHES = 5  # which reach into the second epoch
SEED = 7


def _digest(data):
    return hashlib.sha256(data).hexdigest()


def check_bytes_equal_those_of_c(folder, device, iterate, to_numpy=np.asarray):
    """`iterate` takes a pipeline, and gives an iterator over its images and labels."""
    (folder / "data").mkdir()
    data = write_pictures(folder / "data")
    program = build_program(Path(__file__).with_name("write_batches.c"), folder)

    def from_c(seed):
        serialized = training(data, device, seed=seed, num_threads=1).serialize()
        return _digest(subprocess.check_output([program, str(BATCHES)], input=serialized))

    batches = list(itertools.islice(iterate(training(data, device, seed=SEED)), BATCHES))
    ours = _digest(b"".join(to_numpy(array).tobytes() for batch in batches for array in batch))
    assert ours == from_c(SEED) != from_c(SEED + 1)


def _item(number):
    """Ragged samples lie at odd addresses, and one of them is empty."""
    file = b"damaged" if number == 9 else picture(number)
    return file, number, np.arange(number % 4, dtype=np.uint8)


def check_loader(framework, array_type, device="cpu", to_numpy=np.asarray):
    """It gives NumPy's values in the framework's arrays, and the same error."""
    settings = {"train": False, "ragged": [2], "device": device}
    ours, plain = (
        iter(small_loader(Items(16, _item), framework=name, **settings))
        for name in (framework, "numpy")
    )
    pairs = [(next(ours), next(plain)) for _ in range(2)]
    messages = []
    for loop in (ours, plain):
        with pytest.raises(RuntimeError, match="item 9") as raised:
            next(loop)
        messages.append(str(raised.value))
    assert messages[0] == messages[1]
    pairs.append((next(ours), next(plain)))
    for (*dense, ragged), (*plain_dense, plain_ragged) in pairs:
        for array, expected in zip([*dense, *ragged], [*plain_dense, *plain_ragged]):
            assert isinstance(array, array_type)
            assert np.array_equal(to_numpy(array), expected)
    return pairs[0][0]


def check_imported_first(framework):
    """In every other test, Headrace is imported before the framework."""
    program = f"""
import {framework}
from support.loading import Items, numbers, picture, small_loader
loader = small_loader(Items(3, lambda n: (picture(n), n)), framework="{framework}", train=False)
assert numbers(loader) == [0, 1, 2]
"""
    ranks.run("-c", program)
