"""Reading from a real S3 server, directly and through a proxy that fails."""

import collections
import functools
import itertools
import shutil
import threading
from dataclasses import replace

import numpy as np
import pytest

from headrace import cli, fn
from support import containers, web
from support.reading import file_pipeline, next_samples, read_epoch, write_files
from support.s3 import KEY_ID, SECRET_KEY, seaweedfs

pytestmark = pytest.mark.filterwarnings("ignore:.*hidden")

TREE = [
    *("cat/1.jpg", "cat/10.JPG", "cat/deep/er/2.png", "cat/._1.jpg", "cat/notes.txt"),
    *("cat-2/a b+c.jpg", "cat-2/100%25 &<=>?#@.jpg", "cat-2/ü猫~'*(x).jpg", "a b+é/1.jpg"),
    *(".hidden/1.jpg", "empty/readme.txt", "stray.jpg"),
]
NAMES = [f"{index}.jpg" for index in range(12)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    program = shutil.which("weed")
    if not program:
        pytest.skip("needs SeaweedFS's weed on PATH")
    with seaweedfs(program, tmp_path_factory.mktemp("s3")) as running:
        running.upload("data/tree", {name: name.encode() for name in TREE})
        running.upload("data/tree-2", {"other/1.jpg": b"other"})
        running.upload("data/flat", {name: name.encode() for name in NAMES})
        running.upload("public", {"cat/1.jpg": b"cat/1.jpg"})
        yield running


@pytest.fixture(autouse=True)
def s3(server, monkeypatch, tmp_path):
    web.isolate(monkeypatch, tmp_path)
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
    return server


@pytest.fixture
def proxy(s3, monkeypatch):
    with web.Server(web.from_server(s3.port)) as running:
        monkeypatch.setenv("AWS_ENDPOINT_URL", running.url)
        yield running


def first_batch(names, **arguments):
    pipeline = file_pipeline(len(names), file_root="s3://data/flat", files=names, **arguments)
    return [contents for contents, _ in next_samples(pipeline)]


@pytest.mark.parametrize("filters", [{}, {"dir_filters": "cat*", "file_filters": "*.jpg"}])
@pytest.mark.parametrize("root", ["s3://data/tree", "s3://data/tree/"])
def test_a_prefix_reads_as_a_folder_does(tmp_path, root, filters):
    write_files(tmp_path / "tree", *TREE)
    expected = read_epoch(file_root=str(tmp_path / "tree"), **filters)
    assert len(expected) >= 5
    assert read_epoch(file_root=root, **filters) == expected


def test_a_listing_goes_on_over_pages(s3, proxy):
    names = [f"class/{index:04} +.jpg" for index in range(1003)]
    s3.upload("data/many", dict.fromkeys(names, b""))
    pipeline = file_pipeline(file_root="s3://data/many")
    assert pipeline.epoch_size("Reader") == len(names)
    assert any("continuation-token" in request.target for request, _ in proxy.log)


def test_a_list_in_the_bucket_names_files_beside_it(s3):
    s3.upload("data/flat", {"list.txt": b"./3.jpg 7\r\ns3://public/cat/1.jpg 8\r\n"})
    assert read_epoch(file_list="s3://data/flat/list.txt") == [("3.jpg", 7), ("cat/1.jpg", 8)]


@pytest.mark.parametrize("region", [{}, {"roi_start": [1, 2], "roi_end": [3, 5]}])
def test_other_readers_list_a_prefix_too(s3, tmp_path, region):
    def read(root):
        graph = functools.partial(fn.readers.numpy, file_root=root, name="Reader", **region)
        return [array.tolist() for (array,) in containers.read_all(lambda: [graph()])]

    for number in range(3):
        np.save(tmp_path / f"{number}.npy", np.arange(24).reshape(4, 6) + number)
    s3.upload("data/arrays", {path.name: path.read_bytes() for path in tmp_path.glob("*.npy")})
    assert read("s3://data/arrays") == read(str(tmp_path))


def test_anonymous_access(monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert read_epoch(file_root="s3://public") == [("cat/1.jpg", 0)]
    with pytest.raises(RuntimeError, match="403 AccessDenied to an anonymous request"):
        file_pipeline(file_root="s3://data/tree")


def test_a_wrong_key_is_refused_and_not_shown(monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", f"{SECRET_KEY}x")
    with pytest.raises(RuntimeError, match="403 SignatureDoesNotMatch") as error:
        first_batch(["1.jpg"])
    assert SECRET_KEY not in str(error.value)
    assert KEY_ID not in str(error.value)


def test_a_missing_object_is_a_bad_sample_but_a_missing_bucket_is_not():
    arguments = {"files": ["1.jpg", "absent.jpg", *NAMES], "on_error": "replace"}
    pipeline = file_pipeline(2, file_root="s3://data/flat", **arguments)
    with pytest.warns(match="absent.jpg"):
        next_samples(pipeline)
    (bad,) = pipeline.bad_samples()
    assert bad.source == "s3://data/flat/absent.jpg"
    assert "no such file" in bad.reason

    pipeline = file_pipeline(2, file_root="s3://absent/flat", **arguments)
    with pytest.raises(RuntimeError, match="NoSuchBucket"):
        pipeline.run()
    assert not pipeline.bad_samples()


FAULTS = {
    "dropped connection": lambda _: web.DROP,
    "503": lambda _: web.s3_error(503, "SlowDown"),
    "request timeout": lambda _: web.s3_error(400, "RequestTimeout"),
    "short body": lambda answer: replace(answer, sent_bytes=len(answer.body) - 1),
    "short chunk": lambda answer: replace(answer, sent_bytes=5, framing="chunked"),
}


def spoil(proxy, fault, *, times):
    """Spoils the first answers to each distinct request."""
    forward, counts, lock = proxy.answer, collections.Counter(), threading.Lock()

    def answer(request):
        key = request.target, request.headers.get("range")
        with lock:
            counts[key] += 1
            fails = counts[key] <= times
        return fault(forward(request)) if fails else forward(request)

    proxy.answer = answer


@pytest.mark.parametrize("fault", FAULTS)
def test_passing_faults_change_nothing(proxy, fault):
    expected = read_epoch(file_root="s3://data/tree", dir_filters="cat")
    spoil(proxy, FAULTS[fault], times=2)
    assert read_epoch(file_root="s3://data/tree", dir_filters="cat") == expected


@pytest.mark.parametrize("fault", FAULTS)
def test_an_outage_is_an_error_and_the_run_can_go_on(proxy, fault):
    forward = proxy.answer
    proxy.answer = lambda request: FAULTS[fault](forward(request))
    pipeline = file_pipeline(
        file_root="s3://data/flat", files=NAMES, remote_attempts=2, on_error="replace"
    )
    with pytest.raises(RuntimeError, match=r"s3://data/flat/0.jpg: .*attempt 2 of 2"):
        pipeline.run()
    proxy.answer = forward
    for _ in range(4):  # the batches that were under way
        try:
            pipeline.run()
        except RuntimeError as error:
            assert "attempt 2 of 2" in str(error)
    [(contents, label)] = next_samples(pipeline)
    assert contents == NAMES[label]
    assert not pipeline.bad_samples()


ORDERS = {
    "scanned": {},
    "indexed": {"sampling": "shuffled"},
    "streamed": {"streaming": True, "sampling": "shuffled", "epoch_size": 30},
}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("kind", ["tar", "tfrecord"])
def test_shards_read_as_local_ones_do_despite_faults(s3, proxy, tmp_path, kind, order):
    def read(folder):
        paths = f"{folder}/{{00..02}}.shard"
        indexes = f"{paths}.idx" if order == "indexed" else None
        graph = functools.partial(containers.read_shards, kind, paths, indexes, **ORDERS[order])
        return containers.next_labels(containers.build(graph, 10), 6)

    folder = tmp_path / "shards"
    containers.write_numbered_shards(kind, folder, [7, 20, 3])
    assert cli.main(["index", f"{folder}/{{00..02}}.shard"]) == 0
    s3.upload(f"data/{kind}-{order}", {path.name: path.read_bytes() for path in folder.iterdir()})
    faults = itertools.cycle(FAULTS.values())
    spoil(proxy, lambda answer: next(faults)(answer), times=1)
    assert read(f"s3://data/{kind}-{order}") == read(folder)


def test_requests_overlap_although_one_worker_reads(proxy):
    forward, all_arrived, first_reads = proxy.answer, threading.Barrier(8), set(NAMES[1:9])

    def answer(request):
        name = request.name.rpartition("/")[2]
        if name in first_reads:
            first_reads.discard(name)
            all_arrived.wait(30)
        return forward(request)

    proxy.answer = answer
    assert first_batch(NAMES, threads=1, remote_attempts=1) == NAMES
    assert not all_arrived.broken


def test_https_checks_the_certificate(s3, monkeypatch, tmp_path):
    certificate = web.make_certificate(tmp_path)
    with web.Server(web.from_server(s3.port), certificate) as secure:
        monkeypatch.setenv("AWS_ENDPOINT_URL", secure.url)
        with pytest.raises(RuntimeError, match="certificate"):
            first_batch(["1.jpg"])
        assert not secure.log
        for name, value in [("AWS_CA_BUNDLE", str(certificate)), ("DALI_S3_NO_VERIFY_SSL", "1")]:
            with monkeypatch.context() as settings:
                settings.setenv(name, value)
                assert first_batch(["1.jpg"]) == ["1.jpg"]
