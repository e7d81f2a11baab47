"""The benchmark's videos: H.264 with B-frames, as a phone or a sharing site would make it."""

from __future__ import annotations

import subprocess
from pathlib import Path
from typing import NamedTuple

CLIP_FRAMES, SIDE = 16, 224
RATE, SECONDS, KEY_INTERVAL = 30, 10, 60
FRAMES = RATE * SECONDS
LONG_VIDEO_REPEATS = 30


class Kind(NamedTuple):
    size: str
    kilobits: int
    stride: int


KINDS = {"256p": Kind("454x256", 600, 4), "720p": Kind("1280x720", 2500, 1)}


def _ffmpeg(options: str, path: Path) -> None:
    if not path.exists():
        command = ["ffmpeg", "-v", "error", *options.split(), "unfinished.mp4", "-y"]
        subprocess.run(command, cwd=path.parent, check=True)
        path.with_name("unfinished.mp4").rename(path)


def make(folder: Path) -> None:
    """Encodes those that the folder lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, kind in KINDS.items():
        _ffmpeg(
            f"-f lavfi -i testsrc2=s={kind.size}:r={RATE}:d={SECONDS} "
            f"-vf scroll=h=0.002,noise=alls=12:allf=t -c:v libx264 -preset veryfast "
            f"-g {KEY_INTERVAL} -b:v {kind.kilobits}k -pix_fmt yuv420p",
            folder / f"{name}.mp4",
        )
    _ffmpeg(f"-stream_loop {LONG_VIDEO_REPEATS - 1} -i 256p.mp4 -c copy", folder / "256p-long.mp4")
