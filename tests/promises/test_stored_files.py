"""What a release stored gives its recorded stream, and what a later one stores is told as such."""

import json
import re
import shutil
import struct
from pathlib import Path

import pytest

from support import web

from . import data, formats, streams
from .stored_files import CASES, FOLDER, recorded_streams

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore:replaced the bad sample")


@pytest.fixture(scope="module")
def data_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        data.write()
    return folder


@pytest.fixture(autouse=True)
def beside_the_data(data_folder, monkeypatch, tmp_path):
    monkeypatch.chdir(data_folder)
    web.isolate(monkeypatch, tmp_path)


@pytest.fixture
def stored(tmp_path):
    """Gives copies, since reading may write to a file or beside it."""

    def copy(name):
        copy_all = shutil.copytree if (FOLDER / name).is_dir() else shutil.copy
        return Path(copy_all(FOLDER / name, tmp_path / "stored"))

    return copy


def test_each_stored_file_has_a_case_and_a_stream():
    names = {str(path.relative_to(FOLDER)) for path in FOLDER.glob("*/*")}
    assert names == CASES.keys() == recorded_streams().keys(), "run `make promises`"


@pytest.mark.parametrize("name", CASES)
def test_a_stored_file_gives_its_recorded_stream(stored, name):
    assert CASES[name].read(stored(name)) == recorded_streams()[name]


def test_a_stored_jpeg_index_serves_each_file(stored, device):
    """A record that did not serve would be made anew, and saved in its place or beside it."""
    name = "jpeg-index-1/pictures"
    path = stored(name)
    pipeline = formats.JpegIndex.pipeline(path, "mixed" if device == "gpu" else "cpu")
    assert streams.take(pipeline.run) == recorded_streams()[name]
    pipeline.save_index()
    assert path.read_bytes() == (FOLDER / name).read_bytes()
    assert struct.unpack_from("<Q", path.read_bytes(), 16) == (len(data.PICTURES),)


# Each of these files is one version ahead of the latest. So a new version fails its test here,
# which is the time to store a file of it.


def refusal(name, path):
    with pytest.raises((RuntimeError, ValueError, UserWarning)) as caught:
        CASES[name].read(path)
    return str(caught.value)


def assert_says_later(message, version):
    assert re.search(rf"version (is )?{version}\b", message), message
    assert re.search("(later|newer) Headrace|Headrace .* a later one", message), message


@pytest.mark.parametrize(
    ("name", "file", "version"),
    [
        ("pipeline-2/replacing", ".", 3),
        ("checkpoint-1/training", ".", 2),
        ("coco-2/keypoints", "annotations.headrace", 3),
    ],
)
def test_a_later_version_after_the_magic(stored, name, file, version):
    path = stored(name)
    with (path / file).open("r+b") as opened:
        opened.seek(8)
        opened.write(bytes([version]))
    assert_says_later(refusal(name, path), version)


def test_a_later_jpeg_index_is_left_alone(tmp_path):
    header = b"HRINDEX\0" + struct.pack("<QQ", 2, 0) + bytes.fromhex("49491a4d8fd7f460")
    path = tmp_path / "index"
    path.write_bytes(header)
    pipeline = formats.JpegIndex.pipeline(path)
    with pytest.warns(UserWarning) as warned:
        pipeline.run()
    assert_says_later(str(warned[0].message), 2)
    with pytest.raises(RuntimeError) as caught:
        pipeline.save_index()
    assert_says_later(str(caught.value), 2)
    assert path.read_bytes() == header


def test_later_notes(stored):
    name = "notes-1/callback"
    path = stored(name)
    pipeline = CASES[name].resume(path)
    pipeline.build()
    path.write_bytes(pipeline._engine.checkpoint(b'{"version": 2}'))
    assert_says_later(refusal(name, path), 2)


def test_a_later_stream():
    """The file is stream-1/tar, with a 2 for that version and a hash to match."""
    assert_says_later(refusal("stream-1/tar", FOLDER / "later-stream"), 2)


def test_a_later_loader_state(tmp_path):
    (tmp_path / "state").write_text(json.dumps({"version": 2, "of another form": True}))
    assert_says_later(refusal("loader-1/train", tmp_path / "state"), 2)


def test_a_later_tar_index(stored):
    name = "shard-index/tar-1.2"
    folder = stored(name)
    index = min(folder.iterdir())
    index.write_text(index.read_text().replace("v1.2", "v1.3", 1))
    assert_says_later(refusal(name, folder), "v1.3")


def test_a_later_cache_is_left_alone(stored):
    """It has a folder of its own, so there is nothing to refuse."""
    name = "cache-1/web"
    folder = stored(name)
    later = (folder / "headrace-cache-1").rename(folder / "headrace-cache-2")

    def contents():
        return {path: path.read_bytes() for path in later.rglob("*") if path.is_file()}

    before = contents()
    cache = CASES[name]
    assert cache.serve(folder, cache.with_contents()) == recorded_streams()[name]
    assert contents() == before
