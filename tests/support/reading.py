"""Small data sets for the readers, in which each file holds its own name."""

import itertools
import operator
import os

import numpy as np
from PIL import Image

import headrace

from . import to_arrays


def write_files(root, *names):
    for name in names:
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(os.fsencode(name))


def write_numbered_files(root, count):
    """Gives the reader's arguments for files that are labelled 0, 1, 2, ..."""
    names = [f"{index}.jpg" for index in range(count)]
    write_files(root, *names)
    return {"file_root": str(root), "files": names}


def file_pipeline(batch_size=1, *, library=headrace, threads=2, pipeline_seed=1, **arguments):
    """A built pipeline that gives the outputs of one readers.file, which is named "Reader"."""
    settings = {key: arguments.pop(key) for key in ("on_error", "checkpoint") if key in arguments}
    with library.Pipeline(batch_size, threads, None, seed=pipeline_seed, **settings) as pipeline:
        pipeline.set_outputs(*library.fn.readers.file(name="Reader", **arguments))
    pipeline.build()
    return pipeline


def next_samples(pipeline):
    """One batch, as pairs of a file's contents and its label."""
    contents, labels = pipeline.run()
    return [
        (os.fsdecode(np.array(contents[index]).tobytes()), np.array(labels[index]).item())
        for index in range(len(labels))
    ]


def read_epoch(**arguments):
    pipeline = file_pipeline(**arguments)
    return [next_samples(pipeline)[0] for _ in range(pipeline.epoch_size("Reader"))]


def read_labels(pipeline, batches):
    return [label for _ in range(batches) for _, label in next_samples(pipeline)]


def reader_pipeline(reader, batch_size=1, *, library=headrace, **arguments):
    """A built pipeline that gives the outputs of the reader with that name under `fn`."""
    device_id = 0 if arguments.get("device") == "gpu" else None
    with library.Pipeline(batch_size, 2, device_id, seed=1) as pipeline:
        outputs = operator.attrgetter(reader)(library.fn)(name="Reader", **arguments)
        pipeline.set_outputs(*(outputs if isinstance(outputs, (list, tuple)) else [outputs]))
    pipeline.build()
    return pipeline


def read_arrays(reader, **arguments):
    """One epoch, as a list of arrays for each sample."""
    pipeline = reader_pipeline(reader, **arguments)
    batches = (pipeline.run() for _ in range(pipeline.epoch_size("Reader")))
    return [[to_arrays(output)[0] for output in batch] for batch in batches]


def assert_same_arrays(found, expected):
    """Both are lists of lists of arrays. Types and shapes count, but not the order of bytes."""
    assert [len(sample) for sample in found] == [len(sample) for sample in expected]
    for ours, theirs in zip(itertools.chain(*found), itertools.chain(*expected)):
        np.testing.assert_equal((ours.dtype.name, ours.shape), (theirs.dtype.name, theirs.shape))
        np.testing.assert_array_equal(ours, theirs)


def write_streams(root, lengths, ending="png"):
    """Writes a folder of frames for each name in `lengths`, and gives their pixels by name."""
    rng = np.random.default_rng(0)
    streams = {}
    for name, length in lengths.items():
        (root / name).mkdir()
        paths = [root / name / f"{index:03}.{ending}" for index in range(length)]
        for path in paths:
            Image.fromarray(rng.integers(0, 256, (64, 80, 3), np.uint8)).save(path)
        streams[name] = np.stack([np.array(Image.open(path)) for path in paths])
    return streams
