"""Signals, and audio files made from them."""

import io
import json
import shutil
import subprocess
import wave

import numpy as np
import pytest

from support.sanitizers import unsanitized

RATE = 16000

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg command")


def voice(seconds=1.0, channels=1, rate=RATE, seed=0):
    """Gliding tones under a little noise, as int16 of shape (samples, channels)."""
    rng = np.random.default_rng(seed)
    time = np.arange(int(seconds * rate))[:, None] / rate
    tones = np.sin(2 * np.pi * time * (rng.uniform(100, 400, channels) + 30 * time))
    return (9000 * tones + rng.normal(0, 200, tones.shape)).astype(np.int16)


def wav_bytes(signal, rate=RATE):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((signal.shape[1], 2, rate, len(signal), "NONE", ""))
        writer.writeframes(signal.astype("<i2").tobytes())
    return file.getvalue()


def _ffmpeg(*arguments, given=None):
    command = ["ffmpeg", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(
        command, input=given, stdout=subprocess.PIPE, env=unsanitized(), check=True
    ).stdout


def encode(path, signal, options="", rate=RATE):
    """Writes the file with FFmpeg. If the options end with a pipe, it cannot amend the header."""
    if options.endswith("pipe:"):
        path.write_bytes(_ffmpeg("-i", "pipe:", *options.split(), given=wav_bytes(signal, rate)))
    else:
        _ffmpeg("-i", "pipe:", *options.split(), path, given=wav_bytes(signal, rate))
    return path


def decoded_by_ffmpeg(path, channels=1):
    return np.frombuffer(_ffmpeg("-i", path, "-f", "f32le", "pipe:"), "<f4").reshape(-1, channels)


def write_manifest(path, entries):
    lines = (json.dumps(entry, ensure_ascii=False, default=str) + "\n" for entry in entries)
    path.write_text("".join(lines), encoding="utf-8")
    return str(path)
