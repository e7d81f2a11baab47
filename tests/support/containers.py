"""Writes small tar, TFRecord and RecordIO shards, and reads them back."""

import functools
import io
import struct
import tarfile

import numpy as np

import headrace

RECORDIO_MAGIC = struct.pack("<I", 0xCED7230A)
FORMATS = ("tar", "tfrecord", "recordio")


def write_tar(path, members, tar_format=tarfile.GNU_FORMAT, **attributes):
    """`members` are pairs of a name and bytes."""
    with tarfile.open(path, "w", format=tar_format) as archive:
        for name, data in members:
            member = tarfile.TarInfo(name)
            member.size = len(data)
            for attribute, value in attributes.items():
                setattr(member, attribute, value)
            archive.addfile(member, io.BytesIO(data))
    return str(path)


@functools.cache
def _crc_of_byte(state):
    for _ in range(8):
        state = state >> 1 ^ (0x82F63B78 if state & 1 else 0)
    return state


def _masked_crc(data):
    state = 0xFFFFFFFF
    for byte in data:
        state = _crc_of_byte(state & 0xFF ^ byte) ^ state >> 8
    crc = state ^ 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, data):
    return varint(number << 3 | 2) + varint(len(data)) + data


def _feature(value):
    if isinstance(value, bytes):
        return field(1, field(1, value))
    if any(isinstance(item, float) for item in value):
        return field(2, field(1, np.float32(value).tobytes()))
    return field(3, field(1, b"".join(map(varint, value))) if value else b"")


def example(**features):
    """A tf.train.Example, of bytes and of lists of floats or integers."""
    entries = (field(1, key.encode()) + field(2, _feature(item)) for key, item in features.items())
    return field(1, b"".join(field(1, entry) for entry in entries))


def write_tfrecord(path, records):
    with open(path, "wb") as file:
        for data in records:
            length = struct.pack("<Q", len(data))
            file.write(length + _masked_crc(length) + data + _masked_crc(data))
    return str(path)


def image_record(data, label):
    """What mxnet.recordio.pack() makes of one label or a list."""
    if isinstance(label, list):
        return struct.pack(f"<IfQQ{len(label)}f", len(label), 0, 0, 0, *label) + data
    return struct.pack("<IfQQ", 0, label, 0, 0) + data


def write_recordio(path, records):
    with open(path, "wb") as file:
        for data in records:
            cuts = [i for i in range(0, len(data), 4) if data[i : i + 4] == RECORDIO_MAGIC]
            starts = [0] + [cut + 4 for cut in cuts]
            kinds = [1] + [2] * (len(cuts) - 1) + [3] if cuts else [0]
            for kind, start, end in zip(kinds, starts, [*cuts, len(data)]):
                header = RECORDIO_MAGIC + struct.pack("<I", kind << 29 | end - start)
                file.write(header + data[start:end] + bytes(-end % 4))
    return str(path)


def write_shard(kind, path, samples):
    """`samples` are pairs of bytes and a label."""
    if kind == "tfrecord":
        return write_tfrecord(path, (example(data=data, label=[label]) for data, label in samples))
    if kind == "recordio":
        return write_recordio(path, (image_record(data, label) for data, label in samples))
    members = []
    for data, label in samples:
        members += [(f"{label}.jpg", data), (f"{label}.cls", struct.pack("<q", label))]
    return write_tar(path, members)


def contents(label):
    return b"sample %d " % label * (1 + label % 7)


def write_numbered_shards(kind, folder, sizes, first=0):
    """Shards of samples that are labelled from `first` on. Gives their pattern."""
    folder.mkdir(exist_ok=True)
    for number, size in enumerate(sizes):
        labels = range(first, first + size)
        write_shard(kind, folder / f"{number:02}.shard", [(contents(n), n) for n in labels])
        first += size
    return f"{folder}/{{00..{len(sizes) - 1:02}}}.shard"


def read_shards(kind, paths, indexes=None, *, library=headrace, **arguments):
    """The nodes of the bytes and the label that write_shard() was given."""
    readers, features = library.fn.readers, library.tfrecord
    arguments.setdefault("name", "Reader")
    if kind == "tar":
        types = [library.types.UINT8, library.types.INT64]
        return readers.webdataset(
            paths=paths, index_paths=indexes, ext=["jpg", "cls"], dtypes=types, **arguments
        )
    if kind == "recordio":
        return readers.mxnet(path=paths, index_path=indexes, **arguments)
    wanted = {
        "data": features.FixedLenFeature((), features.string, ""),
        "label": features.FixedLenFeature([1], features.int64, -1),
    }
    return readers.tfrecord(path=paths, index_path=indexes, features=wanted, **arguments).values()


def build(graph, batch_size=1, *, library=headrace, threads=2, **settings):
    with library.Pipeline(batch_size, threads, None, seed=1, **settings) as pipeline:
        pipeline.set_outputs(*graph())
    pipeline.build()
    return pipeline


def next_labels(pipeline, batches=1):
    """Of numbered shards. Each sample's bytes are checked against its label."""
    found = []
    for _ in range(batches):
        data, labels = pipeline.run()
        for index in range(len(labels)):
            found.append(int(np.array(labels[index]).item()))
            assert np.array(data[index]).tobytes() == contents(found[-1])
    return found


def read_all(graph, **settings):
    """An epoch of the reader named "Reader": for each sample, a list of its outputs' arrays."""
    pipeline = build(graph, **settings)
    samples = range(pipeline.epoch_size("Reader"))
    return [[np.array(batch[0]) for batch in pipeline.run()] for _ in samples]
