"""Each target's first inputs, from the tests' own generators. The targets describe their formats.

The functions write their working files in the working directory.
"""

import io
import tarfile
from pathlib import Path

import numpy as np
from PIL import Image

from headrace import Pipeline, _native, fn
from support import containers, dali_format, images
from support.databases import field
from support.jpeg_writer import adobe, random_lengths, transform, write_jpeg

from . import scenes

INDEX_MARK = b"\nINDEX\n"
STRICT = 4
NPY, LABELLED_LIST, RANGED_LIST, NAME_LIST, JPEG_INDEX = (bytes([kind]) for kind in range(5))
EXIF_ORIENTATION = 0x112


def jpeg():
    rng = np.random.default_rng(0)
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = 6
    for height, width in ((1, 1), (9, 17), (40, 72)):
        pixels = images.picture(rng, height, width)
        kinds = images.one_of_each_kind(rng, height, width)
        yield from (file for name, file in kinds.items() if name.endswith(".jpg"))
        yield images.save(pixels, "JPEG", "L", progressive=True, exif=exif)
        yield images.save(pixels, "JPEG", progressive=True, subsampling=0)
        frame = transform(pixels, "422", quantization=(1, 300, 40))
        yield write_jpeg(frame, code_lengths=random_lengths(rng), metadata=adobe(1))
        yield write_jpeg(frame, restart_interval=1, fill_bytes=1)


def _write_shards():
    members = [("a b.jpg", b"1"), ("a b.cls", b"2"), ("plain", b""), (f"{'é/' * 40}c.PNG", b"3")]
    for tar_format in (tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT):
        path = Path(containers.write_tar("shard", members, tar_format))
        path.write_bytes(path.read_bytes().rstrip(b"\0") + bytes(1023))
        yield "tar"
    examples = [{"data": b"bytes", "label": [1, -(2**40)], "box": [0.5, 2.0]}, {"other": []}]
    containers.write_tfrecord("shard", [containers.example(**each) for each in examples])
    yield "tfrecord"
    containers.write_recordio("shard", [b"odd", b"some" + containers.RECORDIO_MAGIC * 2 + b"more"])
    yield "recordio"


def shards():
    for kind in _write_shards():
        _native.write_shard_index(b"shard", b"index")
        shard, index = Path("shard").read_bytes(), Path("index").read_bytes()
        options = containers.FORMATS.index(kind)
        yield bytes([options]) + shard
        yield bytes([options | STRICT]) + shard + INDEX_MARK + index
    containers.write_tar("shard", [("0.jpg", b"1")])
    yield b"\0" + Path("shard").read_bytes()[:2048] + INDEX_MARK + b"v1.1 1\r\njpg 512 1\r\n"


def _jpeg_index():
    rng = np.random.default_rng(0)
    for name in ("0.jpg", "1.jpg"):
        Path(name).write_bytes(images.baseline_jpeg(images.noise(rng, 64, 64), "444"))
    with Pipeline(2, 1, None) as pipeline:
        files, _ = fn.readers.file(files=["0.jpg", "1.jpg"])
        pipeline.set_outputs(fn.decoders.image_random_crop(files, index_path="jpeg-index"))
    pipeline.run()
    pipeline.save_index()
    return Path("jpeg-index").read_bytes()


def files():
    arrays = (np.uint8(1), np.zeros((2, 0, 3), ">f4"), np.eye(2, dtype=bool, order="F"))
    for version, array in enumerate(arrays, 1):
        file = io.BytesIO()
        np.lib.format.write_array(file, np.asarray(array), (version, 0))
        yield NPY + file.getvalue()
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        labelled = 'sep=;\nfile name,label\r\na b.jpg 1\n"c,""é.jpg";"-2.0"\n,,\n'
        yield LABELLED_LIST + labelled.encode(encoding)
        yield RANGED_LIST + 'a.mp4 0\nb c.mp4,1,0.5\nd.mp4 2 "-3" 1e2\n'.encode(encoding)
        yield NAME_LIST + 'name\na.npy,,\n "b c.npy"\n'.encode(encoding)
    yield JPEG_INDEX + _jpeg_index()


def _only_dali_has():
    shape = field(1, b"shape") + field(4, 2) + field(4, 3)
    facts = {"type": 2, "has_shape": 1, "default_value": 0.5}
    members = [
        shape,
        *(dali_format.encode_argument(name, [value]) for name, value in facts.items()),
    ]
    feature = field(1, b"element") + b"".join(field(7, member) for member in members)
    named = [("path", bytes, [b"shard"]), ("feature_names", bytes, [b"box"])]
    reader = dali_format.encode_operator(0, "TFRecordReader", [], named)
    yield dali_format.encode_pipeline(
        [reader + field(4, field(1, b"features") + field(7, feature))]
    )
    predicate = [("predicate", None, (1, 0))]
    steps = [
        ("CoinFlip", [], [("device", bytes, [b"cpu"])]),
        ("_conditional__Not_", [(0, 0)], []),
        ("_conditional__Split", [(0, 0)], predicate),
        ("_conditional__Merge", [(2, 0), (2, 1)], predicate),
    ]
    operators = [dali_format.encode_operator(place, *step) for place, step in enumerate(steps)]
    last = (
        field(1, b"MakeContiguous")
        + field(2, dali_format.encode_tensor(3, 0))
        + field(3, dali_format.encode_tensor(4, 0))
    )
    yield dali_format.encode_pipeline([*operators, last])


def serialized():
    pipelines = scenes.operator_pipelines()[::10]
    pipelines += [pipeline for _, pipeline in scenes.reader_pipelines()]
    for pipeline in pipelines:
        yield pipeline.serialize()
        yield dali_format.translate(pipeline.serialize())
    yield from _only_dali_has()


SEEDS = {
    "jpeg": jpeg,
    "shards": shards,
    "files": files,
    "serialized": serialized,
    "readers": scenes.readers,
    "operators": scenes.operators,
}
