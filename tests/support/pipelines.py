"""Small pipelines whose samples are easy to recognise."""

import numpy as np

import headrace
from headrace.plugin.base_iterator import _DaliBaseIterator


def make_pipeline(graph, batch_size=2, library=headrace, **settings):
    """A pipeline whose outputs are what `graph()` returns."""
    return library.pipeline_def(graph)(batch_size=batch_size, **{"num_threads": 2, **settings})


def values(batch):
    """All elements of a uniform tensor list, as a flat list."""
    return batch.as_cpu().as_array().ravel().tolist()


def write_numbered_files(folder, count):
    """Files of one byte each, which is the file's number."""
    paths = [folder / f"{number}.bin" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_bytes(bytes([number]))
    return [str(path) for path in paths]


def reader_pipeline(files, batch_size, library=headrace, **reader_arguments):
    """Gives each file's bytes and its number, from a reader named "files"."""

    def graph():
        return tuple(library.fn.readers.file(files=files, name="files", **reader_arguments))

    return make_pipeline(graph, batch_size, library, num_threads=1)


def numbered_batches(count, batch_size=2):
    return [np.arange(start, start + batch_size) for start in range(0, count, batch_size)]


class ListIterator(_DaliBaseIterator):
    """Gives the last output of each pipeline as a list of numbers."""

    def _convert(self, outputs, keep):
        return values(outputs[-1])[:keep]
