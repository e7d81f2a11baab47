import struct
from pathlib import Path

import numpy as np
import pytest

import headrace
from headrace import fn, ops
from headrace.experimental import dynamic
from headrace.tfrecord import FixedLenFeature, VarLenFeature, float32, int64, string
from support.containers import build, example, field, read_all, varint, write_tfrecord

RECORD = example(text=b"abc", one=[-7], four=[1, 300, 2**62, -(2**63)], floats=[0.5, 2.0], none=[])
TEXT = {"text": FixedLenFeature((), string, "")}


def graph(path, features, **arguments):
    return lambda: fn.readers.tfrecord(
        path=path, features=features, name="Reader", **arguments
    ).values()


def read_one(folder, key, feature, record=RECORD):
    return read_all(graph(write_tfrecord(folder / "a", [record]), {key: feature}))[0][0]


@pytest.mark.parametrize(
    ("key", "feature", "expected"),
    [
        ("text", FixedLenFeature((), string, ""), np.uint8([97, 98, 99])),
        ("text", FixedLenFeature([1], string, ""), np.uint8([97, 98, 99])),
        ("one", FixedLenFeature([], int64, 0), np.int64(-7)),
        ("four", FixedLenFeature([2, 2], int64, 0), np.int64([[1, 300], [2**62, -(2**63)]])),
        ("four", VarLenFeature([4], int64, 0), np.int64([[1, 300, 2**62, -(2**63)]])),
        ("floats", VarLenFeature(float32, 0.0), np.float32([0.5, 2])),
        ("none", VarLenFeature(int64, 0), np.int64([])),
        ("absent", VarLenFeature([4], float32, 0.0), np.zeros((0, 4), np.float32)),
        ("absent", FixedLenFeature([2], int64, -1), np.int64([-1, -1])),
        ("absent", FixedLenFeature([2], float32, [np.nan, 3]), np.float32([np.nan, 3])),
        ("absent", FixedLenFeature((), string, b"\0a"), np.uint8([0, 97])),
        ("absent", FixedLenFeature((), string, ""), np.uint8([])),
    ],
)
def test_features_take_their_shapes_and_defaults(key, feature, expected, tmp_path):
    np.testing.assert_array_equal(read_one(tmp_path, key, feature), expected, strict=True)


@pytest.mark.parametrize(
    ("key", "feature", "message"),
    [
        ("four", FixedLenFeature([2], int64, 0), "it has 4 values, but its shape holds 2"),
        ("one", FixedLenFeature([2], int64, 0), "it has 1 values, but its shape holds 2"),
        ("four", VarLenFeature([3], int64, 0), "multiple of 3"),
        ("four", VarLenFeature(float32, 0.0), "its type is int64, not float32"),
        ("absent", FixedLenFeature([], int64, None), "has no default"),
        ("text", VarLenFeature(string, ""), "cannot hold several strings"),
        ("four", FixedLenFeature([4], int64, [1, 2]), "one value, or as many"),
        ("four", FixedLenFeature([2**30] * 4, int64, 0), "its shape must hold"),
    ],
)
def test_a_feature_that_does_not_fit_is_named(key, feature, message, tmp_path):
    with pytest.raises(RuntimeError, match=f'the feature "{key}": .*{message}'):
        read_one(tmp_path, key, feature)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (None, "needs features"),
        ({"a": int64}, "must come from headrace.tfrecord"),
        ({"a": FixedLenFeature([], 9, 0)}, "int64, string or float32"),
        ({"a": FixedLenFeature([], int64, "x")}, "default of the wrong type"),
    ],
)
def test_wrong_features_are_refused_at_the_call(features, message):
    with pytest.raises(TypeError, match=message):
        fn.readers.tfrecord(path="a", features=features)


def test_unpacked_numbers_and_unknown_fields_are_read(tmp_path):
    def record(kind, values):
        entry = field(2, field(kind, values)) + field(1, b"k")
        return field(7, b"other") + field(1, field(1, entry))

    integers = record(3, b"\x08" + varint(-1) + field(1, b"\x02\x03"))
    assert read_one(tmp_path, "k", VarLenFeature(int64, 0), integers).tolist() == [-1, 2, 3]
    floats = record(2, struct.pack("<BfBf", 13, 1.5, 13, 2.5))
    assert read_one(tmp_path, "k", VarLenFeature(float32, 0), floats).tolist() == [1.5, 2.5]


def test_a_record_that_is_no_example_is_a_bad_sample(tmp_path):
    cuts = range(1, len(RECORD))
    pipeline = build(graph(write_tfrecord(tmp_path / "a", [RECORD[:n] for n in cuts]), TEXT))
    for _ in cuts:
        with pytest.raises(RuntimeError, match=r"a at index \d+: .*no valid tf\.train\.Example"):
            pipeline.run()


def test_checksums_find_a_flipped_bit(tmp_path):
    path = Path(write_tfrecord(tmp_path / "a", [example(text=b"a" * 5000), RECORD]))
    path.write_bytes(path.read_bytes().replace(b"aaaa", b"aaac", 1))
    pipeline = build(graph(path, TEXT))
    with pytest.raises(RuntimeError, match="a at index 0: the record is damaged"):
        pipeline.run()
    assert pipeline.run()[0].at(0).tobytes() == b"abc"
    assert len(read_all(graph(path, TEXT, verify_checksums=False))[0][0]) == 5000


def test_every_interface_gives_a_dict(tmp_path):
    arguments = {"path": write_tfrecord(tmp_path / "a", [RECORD]), "features": TEXT}
    with headrace.Pipeline(1, 1, None) as pipeline:
        pipeline.set_outputs(ops.readers.TFRecord(**arguments)(name="Reader")["text"])
    assert pipeline.run()[0].at(0).tobytes() == b"abc"
    (sample,) = dynamic.readers.TFRecord(**arguments).next_epoch()
    assert np.asarray(sample["text"]).tobytes() == b"abc"
