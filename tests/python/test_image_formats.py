"""BMP, TIFF, PNM and JPEG 2000 files, and the two ways in which PNG files are read."""

import contextlib
import struct

import numpy as np
import pytest

from headrace import fn, types
from support import run_op
from support.images import Decoder, as_arrays, check_files, decode, noise, picture, save, write_png

HEIGHT, WIDTH = 21, 35
RNG = np.random.default_rng(1)
COLORS = picture(RNG, HEIGHT, WIDTH)
WITH_ALPHA = picture(RNG, HEIGHT, WIDTH, 4)


def text_pnm(kind, white, values):
    header = f"P{kind}\n# a comment\n{WIDTH} {HEIGHT}\n{white}\n"
    return (header + " ".join(map(str, values.ravel())) + "\n").encode()


def bmp(height, width, bits, compression, table, data):
    info = struct.pack("<IiiHHI20x", 40, width, height, 1, bits, compression)
    start = 14 + len(info) + len(table)
    return struct.pack("<2sI4xI", b"BM", start + len(data), start) + info + table + data


PALETTE = noise(RNG, 256, 1, 4).tobytes()
RUNS = bytes([2, 7, 0, 3, 1, 2, 3, 0, 0, 0, 5, 9, 0, 0, 0, 1])
MASKS = struct.pack("<3I", 0xF800, 0x7E0, 0x1F)
FILES = {
    **{f"{mode}.bmp": save(COLORS, "BMP", mode) for mode in ("1", "L", "P", "RGB", "RGBA")},
    "runs.bmp": bmp(2, 5, 8, 1, PALETTE, RUNS),
    "top_down_565.bmp": bmp(-9, 8, 16, 3, MASKS, noise(RNG, 9, 8, 2).tobytes()),
    **{f"{mode}.pnm": save(COLORS, "PPM", mode) for mode in ("1", "L", "RGB")},
    "bits_text.pnm": text_pnm(1, "", COLORS[..., 0] & 1),
    "grey_text.pnm": text_pnm(2, 100, COLORS[..., 0] % 101),
    "color_text.pnm": text_pnm(3, 255, COLORS),
    **{f"{mode}.tif": save(COLORS, "TIFF", mode) for mode in ("1", "L", "LA", "P", "CMYK")},
    **{
        f"{name}.tif": save(COLORS, "TIFF", compression=name, strip_size=900)
        for name in ("raw", "packbits", "tiff_lzw", "tiff_adobe_deflate", "jpeg")
    },
    "fax.tif": save(COLORS, "TIFF", "1", compression="group4"),
    "ycbcr.tif": save(COLORS, "TIFF", "YCbCr", compression="tiff_lzw"),
    "alpha.tif": save(WITH_ALPHA, "TIFF"),
    "grey.jp2": save(COLORS, "JPEG2000", "L"),
    "alpha.jp2": save(WITH_ALPHA, "JPEG2000"),
    "ycbcr.jp2": save(COLORS, "JPEG2000", "YCbCr"),
    "tiled.j2k": save(COLORS, "JPEG2000", no_jp2=True, tile_size=(16, 16), num_resolutions=2),
}


def test_pixels_are_pillows(device):
    check_files(device, FILES)


def test_any_data_and_peeking_follow_the_file():
    channels = {"L.bmp": 1, "P.bmp": 3, "1.pnm": 1, "LA.tif": 1, "CMYK.tif": 3, "grey.jp2": 1}
    channels.update({"alpha.tif": 4, "alpha.jp2": 4})
    files = [FILES[name] for name in channels]
    images = decode("cpu", files, output_type=types.ANY_DATA)
    shapes = [(HEIGHT, WIDTH, count) for count in channels.values()]
    assert [image.shape for image in images] == shapes
    assert [tuple(shape) for shape in run_op(fn.peek_image_shape, as_arrays(files))] == shapes
    np.testing.assert_array_equal(images[-2:], [WITH_ALPHA] * 2)


@pytest.mark.parametrize(("color_type", "channels"), [(0, 1), (2, 3), (6, 4)])
def test_every_png_filter(color_type, channels):
    files = {}
    for width in (1, 2, 37):
        rows = noise(RNG, 40, 1 + width * channels, 1)
        rows[:, 0] %= 5
        files[width] = write_png(40, width, rows.tobytes(), color_type=color_type)
    check_files("cpu", files)


def test_files_that_are_cut_short_are_refused():
    decoder = Decoder("cpu", 1)
    for name, file in FILES.items():
        for size in (5, 20, len(file) // 2):
            with pytest.raises(RuntimeError, match="cut short"):
                decoder.decode([file[:size]])
                pytest.fail(f"{name} at {size}")


def test_changed_bytes_give_an_image_or_an_error(capfd):
    decoder = Decoder("cpu", 1)
    rng = np.random.default_rng(2)
    for file in FILES.values():
        for _ in range(10):
            damaged = bytearray(file)
            damaged[rng.integers(min(len(file), 200))] ^= 1 << rng.integers(8)
            with contextlib.suppress(RuntimeError):
                assert decoder.decode([bytes(damaged)])[0].shape[2] == 3
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"P6 65000 65000 255 ", "past the limit"),
        (bmp(65000, 65000, 8, 1, PALETTE, RUNS), "past the limit"),
        (bmp(2, 2, 24, 4, b"", bytes(16)), "compression 4 are not supported"),
        (b"P2 2 1 9 3 10 ", "no number from 0 to 9"),
        (b"P5 0 1 255 ", "no number from 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(file, cause):
    with pytest.raises(RuntimeError, match=cause):
        decode("cpu", [file])
