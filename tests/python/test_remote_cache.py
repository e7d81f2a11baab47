"""The local cache of remote data."""

import os
import subprocess
import sys
import uuid
from dataclasses import replace
from pathlib import Path

import pytest

from support import containers, web
from support.reading import file_pipeline, next_samples

COUNT = 40
BLOCK = 4096  # what each of these files takes in the cache
AMPLE = 1 << 30


def make_files(prefix):
    return {f"{prefix}{index}": b"%s %d" % (prefix.encode(), index) for index in range(COUNT)}


@pytest.fixture
def files():
    return {**make_files("a"), **make_files("b")}


@pytest.fixture(autouse=True)
def server(files, monkeypatch, tmp_path):
    web.isolate(monkeypatch, tmp_path)
    serve = web.from_files(files)
    with web.Server(lambda sent: serve(replace(sent, target=sent.target[len("/b") :]))) as running:
        monkeypatch.setenv("AWS_ENDPOINT_URL", running.url)
        monkeypatch.setenv("AWS_SESSION_TOKEN", "none")
        yield running


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "new" / "cache"


def entries(cache):
    return list(cache.glob("*/*/*"))


def begin_run(server):
    """Gives a function for this run's answered requests. Those of the last may still arrive."""
    token = os.environ["AWS_SESSION_TOKEN"] = uuid.uuid4().hex
    return lambda: [pair for pair in server.log if token in pair[0].headers.values()]


def reader_arguments(cache, prefix="a", cache_bytes=AMPLE):
    names = list(make_files(prefix))
    return {
        "file_root": "s3://b",
        "files": names,
        "cache_dir": str(cache),
        "cache_bytes": cache_bytes,
    }


def read_epoch(server, *arguments, **options):
    """Gives the contents by name, and the names of the files that the server had to send."""
    reader = reader_arguments(*arguments, **options)
    answered = begin_run(server)
    pipeline = file_pipeline(COUNT, **reader)
    found = {reader["files"][label]: text.encode() for text, label in next_samples(pipeline)}
    return found, {sent.name[len("b/") :] for sent, status in answered() if status == 200}


def test_a_later_run_downloads_only_what_has_changed(server, files, cache):
    assert read_epoch(server, cache)[0] == make_files("a")
    files["a7"] = b"new"
    assert read_epoch(server, cache) == ({**make_files("a"), "a7": b"new"}, {"a7"})


def test_later_epochs_need_no_server(server, cache):
    pipeline = file_pipeline(COUNT, remote_attempts=1, **reader_arguments(cache))
    first = next_samples(pipeline)
    server.answer = lambda _: web.DROP
    assert all(next_samples(pipeline) == first for _ in range(100))


def test_damaged_entries_are_fetched_again(server, cache):
    read_epoch(server, cache)
    cut, flipped, emptied, *_ = entries(cache)
    cut.write_bytes(cut.read_bytes()[:-1])
    flipped.write_bytes(flipped.read_bytes()[:-1] + b"?")
    emptied.write_bytes(b"")
    next(cache.glob("*/ledger")).write_bytes(b"\xff" * 5)
    found, downloaded = read_epoch(server, cache)
    assert found == make_files("a")
    assert len(downloaded) == 3


def test_other_data_makes_room_within_the_limit(server, cache):
    read_epoch(server, cache, "a", cache_bytes=10 * BLOCK)
    old = entries(cache)
    assert read_epoch(server, cache, "b", cache_bytes=10 * BLOCK)[0] == make_files("b")
    assert 0 < len(old) <= 10
    assert 0 < len(entries(cache)) <= 10
    assert not set(old) & set(entries(cache))


def start_rank(arguments, preparation="pass"):
    program = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from support.reading import file_pipeline, next_samples
{preparation}
samples = next_samples(file_pipeline({COUNT}, **{arguments!r}))
assert [text[2:] for text, _ in samples] == [str(index) for index in range({COUNT})]
"""
    return subprocess.Popen([sys.executable, "-B", "-c", program])


def test_ranks_share_one_limit(cache):
    ranks = [start_rank(reader_arguments(cache, name, 30 * BLOCK)) for name in "ab"]
    assert [rank.wait() for rank in ranks] == [0, 0]
    assert 0 < len(entries(cache)) <= 30


def test_a_disk_that_takes_no_more_costs_only_the_cache(cache):
    no_writing = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert start_rank(reader_arguments(cache), no_writing).wait() == 0
    assert not entries(cache)


def test_what_a_killed_writer_leaves_is_reclaimed(server, cache):
    read_epoch(server, cache, cache_bytes=COUNT * BLOCK)
    for entry in entries(cache):
        size = entry.stat().st_size
        entry.unlink()
        entry.with_name(f"{entry.name}0").write_bytes(bytes(size))  # sized, but never filled
    assert read_epoch(server, cache, cache_bytes=COUNT * BLOCK)[0] == make_files("a")
    assert len(entries(cache)) <= COUNT
    assert len(read_epoch(server, cache, cache_bytes=COUNT * BLOCK)[1]) < COUNT / 2


@pytest.mark.parametrize("kind", ["tar", "tfrecord"])
def test_shards_are_cached_until_they_change(kind, server, files, cache, tmp_path):
    def read(first):
        containers.write_numbered_shards(kind, tmp_path, [6], first)
        files["shard"] = (tmp_path / "00.shard").read_bytes()
        answered = begin_run(server)
        options = {"cache_dir": str(cache), "cache_bytes": AMPLE}
        url = "s3://b/shard"
        pipeline = containers.build(lambda: containers.read_shards(kind, url, **options), 6)
        return containers.next_labels(pipeline), {sent.headers["range"] for sent, _ in answered()}

    assert read(0)[0] == list(range(6))
    assert read(0) == (list(range(6)), {"bytes=0-0"})
    assert read(1)[0] == list(range(1, 7))


def test_wrong_arguments(server, tmp_path):
    with pytest.raises(RuntimeError, match="both cache_dir and cache_bytes"):
        file_pipeline(file_root=server.url, files=["a0"], cache_dir=str(tmp_path))
    (tmp_path / "file").touch()
    with pytest.raises(RuntimeError, match="cache_dir: cannot write to"):
        file_pipeline(**reader_arguments(tmp_path / "file"))
