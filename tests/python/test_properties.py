"""get_property and io.file.read."""

import os

import numpy as np
import pytest

import headrace
from headrace import fn
from support import run_op, to_arrays
from support.reading import write_files, write_numbered_files


def encoded(*paths):
    return [np.frombuffer(os.fsencode(path), np.uint8) for path in paths]


def texts(samples):
    return [os.fsdecode(sample.tobytes()) for sample in samples]


def test_source_and_index_follow_a_sample(tmp_path, device):
    with headrace.Pipeline(5, 2, 0 if device == "gpu" else None, seed=1) as pipeline:
        data, labels = fn.readers.file(random_shuffle=True, **write_numbered_files(tmp_path, 5))
        data = fn.cast(data.gpu() if device == "gpu" else data, dtype=headrace.types.INT32)
        pipeline.set_outputs(labels, data.source_info(), fn.get_property(data, key="index"))
    labels, sources, indices = map(to_arrays, pipeline.run())
    assert texts(sources) == [f"{label.item()}.jpg" for label in labels]
    assert [(index.dtype, index.tolist()) for index in indices] == [
        (np.int64, label.item()) for label in labels
    ]


def test_properties_of_data_from_no_reader(device):
    def get(key):
        return run_op(fn.get_property, [np.zeros((2, 3))], layout="HW", device=device, key=key)

    assert texts(get("layout") + get("source_info")) == ["HW", ""]
    assert get("index") == [-1]


def test_an_unknown_key_is_refused():
    with pytest.raises((RuntimeError, ValueError), match="source_info"):
        run_op(fn.get_property, [np.zeros(1)], key="colour")


def test_files_are_read_by_path_and_named(tmp_path, monkeypatch):
    write_files(tmp_path, "a.bin", "é/b c.bin")
    monkeypatch.chdir(tmp_path)

    def read(paths):
        contents = fn.io.file.read(paths)
        return contents, contents.source_info()

    contents, names = run_op(read, encoded(tmp_path / "a.bin", "é/b c.bin\0\0"))
    assert texts(contents) == ["a.bin", "é/b c.bin"]
    assert texts(names) == [str(tmp_path / "a.bin"), "é/b c.bin"]


def test_a_file_keeps_the_index_of_its_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with headrace.Pipeline(3, 2, None) as pipeline:
        paths, _ = fn.readers.file(**write_numbered_files(tmp_path, 3))
        pipeline.set_outputs(fn.io.file.read(paths).property("index"))
    assert to_arrays(pipeline.run()[0]) == [0, 1, 2]


@pytest.mark.parametrize(
    ("path", "message"),
    [("absent.jpg", r"absent\.jpg: .*o such file"), ("", "path is empty"), ("a\0b", "no path")],
)
def test_a_bad_path_gives_a_message(path, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(fn.io.file.read, encoded(path))


def test_paths_must_be_bytes():
    with pytest.raises(RuntimeError, match="uint8 with one axis, but got float64"):
        run_op(fn.io.file.read, [np.zeros(3)])
