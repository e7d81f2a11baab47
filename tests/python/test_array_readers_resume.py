"""The readers of arrays, databases and frames replace bad samples, and resume."""

import numpy as np
import pytest

import headrace
from headrace import fn
from support import to_arrays
from support.databases import datum, write_database
from support.reading import assert_same_arrays, write_streams

COUNT, BAD = 9, 4


def numpy_files(root):
    for index in range(COUNT):
        np.save(root / f"{index}.npy", np.full((index + 2, 3), index, "f4"))
    (root / f"{BAD}.npy").write_bytes(b"<html>")
    return lambda **more: fn.readers.numpy(file_root=str(root), roi_start=[1, 1], **more), "4.npy"


def database(root):
    pytest.importorskip("lmdb")
    records = [b"" if index == BAD else datum(bytes([index]), index) for index in range(COUNT)]
    path = write_database(root, records)
    return lambda **more: fn.readers.caffe(path=path, **more)[0], "at key 00000004"


def frames(root):
    write_streams(root, {str(index): 2 for index in range(COUNT)})
    (root / f"{BAD}/001.png").write_bytes(b"<html>")
    arguments = {"file_root": str(root), "sequence_length": 2}
    return lambda **more: fn.readers.sequence(**arguments, **more), "4/000.png"


@pytest.mark.filterwarnings("ignore:.*bad sample")
@pytest.mark.parametrize("write", [numpy_files, database, frames])
def test_replacing_and_resuming(tmp_path, write):
    read, bad_source = write(tmp_path)

    def make(**settings):
        with headrace.Pipeline(3, 2, None, seed=1, on_error="replace", **settings) as pipeline:
            data = read(sampling="shuffled")
            pipeline.set_outputs(data, data.property("index"))
        return pipeline

    def run(pipeline, batches):
        return [to_arrays(output) for _ in range(batches) for output in pipeline.run()]

    pipeline = make()
    indices = np.concatenate(run(pipeline, 3)[1::2])
    assert set(indices) == set(range(COUNT)) - {BAD}
    assert [bad.source.endswith(bad_source) for bad in pipeline.bad_samples()] == [True]
    run(pipeline, 1)
    resumed = make(checkpoint=pipeline.checkpoint())
    assert_same_arrays(run(resumed, 4), run(pipeline, 4))
