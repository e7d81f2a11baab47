"""Reading from web servers, well and badly behaved."""

import gc
import gzip
import random
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from support import containers, web
from support.loading import small_loader
from support.reading import file_pipeline, next_samples, read_epoch

FILES = {name: name.encode() for name in ["a.jpg", "set/b c#?%.jpg", "set/d.jpg"]}
SECRETS = "user:pa55word", "sig=t0ken&until=12:00/x"


@pytest.fixture
def files():
    return dict(FILES)


@pytest.fixture(autouse=True)
def server(files, monkeypatch, tmp_path):
    web.isolate(monkeypatch, tmp_path)
    with web.Server(web.from_files(files)) as running:
        yield running


def read(url, **arguments):
    return np.array(file_pipeline(files=[url], threads=1, **arguments).run()[0][0]).tobytes()


def with_secrets(url, secrets=SECRETS):
    return f"{url.replace('://', f'://{secrets[0]}@')}?{secrets[1]}"


def assert_discreet(text):
    assert "pa55word" not in text
    assert "t0ken" not in text


def test_names_start_from_the_list_s_folder(server, files, tmp_path):
    (tmp_path / "local.jpg").write_text("local")
    lines = f"b c#?%.jpg 1\n{server.url}/a.jpg 2\n{tmp_path}/local.jpg 3\n"
    files["set/list.txt"] = lines.encode("utf-16")
    expected = [("set/b c#?%.jpg", 1), ("a.jpg", 2), ("local", 3)]
    assert read_epoch(file_list=f"{server.url}/set/list.txt?key=a/b") == expected


def test_names_take_the_root_s_query(server):
    assert read_epoch(file_root=f"{server.url}/set?key=1", files=["d.jpg"]) == [("set/d.jpg", 0)]
    assert server.log[0][0].target == "/set/d.jpg?key=1"


def test_a_loader_knows_a_list_behind_a_signed_url(server, files):
    files["list.txt"] = b"a.jpg 7\n"
    loader = small_loader(f"{server.url}/list.txt?{SECRETS[1]}", transform=None)
    [([contents], [label])] = loader
    assert (contents.tobytes(), label) == (b"a.jpg", 7)


def test_a_web_server_cannot_be_listed(server):
    with pytest.raises(RuntimeError, match="no listings: name the files"):
        file_pipeline(file_root=server.url)


def test_https_takes_the_usual_bundle(monkeypatch, tmp_path):
    certificate = web.make_certificate(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with web.Server(web.from_files(FILES), certificate) as secure:
        assert read(f"{secure.url}/a.jpg") == b"a.jpg"


def test_https_is_not_redirected_to_http(server, monkeypatch, tmp_path):
    certificate = web.make_certificate(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    moved = web.Answer(302, headers={"location": f"{server.url}/a.jpg"})
    secure = web.Server(lambda _: moved, certificate)
    with secure, pytest.raises(RuntimeError, match="no address that is safe"):
        read(f"{secure.url}/a.jpg")
    assert not server.log


def test_a_password_stays_with_its_server(server):
    moved = web.Answer(302, headers={"location": f"{server.url}/a.jpg"})
    with web.Server(lambda _: moved) as first:
        assert read(with_secrets(f"{first.url}/old")) == b"a.jpg"
    assert all("authorization" in request.headers for request, _ in first.log)
    assert not any("authorization" in request.headers for request, _ in server.log)


def test_a_redirect_leads_to_no_local_file(server, tmp_path):
    (tmp_path / "local").write_text("local")
    server.answer = lambda _: web.Answer(302, headers={"location": (tmp_path / "local").as_uri()})
    with pytest.raises(RuntimeError, match="no address that is safe"):
        read(f"{server.url}/a.jpg")


@pytest.mark.parametrize(
    ("answer", "message", "is_bad_sample"),
    [
        (web.Answer(404), r"no such file \(HTTP 404\)", True),
        (web.Answer(200), "the file is empty", True),
        (web.Answer(403), "HTTP 403", False),
        (web.Answer(200, b"a", framing="none"), "gives no length", False),
        (web.Answer(206, b"a", {"content-range": "bytes 0-0/5"}), "other bytes", False),
        (web.Answer(302, headers={"location": "/again"}), "too many redirects", False),
    ],
)
def test_failures(server, answer, message, is_bad_sample):
    server.answer = lambda _: answer
    pipeline = file_pipeline(files=[f"{server.url}/a.jpg"], remote_attempts=1)
    with pytest.raises(RuntimeError, match=f"{server.url}/a.jpg: .*{message}"):
        pipeline.run()
    assert bool(pipeline.bad_samples()) == is_bad_sample


def test_a_server_is_told_not_to_compress(server):
    def compress_if_allowed(request):
        if request.headers.get("accept-encoding") == "identity":
            return web.Answer(200, b"plain")
        return web.Answer(200, gzip.compress(b"plain"), {"content-encoding": "gzip"})

    server.answer = compress_if_allowed
    assert read(f"{server.url}/a.jpg") == b"plain"


def test_a_chunked_body(server):
    contents = random.Random(1).randbytes(500_000)
    server.answer = lambda _: web.Answer(200, contents, framing="chunked")
    assert read(f"{server.url}/a.jpg") == contents


@pytest.mark.parametrize("ranges", [True, False])
def test_a_large_file(server, files, ranges):
    files["large"] = random.Random(1).randbytes(1_000_003) * 34
    files["list"] = b"large 0\n" + b"a.jpg 1\n" * 3000
    server.answer = web.from_files(files, ranges=ranges)
    pipeline = file_pipeline(file_list=f"{server.url}/list")
    assert np.array(pipeline.run()[0][0]).tobytes() == files["large"]
    assert sum(status == 206 for _, status in server.log) == (6 if ranges else 0)


def test_a_silent_server_times_out(server):
    server.answer = server.stall
    with pytest.raises(RuntimeError, match=r"sent nothing for 0.05 s \(attempt 2 of 2\)"):
        read(f"{server.url}/a.jpg", remote_timeout=0.05, remote_attempts=2)


def test_closing_does_not_wait_for_the_server(server):
    stalled, closed = threading.Event(), threading.Event()
    server.answer = lambda request: stalled.set() or server.stall(request)

    def use_and_close():
        pipeline = file_pipeline(4, files=[f"{server.url}/a.jpg"], remote_timeout=3600)
        pipeline.schedule_run()
        stalled.wait()
        del pipeline
        gc.collect()
        closed.set()

    threading.Thread(target=use_and_close, daemon=True).start()
    assert closed.wait(60)


@pytest.mark.parametrize("where", ["file_root", "files", "file_list"])
def test_errors_and_bad_samples_show_no_secret(server, where):
    arguments = {
        "file_root": {"file_root": with_secrets(f"{server.url}/set"), "files": ["absent"]},
        "files": {"files": [with_secrets(f"{server.url}/set/absent")]},
        "file_list": {"file_list": with_secrets(f"{server.url}/set/absent")},
    }[where]
    with pytest.raises(RuntimeError, match=f'{server.url}/set/absent"?: there is no such') as error:
        file_pipeline(**arguments).run()
    assert_discreet(str(error.value))
    assert server.log[0][0].target == f"/set/absent?{SECRETS[1]}"


def test_sources_and_checkpoints_hold_no_secret_and_outlive_it(server):
    def urls(secrets):
        return [with_secrets(f"{server.url}/{name}", secrets) for name in ["a.jpg", "set/d.jpg"]]

    pipeline = file_pipeline(files=urls(SECRETS))
    assert pipeline.run()[0][0].source_info() == f"{server.url}/a.jpg"
    checkpoint = pipeline.checkpoint()
    assert_discreet(checkpoint.decode("latin-1"))
    resumed = file_pipeline(files=urls(("user:new", "sig=new")), checkpoint=checkpoint)
    assert next_samples(resumed) == [("set/d.jpg", 1)]


def publish_shards(kind, sizes, server, files, folder):
    pattern = containers.write_numbered_shards(kind, folder / "shards", sizes)
    files.update({path.name: path.read_bytes() for path in (folder / "shards").iterdir()})
    return pattern.replace(str(folder / "shards"), server.url)


def open_shards(kind, paths, batch_size=1, **arguments):
    return containers.build(lambda: containers.read_shards(kind, paths, **arguments), batch_size)


@pytest.mark.parametrize("kind", ["tar", "tfrecord"])
def test_a_server_that_ignores_range_gives_the_right_bytes(kind, server, files, tmp_path):
    paths = publish_shards(kind, [5, 4], server, files, tmp_path)
    server.answer = web.from_files(files, ranges=False)
    assert containers.next_labels(open_shards(kind, paths, 9)) == list(range(9))


def test_a_large_shard_needs_ranges(server, files):
    files["shard"] = bytes(33 << 20)
    server.answer = web.from_files(files, ranges=False)
    with pytest.raises(RuntimeError, match="the server ignores Range"):
        open_shards("tar", f"{server.url}/shard")


def test_a_shifted_range_is_never_taken(server, files, tmp_path):
    paths = publish_shards("tar", [5], server, files, tmp_path)
    honest = server.answer
    server.answer = lambda request: honest(replace(request, headers={"range": "bytes=1-1"}))
    with pytest.raises(RuntimeError, match="other bytes than were asked for"):
        open_shards("tar", paths, remote_attempts=1)


@pytest.mark.parametrize("kind", ["tar", "tfrecord"])
def test_a_shard_that_changes_is_an_error(kind, server, files, tmp_path):
    pipeline = open_shards(kind, publish_shards(kind, [5], server, files, tmp_path))
    files["00.shard"] = files["00.shard"].replace(b"sample", b"SAMPLE")
    with pytest.raises(RuntimeError, match="has changed on the server"):
        pipeline.run()
    assert not pipeline.bad_samples()


@pytest.mark.parametrize("kind", ["tar", "tfrecord"])
def test_neighbours_share_requests(kind, server, files, tmp_path):
    pipeline = open_shards(kind, publish_shards(kind, [2000, 2000], server, files, tmp_path), 100)
    assert containers.next_labels(pipeline, 40) == list(range(4000))
    assert len(server.log) < 100


def test_a_shard_s_secrets_are_not_shown(server, files, tmp_path):
    paths = with_secrets(publish_shards("tar", [2], server, files, tmp_path))
    pipeline = open_shards("tar", paths)
    source = pipeline.run()[0][0].source_info()
    assert source.startswith(f"{server.url}/00.shard")
    assert "0.jpg" in source
    assert_discreet(source + pipeline.checkpoint().decode("latin-1"))


def test_a_stream_resumes_with_a_new_signature(server, files, tmp_path):
    def open_stream(secrets, **settings):
        paths = with_secrets(pattern, secrets)
        order = {"streaming": True, "sampling": "sequential", "epoch_size": 6}
        return containers.build(lambda: containers.read_shards("tar", paths, **order), **settings)

    pattern = publish_shards("tar", [3, 3], server, files, tmp_path)
    pipeline = open_stream(SECRETS)
    assert containers.next_labels(pipeline, 2) == [0, 1]
    resumed = open_stream(("user:new", "sig=new"), checkpoint=pipeline.checkpoint())
    assert containers.next_labels(resumed, 4) == [2, 3, 4, 5]


@pytest.mark.skipif(
    Path(sys.base_prefix, "lib/libcurl.so.4").exists()
    and Path(sys.base_prefix, "conda-meta").exists(),
    reason="conda's Python finds its own libcurl first",
)
def test_without_libcurl_the_message_says_what_to_install(server, monkeypatch, tmp_path):
    for name in ["libcurl.so.4", "libcurl-gnutls.so.4"]:
        (tmp_path / name).touch()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=":")
    command = [sys.executable, "-m", "headrace", "index", f"{server.url}/a.tar", "-o", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "needs libcurl: install libcurl4" in result.stderr
