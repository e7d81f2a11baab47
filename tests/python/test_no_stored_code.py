"""Loading a checkpoint, an index or a serialized pipeline runs no code from it."""

import ast
import contextlib
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest

import headrace
from headrace import Loader, Pipeline, _native, fn
from support.containers import build, read_shards, write_shard
from support.reading import write_files

PACKAGE = Path(headrace.__file__).parent


class Trap:
    """Its pickle makes a file when it is loaded."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def as_checkpoint(path):
    build(lambda: [fn.random.uniform()]).restore(path.read_bytes())


def as_notes_of_a_checkpoint(path):
    pipeline = build(lambda: [fn.random.uniform()])
    pipeline.restore(pipeline._engine.checkpoint(path.read_bytes()))


def as_state_of_a_loader(path):
    write_files(path.parent, "a/0.jpg")
    loader = Loader(path.parent, 1, device="cpu", framework="numpy")
    loader.load_state_dict({**loader.state_dict(), "checkpoint": path.read_bytes()})


def as_pipeline(path):
    Pipeline.deserialize(filename=path)


def as_jpeg_index(path):
    build(lambda: [fn.decoders.image(fn.external_source(name="files"), index_path=path)])


def as_shard_index(path):
    shard = write_shard("tar", path.with_name("shard"), [(b"data", 0)])
    build(lambda: read_shards("tar", shard, [path]))


def as_array(path):
    np.save(path.with_name("a.npy"), np.array([Trap(path.with_name("sprung"))]))
    build(lambda: [fn.readers.numpy(file_root=path.parent)]).run()


@pytest.mark.parametrize(
    "load",
    [
        as_checkpoint,
        as_notes_of_a_checkpoint,
        as_state_of_a_loader,
        as_pipeline,
        as_jpeg_index,
        as_shard_index,
        as_array,
    ],
)
def test_a_pickle_is_not_loaded(load, tmp_path):
    sprung, stored = tmp_path / "sprung", tmp_path / "stored"
    stored.write_bytes(pickle.dumps(Trap(sprung)))
    with contextlib.suppress(RuntimeError, ValueError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        load(stored)
    assert not sprung.exists()
    pickle.loads(stored.read_bytes())
    assert sprung.exists()


def test_the_library_refuses_a_stored_call_of_a_python_function():
    pipeline = build(lambda: [fn.python_function(function=lambda: np.zeros(1))])
    forged = _native.serialize(*pipeline._whole_graph().describe(), pipeline._native_options())
    with pytest.raises(RuntimeError, match="may not call a Python function"):
        _native.deserialize(forged)


def imports_pickle(path):
    names = set()
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names.add(node.module)
    return bool(names & {"pickle", "cloudpickle", "marshal", "shelve"})


def test_only_modules_that_unpickle_their_own_data_import_pickle():
    found = {
        str(path.relative_to(PACKAGE)) for path in PACKAGE.rglob("*.py") if imports_pickle(path)
    }
    assert found == {
        "_freezing.py",  # sources, on their way to a worker
        "_worker_process.py",  # a worker's exception
        "_records/fields.py",  # objects, on their way through a running pipeline
        "loader/_hook.py",  # the same
        "tools/_preview/capture.py",  # a copy of a function
        "pipeline.py",  # PicklingError alone
    }
