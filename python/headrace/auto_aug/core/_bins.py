"""A magnitude is chosen by its number, or bin, and may have a random sign."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Union

from ... import fn, types
from ...data_node import DataNode

Bin = Union[int, DataNode]


def check_integer(name: str, value: Any, low: int, end: int | None = None) -> None:
    if not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if int(value) < low or (end is not None and int(value) >= end):
        allowed = f"at least {low}" if end is None else f"from {low} to {end - 1}"
        raise ValueError(f"{name} must be {allowed}, not {value}")


def draw_below(count: int, seed: int | None, shape: Any = None) -> DataNode:
    drawn: DataNode = fn.random.uniform(
        values=list(range(count)), dtype=types.INT32, seed=seed, shape=shape
    )
    return drawn


@dataclass(frozen=True, eq=False)
class SignedBin:
    bin: Bin
    random_sign: DataNode  # 1 where the magnitude is negated, and otherwise 0

    @property
    def signed_magnitude_idx(self) -> Any:
        """The place in a table in which each magnitude is followed by its negation."""
        return 2 * self.bin + self.random_sign

    def __getitem__(self, index: int) -> SignedBin:
        own = self.bin[index] if isinstance(self.bin, DataNode) else self.bin
        return SignedBin(own, self.random_sign[index])


def signed_bin(
    magnitude_bin: Bin,
    random_sign: DataNode | None = None,
    seed: int | None = None,
    shape: tuple[int, ...] | None = None,
) -> SignedBin:
    """Pairs a bin with a sign, for augmentations that have ``randomly_negate``.

    Unless ``random_sign`` gives 0 or 1 for each sample, signs are drawn with ``seed``. With a
    ``shape`` there are several for each sample, and a subscript of the result picks one.
    """
    if not isinstance(magnitude_bin, DataNode):
        check_integer("magnitude_bin", magnitude_bin, 0)
    if random_sign is None:
        random_sign = draw_below(2, seed, shape)
    elif seed is not None or shape is not None:
        raise ValueError("seed and shape are for drawing signs, so they exclude random_sign")
    return SignedBin(magnitude_bin, random_sign)
