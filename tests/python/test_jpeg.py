"""Good JPEG files of every kind give Pillow's pixels, whole and cropped, on both devices."""

import itertools

import numpy as np
import pytest

from support import jpeg_writer
from support.images import (
    TRAILER,
    Window,
    baseline_jpeg,
    check_files,
    check_windows,
    noise,
    picture,
    pillow_pixels,
    save,
    with_long_twins,
)
from support.jpeg_writer import SAMPLINGS, adobe, segment, transform, write_jpeg

every_sampling = pytest.mark.parametrize("sampling", SAMPLINGS)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def check_jpegs(device, files, **options):
    check_files(device, with_long_twins(device, files), **options)


def empty_frame(height, width, sampling, quantization=(1, 1, 1)):
    return transform(np.full((height, width, 3), 128), sampling, quantization)


@every_sampling
def test_the_writer_stores_the_picture(rng, sampling):
    pixels = picture(rng, 21, 35)
    pixels[..., 1:] = 128
    file = write_jpeg(transform(pixels, sampling, (1, 1, 1)), restart_interval=2)
    assert np.abs(pillow_pixels(file).astype(int) - pixels[..., :1]).max() <= 2


@every_sampling
def test_small_and_odd_sizes(device, rng, sampling):
    extents = [1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 33]
    sizes = itertools.product(extents, extents)
    files = {size: baseline_jpeg(noise(rng, *size), sampling) for size in sizes}
    check_jpegs(device, files, crops=1)


@every_sampling
def test_thin_images(device, rng, sampling):
    sizes = [(1, 2051), (2051, 1), (3, 1030), (1030, 3), (530, 5)]
    check_jpegs(device, {size: baseline_jpeg(picture(rng, *size), sampling) for size in sizes})


def test_the_largest_extent(device, rng):
    sizes = [(1, 65500), (65500, 1)]
    files = {size: baseline_jpeg(picture(rng, *size), "420", quality=20) for size in sizes}
    check_jpegs(device, files, crops=1)


@every_sampling
def test_windows_at_every_edge_and_parity(device, rng, sampling):
    files, windows = {}, {}
    for height, width in [(35, 36), (36, 35)]:
        rows = itertools.combinations([0, 1, 2, 8, 15, 16, 17, 32, height - 1, height], 2)
        columns = list(itertools.combinations([0, 1, 2, 8, 15, 16, 17, 32, width - 1, width], 2))
        rng.shuffle(columns)
        files[height, width] = baseline_jpeg(noise(rng, height, width), sampling) + TRAILER
        windows[height, width] = [
            Window(top, left, bottom - top, right - left)
            for (top, bottom), (left, right) in zip(rows, columns)
        ]
    expected = {name: pillow_pixels(file) for name, file in files.items()}
    check_windows(device, files, expected, windows)


@pytest.mark.parametrize("sampling", ["grey", "444", "422", "420"])
def test_flat_images(device, sampling):
    """Their bits repeat, so a decoder that starts from a guess may never fall into step."""
    files = {}
    for color, optimize in itertools.product([(0, 0, 0), (128, 128, 128), (255, 0, 90)], [0, 1]):
        pixels = np.full((200, 300, 3), color, np.uint8)
        files[color, optimize] = baseline_jpeg(pixels, sampling, optimize=optimize)
    check_jpegs(device, files, crops=1)


@every_sampling
def test_one_block_repeated(device, rng, sampling):
    pixels = np.tile(noise(rng, 8, 8, 1), (8, 12, 3))
    frame = transform(pixels, sampling, (9, 9, 9))
    shared = {"dc_slots": (0, 0, 0), "ac_slots": (0, 0, 0)}
    check_jpegs(device, {"apart": write_jpeg(frame), "shared": write_jpeg(frame, **shared)})


@pytest.mark.parametrize("sampling", ["grey", "444", "422", "420"])
def test_long_scans(device, rng, sampling):
    page = np.full((500, 403, 3), 255, np.uint8)
    page[100:440, 50:350] = noise(rng, 340, 300)
    files = {
        "noise": baseline_jpeg(noise(rng, 251, 333), sampling, quality=100),
        "page": baseline_jpeg(page, sampling, quality=100, optimize=True),
        "restarts": baseline_jpeg(page, sampling, quality=100, restart_marker_rows=7),
    }
    assert min(map(len, files.values())) > 100_000
    check_jpegs(device, files, crops=1)


@pytest.mark.parametrize("sampling", ["444", "420"])
def test_qualities(device, rng, sampling):
    """Black and white noise overshoots the most."""
    images = {"picture": picture(rng, 50, 70), "extremes": noise(rng, 50, 70) // 128 * 255}
    cases = itertools.product(images, [1, 10, 50, 75, 95, 100])
    check_jpegs(device, {c: baseline_jpeg(images[c[0]], sampling, quality=c[1]) for c in cases})


def test_a_large_photograph(real_gpu, rng):
    pixels = np.tile(picture(rng, 601, 803), (5, 5, 1))
    files = {sampling: baseline_jpeg(pixels, sampling) for sampling in ["grey", "444", "420"]}
    files["restarts"] = baseline_jpeg(pixels, "422", restart_marker_blocks=4)
    files["flat"] = baseline_jpeg(np.zeros_like(pixels), "420")
    check_jpegs("gpu", files)


@every_sampling
def test_code_lengths(device, rng, sampling):
    frame = transform(picture(rng, 40, 56), sampling)
    lengths = {
        length: jpeg_writer.equal_lengths(length) for length in [1, 8, 9, 10, 11, 12, 13, 16]
    }
    lengths.update({f"random from {n}": jpeg_writer.random_lengths(rng, n) for n in [1, 2, 9, 14]})
    check_jpegs(device, {name: write_jpeg(frame, code_lengths=lengths[name]) for name in lengths})


def test_tables_with_many_symbols(device, rng):
    """Many long codes with different prefixes strain a second-level table."""

    def complete(lengths):
        return lambda counts: lengths(dict.fromkeys(range(255 if max(counts) > 15 else 16)))

    frame = transform(picture(rng, 40, 56), "444")
    choices = [jpeg_writer.equal_lengths(length) for length in [9, 11, 12, 16]]
    choices += [jpeg_writer.random_lengths(rng, shortest) for shortest in [1, 6, 10]]
    files = [write_jpeg(frame, code_lengths=complete(lengths)) for lengths in choices]
    check_jpegs(device, dict(enumerate(files)))


@pytest.mark.parametrize("sampling", ["444", "420"])
def test_shared_and_distinct_tables(device, rng, sampling):
    frame = transform(picture(rng, 40, 56), sampling)
    slots = [(0, 0, 0), (0, 1, 2), (3, 2, 3), (1, 1, 0)]
    cases = itertools.product(slots, slots)
    files = {(dc, ac): write_jpeg(frame, dc_slots=dc, ac_slots=ac) for dc, ac in cases}
    check_jpegs(device, files, crops=1)


@every_sampling
def test_restart_intervals_and_fill_bytes(device, rng, sampling):
    frame = transform(picture(rng, 45, 75), sampling, (9, 12, 14))
    files = {
        (interval, fill): write_jpeg(frame, restart_interval=interval, fill_bytes=fill)
        for interval, fill in [(0, 3), (1, 0), (1, 1), (2, 2), (5, 0), (8, 0), (15, 3), (65535, 0)]
    }
    files["padded with zeros"] = write_jpeg(frame, restart_interval=3, padding_bit="0")
    files["long fill"] = write_jpeg(frame, restart_interval=9, fill_bytes=300)
    files["a byte to each"] = write_jpeg(empty_frame(100, 200, sampling), restart_interval=1)
    check_jpegs(device, files)


@every_sampling
def test_16_bit_quantization(device, rng, sampling):
    pixels = noise(rng, 24, 40) // 128 * 255
    steps = rng.integers(1, 400, (3, 64))
    files = {
        "all": write_jpeg(transform(pixels, sampling, steps)),
        "luma": write_jpeg(transform(pixels, sampling, (steps[0], 4, 5))),
        "chroma": write_jpeg(transform(pixels, sampling, (3, 4, steps[2]))),
    }
    check_jpegs(device, files)


@every_sampling
def test_each_coefficient_alone(device, sampling):
    """Runs of every length, and blocks that end with no end-of-block code."""
    frame = empty_frame(64, 64, sampling)
    for blocks in frame.blocks:
        for index, block in enumerate(blocks.reshape(-1, 64)):
            block[63 - index] = (-1) ** index * 300
    check_jpegs(device, {"file": write_jpeg(frame)})


@pytest.mark.parametrize("sampling", ["grey", "420"])
def test_scans_full_of_stuffed_bytes(device, sampling):
    frame = empty_frame(48, 64, sampling)
    for blocks in frame.blocks:
        blocks[..., 1:] = 255
    file = write_jpeg(frame, code_lengths=jpeg_writer.equal_lengths(8))
    assert file.count(b"\xff\0") > len(file) / 4
    check_jpegs(device, {"file": file})


@pytest.mark.parametrize("sampling", ["grey", "444", "420"])
def test_extreme_coefficients(device, rng, sampling):
    """From what merely saturates to what overflows the 16 bits of libjpeg-turbo's transform."""
    files = {}
    for case in itertools.product([255, 1023, 4095, 32767], [1, 4, 16, 255, 65535], [0.02, 0.5]):
        largest, step, density = case
        frame = empty_frame(16, 32, sampling, (step, step, step))
        for blocks in frame.blocks:
            values = rng.integers(-largest, largest + 1, blocks.shape)
            blocks[:] = values * (rng.random(blocks.shape) < density)
            blocks[..., 0] = values[..., 0] // 2
        files[case] = write_jpeg(frame)
    check_jpegs(device, files, crops=1)


def test_dc_values_that_drift(device):
    """Past 12 bits they fit no entry point, and past 16 libjpeg-turbo wraps them."""
    files = {}
    for slope in [30, -30, 2047, -2047]:
        frame = empty_frame(64, 96, "444")
        luma = frame.blocks[0].reshape(-1, 64)
        luma[:, 0] = slope * np.arange(len(luma))
        luma[-12:, 0] = luma[-13, 0] * np.linspace(1, 0, 12)
        files[slope] = write_jpeg(frame)
    check_jpegs(device, files, crops=4)


@pytest.mark.parametrize(
    "factors",
    [
        [(2, 2)],
        [(4, 1)],
        [(4, 1), (1, 1), (1, 1)],
        [(1, 4), (1, 1), (1, 1)],
        [(4, 2), (1, 1), (1, 1)],
        [(3, 1), (1, 1), (1, 1)],
        [(2, 2), (2, 1), (1, 2)],
        [(2, 2), (1, 2), (1, 2)],
        [(2, 1), (2, 1), (2, 1)],
        [(1, 1), (2, 2), (1, 1)],
        [(2, 4), (1, 1), (1, 1)],
        [(1, 4), (1, 2), (1, 1)],
        [(4, 1), (2, 1), (2, 1)],
        [(2, 2), (1, 1), (1, 1), (2, 2)],
    ],
    ids=lambda factors: "-".join(f"{across}x{down}" for across, down in factors),
)
def test_odd_samplings(device, rng, factors):
    sizes = [(1, 1), (5, 3), (7, 9), (70, 67)]
    files = {size: write_jpeg(transform(noise(rng, *size, 4), factors)) for size in sizes}
    check_jpegs(device, files, crops=25)


def test_color_spaces(device, rng):
    three = transform(picture(rng, 20, 30), "444")
    four = transform(picture(rng, 20, 30, 4), [(1, 1)] * 4)
    files = {
        "RGB by Adobe's marker": write_jpeg(three, metadata=adobe(0)),
        "RGB by its names": write_jpeg(three, metadata=b"", ids=b"RGB"),
        "YCbCr by Adobe's marker": write_jpeg(three, metadata=adobe(1), ids=b"RGB"),
        "YCbCr by JFIF": write_jpeg(three, metadata=jpeg_writer.JFIF + adobe(0), ids=b"RGB"),
        "YCbCr by default": write_jpeg(three, metadata=b"", ids=(0, 1, 2)),
        "CMYK": write_jpeg(four, metadata=adobe(0)),
        "CMYK by default": write_jpeg(four, metadata=b""),
        "YCCK": write_jpeg(four, metadata=adobe(2)),
    }
    check_jpegs(device, files)


@pytest.mark.parametrize("sampling", ["grey", "444", "422", "420"])
def test_progressive_files(device, rng, sampling):
    sizes = [(1, 1), (4, 3), (17, 5), (67, 70)]
    files = {size: baseline_jpeg(noise(rng, *size), sampling, progressive=True) for size in sizes}
    check_jpegs(device, files, crops=10)


def test_what_surrounds_the_image(device, rng):
    frame = transform(picture(rng, 40, 56), "420")
    file = write_jpeg(frame)
    other = baseline_jpeg(noise(rng, 16, 16), "444")
    files = {
        "thumbnail": write_jpeg(frame, metadata=segment(jpeg_writer.APP1, b"Exif\0\0" + other)),
        "trailing zeros": file + bytes(5000),
        "trailing noise": file + rng.bytes(5000),
        "trailing image": file + other,
        "trailing image, cut short": file + other[:-20],
        "bytes before the end marker": file[:-2] + bytes(range(200)) + file[-2:],
        "restart marker before the end marker": file[:-2] + b"\xff\xd0" + file[-2:],
        "comment before the end marker": file[:-2] + segment(jpeg_writer.COM, b"x") + file[-2:],
    }
    for length in range(17):  # moves the scan to every alignment
        files[length] = write_jpeg(frame, metadata=segment(jpeg_writer.COM, b"x" * length))
    check_files(device, files, dict.fromkeys(files, pillow_pixels(file)))


def test_a_video_frame_without_huffman_tables(device, rng):
    file = save(picture(rng, 20, 30), "JPEG")
    stripped = file[: file.index(b"\xff\xc4")] + file[file.index(b"\xff\xda") :]
    check_files(device, {"frame": stripped}, {"frame": pillow_pixels(file)})
