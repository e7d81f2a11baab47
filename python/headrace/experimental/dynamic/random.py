"""Random operators, and the generators that decide their draws."""

from __future__ import annotations

import random as _random
import threading as _threading

_WORD_BITS = 32


class RNG:
    """A stream of 32-bit numbers. Equal seeds give equal results for equal sequences of calls."""

    def __init__(self, seed: int | None = None) -> None:
        self.seed = _random.getrandbits(_WORD_BITS - 1) if seed is None else seed

    @property
    def seed(self) -> int:
        """Setting it starts the stream anew."""
        return self._seed

    @seed.setter
    def seed(self, value: int) -> None:
        self._seed = int(value)
        self._stream = _random.Random(self._seed)

    def __call__(self) -> int:
        return self._stream.getrandbits(_WORD_BITS)

    def clone(self) -> RNG:
        """A generator with the same seed, at the start of its stream."""
        return RNG(self._seed)

    def __repr__(self) -> str:
        return f"RNG(seed={self._seed})"


class _Defaults(_threading.local):
    def __init__(self) -> None:
        self.rng: RNG | None = None


_defaults = _Defaults()


def get_default_rng() -> RNG:
    """This thread's generator, for calls that are given no ``rng``."""
    if _defaults.rng is None:
        _defaults.rng = RNG()
    return _defaults.rng


def set_seed(seed: int) -> None:
    """Seeds this thread's generator."""
    get_default_rng().seed = seed
