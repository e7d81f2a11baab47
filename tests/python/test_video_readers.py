"""The video readers: cutting clips, their other outputs, sampling, replacing and resuming."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

from headrace import Pipeline, fn, types
from support import run_op, videos, web
from support.videos import FRAMES, numbers_of, save_numbered


def build(reader, device="cpu", batch_size=2, options=None, **arguments):
    pipeline = Pipeline(batch_size, 2, 0 if device == "gpu" else None, seed=1, **(options or {}))
    with pipeline:
        outputs = reader(name="reader", device=device, **arguments)
        pipeline.set_outputs(*(outputs if isinstance(outputs, list) else [outputs]))
    pipeline.build()
    return pipeline


def take(pipeline, count):
    """Each sample's outputs."""
    samples = []
    while len(samples) < count:
        samples += zip(*map(videos.as_arrays, pipeline.run()))
    return samples[:count]


def described(samples):
    return [(numbers_of(clip), *(each.tolist() for each in rest)) for clip, *rest in samples]


def epoch(reader, device="cpu", **arguments):
    pipeline = build(reader, device, **arguments)
    return described(take(pipeline, pipeline.epoch_size("reader")))


@pytest.fixture
def video(tmp_path):
    return save_numbered(tmp_path / "a video.mp4")


def test_clips_labels_numbers_and_times(device, video):
    notes = {"labels": [7], "enable_frame_num": True, "enable_timestamps": True}
    cut = {"sequence_length": 3, "stride": 5, "step": 17, "pad_sequences": True}
    assert epoch(fn.readers.video, device, filenames=[video], **notes, **cut) == [
        ([0, 5, 10], [7], [0], pytest.approx([0, 0.5, 1])),
        ([17, 22, 27], [7], [17], pytest.approx([1.7, 2.2, 2.7])),
        ([34, 39, -1], [7], [34], pytest.approx([3.4, 3.9, -1])),
    ]


@pytest.mark.parametrize(
    ("reader", "arguments", "expected"),
    [
        (fn.readers.video, {"stride": 13}, [[0, 13], [26, 39]]),
        (fn.experimental.readers.video, {"stride": 13}, [[0, 13]]),
        (fn.experimental.readers.video, {"stride": 15, "pad_mode": "reflect"}, [[0, 15], [30, 33]]),
        (fn.readers.video, {"frame_rate": 1}, [[0, 10], [20, 30]]),
        (fn.readers.video, {"uniform_sample": True, "sequence_length": 3}, [[0, 20, 39]]),
    ],
)
def test_cutting(video, reader, arguments, expected):
    arguments = {"sequence_length": 2, "enable_frame_num": "sequence", **arguments}
    assert epoch(reader, filenames=video, **arguments) == [(clip, clip) for clip in expected]


@pytest.mark.parametrize(
    ("bounds", "arguments", "expected"),
    [
        ("0.25 0.75", {}, range(3, 7)),
        ("0.25 0.75", {"file_list_include_preceding_frame": True}, range(2, 8)),
        ("0.3 0.7", {}, range(3, 7)),
        ("3.7", {}, range(37, 40)),
        ("3.7 99", {}, range(37, 40)),
        ("-0.5 -0.2", {}, range(35, 38)),
        ("2.5 5.5", {"file_list_frame_num": True}, range(3, 5)),
        ("-2 0", {"file_list_frame_num": True}, range(38, 40)),
        ("3 5", {"file_list_format": "frames", "file_list_include_end": True}, range(3, 6)),
    ],
)
def test_ranges_in_a_list(video, tmp_path, bounds, arguments, expected):
    listed = tmp_path / "list.txt"
    listed.write_text(f"a video.mp4 5 {bounds}\n")
    reader = fn.experimental.readers.video if "file_list_format" in arguments else fn.readers.video
    clips = epoch(reader, file_list=listed, sequence_length=1, **arguments)
    assert clips == [([frame], [5]) for frame in expected]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffa video.mp4 5 0.1 0.3\r\n\r\n".encode(),
        "a video.mp4\t5\t0.1\t0.3".encode("utf-16"),
        b'file,label,start,end\n"a video.mp4",5,0.1,0.3,,\n',
        b'"file","label","start","end"\n"a video.mp4","5","0.1","0.3"\n',
    ],
)
def test_lists_as_programs_save_them(video, tmp_path, text):
    listed = tmp_path / "list.csv"
    listed.write_bytes(text)
    assert epoch(fn.readers.video, file_list=listed, sequence_length=2) == [([1, 2], [5])]


def test_an_end_without_a_start_is_refused(tmp_path):
    listed = tmp_path / "list.csv"
    listed.write_text("a.mp4,5,,0.3\n")
    with pytest.raises((RuntimeError, ValueError), match="line 1: a field is empty"):
        build(fn.readers.video, file_list=listed, sequence_length=1)


def test_labels_from_folders_and_places(tmp_path):
    names = [save_numbered(tmp_path / name) for name in ("cat/a.mp4", "cat/b.MOV", "dog/a.mp4")]
    (tmp_path / "dog/notes.txt").write_text("no video")
    cut = {"sequence_length": 1, "step": FRAMES}
    assert [each[1] for each in epoch(fn.readers.video, file_root=tmp_path, **cut)] == [
        [0],
        [0],
        [1],
    ]
    assert epoch(fn.readers.video, filenames=names, labels=[], **cut)[2] == ([0], [2])
    assert epoch(fn.readers.video, filenames=names, **cut)[2] == ([0],)


def test_floats_and_ycbcr(device, video):
    def first(**arguments):
        pipeline = build(
            fn.readers.video, device, 1, filenames=video, sequence_length=2, **arguments
        )
        return take(pipeline, 1)[0][0]

    floats = first(dtype=types.FLOAT)
    assert np.array_equal(np.floor(floats + 0.5), first())
    np.testing.assert_allclose(first(dtype=types.FLOAT, normalized=True), floats / 255, atol=1e-6)
    planes = videos.ffmpeg("-frames 2 -f rawvideo", videos.numbered(), "planes")
    luma = np.frombuffer(planes, np.uint8).reshape(2, -1)[:, : floats[0, ..., 0].size]
    assert np.array_equal(first(image_type=types.YCbCr)[..., 0].reshape(2, -1), luma)


@pytest.mark.parametrize(
    "sizing",
    [
        {"size": (30, 44)},
        {"resize_shorter": 20, "interp_type": types.INTERP_CUBIC, "dtype": types.FLOAT},
    ],
)
def test_resizing_is_reading_and_then_resizing(device, video, sizing):
    cut = {"filenames": video, "sequence_length": 3, "stride": 9, "pad_sequences": True}
    whole = take(build(fn.readers.video, dtype=sizing.get("dtype"), **cut), 2)
    expected = run_op(fn.resize, [clip for (clip,) in whole], layout="FHWC", **sizing)
    resized = take(build(fn.readers.video_resize, device, **cut, **sizing), 2)
    np.testing.assert_array_equal([clip for (clip,) in resized], expected)


def test_a_shuffled_epoch_has_each_clip_once_and_resumes(video):
    arguments = {"filenames": [video] * 2, "labels": [], "sequence_length": 2, "step": 10}
    arguments["sampling"] = "shuffled"
    clips = epoch(fn.readers.video, **arguments)
    in_order = [([start, start + 1], [label]) for start in range(0, FRAMES, 10) for label in (0, 1)]
    assert sorted(clips) == in_order
    assert clips != in_order

    pipeline = build(fn.readers.video, options={"enable_checkpointing": True}, **arguments)
    take(pipeline, 6)
    resumed = build(fn.readers.video, options={"checkpoint": pipeline.checkpoint()}, **arguments)
    assert described(take(resumed, 6)) == described(take(pipeline, 6))


def test_files_that_cannot_be_opened_are_bad_samples(device, video, tmp_path):
    (tmp_path / "broken.mp4").write_bytes(videos.numbered()[:3000])
    names = [tmp_path / "broken.mp4", tmp_path / "missing.mp4", video]
    arguments = {"filenames": names, "labels": [], "sequence_length": 1, "step": 10}
    with pytest.warns(UserWarning, match="cannot be read.*: 2, such as .*broken.mp4"):
        pipeline = build(fn.readers.video, device, 1, **arguments)
    for message in ("broken.mp4: not a media file", "missing.mp4"):
        with pytest.raises(RuntimeError, match=message):
            pipeline.run()
    assert described(take(pipeline, 1)) == [([0], [2])]


@pytest.mark.filterwarnings("ignore")
def test_damaged_clips_are_replaced(device, tmp_path):
    damaged = bytearray(videos.numbered())
    middle = damaged.index(b"moov") * 5 // 8
    damaged[middle : middle + 300] = bytes(300)
    (tmp_path / "damaged.mp4").write_bytes(damaged)
    names = [tmp_path / "damaged.mp4", tmp_path / "missing.mp4"]
    arguments = {"filenames": names, "sequence_length": 12, "enable_frame_num": "sequence"}
    options = {"on_error": "replace", "max_bad_samples": 10}
    clips = epoch(fn.readers.video, device, options=options, **arguments)
    assert all(shown == numbers for shown, numbers in clips)
    assert len(clips) == 4
    assert len({numbers[0] for _, numbers in clips}) < 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sequence_length": 41}, "no video, or range of one, has the 41 frames"),
        ({"labels": [1, 2]}, "one value for each name"),
        ({"file_list": "list.txt"}, "not both"),
        ({"normalized": True}, "needs dtype=FLOAT"),
        ({"dtype": types.INT16}, "UINT8 or FLOAT"),
        ({"image_type": types.GRAY}, "RGB or YCbCr"),
        ({"channels": 1}, "at least 3"),
    ],
)
def test_wrong_arguments(video, arguments, message):
    with pytest.raises((RuntimeError, ValueError), match=message):
        build(fn.readers.video, **{"filenames": video, "sequence_length": 2, **arguments})


def test_the_example(device, tmp_path, monkeypatch, capsys):
    for name in ("jump/a.mp4", "run/a.mp4"):
        save_numbered(tmp_path / name)
    options = [str(tmp_path), "--side", "28", "--batches", "1", *["--gpu"] * (device == "gpu")]
    monkeypatch.setattr(sys, "argv", ["video.py", *options])
    runpy.run_path(str(Path(__file__).parents[2] / "examples/video.py"), run_name="__main__")
    assert capsys.readouterr().out.startswith("an epoch has 34 clips\nclips (4, 3, 16, 28, 28)")


def test_videos_on_a_server(tmp_path, monkeypatch):
    web.isolate(monkeypatch, tmp_path)
    files = {name: videos.numbered(name) for name in ("b_frames.mp4", "vp9.webm")}
    with web.Server(web.from_files(files)) as server:
        names = [f"{server.url}/{name}" for name in files]
        clips = epoch(fn.readers.video, filenames=names, sequence_length=2, step=30)
    assert clips == [([0, 1],), ([30, 31],)] * 2
