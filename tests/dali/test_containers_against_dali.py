"""The readers of shards against DALI's, with each side's index files."""

import importlib
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import headrace
from headrace import cli
from support import containers
from support.containers import FORMATS, build, read_shards, write_numbered_shards

dali = pytest.importorskip("nvidia.dali")
importlib.import_module("nvidia.dali.tfrecord")


def batches(graph, library, count=4):
    pipeline = build(lambda: graph(library), 3, library=library)
    found = [pipeline.reader_meta("Reader")]
    for _ in range(count):
        outputs = pipeline.run()
        found.append([sample.source_info() for sample in outputs[0]])
        arrays = (np.array(sample) for batch in outputs for sample in batch)
        found.append([(array.dtype, array.shape, array.tobytes()) for array in arrays])
    return found


def check(graph):
    assert batches(graph, headrace) == batches(graph, dali)


def our_index(path):
    assert cli.main(["index", path]) == 0
    return path + ".idx"


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("rules", [{}, {"pad_last_batch": True}, {"stick_to_shard": True}])
def test_bytes_labels_names_and_order_with_our_indexes(kind, rules, tmp_path):
    write_numbered_shards(kind, tmp_path, [10] if kind == "recordio" else [4, 1, 5])
    paths = sorted(map(str, tmp_path.iterdir()))
    indexes = list(map(our_index, paths))
    for rank in range(3):
        arguments = {"num_shards": 3, "shard_id": rank, **rules}
        check(lambda lib, rest=arguments: read_shards(kind, paths, indexes, library=lib, **rest))


@pytest.mark.parametrize(("kind", "tool"), [("tar", "wds2idx"), ("tfrecord", "tfrecord2idx")])
def test_dalis_own_indexes_say_what_ours_do(kind, tool, tmp_path):
    write_numbered_shards(kind, tmp_path, [7])
    path, index = str(tmp_path / "00.shard"), tmp_path / "theirs"
    subprocess.run([sys.executable, Path(sys.executable).with_name(tool), path, index], check=True)
    assert index.read_text().split() == Path(our_index(path)).read_text().split()
    check(lambda library: read_shards(kind, path, str(index), library=library))


@pytest.mark.parametrize("missing", ["empty", "skip"])
def test_extensions(missing, tmp_path):
    names = "d/a.png d/a.jpg d/a.CLS b.cls b.x.jpg b.JPG c.png d/a.jpg d/a.cls"
    members = [(name, name.encode()) for name in names.split()]
    path = containers.write_tar(tmp_path / "a.tar", members)
    arguments = {"missing_component_behavior": missing, "case_sensitive_extensions": False}
    arguments.update(paths=path, ext=["png;jpg", "cls"], name="Reader")
    check(lambda library: library.fn.readers.webdataset(**arguments))


def test_features(tmp_path):
    records = [
        containers.example(text=b"x" * n, one=[-n], many=[2**40] * 4, boxes=[0.5] * 4 * n)
        for n in range(1, 4)
    ]
    path = containers.write_tfrecord(tmp_path / "a", records)
    index = our_index(path)

    def graph(library):
        kinds = library.tfrecord
        features = {
            "text": kinds.FixedLenFeature([1], kinds.string, ""),
            "one": kinds.FixedLenFeature([], kinds.int64, 0),
            "many": kinds.FixedLenFeature([2, 2], kinds.int64, 0),
            "boxes": kinds.VarLenFeature([4], kinds.float32, 0.0),
        }
        reader = library.ops.readers.TFRecord(path=path, index_path=index, features=features)
        return reader(name="Reader").values()

    check(graph)


def test_recordio_parts_labels_and_one_index_for_two_files(tmp_path):
    parted = b"abcd" + containers.RECORDIO_MAGIC + b"efg"
    records = [containers.image_record(parted, 2), containers.image_record(b"xy", [1.5, 7])]
    paths = [containers.write_recordio(tmp_path / name, records) for name in "ab"]
    index = our_index(containers.write_recordio(tmp_path / "joined", records * 2))
    check(lambda library: read_shards("recordio", paths, index, library=library))
