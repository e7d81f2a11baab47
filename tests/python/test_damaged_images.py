"""A damaged file gives libjpeg-turbo's pixels or an error, whatever the device and the crop."""

import contextlib
import re
import struct

import numpy as np
import pytest

from headrace import fn
from support import jpeg_writer, to_arrays
from support.images import (
    TRAILER,
    Decoder,
    Window,
    assert_same_pixels,
    baseline_jpeg,
    check_files,
    decode,
    decoder_device,
    noise,
    one_of_each_kind,
    picture,
    pillow_pixels,
    pipeline_for,
    random_window,
    save,
    with_long_twins,
    write_png,
)
from support.jpeg_writer import segment, transform, write_jpeg

HEIGHT, WIDTH = 40, 56
KINDS = one_of_each_kind(np.random.default_rng(4), HEIGHT, WIDTH)
JPEGS = [name for name in KINDS if name.endswith(".jpg")]
START_OF_SCAN, END_MARKER = b"\xff\xda", b"\xff\xd9"
CORNER = Window(0, 0, 1, 1)


@pytest.fixture
def rng():
    return np.random.default_rng(5)


class Trial:
    """Decodes files between two good ones, which must come out unharmed."""

    neighbour = baseline_jpeg(noise(np.random.default_rng(6), 9, 17), "420")
    neighbour_pixels = pillow_pixels(neighbour)

    def __init__(self, device):
        self.whole = Decoder(device, 3)
        self.cropping = Decoder(device, 3, crops=True)

    def outcome(self, file, window=None, shape=(1, 1)):
        """The pixels, or the cause of the failure."""
        files = [self.neighbour, file, self.neighbour]
        around = self.neighbour_pixels.shape
        try:
            if window is None:
                before, pixels, after = self.whole.decode(files)
            else:
                windows = [Window(0, 0, *around[:2]), window, Window(0, 0, *around[:2])]
                shapes = [around, shape, around]
                before, pixels, after = self.cropping.decode_windows(files, shapes, windows)
        except RuntimeError as error:
            return re.search(r"(the \w* ?(file|image) |libjpeg|\w+ files ).*", str(error)).group()
        assert_same_pixels(before, self.neighbour_pixels, "the file before")
        assert_same_pixels(after, self.neighbour_pixels, "the file after")
        return pixels

    def check(self, file, expected, rng, name):
        """Expects the same pixels or the same cause, whole and cropped."""
        if isinstance(expected, str):
            assert self.outcome(file) == expected, name
            assert self.outcome(file, CORNER) == expected, name
            return
        assert_same_pixels(self.outcome(file), expected, name)
        window = random_window(rng, *expected.shape[:2])
        cropped = self.outcome(file, window, expected.shape)
        assert_same_pixels(cropped, window.of(expected), f"{name} in {window}")

    def check_refused(self, file, cause):
        for window in [None, CORNER]:
            outcome = self.outcome(file, window)
            assert isinstance(outcome, str), f"{len(file)} bytes were decoded"
            assert re.search(cause, outcome)
        assert_same_pixels(self.outcome(self.neighbour), self.neighbour_pixels, "the next batch")


@pytest.fixture
def trial(device):
    return Trial(device)


def check_against_pillow(device, files):
    """Files give Pillow's pixels, or are refused as Pillow refuses them."""
    trial = Trial(device)
    files = with_long_twins(device, files)
    expected = {}
    for name, file in files.items():
        try:
            expected[name] = pillow_pixels(file)
        except OSError:
            trial.check_refused(file, "cut short|cannot read")
    check_files(device, {name: files[name] for name in expected}, expected)


def scan_begin(file):
    header = file.index(START_OF_SCAN) + 2
    return header + struct.unpack_from(">H", file, header)[0]


def mutate(rng, file, begin, end):
    """One random fault between two offsets."""
    at = int(rng.integers(begin, end))
    after = min(at + int(rng.integers(1, 40)), end)
    faults = [
        bytes([file[at] ^ 1 << rng.integers(8)]) + file[at + 1 :],
        rng.bytes(1) + file[at + 1 :],
        rng.bytes(after - at) + file[after:],
        bytes(after - at) + file[after:],
        b"\xff\0" * (after - at) + file[after:],
        file[after:],
        file[at:after] + file[at:],
    ]
    return file[:at] + faults[rng.integers(len(faults))]


def damaged_scans(rng, file, count):
    return {index: mutate(rng, file, scan_begin(file), len(file) - 2) for index in range(count)}


def with_size(file, height, width):
    frame = re.search(b"\xff[\xc0\xc2]", file).start() + 5
    return file[:frame] + struct.pack(">HH", height, width) + file[frame + 4 :]


@pytest.mark.parametrize("name", [name for name in JPEGS if name != "progressive.jpg"])
def test_damage_in_a_scan(device, rng, name):
    file = KINDS[name]
    check_against_pillow(device, damaged_scans(rng, file, 30))


def test_damage_in_a_long_scan(device, rng):
    file = baseline_jpeg(picture(rng, 200, 260), "420", quality=98)
    check_against_pillow(device, damaged_scans(rng, file, 6))


@pytest.mark.parametrize("sampling", ["grey", "420"])
def test_later_epochs_see_the_same_pixels(device, rng, tmp_path, sampling):
    """The first epoch leaves entry points, whatever part of the damage its window meets."""
    good = baseline_jpeg(noise(rng, 70, 100), sampling)
    expected = {good: pillow_pixels(good)}
    for file in damaged_scans(rng, good, 15).values():
        with contextlib.suppress(OSError):
            expected[file] = pillow_pixels(file)
    paths = [tmp_path / f"{index}.jpg" for index in range(len(expected))]
    for path, file in zip(paths, expected):
        path.write_bytes(file)
    decoder = Decoder(device, len(paths), crops=True, paths=list(map(str, paths)))
    for epoch in range(4):
        windows = [random_window(rng, 70, 100) for _ in paths]
        results = decoder.decode_windows(None, [(70, 100)] * len(paths), windows)
        for path, window, result, pixels in zip(paths, windows, results, expected.values()):
            assert_same_pixels(result, window.of(pixels), f"{path.name} in epoch {epoch}")


@pytest.mark.parametrize("name", ["444.jpg", "restarts.jpg", "cmyk.jpg"])
def test_stray_markers_in_a_scan(device, rng, name):
    file = KINDS[name]
    last = len(file) - 12  # versions of the library differ on a segment that the file cuts
    files = {}
    for code in b"\x01\x02\xbf\xc0\xc4\xd0\xd3\xd7\xd8\xd9\xda\xdc\xe1\xfe\xff":
        for at in [scan_begin(file), rng.integers(scan_begin(file), last), last]:
            files[code, at] = file[:at] + bytes([0xFF, code]) + file[at:]
    check_against_pillow(device, files)


def test_damaged_restart_markers(device):
    file = KINDS["restarts.jpg"]
    files = {}
    for found in re.compile(b"\xff[\xd0-\xd7]").finditer(file, scan_begin(file)):
        before, marker, after = file[: found.start()], found.group(), file[found.end() :]
        files["lost", marker] = before + after
        files["doubled", marker] = before + marker + marker + after
        files["late", marker] = before + b"\x12\x34" + marker + after
        files["early", marker] = before[:-2] + marker + after
        for step in [1, 2, 4, 7]:
            files[step, marker] = before + bytes([0xFF, 0xD0 + (marker[1] + step) % 8]) + after
    declared = file.index(b"\xff\xdd") + 5
    for interval in [0, 1, 3]:
        files["interval", interval] = file[:declared] + bytes([interval]) + file[declared + 1 :]
    check_files(device, with_long_twins(device, files))


@pytest.mark.parametrize("name", ["grey.jpg", "420.jpg", "restarts.jpg"])
def test_a_scan_that_does_not_match_the_size(device, name):
    file = KINDS[name]
    sizes = [(HEIGHT - 20, WIDTH), (HEIGHT + 30, WIDTH), (HEIGHT, WIDTH + 30), (1, 1), (300, 300)]
    files = {size: with_size(file, *size) for size in sizes}
    for kept in [0, 1, 100, len(file) - scan_begin(file) - 3]:
        files[kept] = file[: scan_begin(file) + kept] + END_MARKER
    check_files(device, with_long_twins(device, files), crops=3)


@pytest.mark.parametrize("name", ["grey.jpg", "420.jpg", "restarts.jpg"])
def test_damage_in_the_headers(trial, rng, name):
    """Pillow reads the headers itself too, and refuses more than libjpeg-turbo does."""
    file = KINDS[name] + TRAILER
    size_field = file.index(b"\xff\xc0") + 5
    reference = Trial("cpu")
    for attempt in range(60):
        damaged = mutate(rng, file, 3, scan_begin(file))
        if file[size_field - 5 : size_field + 4] not in damaged:
            continue  # a random size would only be slow
        try:
            expected = pillow_pixels(damaged)
        except (OSError, SyntaxError):
            expected = reference.outcome(damaged)
        trial.check(damaged, expected, rng, attempt)


@pytest.mark.parametrize("name", ["progressive.jpg", "rgb.png", "lossy.webp", "palette.gif"])
def test_damage_in_other_kinds(trial, rng, name):
    file = KINDS[name]
    reference = Trial("cpu")
    past_the_size = scan_begin(file) if name in JPEGS else 32
    for attempt in range(30):
        damaged = mutate(rng, file, past_the_size, len(file))
        trial.check(damaged, reference.outcome(damaged), rng, attempt)


@pytest.mark.parametrize("name", KINDS)
def test_a_file_that_is_cut_short(trial, rng, name):
    file = KINDS[name]
    last = len(file) - (3 if name in JPEGS else 13)  # what follows holds no pixels
    for length in [1, 2, 3, 11, 30, *rng.integers(30, last, 6), last]:
        trial.check_refused(file[:length], "cut short")


@pytest.mark.parametrize("name", ["restarts.jpg", "progressive.jpg"])
def test_a_cut_at_a_marker(trial, name):
    file = KINDS[name]
    for found in re.finditer(b"\xff[\xd0-\xd7\xc4\xda]", file):
        for length in range(found.start(), found.end() + 1):
            trial.check_refused(file[:length], "cut short")


def test_a_thumbnails_end_marker_does_not_hide_a_cut(trial, rng):
    exif = segment(jpeg_writer.APP1, b"Exif\0\0" + KINDS["grey.jpg"])
    for name in ["420.jpg", "progressive.jpg"]:
        file = KINDS[name][:2] + exif + KINDS[name][2:]
        for length in [2 + len(exif), len(file) - 300, len(file) - 3]:
            trial.check_refused(file[:length], "cut short")


@pytest.mark.parametrize("name", JPEGS)
def test_an_end_marker_in_what_follows_does_not_hide_a_cut(trial, name):
    for tail in [KINDS["444.jpg"], b"other data\xff\xf3" + END_MARKER + b"and more"]:
        trial.check_refused(KINDS[name][:-200] + tail, "cut short")


@pytest.mark.parametrize("name", JPEGS)
def test_a_tail_of_zeros(trial, name):
    file = KINDS[name]
    trial.check_refused(file[:-200] + bytes(200), "cut short")
    trial.check_refused(file[:-2] + bytes(200), "cut short")


def test_only_the_end_marker_is_lost(device, rng):
    whole = {name: KINDS[name] for name in JPEGS}
    stuffed = transform(np.full((8, 8, 1), 128), "grey", [1])
    stuffed.blocks[0][..., 63] = 255
    whole["ends with a stuffed byte"] = write_jpeg(stuffed)
    assert whole["ends with a stuffed byte"].endswith(b"\xff\0" + END_MARKER)
    files = {(name, lost): whole[name][:-lost] for name in whole for lost in [1, 2]}
    check_files(device, files, {case: pillow_pixels(whole[case[0]]) for case in files})


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"", "the file is empty"),
        (b"<!DOCTYPE html><title>404</title>", 'not an image: it begins with "<!DOCTYPE html>'),
        (b"version https://git-lfs.example/spec/v1", 'not an image: it begins with "version'),
        (bytes(100), "not an image"),
        (b"\xff\xd8\xff\xd9", "cannot read this JPEG file"),
    ],
    ids=["empty", "web page", "pointer", "zeros", "no frame"],
)
def test_what_is_no_image(trial, file, cause):
    trial.check_refused(file, cause)


@pytest.mark.parametrize("name", ["AVIF", "HEIC"])
def test_other_formats_are_named(trial, name):
    file = b"\0\0\0\x18ftyp" + name.lower().encode() + bytes(12)
    trial.check_refused(file, f"{name} files are not supported")


def test_the_size_limit(trial):
    gif = KINDS["palette.gif"]
    for file in [
        with_size(KINDS["420.jpg"], 65000, 65000),
        with_size(KINDS["420.jpg"], 16385, 16384),
        with_size(KINDS["progressive.jpg"], 65000, 65000),
        write_png(65000, 65000, b""),
        write_png(1, 2**31 - 1, b""),
        gif[:6] + b"\xff" * 4 + gif[10:],
    ]:
        trial.check_refused(file, "past the limit of 268435456 pixels")


def test_the_limit_on_scans(trial):
    file = KINDS["progressive.jpg"]
    last_scan = file[file.rindex(START_OF_SCAN) :][:10]
    trial.check_refused(file[:-2] + last_scan * 2000 + END_MARKER, "limit on decoding work")


def test_the_limit_on_arithmetic_decoding():
    file = with_size(KINDS["444.jpg"], 16000, 16000).replace(b"\xff\xc0", b"\xff\xc9", 1)
    outcome = Trial("cpu").outcome(file, CORNER)
    assert re.search("limit on decoding work|[Aa]rithmetic", outcome)


def test_the_limit_on_surplus_png_data(rng):
    with pytest.raises(RuntimeError, match="far more data than its size needs"):
        decode("cpu", [write_png(1, 1, bytes(4) + rng.bytes(1_200_000))])


def test_the_message_names_the_operator_and_the_file(device, tmp_path):
    good = KINDS["420.jpg"]
    (tmp_path / "cut.jpg").write_bytes(good[:-100])
    (tmp_path / "good.jpg").write_bytes(good)
    pipeline = pipeline_for(device, 1)
    with pipeline:
        files, _ = fn.readers.file(file_root=str(tmp_path), files=["cut.jpg", "good.jpg"])
        pipeline.set_outputs(fn.decoders.image(files, device=decoder_device(device)))
    pipeline.build()
    for _ in range(2):
        with pytest.raises(RuntimeError, match=r"decoders\.image.*cut\.jpg.*cut short"):
            pipeline.run()
        assert_same_pixels(to_arrays(pipeline.run()[0])[0], pillow_pixels(good), "good.jpg")


def test_a_limit_on_libjpeg_s_memory_makes_no_file_bad(monkeypatch, tmp_path):
    path = tmp_path / "good.jpg"
    path.write_bytes(save(np.zeros((512, 512, 3), np.uint8), "JPEG", "CMYK", progressive=True))
    monkeypatch.setenv("JPEGMEM", "1")
    pipeline = Decoder("cpu", 1, paths=[str(path)]).pipeline
    with pytest.raises(MemoryError, match=r"good\.jpg.*more memory than JPEGMEM allows"):
        pipeline.run()
    assert not pipeline.bad_samples()
