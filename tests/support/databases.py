"""Caffe's and Caffe2's records, and LMDB databases of them."""

import struct

import numpy as np

FLOAT, INT32, BYTE, STRING, INT64 = 1, 2, 3, 4, 10


def _varint(number):
    number %= 1 << 64
    low, rest = number & 0x7F, number >> 7
    return bytes([low | 0x80]) + _varint(rest) if rest else bytes([low])


def field(number, value):
    """A field of a protobuf message: an int, a float or bytes."""
    if isinstance(value, bytes):
        return _varint(number << 3 | 2) + _varint(len(value)) + value
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    return _varint(number << 3) + _varint(value)


def datum(image, label=None):
    """Caffe's record of an encoded image, or of an array of bytes with three axes."""
    if isinstance(image, bytes):
        record = field(4, image) + field(7, 1)
    else:
        height, width, channels = image.shape
        record = field(1, channels) + field(2, height) + field(3, width)
        record += field(4, image.tobytes()) + field(7, 0)
    return record if label is None else record + field(5, label)


def _tensor(value, packed):
    if isinstance(value, bytes):
        return field(2, STRING) + field(6, value)
    dims = b"".join(field(1, extent) for extent in value.shape)
    if value.dtype == np.uint8:
        return dims + field(2, BYTE) + field(5, value.tobytes())
    kind, number = {"f4": (FLOAT, 3), "i4": (INT32, 4), "i8": (INT64, 10)}[value.dtype.str[1:]]
    if not packed:
        return dims + field(2, kind) + b"".join(field(number, each) for each in value.tolist())
    data = value.tobytes() if kind == FLOAT else b"".join(map(_varint, value.tolist()))
    return dims + field(2, kind) + field(number, data)


def tensors(*values, packed=True):
    """Caffe2's record of encoded images and arrays."""
    return b"".join(field(1, _tensor(value, packed)) for value in values)


def write_database(path, records, **options):
    """Gives the path. The keys are "00000000", "00000001" and so on."""
    import lmdb

    database = lmdb.open(str(path), map_size=1 << 32, sync=False, **options)
    with database, database.begin(write=True) as transaction:
        for index, record in enumerate(records):
            transaction.put(b"%08d" % index, record)
    return str(path)
