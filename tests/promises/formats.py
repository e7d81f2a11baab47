"""How a file of each stored format is written, and how it is read.

Both give a stream. That of `write` never passes through the file, and is the one to record.
Earlier releases import this too, to write the files of their versions.
"""

import json
import os
from dataclasses import replace
from pathlib import Path
from unittest import mock

import headrace
import headrace.cli
from support import web
from support.pipelines import ListIterator, make_pipeline

from . import data, graphs, streams

BATCH_SIZE = 3
BATCHES_BEFORE = 4  # which ends within an epoch


def _pipeline(graph, arguments, seed=1, **settings):
    def outputs():
        return tuple(graph(**arguments))

    return make_pipeline(outputs, BATCH_SIZE, seed=seed, **settings)


def _stream(graph, **arguments):
    return streams.take(_pipeline(graph, arguments).run)


class Serialized:
    def __init__(self, graph, settings=(), **arguments):
        self.graph, self.settings, self.arguments = graph, dict(settings), arguments

    def write(self, path):
        pipeline = _pipeline(self.graph, self.arguments, **self.settings)
        pipeline.serialize(filename=str(path))
        return streams.take(pipeline.run)

    def read(self, path):
        return streams.take(headrace.Pipeline.deserialize(filename=str(path)).run)


class Checkpoint:
    """The pipeline that resumes has another seed, so that its own cannot give the stream."""

    def __init__(self, graph, **arguments):
        self.graph, self.arguments = graph, arguments

    def write(self, path):
        pipeline = _pipeline(self.graph, self.arguments)
        streams.take(pipeline.run, BATCHES_BEFORE)
        pipeline.checkpoint(path)
        return streams.take(pipeline.run)

    def resume(self, path):
        return _pipeline(self.graph, self.arguments, seed=2, checkpoint=path.read_bytes())

    def read(self, path):
        return streams.take(self.resume(path).run)


class IteratorCheckpoint(Checkpoint):
    """The stream also tells where the epochs end, which the iterator counts."""

    @staticmethod
    def _epochs(pipeline):
        iterator = ListIterator(pipeline, reader_name="Reader", auto_reset=True)
        return iterator, lambda: [str(batch) for batch in iterator]

    def write(self, path):
        iterator, next_epoch = self._epochs(_pipeline(self.graph, self.arguments))
        next_epoch()
        next(iterator)
        path.write_bytes(*iterator.checkpoints())
        return streams.take(next_epoch)

    def read(self, path):
        _, next_epoch = self._epochs(self.resume(path))
        return streams.take(next_epoch)


class LoaderState:
    """`arguments` is a function, since earlier releases have no loader's classes."""

    def __init__(self, arguments):
        self.arguments = arguments

    def _loader(self):
        usual = {"framework": "numpy", "device": "cpu", "num_threads": 2, "seed": 1}
        return headrace.Loader(batch_size=BATCH_SIZE, **usual, **self.arguments())

    def write(self, path):
        loader = self._loader()
        next_batch = streams.without_end(loader)
        streams.take(next_batch, BATCHES_BEFORE)
        path.write_text(json.dumps(loader.state_dict()) + "\n")
        return streams.take(next_batch)

    def read(self, path):
        loader = self._loader()
        loader.load_state_dict(json.loads(path.read_text()))
        return streams.take(streams.without_end(loader))


class JpegIndex:
    @staticmethod
    def pipeline(path, device="cpu"):
        return _pipeline(graphs.crops, {"device": device, "index_path": str(path)})

    def write(self, path):
        pipeline = self.pipeline(path)
        stream = streams.take(pipeline.run)
        pipeline.save_index()
        Path(f"{path}.lock").unlink()
        return stream

    def read(self, path):
        return streams.take(self.pipeline(path).run)


class ShardIndexes:
    def __init__(self, kind):
        self.kind = kind

    def write(self, folder):
        assert headrace.cli.main(["index", *data.shards(self.kind), "-o", str(folder)]) == 0
        return _stream(graphs.shards, kind=self.kind, sampling="shuffled")

    def read(self, folder):
        indexes = sorted(map(str, folder.iterdir()))
        return _stream(graphs.shards, kind=self.kind, indexes=indexes, sampling="shuffled")


class CocoAnnotations:
    def __init__(self, **arguments):
        self.arguments = {"image_ids": True, **arguments}

    def write(self, folder):
        folder.mkdir()
        return _stream(
            graphs.coco,
            annotations_file="coco.json",
            save_preprocessed_annotations=True,
            save_preprocessed_annotations_dir=str(folder),
            **self.arguments,
        )

    def read(self, folder):
        return _stream(graphs.coco, preprocessed_annotations=str(folder), **self.arguments)


class RemoteCache:
    """An entry is known by its URL. The server is that URL's proxy, and so may have any port."""

    URL = "http://127.0.0.1:28417"
    FILES = ("a", "b")

    @classmethod
    def serve(cls, folder, answer):
        def as_proxy(request):
            return answer(replace(request, target=request.target.removeprefix(cls.URL)))

        with web.Server(as_proxy) as server, mock.patch.dict(os.environ):
            os.environ.update(http_proxy=server.url, no_proxy="", NO_PROXY="")
            where = {"file_root": cls.URL, "files": cls.FILES}
            cache = {"cache_dir": str(folder), "cache_bytes": 1 << 20}
            return _stream(headrace.fn.readers.file, **where, **cache)

    @classmethod
    def with_contents(cls):
        return web.from_files({name: data.noise(name, 20) for name in cls.FILES})

    def write(self, folder):
        return self.serve(folder, self.with_contents())

    def read(self, folder):
        """The server confirms what is cached, but sends nothing."""

        def confirm(request):
            answer = self.with_contents()(request)
            return web.Answer(404) if answer.body else answer

        return self.serve(folder, confirm)
