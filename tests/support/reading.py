"""Small data sets for the readers, in which each file holds its own name."""

import os

import numpy as np

import headrace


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
    with library.Pipeline(batch_size, threads, None, seed=pipeline_seed) as pipeline:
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
