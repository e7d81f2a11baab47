"""Each limit on input holds exactly, can be adjusted, and is in the manual."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import headrace
from headrace import Loader, Pipeline, _limits, _native, fn
from headrace._records import patterns
from support import run_op
from support.audio import voice, wav_bytes, write_manifest
from support.containers import FORMATS, build, read_shards, write_shard, write_tar
from support.images import as_arrays, noise, save
from support.reading import write_files

ROOT = Path(__file__).parents[2]
HAS_FFMPEG = any(name == "FFmpeg" and works for name, works, _ in _native.features())
needs_ffmpeg = pytest.mark.skipif(not HAS_FFMPEG, reason="needs FFmpeg's libraries")
pytestmark = pytest.mark.filterwarnings("ignore:replaced the bad sample", "ignore:.*subfolders")


@pytest.fixture(autouse=True)
def restore_limits():
    before = headrace.limits()
    yield
    headrace.limits(**before)


def run(graph):
    return build(graph).run()


def decoding(decoder, contents):
    return lambda: run_op(decoder, as_arrays([contents]))


# Each of these writes some input, and gives its amount and a function that reads it.


def image_pixels(_):
    return 600, decoding(fn.decoders.image, save(noise(np.random.default_rng(0), 20, 30), "JPEG"))


def audio_samples(_):
    sound = voice(0.1, channels=2)
    return sound.size, decoding(fn.decoders.audio, wav_bytes(sound))


VIDEO = b"YUV4MPEG2 W32 H16 F25:1 C420\n" + (b"FRAME\n" + bytes(32 * 16 * 3 // 2)) * 5


def video_frames(_):
    return 5, decoding(fn.decoders.video, VIDEO)


def video_pixels(_):
    return 32 * 16, decoding(fn.decoders.video, VIDEO)


def sequence_frames(_):
    return 7, lambda: run_op(fn.hue, [np.zeros((7, 2, 2, 3), np.uint8)], layout="FHWC")


def sample_bytes(_):
    return 4 * 30, lambda: run(lambda: [fn.zeros(shape=[5, 6])])


def file_bytes(folder):
    (folder / "a").write_bytes(bytes(50))
    return 50, lambda: run(lambda: fn.readers.file(files=[str(folder / "a")]))


def label_file_bytes(folder):
    write_files(folder, "images/a.jpg", "labels/a.txt")
    size = (folder / "labels/a.txt").write_text("3 0.5 0.5 0.5 0.25")
    return size, lambda: run(lambda: fn.readers.yolo(file_root=folder / "images"))


def record_bytes(folder):
    path = write_tar(folder / "a.tar", [("a.jpg", bytes(1024))])
    return 512 + 1024, lambda: run(lambda: [fn.readers.webdataset(paths=path, ext="jpg")])


def set_samples(folder):
    write_files(folder, "a/0.jpg", "a/1.jpg", "b/2.jpg")
    return 3, lambda: run(lambda: fn.readers.file(file_root=folder))


def pattern_names(folder):
    for name in ("0a", "0b", "1a", "1b"):
        write_shard("tar", folder / name, [(b"data", 0)])
    return 4, lambda: run(lambda: read_shards("tar", f"{folder}/{{0..1}}{{a,b}}"))


def json_depth(folder):
    (folder / "a.wav").write_bytes(wav_bytes(voice(0.1)))
    entry = {"audio_filepath": folder / "a.wav", "more": [[[]]]}
    manifest = write_manifest(folder / "manifest", [entry])
    return 4, lambda: run(lambda: fn.readers.nemo_asr(manifest_filepaths=[manifest]))


def folder_depth(folder):
    write_files(folder, "a/b/c/0.jpg")
    return 3, lambda: run(lambda: fn.readers.file(file_root=folder))


def graph_nodes(_):
    return 3, lambda: run(lambda: [fn.shapes(fn.shapes(fn.zeros(shape=[1])))])


def buffer_samples(folder):
    write_shard("tar", folder / "shard", [(b"data", 0)])
    order = {"streaming": True, "sampling": "shuffled", "shuffle_buffer": 9, "epoch_size": 5}
    return 5, lambda: run(lambda: read_shards("tar", str(folder / "shard"), **order))


INPUTS = [
    image_pixels,
    audio_samples,
    pytest.param(video_frames, marks=needs_ffmpeg),
    pytest.param(video_pixels, marks=needs_ffmpeg),
    sequence_frames,
    sample_bytes,
    file_bytes,
    label_file_bytes,
    record_bytes,
    set_samples,
    pattern_names,
    json_depth,
    folder_depth,
    graph_nodes,
    buffer_samples,
]


@pytest.mark.parametrize("prepare", INPUTS)
def test_input_at_a_limit_is_read_and_past_it_refused(prepare, tmp_path):
    name = prepare.__name__
    amount, read = prepare(tmp_path)
    headrace.limits(**{name: amount - 1})
    with pytest.raises(RuntimeError, match=rf"past the limit of {amount - 1} .*limits\({name}="):
        read()
    headrace.limits(**{name: amount})
    read()


def test_the_limit_on_checkpoints_holds_for_writing_and_reading():
    pipeline = build(lambda: [fn.random.uniform()])
    checkpoint = pipeline.checkpoint()
    before = headrace.limits(checkpoint_bytes=8)
    for attempt in (pipeline.checkpoint, lambda: pipeline.restore(checkpoint)):
        with pytest.raises(RuntimeError, match=r"past the limit of 8 bytes.*checkpoint_bytes"):
            attempt()
    headrace.limits(**before)
    pipeline.restore(checkpoint)


def test_the_limit_on_operators_holds_for_a_serialized_pipeline():
    serialized = build(lambda: [fn.shapes(fn.zeros(shape=[1]))]).serialize()
    headrace.limits(graph_nodes=1)
    with pytest.raises(RuntimeError, match="graph_nodes"):
        Pipeline.deserialize(serialized)


def test_the_limit_on_names_holds_for_the_patterns_of_python():
    headrace.limits(pattern_names=4)
    names = ["s3://b/08-x.t", "s3://b/08-y.t", "s3://b/09-x.t", "s3://b/09-y.t"]
    assert patterns.expand("s3://b/{08..9}-{x,y}.t", "") == names
    with pytest.raises(ValueError, match=r"6 names or more, past the limit of 4.*pattern_names"):
        patterns.expand("s3://b/{08..10}-{x,y}.t", "")


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize("kind", FORMATS)
def test_a_record_past_the_limit_is_a_bad_sample(kind, streaming, tmp_path):
    samples = [(bytes(9000 if label == 2 else 10), label) for label in range(5)]
    path = write_shard(kind, tmp_path / "shard", samples)
    headrace.limits(record_bytes=8000)
    order = {"sampling": "sequential", "streaming": streaming, "epoch_size": 5}
    pipeline = build(lambda: read_shards(kind, path, **order), 5, on_error="replace")
    assert 2 not in pipeline.run()[1].as_array()
    assert "record_bytes" in pipeline.bad_samples()[0].reason


def test_json_that_python_cannot_nest_is_a_bad_sample(tmp_path):
    members = [("0.json", b"[" * 10**6), ("1.json", b'{"label": 7}'), ("2.json", b'{"label": 7}')]
    source = headrace.loader.WebDataset(write_tar(tmp_path / "a.tar", members), ["json:label"])
    loader = Loader(source, 3, device="cpu", framework="numpy", on_error="replace")
    assert next(iter(loader)) == [7, 7, 7]
    assert "nested past the limit" in loader.bad_samples()[0].reason


def test_a_wrong_change_makes_none():
    before = headrace.limits()
    with pytest.raises(TypeError, match=r"'image_pixel'.*image_pixels"):
        headrace.limits(json_depth=5, image_pixel=5)
    for value in (0, 2**31):
        with pytest.raises(ValueError, match="image_pixels must be from 1 to 2147483647"):
            headrace.limits(json_depth=5, image_pixels=value)
        with pytest.raises(RuntimeError, match="image_pixels must be from 1 to 2147483647"):
            _native.set_limit("image_pixels", value)
    assert headrace.limits() == before


def test_the_manual_has_each_limit():
    power = r"2<sup>(\d+)</sup>( - 1)?"
    rows = re.findall(
        rf"^\| `(\w+)` \|.*\| {power} \| {power} \|$", (ROOT / "docs/limits.md").read_text(), re.M
    )
    stated = {
        name: (2 ** int(default) - bool(less), 2 ** int(ceiling) - bool(under))
        for name, default, less, ceiling, under in rows
    }
    assert stated == {name: (row.default, row.ceiling) for name, row in _limits.table().items()}


@pytest.mark.skipif("san.so" in os.environ.get("LD_PRELOAD", ""), reason="sanitizers map terabytes")
def test_input_past_each_default_is_refused_within_two_gigabytes():
    without = [] if HAS_FFMPEG else ["video_pixels", "video_frames"]
    result = subprocess.run(
        [sys.executable, "-m", "bench.refusals", "--seconds", "inf", "--without", *without],
        cwd=ROOT,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},  # each would take a buffer
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "graph_nodes" in result.stdout
