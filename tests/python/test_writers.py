"""Whatever stops a writer, its file is the old one or the new one."""

import multiprocessing
import os
import resource
import signal
import stat

import numpy as np
import pytest

from headrace import _native, fn
from support import coco, containers, images
from support.pipelines import make_pipeline

pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")


# Each gives a function that writes one of two versions, and the file that it writes.


def checkpoint(data, folder):
    path = folder / "checkpoint"
    return lambda seed: make_pipeline(fn.random.uniform, seed=seed).checkpoint(path), path


def serialized_pipeline(data, folder):
    path = folder / "pipeline"
    return lambda seed: make_pipeline(fn.random.uniform, seed=seed).serialize(filename=path), path


def jpeg_index(data, folder):
    path = folder / "index"
    files = [data / f"{version}.jpg" for version in range(2)]
    for version, file in enumerate(files):
        file.write_bytes(images.save(images.noise(np.random.default_rng(version), 90, 90), "JPEG"))

    def write(version):
        def graph():
            contents, _ = fn.readers.file(files=[str(files[version])])
            return fn.decoders.image_random_crop(contents, index_path=str(path))

        pipeline = make_pipeline(graph)
        pipeline.run()
        pipeline.save_index()

    return write, path


def shard_index(data, folder):
    path = folder / "shard.idx"
    containers.write_numbered_shards("tar", data, [20, 30])
    shards = [os.fsencode(shard) for shard in sorted(data.iterdir())]
    return lambda version: _native.write_shard_index(shards[version], os.fsencode(path)), path


def annotations(data, folder):
    arguments = coco.write_coco(data, coco.random_annotations())
    saving = {"save_preprocessed_annotations": True, "save_preprocessed_annotations_dir": folder}
    path = folder / "annotations.headrace"
    return lambda version: coco.read_coco(**arguments, **saving, ltrb=bool(version)), path


@pytest.fixture(params=[checkpoint, serialized_pipeline, jpeg_index, shard_index, annotations])
def writer(request, tmp_path):
    """The old version has been written."""
    data, folder = tmp_path / "data", tmp_path / "written"
    data.mkdir()
    folder.mkdir()
    write, path = request.param(data, folder)
    write(0)
    return write, path


def write_past(limit, write, on_limit):
    """Writes in a process whose files cannot grow past the limit. Gives its status and error."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe()

    def run():
        signal.signal(signal.SIGXFSZ, on_limit)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        try:
            write(1)
        except (OSError, RuntimeError) as error:
            sender.send(str(error))

    child = context.Process(target=run)
    child.start()
    child.join()
    return child.exitcode, receiver.recv() if receiver.poll() else ""


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_full_disk_is_an_error_and_changes_nothing(writer, share):
    write, path = writer
    old, names = path.read_bytes(), sorted(path.parent.iterdir())
    _, message = write_past(int(len(old) * share), write, signal.SIG_IGN)
    assert "File too large" in message
    assert path.name in message
    assert (path.read_bytes(), sorted(path.parent.iterdir())) == (old, names)


def test_a_killed_writer_leaves_the_old_file_and_hinders_no_other(writer):
    write, path = writer
    old = path.read_bytes()
    assert write_past(len(old) // 2, write, signal.SIG_DFL) == (-signal.SIGXFSZ, "")
    assert path.read_bytes() == old
    write(1)
    assert path.read_bytes() != old


def test_a_replaced_file_keeps_its_mode(tmp_path):
    path = tmp_path / "pipeline"
    path.touch(0o600)
    assert make_pipeline(fn.random.uniform).serialize(filename=path) == path.read_bytes()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    path = tmp_path / "file" / "pipeline"
    with pytest.raises(NotADirectoryError) as caught:
        make_pipeline(fn.random.uniform).serialize(filename=path)
    assert caught.value.filename == str(path)


@pytest.mark.parametrize("method", ["serialize", "checkpoint"])
def test_a_pipe_is_written_to_and_not_replaced(tmp_path, method):
    path = tmp_path / "pipe"
    os.mkfifo(path)
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        assert getattr(make_pipeline(fn.random.uniform), method)(filename=path) == pipe.read()
