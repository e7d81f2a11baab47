"""readers.caffe and readers.caffe2."""

import os

import numpy as np
import pytest

from support.databases import datum, field, tensors, write_database
from support.reading import assert_same_arrays, read_arrays, reader_pipeline

pytest.importorskip("lmdb")

PIXELS = np.arange(24, dtype="u1").reshape(2, 4, 3)
IMAGES = [bytes([index]) * size for index, size in enumerate([1, 100, 3000, 70000] * 8)]
RECORDS = [datum(image, index - 1) for index, image in enumerate(IMAGES)]


def ints(*values):
    return np.array(values, "i4")


def floats(*values):
    return np.array(values, "f4")


def test_databases_are_read_as_one(tmp_path):
    paths = [
        write_database(tmp_path / "folder", RECORDS[:20]),
        write_database(tmp_path / "empty", []),
        write_database(tmp_path / "file.lmdb", RECORDS[20:], subdir=False),
    ]
    expected = [[np.frombuffer(image, "u1"), ints(i - 1)] for i, image in enumerate(IMAGES)]
    assert_same_arrays(read_arrays("readers.caffe", path=paths), expected)
    source = reader_pipeline("readers.caffe", path=paths).run()[0][0].source_info()
    assert source == f"{paths[0]} at key 00000000"


def test_pixels_or_a_label_alone(tmp_path):
    path = write_database(tmp_path, [datum(PIXELS, 3)])
    assert_same_arrays(read_arrays("readers.caffe", path=path, label_available=False), [[PIXELS]])
    assert_same_arrays(read_arrays("readers.caffe", path=path, image_available=False), [[ints(3)]])


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize(
    ("arguments", "stored", "expected"),
    [
        ({}, [ints(-3)], [ints(-3)]),
        ({"label_type": 1, "num_labels": 3}, [ints(2, 0)], [ints(1, 0, 1), ints(2, 0)]),
        ({"label_type": 2}, [floats(0.5, 2)], [floats(0.5, 2)]),
        (
            {"label_type": 3, "num_labels": 3, "bbox": True},
            [ints(2, 0), floats(0.5, 4), ints(1, 2, 3, 4)],
            [floats(4, 0, 0.5), ints(1, 2, 3, 4), ints(2, 0)],
        ),
        ({"label_type": 4, "additional_inputs": 1}, [np.array([1 << 40])], [np.array([1 << 40])]),
    ],
)
def test_caffe2_labels(tmp_path, arguments, stored, expected, packed):
    path = write_database(tmp_path, [tensors(PIXELS, *stored, packed=packed)])
    assert_same_arrays(read_arrays("readers.caffe2", path=path, **arguments), [[PIXELS, *expected]])


@pytest.mark.parametrize(
    ("reader", "record", "arguments", "message"),
    [
        ("caffe", RECORDS[1][:50], {}, "not a Datum"),
        ("caffe", b"", {}, "no image"),
        ("caffe", datum(b"a"), {}, "no label"),
        ("caffe", datum(PIXELS, 0) + field(2, 9), {}, r"24 bytes, but the shape \(9, 4, 3\)"),
        ("caffe2", tensors(b"a"), {}, "the label: the record has none"),
        ("caffe2", tensors(ints(1), ints(1)), {}, "the image: its type is 2"),
        ("caffe2", tensors(b"a", ints(1, 2)), {}, "2 values, not 1"),
        ("caffe2", tensors(b"a", ints(1)), {"label_type": 1}, "index 1, but num_labels is 1"),
        ("caffe2", tensors(b"a", ints(0), floats()), {"label_type": 3}, "0 weights"),
    ],
)
def test_a_bad_record_is_named(tmp_path, reader, record, arguments, message):
    with pytest.raises(RuntimeError, match=f"at key 00000000: .*{message}"):
        read_arrays(f"readers.{reader}", path=write_database(tmp_path, [record]), **arguments)


@pytest.mark.parametrize("share", [0, 0.001, 0.005, 0.013, 0.5, 0.99])
def test_a_truncated_database_gives_a_message(tmp_path, share):
    path = write_database(tmp_path, RECORDS)
    os.truncate(tmp_path / "data.mdb", int(share * (tmp_path / "data.mdb").stat().st_size))
    with pytest.raises(RuntimeError, match=r"data\.mdb\": .*(cut short|empty)"):
        reader_pipeline("readers.caffe", path=path)


def test_a_database_that_shrinks_while_it_is_read(tmp_path):
    pipeline = reader_pipeline("readers.caffe", 32, path=write_database(tmp_path, RECORDS))
    os.truncate(tmp_path / "data.mdb", 8192)
    with pytest.raises(RuntimeError, match=r"at key \d+: "):
        for _ in range(4):
            pipeline.run()


def test_damaged_pages_give_a_message(tmp_path):
    path = write_database(tmp_path, [datum(b"a" * 200, index) for index in range(100)])
    clean = (tmp_path / "data.mdb").read_bytes()
    rng = np.random.default_rng(0)
    for page in range(2, len(clean) // 4096):
        for noise in (bytes(4096), b"\xff" * 4096, rng.bytes(4096)):
            damaged = clean[: page * 4096] + noise + clean[(page + 1) * 4096 :]
            (tmp_path / "data.mdb").write_bytes(damaged)
            with pytest.raises(RuntimeError, match="damaged"):
                reader_pipeline("readers.caffe", path=path)


def test_a_path_with_no_records(tmp_path):
    with pytest.raises(RuntimeError, match=r"data\.mdb\": .*o such file"):
        reader_pipeline("readers.caffe", path=str(tmp_path))
    with pytest.raises(RuntimeError, match="no records"):
        reader_pipeline("readers.caffe", path=write_database(tmp_path, []))
