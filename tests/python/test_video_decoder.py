"""fn.decoders.video: exact frames, their colours, and files that are damaged or lead elsewhere."""

import ctypes
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import headrace
from headrace import Pipeline, fn, ops
from support import run_op, videos
from support.videos import FRAMES, KINDS, decode, numbered, numbers_of

LOSSLESS = "-c:v libx264 -preset ultrafast -qp 0"


def random_requests(count, seed=0):
    """Every frame alone, from its own seek, and some lists in any order."""
    rng = np.random.default_rng(seed)
    lists = [rng.integers(count, size=4).tolist() for _ in range(6)]
    return [[frame] for frame in rng.permutation(count)[:FRAMES]] + lists


def check_seeks(video):
    """Gives all frames, after comparing them with FFmpeg's, and seeks with them."""
    whole = decode(video)
    expected = videos.decode_in_order(video, *whole.shape[1:3])
    assert whole.shape == expected.shape
    errors = np.maximum(whole, expected) - np.minimum(whole, expected)
    # FFmpeg stretches the chroma of an odd size a little, which every second pixel shows.
    assert errors[:, :: 1 + whole.shape[1] % 2, :: 1 + whole.shape[2] % 2].max() <= 1
    requests = random_requests(len(whole))
    for frames, clip in zip(requests, decode(video, requests=requests)):
        assert np.array_equal(clip, whole[frames]), frames
    return whole


@pytest.mark.parametrize("name", KINDS)
def test_a_seek_gives_the_frame_of_decoding_in_order(name):
    numbers = numbers_of(check_seeks(numbered(name)))
    sure = FRAMES - 4 if name == "packed.avi" else None  # whose encoder drops some of the last
    assert numbers[:sure] == list(range(FRAMES))[:sure]


@pytest.mark.parametrize("name", ["b_frames.mp4", "open_gop.mp4", "open_gop_hevc.mp4"])
def test_an_edit_list_hides_frames(name):
    cut = videos.ffmpeg("-c copy", numbered(name), "cut.mp4", "-ss 1.7")
    assert numbers_of(check_seeks(cut)) == list(range(17, FRAMES))


def test_a_stream_that_starts_in_an_open_gop():
    cut = videos.ffmpeg("-ss 0.9 -c copy", numbered("open_gop_hevc.mp4"), "cut.ts")
    assert numbers_of(check_seeks(cut)) == list(range(14, FRAMES))


def test_a_container_that_hides_the_reordering():
    video = videos.ffmpeg("-c copy -use_editlist 0", numbered("bare.h264"), "a.mp4")
    assert numbers_of(check_seeks(video)) == list(range(FRAMES))


def test_a_clock_that_starts_again():
    assert numbers_of(check_seeks(numbered("b_frames.ts") * 2)) == list(range(FRAMES)) * 2


def test_videos_from_cameras_and_other_programs(shared_data):
    paths = sorted((shared_data / "formats/video").glob("*/*"))
    assert paths
    for path in paths:
        print(path)
        check_seeks(path.read_bytes())


def colours(height, width):
    blocks = np.random.default_rng(1).integers(256, size=(2, height // 4 + 1, width // 4 + 1, 3))
    return blocks.repeat(4, 1).repeat(4, 2)[:, :height, :width].astype(np.uint8)


@pytest.mark.parametrize(
    ("pixel_format", "matrix", "levels"),
    [
        ("yuv420p", "bt709", "tv"),
        ("yuv420p", "smpte170m", "pc"),
        ("yuv422p", "bt709", "pc"),
        ("yuv444p", "smpte240m", "tv"),
        ("yuv420p10le", "bt2020nc", "tv"),
        ("yuv444p10le", "bt709", "pc"),
    ],
)
def test_the_range_and_the_matrix_are_honoured(device, pixel_format, matrix, levels):
    frames = colours(52, 76)
    scale = f"scale=out_color_matrix={matrix.removesuffix('nc')}:out_range={levels}:flags=neighbor"
    tags = f"-pix_fmt {pixel_format} -colorspace {matrix} -color_range {levels}"
    video = videos.encode(frames, f"-vf {scale}+accurate_rnd {LOSSLESS} {tags}", "a.mp4")
    np.testing.assert_allclose(decode(video, device), frames, atol=2)


@pytest.mark.parametrize("pixel_format", ["yuv420p", "yuv411p", "gray", "gray16le", "bgr0"])
def test_odd_sizes_and_other_pixel_formats(device, pixel_format):
    frames = colours(35, 53)[..., [0, 0, 0] if "gray" in pixel_format else [0, 1, 2]]
    padded = np.pad(frames, [(0, 0), (0, 1), (0, 3), (0, 0)], mode="edge")
    filters = f"scale=flags=neighbor+accurate_rnd,format={pixel_format},crop=53:35:0:0:exact=1"
    video = videos.encode(padded, f"-vf {filters} -c:v ffv1", "a.mkv")
    np.testing.assert_allclose(decode(video, device), frames, atol=2)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"stride": 9}, [0, 9, 18, 27, 36]),
        ({"start_frame": 3, "end_frame": 8, "stride": 2}, [3, 5, 7]),
        ({"start_frame": 38, "sequence_length": 4}, [38, 39, -1, -1]),
        ({"start_frame": 38, "sequence_length": 4, "pad_mode": "none"}, [38, 39]),
        ({"start_frame": 38, "sequence_length": 4, "pad_mode": "repeat"}, [38, 39, 39, 39]),
        ({"start_frame": 38, "sequence_length": 4, "pad_mode": "symmetric"}, [38, 39, 39, 38]),
        ({"start_frame": 38, "sequence_length": 4, "pad_mode": "reflect_101"}, [38, 39, 38, 37]),
        ({"frames": [30, 2, 99, 30]}, [30, 2, -1, 30]),
        ({"frames": [50]}, [-1]),
        ({"sequence_length": 0}, []),
        ({"timestamps": [0.3, 0.39, 0, 3.99, 4]}, [3, 3, 0, 39, -1]),
        ({"frame_rate": 1.5}, [0, 6, 13, 20, 26, 33]),
        ({"frame_rate": 20, "start_frame": 3, "sequence_length": 4}, [1, 2, 2, 3]),
    ],
)
def test_choosing_frames(device, arguments, expected):
    assert numbers_of(decode(numbered(), device, **arguments)) == expected


@pytest.mark.parametrize("name", ["variable_rate.mp4", "variable_rate.mkv"])
def test_times_follow_a_variable_rate(name):
    # The frames 2, 3, 6 and 7 begin at 0.2, 0.5, 1.0 and 1.6 seconds.
    assert numbers_of(decode(numbered(name), timestamps=[0.49, 0.5, 1.59, 1.6])) == [2, 3, 6, 7]


def test_the_fill_colour(device):
    clip = decode(numbered(), device, frames=[FRAMES], fill_value=[1, 128, 255])
    assert (clip == [1, 128, 255]).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"frames": [1], "stride": 2}, "give frames or stride, not both"),
        ({"start_frame": FRAMES}, "frame 40 is past the end: the video has 40"),
        ({"frames": [41], "pad_mode": "none"}, "frame 41 is past the end"),
        ({"start_frame": 5, "end_frame": 4}, "is before start_frame"),
        ({"fill_value": [1, 2]}, "one value or three"),
    ],
)
def test_wrong_arguments(arguments, message):
    with pytest.raises((RuntimeError, ValueError), match=message):
        decode(numbered(), **arguments)


def test_operators_take_clips(device):
    clip = decode(numbered(), sequence_length=4)

    def augment(encoded):
        frames = fn.decoders.video(encoded, sequence_length=4)
        frames = fn.sequence_rearrange(
            frames.gpu() if device == "gpu" else frames, new_order=[3, 1]
        )
        frames = fn.brightness(fn.flip(frames), brightness=fn.per_frame(np.float32([0, 1])))
        return fn.element_extract(fn.crop(frames, crop=(156, 100)), element_map=[1])

    (result,) = run_op(augment, [np.frombuffer(numbered(), np.uint8)])
    assert np.array_equal(result, clip[1, :, ::-1][:, 38:138])


def test_files_that_are_no_whole_videos(device):
    streamable = videos.ffmpeg("-c copy -movflags faststart", numbered(), "a.mp4")
    sound = videos.ffmpeg("", bytes(1600), "a.wav", "-f s16le")
    for video, message in [
        (b"", "not a media file"),
        (b"some text\n" * 50, "not a media file"),
        (numbered()[:-900], "damaged|no video"),
        (streamable[:-900], "cut short"),
        (sound, "has no video"),
    ]:
        with pytest.raises(RuntimeError, match=message):
            decode(video, device)


def test_damage_costs_only_the_clips_that_meet_it(device):
    video = bytearray(numbered())
    middle = video.index(b"moov") * 5 // 8
    video[middle : middle + 300] = bytes(300)
    with pytest.raises(RuntimeError, match="damaged"):
        decode(bytes(video), device)
    assert numbers_of(decode(bytes(video), device, frames=[0, 5, 39])) == [0, 5, 39]


@pytest.mark.parametrize("name", ["b_frames.mp4", "open_gop.mp4"])
def test_a_late_clip_of_a_long_video_needs_nothing_before_its_key(name):
    """The damage shows what is decoded. The file is larger than FFmpeg reads at once."""
    video = bytearray(numbered(name, count=250))
    late = video.index(b"moov") * 7 // 8
    assert late > 2**16
    video[late : late + 300] = bytes(300)
    assert numbers_of(decode(bytes(video), frames=[249, 100, 243])) == [249, 100, 243]
    with pytest.raises(RuntimeError, match="damaged"):
        decode(bytes(video), start_frame=190)


@pytest.mark.parametrize("name", ["b_frames.mp4", "b_frames.ts", "vp9.webm", "mpeg4.avi"])
def test_random_damage_gives_frames_or_an_error(name):
    rng = np.random.default_rng(2)
    for _ in range(12):
        video = np.frombuffer(numbered(name), np.uint8).copy()
        video[rng.integers(len(video), size=8)] = rng.integers(256, size=8)
        try:
            outcome = decode(video.tobytes(), frames=[20, 1]).shape[0]
        except RuntimeError as error:
            outcome = str(error)
        assert outcome == 2 or "decoders.video" in outcome


def test_a_size_that_changes_is_refused():
    smaller = videos.encode(videos.numbered_frames(4, 64, 96), KINDS["bare.h264"], "a.h264")
    with pytest.raises(RuntimeError, match="frame 40 is 96 x 64, but the video began as 176 x 156"):
        decode(numbered("bare.h264") + smaller)


def test_a_playlist_cannot_open_other_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.ts").write_bytes(numbered("b_frames.ts"))
    for text in [
        "ffconcat version 1.0\nfile other.ts\n",
        f"#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{tmp_path}/other.ts\n#EXT-X-ENDLIST\n",
    ]:
        with pytest.raises(RuntimeError, match=r"not a (self-contained )?media file"):
            decode(text.encode())


def with_data_in(video, name):
    """Makes an MP4, whose header comes last, say that its packets lie in the file of that name."""
    path = name.encode() + bytes(len(name) % 2)
    record = bytes(150) + b"\0\2" + len(path).to_bytes(2, "big") + path
    alias = (len(record) + 16).to_bytes(4, "big") + b"alis" + bytes(4) + record + b"\xff\xff\0\0"
    result = bytearray(video)
    start = result.rindex(b"url ") - 4
    result[start : start + 12] = alias
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        at = video.rindex(box) - 4
        size = int.from_bytes(video[at : at + 4], "big") + len(alias) - 12
        result[at : at + 4] = size.to_bytes(4, "big")
    return bytes(result)


def test_a_data_reference_cannot_open_other_files(tmp_path):
    other = videos.save_numbered(tmp_path / "other.mp4")
    video = with_data_in(numbered(), other)
    followed = videos.ffmpeg("-c copy", video, "a.mp4", "-enable_drefs 1 -use_absolute_path 1")
    assert len(decode(followed)) == FRAMES
    with pytest.raises(RuntimeError, match="no video"):
        decode(video)


@pytest.mark.parametrize(("policy", "last"), [("partial", [39]), ("pad", [39] + [-1] * 12)])
def test_an_input_gives_each_video_in_batches(device, policy, last):
    pipeline = Pipeline(3, 2, 0 if device == "gpu" else None)
    with pipeline:
        source = ops.experimental.inputs.Video(sequence_length=13, last_sequence_policy=policy)
        pipeline.set_outputs(source(name="video", device="mixed" if device == "gpu" else "cpu"))
    first = np.frombuffer(numbered(), np.uint8).copy()
    pipeline.feed_input("video", first[None])
    first[:] = 0
    pipeline.feed_input("video", [np.frombuffer(numbered("vp9.webm"), np.uint8)])
    full = [list(range(start, start + 13)) for start in (0, 13, 26)]
    for expected in [full, [last]] * 2:
        assert list(map(numbers_of, videos.as_arrays(pipeline.run()[0]))) == expected
    with pytest.raises(RuntimeError, match="call feed_input"):
        pipeline.run()
    with pytest.raises(RuntimeError, match="not a media file"):
        pipeline.feed_input("video", [first])


def test_without_ffmpeg_a_message_says_what_to_install(tmp_path):
    ignored = shutil.ignore_patterns("libheadrace_ffmpeg*")
    package = Path(headrace.__file__).parent
    shutil.copytree(package, tmp_path / "headrace", ignore=ignored)
    for libraries in package.parent.glob("headrace.libs"):
        (tmp_path / libraries.name).symlink_to(libraries)
    (tmp_path / "headrace/libheadrace_ffmpeg99.so").write_text("cannot be loaded")
    program = (
        "from headrace import fn, pipeline_def\n"
        "read = pipeline_def(lambda: fn.readers.video(filenames='a.mp4', sequence_length=1))\n"
        "read(batch_size=1, num_threads=1, device_id=None).build()"
    )
    result = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert b"`apt install ffmpeg`" in result.stderr


def compare_devices(video, capfd):
    """Gives the paths that the GPU's clips took, and the frames that differ from the CPU's."""
    whole = decode(video).astype(np.int16)
    requests = [list(range(min(len(whole), FRAMES))), *random_requests(len(whole))[-10:]]
    capfd.readouterr()
    clips = decode(video, "gpu", requests)
    paths = set(re.findall("a clip is decoded (.*)", capfd.readouterr().err))
    faults = []
    for frames, clip in zip(requests, clips):
        for frame, pixels in zip(frames, clip):
            if (error := np.abs(pixels - whole[frame])).any():
                nearest = np.abs(whole - pixels).mean(axis=(1, 2, 3)).argmin()
                faults.append(
                    f"frame {frame} of {frames[:4]}: largest error {error.max(axis=(0, 1))}, mean "
                    f"{error.mean():.2f}, first at {np.argwhere(error)[0]}, nearest to {nearest}"
                )
    return paths, faults


# What every GPU with a video engine decodes.
ON_THE_ENGINE = [
    "b_frames.mp4",
    "b_frames.mkv",
    "b_frames.ts",
    "fragmented.mp4",
    "variable_rate.mp4",
]
ON_THE_ENGINE += ["open_gop_hevc.mp4", "ten_bits_hevc.mkv", "vp9.webm"]


@pytest.mark.parametrize(
    "name",
    [
        *ON_THE_ENGINE,
        "open_gop.mp4",
        "refresh.mp4",
        "av1.mp4",
        "vp8.webm",
        "interlaced.mp4",
        "mpeg4.avi",
    ],
)
def test_the_gpu_gives_the_frames_of_the_cpu(gpu, name, capfd, monkeypatch):
    monkeypatch.setenv("HEADRACE_MEDIA_LOG", "1")
    paths, faults = compare_devices(numbered(name), capfd)
    print(f"{name} is decoded", " and ".join(sorted(paths)))
    assert not faults, "\n".join(faults[:10])
    if any("libnvcuvid" in path or "nv-codec-headers" in path for path in paths):
        pytest.skip(f"the frames agree, but they were decoded {min(paths)}")
    assert paths == {"by NVDEC"} or name not in ON_THE_ENGINE


def test_frames_of_too_many_macroblocks_are_not_given_to_the_engine(gpu, capfd, monkeypatch):
    monkeypatch.setenv("HEADRACE_MEDIA_LOG", "1")
    frames = videos.numbered_frames(1, 528, 4096)  # too many for the emulator's engine alone
    clip = decode(videos.encode(frames, "-preset ultrafast -pix_fmt yuv420p", "wide.mp4"), "gpu")
    assert numbers_of(clip) == [0]
    is_emulated = hasattr(ctypes.CDLL("libcuda.so.1"), "headrace_emulator")
    path = re.search("a clip is decoded (.*)", capfd.readouterr().err)[1]
    assert not is_emulated or re.search("frames of 4096 x 528|nv-codec-headers", path)


def test_the_gpu_gives_the_frames_of_the_cpu_for_real_videos(
    real_gpu, shared_data, capfd, monkeypatch
):
    monkeypatch.setenv("HEADRACE_MEDIA_LOG", "1")
    files = sorted((shared_data / "formats/video").glob("*/*"))
    results = {file.name: compare_devices(file.read_bytes(), capfd) for file in files}
    for name, (paths, faults) in results.items():
        print(f"{name} is decoded", " and ".join(sorted(paths)), *faults[:3], sep="\n  ")
    assert files
    assert not any(faults for _, faults in results.values())
