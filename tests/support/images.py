"""Image files for the decoders' tests, and Pillow as their reference."""

import io
import struct
import warnings
import zlib
from typing import NamedTuple

import numpy as np
from PIL import Image

from headrace import Pipeline, fn
from support import to_arrays
from support.jpeg_writer import SAMPLINGS, transform, write_jpeg

SHORT_BYTES = 3000  # more than the headers and HR_JPEG_MIN_CPU_SCAN_BYTES
TRAILER = bytes(SHORT_BYTES) + b"\xff\xd9"


class Window(NamedTuple):
    y: int
    x: int
    height: int
    width: int

    def of(self, pixels):
        return pixels[self.y : self.y + self.height, self.x : self.x + self.width]


def random_window(rng, height, width):
    top, bottom = sorted(rng.choice(height + 1, 2, replace=False))
    left, right = sorted(rng.choice(width + 1, 2, replace=False))
    return Window(top, left, bottom - top, right - left)


def noise(rng, height, width, channels=3):
    return rng.integers(0, 256, (height, width, channels), dtype=np.uint8)


def picture(rng, height, width, channels=3):
    """Like a photograph: waves, clipped into flat areas, with some grain."""
    y, x, _ = np.ogrid[:height, :width, :1]
    down, across, phase = rng.uniform(-0.3, 0.3, (3, channels))
    waves = 128 + 170 * np.sin(down * y + across * x + 10 * phase)
    return np.clip(waves + rng.normal(0, 10, waves.shape), 0, 255).astype(np.uint8)


def save(pixels, file_format, mode=None, **options):
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    file = io.BytesIO()
    image.convert(mode or image.mode).save(file, file_format, **options)
    return file.getvalue()


def baseline_jpeg(pixels, sampling, quality=90, **options):
    """By Pillow, which is quick, but for 4:4:0, which it cannot write and which has no options."""
    if sampling == "440":
        return write_jpeg(transform(pixels, sampling))
    if sampling == "grey":
        return save(pixels, "JPEG", "L", quality=quality, **options)
    return save(pixels, "JPEG", subsampling=":".join(sampling), quality=quality, **options)


def one_of_each_kind(rng, height, width):
    """Files by name, for every path through the decoders."""
    colors = picture(rng, height, width)
    with_alpha = picture(rng, height, width, 4)
    return {
        **{f"{sampling}.jpg": baseline_jpeg(colors, sampling) for sampling in SAMPLINGS},
        "restarts.jpg": write_jpeg(transform(colors, "420"), restart_interval=2),
        "progressive.jpg": save(colors, "JPEG", progressive=True),
        "cmyk.jpg": save(colors, "JPEG", "CMYK"),
        "rgb.png": save(colors, "PNG"),
        "grey.png": save(colors, "PNG", "L"),
        "palette.png": save(colors, "PNG", "P"),
        "alpha.png": save(with_alpha, "PNG"),
        "lossy.webp": save(colors, "WEBP"),
        "alpha.webp": save(with_alpha, "WEBP", lossless=True),
        "palette.gif": save(colors, "GIF"),
    }


def with_long_twins(device, jpegs):
    """On the CPU, short files go to libjpeg-turbo. With a trailer, they reach our decoder too."""
    short = [name for name, file in jpegs.items() if device == "cpu" and len(file) < SHORT_BYTES]
    return {**jpegs, **{(name, "with a trailer"): jpegs[name] + TRAILER for name in short}}


def png_chunk(name, payload):
    body = name + payload
    return struct.pack(">I", len(payload)) + body + struct.pack(">I", zlib.crc32(body))


def write_png(height, width, rows, *, depth=8, color_type=2, interlaced=False):
    """`rows` is the image data before compression, filter bytes included."""
    header = struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, interlaced)
    chunks = [(b"IHDR", header), (b"IDAT", zlib.compress(rows, 1)), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(*chunk) for chunk in chunks)


def pillow_pixels(file, mode="RGB"):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of odd metadata
        return np.atleast_3d(Image.open(io.BytesIO(file)).convert(mode))


def as_arrays(files):
    return [np.frombuffer(file, np.uint8) for file in files]


def decoder_device(device):
    return "mixed" if device == "gpu" else device


def pipeline_for(device, batch_size, **options):
    device_id = 0 if device == "gpu" else None
    return Pipeline(batch_size, 2, device_id, prefetch_queue_depth=1, **options)


class Decoder:
    """A pipeline that lives through many batches: of decoders.image, or of image_crop.

    With `paths`, a reader brings those files, so that the decoder may index them.
    """

    def __init__(self, device, batch_size, *, crops=False, paths=None, **arguments):
        self.is_fed = paths is None
        self.pipeline = pipeline_for(device, batch_size)
        with self.pipeline:
            operator = fn.decoders.image_crop if crops else fn.decoders.image
            for name in ("crop_h", "crop_w", "crop_pos_y", "crop_pos_x") if crops else ():
                arguments[name] = fn.external_source(name=name)
            files = fn.readers.file(files=paths)[0] if paths else fn.external_source(name="files")
            self.pipeline.set_outputs(operator(files, device=decoder_device(device), **arguments))
        self.pipeline.build()

    def decode(self, files):
        if self.is_fed:
            self.pipeline.feed_input("files", as_arrays(files))
        return to_arrays(self.pipeline.run()[0])

    def decode_windows(self, files, shapes, windows):
        y, x, height, width = np.array(windows, np.float32).T
        full_height, full_width = np.array([shape[:2] for shape in shapes], np.float32).T
        self.pipeline.feed_input("crop_h", height.copy())
        self.pipeline.feed_input("crop_w", width.copy())
        self.pipeline.feed_input("crop_pos_y", y / np.maximum(full_height - height, 1))
        self.pipeline.feed_input("crop_pos_x", x / np.maximum(full_width - width, 1))
        return self.decode(files)


def decode(device, files, **arguments):
    return Decoder(device, len(files), **arguments).decode(files)


def assert_same_pixels(actual, expected, name):
    assert actual.dtype == np.uint8
    assert actual.shape == expected.shape, name
    if not np.array_equal(actual, expected):
        wrong = np.argwhere(actual != expected)
        raise AssertionError(f"{name}: {len(wrong)} bytes differ, from {wrong[0]} to {wrong[-1]}")


def check_windows(device, files, expected, windows, **arguments):
    """`files`, `expected` and the lists of `windows` are dictionaries by name."""
    cases = [(name, window) for name in files for window in windows[name]]
    results = Decoder(device, len(cases), crops=True, **arguments).decode_windows(
        [files[name] for name, _ in cases],
        [expected[name].shape for name, _ in cases],
        [window for _, window in cases],
    )
    assert len(results) == len(cases)
    for (name, window), result in zip(cases, results):
        assert_same_pixels(result, window.of(expected[name]), f"{name} in {window}")


def check_files(device, files, expected=None, *, crops=2, **arguments):
    """Compares files, whole and in random windows, with Pillow's RGB or with what is expected."""
    expected = expected or {name: pillow_pixels(file) for name, file in files.items()}
    results = decode(device, list(files.values()), **arguments)
    assert len(results) == len(files)
    for name, result in zip(files, results):
        assert_same_pixels(result, expected[name], name)
    rng = np.random.default_rng(0)
    windows = {
        name: [random_window(rng, *expected[name].shape[:2]) for _ in range(crops)]
        for name in files
    }
    check_windows(device, files, expected, windows, **arguments)
