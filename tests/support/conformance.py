"""Seeded random cases that run beside real DALI, and as our GPU beside our CPU.

A case is a function in any file of tests/conformance:

    @case
    def flip(rng):
        images = random_input(rng, pick(rng, "HWC", "FCHW"), pick(rng, np.uint8, np.float32))
        return Call("flip", images, horizontal=argument(rng, images, lambda: int(coin(rng))))

HEADRACE_CONFORMANCE_SEEDS=100 runs each case with that many seeds.
"""

import functools
import importlib
import os
import pkgutil
import zlib
from dataclasses import dataclass
from typing import Callable

import numpy as np

from . import PerSample
from .agreement import CLOSE, EXACT, SAME_INTEGERS, Tolerance
from .calls import Call, Input, PerFrame

__all__ = [
    "CLOSE",
    "EXACT",
    "FLOATS",
    "INTEGERS",
    "NUMBERS",
    "SAME_INTEGERS",
    "Call",
    "Input",
    "PerFrame",
    "PerSample",
    "Tolerance",
    "all_cases",
    "argument",
    "case",
    "coin",
    "pick",
    "random_input",
    "random_shapes",
    "random_values",
    "some_of",
]

INTEGERS = (np.uint8, np.int8, np.uint16, np.int16, np.uint32, np.int32, np.uint64, np.int64)
FLOATS = (np.float16, np.float32, np.float64)
NUMBERS = INTEGERS + FLOATS

_LONGEST = {"F": 3, "D": 6, "C": 4}
_LONGEST_OTHER = 40
_cases = []


@dataclass(frozen=True)
class Case:
    name: str
    make: Callable
    seeds: int
    random: bool
    dali_device: str

    def calls(self):
        """Each seed with its call."""
        for seed in range(int(os.environ.get("HEADRACE_CONFORMANCE_SEEDS", self.seeds))):
            yield seed, self.make(np.random.default_rng([zlib.crc32(self.name.encode()), seed]))


def case(function=None, *, over=None, seeds=6, random=False, dali_device="cpu"):
    """Declares a case, as `@case` or `@case(...)`.

    over: values that each make a case, and are the function's second parameter.
    random: the results are compared with DALI's in distribution. Our own devices draw alike.
    dali_device: "gpu" if DALI has the operator only there. Give such calls `expected` too.
    """

    def declare(function):
        name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        if over is None:
            _cases.append(Case(name, function, seeds, random, dali_device))
        for value in over or ():
            label = f"{name}-{getattr(value, '__name__', value)}"
            make = functools.partial(lambda value, rng: function(rng, value), value)
            _cases.append(Case(label, make, seeds, random, dali_device))
        return function

    return declare(function) if function else declare


def all_cases():
    package = importlib.import_module("conformance")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"conformance.{module.name}")
    return sorted(_cases, key=lambda each: each.name)


def coin(rng, probability=0.5):
    return bool(rng.random() < probability)


def pick(rng, *options):
    return options[rng.integers(len(options))]


def some_of(rng, **arguments):
    """About two thirds of the arguments, so that defaults are tested too."""
    return {name: value for name, value in arguments.items() if coin(rng, 2 / 3)}


def random_shapes(rng, axes, *, count=4, smallest=1, empty=False, **extents):
    """Shapes for a layout or a rank. The second is the smallest that is allowed.

    Keywords give an axis's extent or inclusive range: C=3, H=(8, 20). All samples have the same
    number of channels. With `empty`, the last shape has a zero on an axis that no keyword names.
    """
    letters = "?" * axes if isinstance(axes, int) else axes

    def bounds(letter):
        if letter in extents:
            return np.broadcast_to(extents[letter], 2)
        least = 1 if letter in "FC" else smallest
        return least, max(least, _LONGEST.get(letter, _LONGEST_OTHER if len(letters) < 5 else 12))

    def draw(letter):
        return int(rng.integers(*bounds(letter), endpoint=True))

    channels = draw("C")
    shapes = []
    for index in range(count):
        shape = [int(bounds(letter)[0]) if index == 1 else draw(letter) for letter in letters]
        shapes.append([channels if a == "C" else extent for a, extent in zip(letters, shape)])
    free = [axis for axis, letter in enumerate(letters) if letter not in ("C", *extents)]
    if empty and free:
        shapes[-1][pick(rng, *free)] = 0
    return [tuple(shape) for shape in shapes]


def random_values(rng, shape, dtype=np.uint8, within=None):
    """Noise in an inclusive range: by default all of an integer type's, and 0 to 1 for floats."""
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        return np.asarray(rng.uniform(*(within or (0, 1)), shape)).astype(dtype)
    whole = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return np.asarray(rng.integers(*(within or whole), shape, dtype, endpoint=True))


def random_input(rng, axes, dtype=np.uint8, *, within=None, **shape_options):
    """A batch of noise, with a layout if `axes` is one. The options are random_shapes's."""
    shapes = random_shapes(rng, axes, **shape_options)
    samples = [random_values(rng, shape, dtype, within) for shape in shapes]
    return Input(samples, axes if isinstance(axes, str) else "")


def argument(rng, batch, draw, *, per_frame=False):
    """`draw()` as a constant, or for each sample, or if allowed for each frame of a sequence."""
    if coin(rng, 1 / 3):
        return draw()
    if per_frame and "F" in batch.layout and coin(rng):
        axis = batch.layout.index("F")
        return PerFrame([[draw() for _ in range(sample.shape[axis])] for sample in batch])
    return PerSample([draw() for _ in batch])
