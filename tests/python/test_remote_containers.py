"""Shards on a web server, which the test starts on loopback."""

import random
import signal
import threading

import pytest

from headrace import Pipeline, cli
from support import web
from support.containers import (
    FORMATS,
    build,
    next_labels,
    read_shards,
    write_numbered_shards,
    write_shard,
)

pytestmark = pytest.mark.parametrize("kind", FORMATS)
STREAM = {"streaming": True, "sampling": "shuffled", "shuffle_buffer": 5}


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Gives a server of the files that are in tmp_path by then."""
    web.isolate(monkeypatch, tmp_path)

    def start():
        files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
        return web.Server(web.from_files(files))

    return start


def reader(kind, paths, indexes=None, batch_size=4, **arguments):
    return build(lambda: read_shards(kind, paths, indexes, **arguments), batch_size)


def test_remote_shards_give_what_local_ones_do(kind, serve, tmp_path):
    local = write_numbered_shards(kind, tmp_path, [9, 0, 20, 3])
    with serve() as server:
        remote = local.replace(str(tmp_path), server.url)
        assert cli.main(["index", remote, "--output", str(tmp_path)]) == 0
        for arguments in {}, {**STREAM, "epoch_size": 32}:
            expected = next_labels(reader(kind, local, **arguments), 16)
            assert next_labels(reader(kind, remote, **arguments), 16) == expected
    with serve() as server:
        remote = local.replace(str(tmp_path), server.url)
        assert next_labels(reader(kind, remote, remote + ".idx"), 8) == list(range(32))


def test_a_stream_fetches_each_byte_about_once(kind, serve, tmp_path, monkeypatch):
    monkeypatch.setattr("support.containers._masked_crc", lambda _: bytes(4))  # it is slow
    unchecked = {"verify_checksums": False} if kind == "tfrecord" else {}
    rng = random.Random(1)
    sizes = [5_000_000] + [rng.randrange(200_000) for _ in range(70)]
    samples = [(bytes([label]) * size, label) for label, size in enumerate(sizes)]
    write_shard(kind, tmp_path / "a", samples)
    order = {"streaming": True, "sampling": "sequential", "epoch_size": len(sizes)}
    with serve() as server:
        pipeline = reader(kind, f"{server.url}/a", batch_size=1, **order, **unchecked)
        for data, _ in samples:
            assert pipeline.run()[0].at(0).tobytes() == data
        del pipeline
        # Six chunks and the size, for this epoch and at most two that were read ahead.
        assert len(server.log) <= 3 * 7


@pytest.mark.parametrize("sampling", ["sequential", "shuffled"])
def test_a_stream_asks_for_later_shards_before_it_needs_their_sizes(
    kind, sampling, serve, tmp_path
):
    count = 40
    local = write_numbered_shards(kind, tmp_path, [3] * count)
    order = {"streaming": True, "sampling": sampling, "epoch_size": 3 * count}
    with serve() as server:
        pipeline = reader(kind, local.replace(str(tmp_path), server.url), **order)
        assert sorted(next_labels(pipeline, 30)) == list(range(3 * count))
        del pipeline
        asked_for_size = {r.name for r, _ in server.log if r.headers["range"] == "bytes=0-0"}
        assert len(asked_for_size) <= (8 if sampling == "shuffled" else 1)


def test_a_stream_goes_on_after_an_outage(kind, serve, tmp_path):
    local = write_numbered_shards(kind, tmp_path, [4] * 12)
    arguments = {**STREAM, "epoch_size": 48}
    with serve() as server:
        answer = server.answer
        server.answer = lambda request: web.Answer(503) if "03" in request.name else answer(request)
        remote = local.replace(str(tmp_path), server.url)
        pipeline = reader(kind, remote, remote_attempts=1, **arguments)
        labels = []
        with pytest.raises(RuntimeError, match=r"03\.shard: .*503"):
            for _ in range(12):
                labels += next_labels(pipeline)
        server.answer = answer
        labels += next_labels(pipeline, 12 - len(labels) // 4)
        assert labels == next_labels(reader(kind, local, **arguments), 12)
        assert not pipeline.bad_samples()


def test_signatures_are_not_shown(kind, serve, tmp_path, capsys):
    write_numbered_shards(kind, tmp_path, [4])
    with serve() as server:
        data, _ = reader(kind, f"{server.url}/00.shard?key=secret").run()
        assert data[0].source_info().startswith(f"{server.url}/00.shard")
        assert "secret" not in data[0].source_info()
        absent = f"{server.url}/absent?key=secret"
        with pytest.raises(RuntimeError, match="absent") as failure:
            reader(kind, absent)
        assert cli.main(["index", absent, "--output", str(tmp_path)]) == 1
        assert "secret" not in str(failure.value) + capsys.readouterr().err


def test_ctrl_c_interrupts_a_build_that_waits_for_storage(kind, tmp_path, monkeypatch):
    web.isolate(monkeypatch, tmp_path)
    write_numbered_shards(kind, tmp_path, [3])
    serve = web.from_files({"shard": (tmp_path / "00.shard").read_bytes()})
    was_interrupted = threading.Event()

    def interrupt_and_stall(request):
        server.answer = serve
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        was_interrupted.wait(60)
        return serve(request)

    previous = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    with web.Server(interrupt_and_stall) as server:
        with Pipeline(3, 1, None) as pipeline:
            pipeline.set_outputs(*read_shards(kind, f"{server.url}/shard"))
        with pytest.raises(KeyboardInterrupt):
            pipeline.build()
        assert server.log == []  # nothing has been answered
        was_interrupted.set()
        assert next_labels(pipeline) == [0, 1, 2]
    signal.signal(signal.SIGUSR1, previous)
