"""Videos whose frames carry their own number, and what FFmpeg's command makes of a video.

Where HEADRACE_VIDEO_CACHE names a folder, the command's results are kept there, and a copy of that
folder serves a machine that lacks the command.
"""

import functools
import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

from headrace import Pipeline, fn
from support.sanitizers import unsanitized

FRAMES = 40
RATE = 10
_BITS = 8

_H264 = "-c:v libx264 -preset veryfast -crf 20 -g 12 -bf 3 -sc_threshold 0 -pix_fmt yuv420p"
_HEVC = "-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=none:keyint=12:bframes=3"
_VPX = "-deadline realtime -cpu-used 5 -b:v 500k -g 12"
_UNEVEN = "-vf setpts=N+floor(N/3)*2+floor(N/7)*5 -vsync passthrough"

# File names, and how to encode them.
KINDS = {
    "b_frames.mp4": _H264,
    "b_frames.mkv": _H264,
    "b_frames.ts": _H264,
    "b_frames.flv": _H264,
    "b_frames.avi": _H264,
    "bare.h264": _H264,
    "open_gop.mp4": f"{_H264} -x264-params open-gop=1:b-adapt=0:keyint=14",
    "refresh.mp4": f"{_H264} -x264-params intra-refresh=1",
    "interlaced.mp4": f"{_H264} -flags +ildct+ilme",
    "fragmented.mp4": f"{_H264} -movflags frag_keyframe+empty_moov",
    "half_fragmented.mp4": f"{_H264} -movflags frag_keyframe",
    "variable_rate.mp4": f"{_H264} {_UNEVEN}",
    "repeated_times.mkv": f"{_H264} -vf setpts=N-floor(N/5) -vsync passthrough",
    "variable_rate.mkv": f"{_H264} {_UNEVEN}",
    "open_gop_hevc.mp4": f"{_HEVC}:open-gop=1:b-adapt=0:keyint=14 -pix_fmt yuv420p",
    "ten_bits_hevc.mkv": f"{_HEVC} -pix_fmt yuv420p10le",
    "vp8.webm": f"-c:v libvpx {_VPX} -pix_fmt yuv420p",
    "vp9.webm": f"-c:v libvpx-vp9 {_VPX} -pix_fmt yuv420p",
    "av1.mp4": "-c:v libaom-av1 -usage realtime -cpu-used 8 -g 12 -pix_fmt yuv420p",
    "mpeg4.avi": "-c:v mpeg4 -q:v 3 -g 12 -bf 2",
    "packed.avi": "-c:v libxvid -q:v 3 -g 12 -bf 2",
    "mpeg2.mpg": "-c:v mpeg2video -q:v 3 -g 12 -bf 2 -strict unofficial",
    "mjpeg.mov": "-c:v mjpeg -q:v 3",
}


@functools.cache
def ffmpeg(options, given, output_name, input_options=""):
    """The file that the command makes of the bytes `given`."""
    cache = os.environ.get("HEADRACE_VIDEO_CACHE")
    key = hashlib.sha256(f"{input_options} {options} {output_name}".encode() + given).hexdigest()
    if cache and Path(cache, key).exists():
        return Path(cache, key).read_bytes()
    if not shutil.which("ffmpeg"):
        pytest.skip("needs the ffmpeg command")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "input").write_bytes(given)
        command = f"ffmpeg -v error {input_options} -i input -threads 1 {options} {output_name}"
        subprocess.run(command.split(), cwd=folder, env=unsanitized(), check=True)
        made = Path(folder, output_name).read_bytes()
    if cache:
        Path(cache, key).write_bytes(made)
    return made


def encode(frames, options, name):
    _, height, width, _ = frames.shape
    raw = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {RATE}"
    return ffmpeg(options, frames.tobytes(), name, raw)


def numbered_frames(count, height=156, width=176):
    """The top half has a bar for each bit of the number, and the rest is colours that move."""
    number, y, x = np.ogrid[:count, :height, :width]
    frames = np.stack(np.broadcast_arrays(x + 3 * number, y * 2 - number, x + y), axis=-1) % 256
    bars = (number >> (x * _BITS // width)) % 2 * 255
    frames[:, : height // 2] = bars[..., None]
    return frames.astype(np.uint8)


def numbers_of(clip):
    """Frames of zeros, which is what padding is, give -1."""
    _, height, width, _ = clip.shape
    columns = (2 * np.arange(_BITS) + 1) * width // (2 * _BITS)
    numbers = (clip[:, height // 4, columns, 0] > 127) @ (1 << np.arange(_BITS))
    return np.where(clip.any(axis=(1, 2, 3)), numbers, -1).tolist()


@functools.cache
def numbered(name="b_frames.mp4", count=FRAMES):
    return encode(numbered_frames(count), KINDS[name], name)


def save_numbered(path, count=FRAMES):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(numbered(count=count))
    return str(path)


def decode_in_order(video, height, width, pixel_format="rgb24"):
    """All frames, by the command. Chroma is repeated, not interpolated."""
    options = (
        f"-map 0:v:0 -vsync passthrough -sws_flags neighbor+accurate_rnd+full_chroma_int "
        f"-pix_fmt {pixel_format} -f rawvideo"
    )
    raw = ffmpeg(options, video, "frames", "-noautorotate")
    return np.frombuffer(raw, np.uint8).reshape(-1, height, width, 3)


def as_arrays(batch):
    return [np.array(sample) for sample in (batch.as_cpu() if hasattr(batch, "as_cpu") else batch)]


def decode(video, device="cpu", requests=None, **arguments):
    """One clip, or one for each list of frames in `requests`."""
    count = len(requests or [None])
    pipeline = Pipeline(count, 2, 0 if device == "gpu" else None, prefetch_queue_depth=1)
    with pipeline:
        encoded = fn.external_source(lambda: [np.frombuffer(video, np.uint8)] * count)
        if requests:
            arguments["frames"] = fn.external_source(lambda: [np.int32(each) for each in requests])
        backend = "mixed" if device == "gpu" else "cpu"
        pipeline.set_outputs(fn.decoders.video(encoded, device=backend, **arguments))
    clips = as_arrays(pipeline.run()[0])
    return clips if requests else clips[0]
