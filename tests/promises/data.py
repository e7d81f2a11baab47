"""The data that the stored files were made over. It may grow, but no byte of it may change.

So it comes from no encoder, and from no random generator, that a new release of a library could
alter. Paths are relative: the stored files name them.
"""

import hashlib
import json
import wave
from pathlib import Path

import numpy as np

from support import containers, databases, jpeg_writer

PICTURES = [f"pictures/{number % 2}/{number}.jpg" for number in range(7)]
HEIGHT, WIDTH = 48, 64
SHARD_SIZES = (9, 14, 11)
_SAMPLINGS = ("444", "420", "422")
_COEFFICIENTS_USED = 40  # enough that a file is worth an index record


def noise(name, count):
    return hashlib.shake_128(name.encode()).digest(count)


def shards(kind):
    return [f"{kind}/{number:02}.shard" for number in range(len(SHARD_SIZES))]


def _jpeg(name, sampling):
    frame = jpeg_writer.transform(np.zeros((HEIGHT, WIDTH, 3)), sampling)
    for component, blocks in enumerate(frame.blocks):
        used = blocks[..., :_COEFFICIENTS_USED]
        values = np.frombuffer(noise(f"{name} {component}", used.size), np.int8)
        used[...] = values.reshape(used.shape) // 16
    return jpeg_writer.write_jpeg(frame, code_lengths=jpeg_writer.equal_lengths(8))


def _write(name, contents):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(contents)


def _write_lines(name, rows):
    _write(name, "".join(json.dumps(row) + "\n" for row in rows).encode())


def _coco_object(number):
    x, y = 2 + 3 * number, 1 + 2 * number
    return {
        "image_id": number % len(PICTURES),
        "category_id": 3 + number % 2,
        "bbox": [x, y, 20, 16.5],
        "segmentation": [[x, y, x + 20, y, x + 8, y + 16.5]],
        "keypoints": [x + 1, y + 1, 2, x + 5, y + 9, number % 3],
    }


def _write_coco():
    images = [
        {"id": number, "file_name": name, "height": HEIGHT, "width": WIDTH}
        for number, name in enumerate(PICTURES)
    ]
    categories = [{"id": number, "keypoints": ["left", "right"]} for number in (3, 4)]
    objects = [_coco_object(number) for number in range(10)]
    _write_lines(
        "coco.json", [{"images": images, "categories": categories, "annotations": objects}]
    )


def _write_speech():
    names = [f"{number}.wav" for number in range(5)]
    for name in names:
        with wave.open(name, "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(noise(name, 160))
    rows = ({"audio_filepath": name, "duration": 0.01, "text": f"is {name}"} for name in names)
    _write_lines("speech.jsonl", rows)


def _write_video(name):
    side = 16
    frames = (b"FRAME\n" + noise(f"{name} {number}", side * side * 3 // 2) for number in range(8))
    _write(name, b"YUV4MPEG2 W%d H%d F25:1 Ip C420jpeg\n" % (side, side) + b"".join(frames))


def write():
    """Fills the working directory."""
    jpegs = [_jpeg(name, _SAMPLINGS[number % 3]) for number, name in enumerate(PICTURES)]
    for name, jpeg in zip(PICTURES, jpegs):
        _write(name, jpeg)
    for kind in containers.FORMATS:
        containers.write_numbered_shards(kind, Path(kind), SHARD_SIZES)
    members = [
        member
        for number, jpeg in enumerate(jpegs)
        for member in ((f"{number}.jpg", jpeg), (f"{number}.cls", b"%d" % number))
    ]
    containers.write_tar("pictures.tar", members)
    _write_lines("captions.jsonl", ({"image": name, "text": f"{name} is it"} for name in PICTURES))
    records = [databases.datum(jpeg, number) for number, jpeg in enumerate(jpegs)]
    databases.write_database("lmdb", records)
    _write_coco()
    _write_speech()
    _write_video("videos/0/a.y4m")
    _write_video("videos/1/b.y4m")
