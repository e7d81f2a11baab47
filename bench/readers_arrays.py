"""The cases of bench.readers for files, COCO, NumPy, FITS, LMDB and sequences."""

from __future__ import annotations

import ctypes
import importlib
import importlib.util
import io
import operator
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from bench import coco
from bench.readers import ReaderCase
from bench.shards import proto_field, proto_varint

FILES, CLASSES, FILE_BYTES = 2_000, 20, 110_000
STREAMS, FRAMES, FRAME_SIZE = 8, 40, (320, 240)
FITS_BLOCK, FITS_CARD, FITS_TRUE = 2880, 80, "T".rjust(20)


def _contents() -> Iterator[bytes]:
    """Of the sizes of ImageNet's files."""
    chooser = random.Random(1)
    noise = chooser.randbytes(FILE_BYTES * 3 // 2)
    return (noise[: chooser.randint(FILE_BYTES // 2, len(noise))] for _ in range(FILES))


def _write_files(folder: Path) -> None:
    names = [f"{index % CLASSES}/{index}.jpg" for index in range(FILES)]
    for name, contents in zip(names, _contents()):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(contents)
    objects = FILES * coco.FULL_OBJECTS // coco.FULL_IMAGES
    coco.write_annotations(folder / "annotations.json", names, objects)


def _write_arrays(shape: tuple[int, ...], count: int, order: Any, folder: Path) -> None:
    array = np.asarray(np.random.default_rng(1).random(shape, np.float32), order=order)
    for index in range(count):
        np.save(folder / f"{index}.npy", array)


def _fits_header(**cards: object) -> bytes:
    """Text lies to the left of its field, and numbers to the right."""
    lines = [f"{name:8}= {value:20}" for name, value in cards.items()]
    return "".join(line.ljust(FITS_CARD) for line in [*lines, "END"]).ljust(FITS_BLOCK).encode()


def _write_fits(folder: Path) -> None:
    side = 256
    pixels = np.random.default_rng(1).random((side, side)).astype(">f4").tobytes()
    contents = _fits_header(SIMPLE=FITS_TRUE, BITPIX=8, NAXIS=0, EXTEND=FITS_TRUE)
    contents += _fits_header(
        XTENSION="'IMAGE   '", BITPIX=-32, NAXIS=2, NAXIS1=side, NAXIS2=side, PCOUNT=0, GCOUNT=1
    )
    for index in range(FILES // 4):
        (folder / f"{index}.fits").write_bytes(contents + pixels + bytes(-len(pixels) % FITS_BLOCK))


def _number(field: int, value: int) -> bytes:
    return proto_varint(field << 3) + proto_varint(value)


def _caffe_record(image: bytes, label: int) -> bytes:
    return proto_field(4, image) + _number(5, label) + _number(7, 1)


def _caffe2_record(image: bytes, label: int) -> bytes:
    tensors = _number(2, 4) + proto_field(6, image), _number(2, 2) + _number(4, label)
    return b"".join(proto_field(1, tensor) for tensor in tensors)


def _write_database(record: Any, folder: Path) -> None:
    database = importlib.import_module("lmdb").open(str(folder), map_size=1 << 32, sync=False)
    with database, database.begin(write=True) as transaction:
        for index, image in enumerate(_contents()):
            transaction.put(b"%08d" % index, record(image, index % CLASSES))


def _write_streams(folder: Path) -> None:
    coarse = np.random.default_rng(1).integers(0, 256, (60, 80, 3), np.uint8)
    frame = io.BytesIO()
    Image.fromarray(coarse).resize(FRAME_SIZE).save(frame, "JPEG", quality=90)
    for stream in range(STREAMS):
        (folder / str(stream)).mkdir()
        for index in range(FRAMES):
            (folder / f"{stream}/{index:03}.jpg").write_bytes(frame.getvalue())


def _read(reader: str, where: str, package: Any, folder: Path, **arguments: Any) -> Any:
    if reader == "readers.coco":
        arguments["annotations_file"] = str(folder / "annotations.json")
    function = operator.attrgetter(reader)(package.fn)
    # With its default of 1024, DALI would hold more than all of the larger sets.
    return function(random_shuffle=True, initial_fill=32, **{where: str(folder)}, **arguments)


def _reader(reader: str, where: str = "file_root", **arguments: Any) -> Any:
    return partial(_read, reader, where, **arguments)


def _database_case(name: str, record: Any) -> ReaderCase:
    write, read = partial(_write_database, record), _reader(f"readers.{name}", "path")
    return ReaderCase(name, write, read, ({},), is_possible=bool(importlib.util.find_spec("lmdb")))


def _has_cfitsio() -> bool:
    try:
        return bool(ctypes.CDLL("libcfitsio.so.10"))
    except OSError:
        return False


_numpy = _reader("readers.numpy")
_volumes = partial(_write_arrays, (128, 128, 128), 32, "C")
_NUMPY_SETTINGS = ({}, {"cache_header_information": True}, {"dont_use_mmap": True})

CASES = [
    ReaderCase("file", _write_files, _reader("readers.file")),
    ReaderCase("coco", _write_files, _reader("readers.coco", polygon_masks=True)),
    ReaderCase("numpy, 4 kB", partial(_write_arrays, (1000,), FILES, "C"), _numpy, _NUMPY_SETTINGS),
    ReaderCase("numpy, 8 MB", _volumes, _numpy, _NUMPY_SETTINGS, batch_size=16),
    ReaderCase(
        "numpy, an eighth of 8 MB",
        _volumes,
        _reader("readers.numpy", roi_start=[32] * 3, roi_shape=[64] * 3),
        _NUMPY_SETTINGS,
        batch_size=16,
    ),
    ReaderCase(
        "numpy, Fortran's order",
        partial(_write_arrays, (512, 512), 128, "F"),
        _numpy,
        _NUMPY_SETTINGS,
        batch_size=32,
    ),
    ReaderCase(
        "sequence", _write_streams, _reader("readers.sequence", sequence_length=8), batch_size=16
    ),
    _database_case("caffe", _caffe_record),
    _database_case("caffe2", _caffe2_record),
    ReaderCase(
        "fits", _write_fits, _reader("experimental.readers.fits"), ({},), 64, _has_cfitsio()
    ),
]
