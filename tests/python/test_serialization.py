"""Pipelines as bytes, and as drawings."""

import struct

import numpy as np
import pytest

from headrace import Pipeline, fn, types
from support.pipelines import make_pipeline, values, write_numbered_files


def word(*numbers):
    return struct.pack(f"<{len(numbers)}q", *numbers)


def text(value):
    return word(len(value)) + value.encode() + b"\0"


# Spelled out from docs/serialization.md. These bytes must load for ever.
VERSION_1 = b"".join(
    [
        b"HEADRACE" + word(1),
        word(2, 1, -2, 3, 7, 0),  # the options
        word(3),  # nodes
        text("external_source") + text("images") + word(0, 0, 1),
        text("layout") + word(2, 1) + text("HWC"),
        text("random.coin_flip") + word(-1, 0, 0, 1),
        text("probability") + word(1, 1) + struct.pack("<d", 1.0),
        text("flip") + word(-1, 0, 1, 0, 0, 2),
        text("horizontal") + word(0, 1, 0),
        text("vertical") + word(3, 1, 0),
        word(1),  # outputs
        word(2, 0, 0, 0, -1) + text(""),
        bytes.fromhex("fd9549f7d161fd9b"),
    ]
)
COLUMN = np.array([[[1]], [[2]]], np.uint8)


def upturn():
    images = fn.external_source(name="images", layout="HWC")
    return fn.flip(images, horizontal=0, vertical=fn.random.coin_flip(probability=1))


def test_version_1_is_written():
    settings = {"num_threads": 1, "prefetch_queue_depth": 3, "output_dtype": types.UINT8}
    assert make_pipeline(upturn, seed=7, **settings).serialize() == VERSION_1


def test_version_1_is_read():
    pipeline = Pipeline.deserialize(VERSION_1)
    assert (pipeline.batch_size, pipeline.num_threads, pipeline.seed) == (2, 1, 7)
    assert (pipeline.prefetch_queue_depth, pipeline.output_dtype()) == (3, [types.UINT8])
    assert values(pipeline.run(images=[COLUMN])[0]) == [2, 1]
    assert pipeline.serialize() == VERSION_1
    with pytest.raises(RuntimeError, match="output_dtype"):
        Pipeline.deserialize(VERSION_1).run(images=[COLUMN.astype(np.int16)])


def test_a_copy_gives_the_same_stream(tmp_path, device):
    folder = tmp_path / "caf\udce9"
    folder.mkdir()
    files = write_numbered_files(folder, 7)

    def graph():
        data, labels = fn.readers.file(files=files, random_shuffle=True, name="files")
        data = data.gpu() if device == "gpu" else data
        return data * 0.5 + fn.random.uniform(), labels

    original = make_pipeline(graph, 3, seed=5)
    original.serialize(filename=tmp_path / "stored")
    copy = Pipeline.deserialize(filename=tmp_path / "stored")
    assert copy.epoch_size("files") == 7
    for _ in range(4):
        expected, found = original.run(), copy.run()
        assert list(map(type, found)) == list(map(type, expected))
        assert list(map(values, found)) == list(map(values, expected))


def test_given_settings_replace_stored_ones():
    assert Pipeline.deserialize(VERSION_1, batch_size=5, seed=None).seed == 7
    assert Pipeline.deserialize(VERSION_1, batch_size=5).batch_size == 5
    pipeline = Pipeline(num_threads=2)
    pipeline.deserialize_and_build(bytearray(VERSION_1))
    assert (pipeline.batch_size, pipeline.num_threads, pipeline.seed) == (2, 2, 7)
    assert values(pipeline.run(images=[COLUMN])[0]) == [2, 1]


def test_an_input_keeps_its_modes_and_loses_its_source():
    def graph():
        repeated = fn.external_source(name="a", repeat_last=True, dtype=types.INT32, ndim=0)
        return repeated, fn.external_source(lambda: [np.int32(0)], name="b")

    pipeline = Pipeline.deserialize(make_pipeline(graph).serialize())
    pipeline.run(a=[np.int32(4)], b=[np.int32(1)])
    assert list(map(values, pipeline.run(b=[np.int32(2)]))) == [[4], [2]]


def test_serialize_takes_a_graph_function_but_no_file_name_in_its_place():
    serialized = Pipeline(2).serialize(upturn)
    assert Pipeline.deserialize(serialized).num_outputs == 1
    with pytest.raises(TypeError, match="define_graph"):
        Pipeline(2).serialize("pipeline.bin")


@pytest.mark.parametrize(
    ("serialized", "message"),
    [
        (b"", "not a pipeline"),
        (b"\x08\x04\x10\x20 protocol buffer", "not a pipeline as Headrace or DALI"),
        (VERSION_1[:12], "ends early"),
        (VERSION_1[:-1], "checksum"),
        (VERSION_1.replace(b"flip", b"flop"), "checksum"),
        (b"HEADRACE" + word(3) + VERSION_1[16:], "version 3, from a newer Headrace"),
    ],
)
def test_bad_bytes_are_refused(serialized, message):
    with pytest.raises(RuntimeError, match=message):
        Pipeline.deserialize(serialized)


def test_dot_file(tmp_path):
    make_pipeline(upturn).save_graph_to_dot_file(tmp_path / "graph.dot")
    lines = (tmp_path / "graph.dot").read_text().splitlines()
    assert '  n0 [label="external_source\\nimages" shape=box color=black];' in lines
    assert [line.strip() for line in lines if "->" in line] == [
        'n0 -> n2 [label="" style=solid];',
        'n1 -> n2 [label="vertical" style=dashed];',
        'n2 -> output0 [label="" style=solid];',
    ]


def test_conditionals_are_stored():
    def graph():
        numbers = fn.external_source(name="numbers")
        return numbers * 10 if numbers > 1 else -numbers

    pipeline = Pipeline.deserialize(make_pipeline(graph, enable_conditionals=True).serialize())
    assert values(pipeline.run(numbers=np.int32([1, 2]))[0]) == [-1, 20]
