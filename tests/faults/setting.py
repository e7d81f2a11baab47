"""How a scenario is declared, and what it is given."""

import contextlib
import functools
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

import numpy as np

import headrace
from headrace import Pipeline, fn
from support import calls, images

SCENARIOS = {}


@dataclass
class Setting:
    """What a scenario is given. It adds the options of fail_in_turn that it needs."""

    folder: Path
    device: str
    stack: contextlib.ExitStack
    options: list = field(default_factory=list)
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    @property
    def decoder(self):
        return images.decoder_device(self.device)

    def placed(self, node):
        return node.gpu() if self.device == "gpu" else node

    def write(self, files, folder="data"):
        """Gives the folder."""
        for name, contents in files.items():
            path = self.folder / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
        return str(self.folder / folder)

    def read(self, files, **arguments):
        return fn.readers.file(file_root=self.write(files), files=list(files), **arguments)[0]

    def picture(self, channels=3):
        return images.picture(self.rng, 24, 32, channels)

    def jpeg(self, **options):
        return images.baseline_jpeg(self.picture(), "420", **options) + images.TRAILER

    def fail_each_stack_once(self):
        self.options += ["--stacks", self.folder / "stacks"]

    def output(self, name):
        """A path that is gone before each run."""
        (self.folder / "written").mkdir(exist_ok=True)
        self.options += ["--empty", self.folder / "written"]
        return str(self.folder / "written" / name)


def scenario(*devices, over=(None,), **settings):
    """Declares a function that gives a graph's outputs. Bad samples are replaced, so that a failure
    which is taken for one shows."""

    def declare(graph):
        for device in devices or ["cpu"]:
            for value in over:
                name = "-".join(filter(None, [graph.__name__, value, device]))
                bound = graph if value is None else functools.partial(graph, kind=value)
                SCENARIOS[name] = (device, functools.partial(_define, bound, settings))
        return graph

    return declare


def _define(graph, settings, setting):
    usual = {"batch_size": 2, "num_threads": 2, "prefetch_queue_depth": 1, "on_error": "replace"}
    with Pipeline(**{**usual, **settings}, device_id=0, seed=1) as pipeline:
        pipeline.set_outputs(*graph(setting))
    return pipeline


def define_call(call, setting):
    """The pipeline of a conformance case, with files in place of its external sources."""

    def source(_package, samples, layout=None):
        paths = [setting.folder / f"{setting.rng.integers(1 << 62)}.npy" for _ in samples]
        for path, sample in zip(paths, samples):
            np.save(path, sample)
        node = fn.readers.numpy(files=list(map(str, paths)))
        return fn.reshape(node, layout=layout) if layout else node

    setting.options += ["--brief"]
    with mock.patch.object(calls, "_source", source):
        return call._define(headrace, setting.device)[0]
