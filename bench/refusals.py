"""Gives the library input that is past each default limit, in a process that may use 2 GB.

Prints how long each refusal takes. The exit status is 1 if one is missing, or does not name its
limit, or is slow. The large files are sparse, and take no room.
"""

from __future__ import annotations

import argparse
import resource
import struct
import sys
import tarfile
import tempfile
import time
import zlib
from functools import partial
from pathlib import Path
from typing import Any, Callable, NamedTuple

import numpy as np

import headrace
from bench import shards
from headrace import Loader, Pipeline, fn
from headrace.loader import Parquet

MEMORY_CAP = 2 * 10**9
SIDE = 65000
LIMITS = headrace.limits()

Attempt = Callable[[], object]


class Case(NamedTuple):
    limit: str  # words that the message must have
    subject: str
    prepare: Callable[[Path], Attempt]  # writes the input, which is not timed


def _run(graph: Callable[[], Any]) -> None:
    with Pipeline(1, 2, None) as pipeline:
        outputs = graph()
        pipeline.set_outputs(*(outputs if isinstance(outputs, (list, tuple)) else [outputs]))
    pipeline.run()


def _write(path: Path, start: bytes, size: int = 0) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(start)
        file.truncate(max(size, len(start)))
    return str(path)


def _decoding(decoder: Any, contents: bytes, folder: Path, **arguments: Any) -> Attempt:
    files = [_write(folder / "file", contents)]
    return partial(_run, lambda: decoder(fn.readers.file(files=files)[0], **arguments))


def _image(contents: bytes) -> Callable[[Path], Attempt]:
    return partial(_decoding, fn.decoders.image, contents)


def _jpeg(frame_marker: int) -> bytes:
    def segment(marker: int, body: bytes) -> bytes:
        return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body

    frame = segment(frame_marker, struct.pack(">BHH4B", 8, SIDE, SIDE, 1, 1, 0x11, 0))
    return b"\xff\xd8" + frame + segment(0xDA, bytes([1, 1, 0, 0, 63, 0])) + b"\xff\xd9"


def _png() -> bytes:
    header = b"IHDR" + struct.pack(">II5B", SIDE, SIDE, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (header, b"IDAT" + zlib.compress(b""), b"IEND")
    )


def _tiff() -> bytes:
    width, height, bits, photometric, strip_offsets, strip_sizes = 256, 257, 258, 262, 273, 279
    tags = {width: SIDE, height: SIDE, bits: 8, photometric: 1, strip_offsets: 8, strip_sizes: 1}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4)


def _gif(side: int) -> bytes:
    screen = b"GIF89a" + struct.pack("<HH3B", side, side, 0x80, 0, 0) + bytes(6)
    return screen + b"," + struct.pack("<4HB", 0, 0, 1, 1, 0) + b"\x02\x02\x44\x01\x00;"


def _flac() -> bytes:
    """Its header alone, which promises 2 ** 35 samples of 16 bits at 16 kHz."""
    stream = struct.pack(">HH6xQ16x", 4096, 4096, 16000 << 44 | 15 << 36 | 1 << 35)
    return b"fLaC\x80\0\0" + bytes([len(stream)]) + stream


def _long_clip(folder: Path) -> Attempt:
    video = b"YUV4MPEG2 W16 H16 F25:1 C420\nFRAME\n" + bytes(16 * 16 * 3 // 2)
    frames = LIMITS["video_frames"] + 1
    return _decoding(fn.decoders.video, video, folder, sequence_length=frames, pad_mode="edge")


def _long_sequence(_: Path) -> Attempt:
    batch = [np.zeros((LIMITS["sequence_frames"] + 1, 1, 1, 3), np.uint8)]
    return partial(_run, lambda: fn.hue(fn.external_source(lambda: batch, layout="FHWC")))


def _large_file(folder: Path) -> Attempt:
    files = [_write(folder / "file", b"", LIMITS["file_bytes"] + 1)]
    return partial(_run, lambda: fn.readers.file(files=files))


def _annotations(start: bytes, size: int, folder: Path) -> Attempt:
    path = _write(folder / "coco.json", start, size)
    return partial(_run, lambda: fn.readers.coco(file_root=str(folder), annotations_file=path))


def _large_labels(folder: Path) -> Attempt:
    _write(folder / "images/a.jpg", b"image")
    _write(folder / "labels/a.txt", b"", LIMITS["label_file_bytes"] + 1)
    return partial(_run, lambda: fn.readers.yolo(file_root=str(folder / "images")))


def _tar_member(name: str, size: int, folder: Path) -> Attempt:
    member = tarfile.TarInfo(name)
    member.size = size
    header = member.tobuf(tarfile.GNU_FORMAT)
    path = _write(folder / "shard.tar", header, len(header) + size + tarfile.RECORDSIZE)
    return partial(_run, lambda: fn.readers.webdataset(paths=[path], ext=["jpg"]))


def _large_tfrecord(folder: Path) -> Attempt:
    length = struct.pack("<Q", 1 << 31)
    _write(folder / "0.shard", length + shards.masked_crc(length), (1 << 31) + 16)
    return partial(_run, lambda: shards.read(headrace, "tfrecord", folder, streaming=False))


def _many_axes(folder: Path) -> Attempt:
    np.save(folder / "array.npy", np.zeros((1,) * 9))
    return partial(_run, lambda: fn.readers.numpy(file_root=str(folder)))


def _many_operators(_: Path) -> Attempt:
    operator_field = 5  # of DALI's protocol buffer
    serialized = shards.proto_field(operator_field, b"") * (LIMITS["graph_nodes"] + 1)
    return partial(Pipeline.deserialize, serialized)


def _large_buffer(folder: Path) -> Attempt:
    shards.write_shard("tar", folder, [b"image"], range(1))
    order = {"sampling": "shuffled", "shuffle_buffer": 1 << 32, "epoch_size": 1 << 32}
    return partial(_run, lambda: shards.read(headrace, "tar", folder, streaming=True, **order))


def _graph(graph: Callable[[], Any]) -> Callable[[Path], Attempt]:
    return lambda _: partial(_run, graph)


PATTERN = "{0..9999}-{0..9999}-{0..9999}"
NESTED = b'{"images": [{"id": ' + b"[" * 10**6
CASES = [
    Case("image_pixels", "JPEG", _image(_jpeg(0xC0))),
    Case("image_pixels", "progressive JPEG", _image(_jpeg(0xC2))),
    Case("image_pixels", "PNG", _image(_png())),
    Case("image_pixels", "TIFF", _image(_tiff())),
    Case("image_pixels", "GIF", _image(_gif(SIDE))),
    Case("image_pixels", "PNM", _image(b"P6 %d %d 255 " % (SIDE, SIDE))),
    Case("pixels on a side", "PNM", _image(b"P6 2000000 1 255 ")),
    Case("audio_samples", "FLAC", partial(_decoding, fn.decoders.audio, _flac())),
    Case("video_pixels", "GIF", partial(_decoding, fn.decoders.video, _gif(12000))),
    Case("video_frames", "a padded clip", _long_clip),
    Case("sequence_frames", "a fed sequence", _long_sequence),
    Case("sample_bytes", "an operator's output", _graph(lambda: fn.zeros(shape=[1 << 20] * 2))),
    Case("file_bytes", "a sample's file", _large_file),
    Case("file_bytes", "COCO annotations", partial(_annotations, b"", LIMITS["file_bytes"] + 1)),
    Case("label_file_bytes", "YOLO labels", _large_labels),
    Case("record_bytes", "tar", partial(_tar_member, "a.jpg", LIMITS["record_bytes"] + 1)),
    Case("for a protocol buffer", "TFRecord", _large_tfrecord),
    Case("4095 bytes", "a name in a tar file", partial(_tar_member, "a" * 10**6 + ".jpg", 1)),
    Case("8 axes", "npy", _many_axes),
    Case("json_depth", "COCO annotations", partial(_annotations, NESTED, 0)),
    Case("pattern_names", "tar", _graph(lambda: fn.readers.webdataset(paths=PATTERN, ext="jpg"))),
    Case("pattern_names", "Parquet", lambda _: partial(len, Loader(Parquet(PATTERN), 1))),
    Case("graph_nodes", "a serialized pipeline", _many_operators),
    Case("buffer_samples", "a stream", _large_buffer),
]


def refusal(case: Case) -> tuple[str, float]:
    """The message, and the seconds until it came."""
    with tempfile.TemporaryDirectory() as folder:
        attempt = case.prepare(Path(folder))
        start = time.perf_counter()
        try:
            attempt()
            message = "it was accepted"
        except (RuntimeError, ValueError, MemoryError) as error:
            message = str(error)
        return message, time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.refusals", description=__doc__)
    parser.add_argument("--seconds", type=float, default=1, help="the most for one (%(default)s)")
    parser.add_argument("--without", nargs="*", default=[], metavar="LIMIT", help="to leave out")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    faults = 0
    for case in CASES:
        if case.limit in options.without:
            continue
        message, seconds = refusal(case)
        verdict = "refused" if seconds <= options.seconds else "SLOW"
        if case.limit not in message:
            verdict = f"WRONG: {message[:300]}"
        print(f"{case.limit:22} {case.subject:22} {seconds * 1000:7.1f} ms  {verdict}", flush=True)
        faults += verdict != "refused"
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
