"""Writes tar, TFRecord and RecordIO shards with DALI's indexes, and reads them."""

from __future__ import annotations

import functools
import importlib
import struct
import tarfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

KINDS = ("tar", "tfrecord", "recordio")
CLASSES = 100
_CRC_BLOCK = 1024
_CRC_POLYNOMIAL = 0x82F63B78
_RECORDIO_MAGIC = struct.pack("<I", 0xCED7230A)


@functools.cache
def _crc_table() -> Any:
    """What each byte adds to a CRC-32C, at each place in a block."""
    table = np.empty((_CRC_BLOCK, 256), np.uint32)
    row = np.arange(256, dtype=np.uint32)
    for place in reversed(range(_CRC_BLOCK)):
        for _ in range(8):
            row = row >> 1 ^ (row & 1) * np.uint32(_CRC_POLYNOMIAL)
        table[place] = row
    return table


def masked_crc(data: bytes) -> bytes:
    """Of four bytes or more. Zeros in front change nothing, once the first four are inverted."""
    table, padding = _crc_table(), -len(data) % _CRC_BLOCK
    padded = np.frombuffer(bytes(padding) + data, np.uint8).copy()
    padded[padding : padding + 4] ^= 0xFF
    blocks = table[np.arange(_CRC_BLOCK), padded.reshape(-1, _CRC_BLOCK)]
    state = 0
    for block in np.bitwise_xor.reduce(blocks, axis=1).tolist():
        for place, byte in enumerate(state.to_bytes(4, "little")):
            block ^= int(table[place, byte])
        state = block
    crc = state ^ 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def proto_varint(number: int) -> bytes:
    if number < 128:
        return bytes([number])
    return bytes([number & 127 | 128]) + proto_varint(number >> 7)


def proto_field(number: int, data: bytes) -> bytes:
    return proto_varint(number << 3 | 2) + proto_varint(len(data)) + data


def _tfrecord(data: bytes, label: int) -> bytes:
    image = proto_field(1, b"image") + proto_field(2, proto_field(1, proto_field(1, data)))
    number = proto_field(1, b"label") + proto_field(
        2, proto_field(3, proto_field(1, proto_varint(label)))
    )
    example = proto_field(1, proto_field(1, image) + proto_field(1, number))
    length = struct.pack("<Q", len(example))
    return length + masked_crc(length) + example + masked_crc(example)


def _recordio(data: bytes, label: int) -> bytes:
    """In one part: neither reader looks for the magic number within it."""
    body = struct.pack("<IfQQ", 0, label, 0, 0) + data
    return _RECORDIO_MAGIC + struct.pack("<I", len(body)) + body + bytes(-len(body) % 4)


def _label(contents: Sequence[bytes], number: int) -> int:
    return number % len(contents) % CLASSES


def _write_tar(file: Any, contents: Sequence[bytes], numbers: range) -> list[str]:
    lines = [f"v1.2 {len(numbers)}"]
    for number in numbers:
        label = struct.pack("<i", _label(contents, number))
        entries = []
        for extension, data in ("jpg", contents[number % len(contents)]), ("cls", label):
            member = tarfile.TarInfo(f"{number:08}.{extension}")
            member.size = len(data)
            file.write(member.tobuf())
            entries.append(f"{extension} {file.tell()} {member.size} {member.name}")
            file.write(data + bytes(-member.size % tarfile.BLOCKSIZE))
        lines.append(" ".join(entries))
    file.write(bytes(2 * tarfile.BLOCKSIZE))
    return lines


def _write_records(kind: str, file: Any, contents: Sequence[bytes], numbers: range) -> list[str]:
    @functools.cache
    def record(source: int) -> bytes:
        encode = _tfrecord if kind == "tfrecord" else _recordio
        return encode(contents[source], _label(contents, source))

    lines = []
    for number in numbers:
        offset, size = file.tell(), file.write(record(number % len(contents)))
        lines.append(f"{offset} {size}" if kind == "tfrecord" else f"{number}\t{offset}")
    return lines


def write_shard(kind: str, folder: Path, contents: Sequence[bytes], numbers: range) -> Path:
    """Sample n holds contents[n % len(contents)]. The index lies beside the shard."""
    path = folder / f"{numbers.start:09}.shard"

    with path.open("wb") as file:
        if kind == "tar":
            lines = _write_tar(file, contents, numbers)
        else:
            lines = _write_records(kind, file, contents, numbers)
    path.with_suffix(".idx").write_text("\n".join(lines) + "\n")
    return path


def read(package: Any, kind: str, folder: Path, **arguments: Any) -> tuple[Any, Any]:
    """The nodes of the bytes and the labels of all the folder's shards."""
    readers, types = package.fn.readers, package.types
    features = importlib.import_module(f"{package.__name__}.tfrecord")
    shards = sorted(folder.glob("*.shard"))
    paths = [str(path) for path in shards]
    indexes = None if "streaming" in arguments else [str(s.with_suffix(".idx")) for s in shards]
    if kind == "tar":
        outputs = {"ext": ["jpg", "cls"], "dtypes": [types.UINT8, types.INT32]}
        return tuple(readers.webdataset(paths=paths, index_paths=indexes, **outputs, **arguments))
    if kind == "recordio":
        return tuple(readers.mxnet(path=paths, index_path=indexes, **arguments))
    wanted = {
        "image": features.FixedLenFeature((), features.string, ""),
        "label": features.FixedLenFeature([1], features.int64, -1),
    }
    found = readers.tfrecord(path=paths, index_path=indexes, features=wanted, **arguments)
    return found["image"], found["label"]
