"""Makes clips that are as long as LibriSpeech's, and that compress about as speech does."""

from __future__ import annotations

import ctypes
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

DISTINCT_CLIPS = 32
SECONDS = (4, 16)
SNDFILE_WRITE = 0x20


@dataclass(frozen=True)
class Kind:
    sndfile_format: int
    rate: int


KINDS = {
    "wav": Kind(0x010002, 16000),
    "wav-22kHz": Kind(0x010002, 22050),
    "flac": Kind(0x170002, 16000),
}


class _SndfileInfo(ctypes.Structure):
    _fields_ = (("frames", ctypes.c_int64), ("rest", ctypes.c_int * 5))


def _clip(seed: int, rate: int) -> np.ndarray:
    """Harmonics of a wandering pitch and a breath of noise, in syllables."""
    rng = np.random.default_rng(seed)
    time = np.arange(int(rng.uniform(*SECONDS) * rate), dtype=np.float32) / rate
    phase = 2 * np.pi * (rng.uniform(90, 220) * time + 2 * np.sin(3 * time))
    voiced = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 6))
    syllables = np.sin(7 * time) ** 2
    return np.asarray(syllables * (3000 * voiced + rng.normal(0, 250, len(time))), np.int16)


def _write(path: Path, signal: np.ndarray, kind: Kind) -> None:
    """Uses the libsndfile that Headrace has loaded, so that nothing else need be installed."""
    from headrace import _native

    sndfile = ctypes.CDLL(_native.__file__)
    sndfile.sf_open.restype = ctypes.c_void_p
    info = _SndfileInfo(0, (kind.rate, 1, kind.sndfile_format))
    file = ctypes.c_void_p(sndfile.sf_open(os.fsencode(path), SNDFILE_WRITE, ctypes.byref(info)))
    if not file:
        raise OSError(f"cannot write {path}")
    sndfile.sf_writef_short(file, signal.tobytes(), ctypes.c_int64(len(signal)))
    sndfile.sf_close(file)


def make(folder: Path, name: str, count: int) -> None:
    """Files named 0, 1, 2, ..., most of which are links to the first few."""
    folder.mkdir()
    for index in range(count):
        if index < DISTINCT_CLIPS:
            _write(folder / str(index), _clip(index, KINDS[name].rate), KINDS[name])
        else:
            os.link(folder / str(index % DISTINCT_CLIPS), folder / str(index))
