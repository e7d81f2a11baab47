"""Real photographs, and public test files of each format, against Pillow."""

import io
import re

import numpy as np
import pytest
from PIL import Image

from support.images import check_files, decode, pillow_pixels

BATCH_SIZE = 50
EMULATED_PHOTOGRAPHS = 4
EMULATED_BYTES = 20_000

# Kinds of JPEG that libjpeg-turbo reads only in some versions, or that we refuse.
RARE_JPEG = re.compile(r"x12_|monkey12|_dnl|lossless")


def read_all(folder, *suffixes):
    paths = [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in suffixes]
    assert paths
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def reference(file):
    image = Image.open(io.BytesIO(file))
    if image.mode == "I;16":  # which Pillow would clip
        return np.dstack([np.asarray(image) >> 8] * 3)
    return pillow_pixels(file)


def check_in_batches(device, files):
    names = list(files)
    for first in range(0, len(names), BATCH_SIZE):
        batch = {name: files[name] for name in names[first : first + BATCH_SIZE]}
        check_files(device, batch, {name: reference(batch[name]) for name in batch}, crops=1)


@pytest.fixture
def photographs(shared_data):
    return read_all(shared_data / "imagenet", ".jpeg")


@pytest.fixture
def jpegs(shared_data):
    files = read_all(shared_data / "formats", ".jpg", ".mpo")
    return {name: file for name, file in files.items() if not RARE_JPEG.search(name)}


def test_all_jpegs_on_the_cpu(photographs, jpegs):
    check_in_batches("cpu", {**photographs, **jpegs})


def test_all_jpegs_on_the_gpu(real_gpu, photographs, jpegs):
    check_in_batches("gpu", {**photographs, **jpegs})


def test_some_jpegs_on_any_gpu(gpu, photographs, jpegs):
    files = dict(list(photographs.items())[:EMULATED_PHOTOGRAPHS])
    files.update({name: file for name, file in jpegs.items() if len(file) < EMULATED_BYTES})
    check_in_batches("gpu", files)


def test_other_formats(shared_data):
    check_in_batches("cpu", read_all(shared_data / "formats", ".png", ".webp", ".gif"))


def scaled_reference(name, file):
    """Pillow's RGB, but for the grey that it clips."""
    image = Image.open(io.BytesIO(file))
    if image.mode[0] not in "IF":
        return pillow_pixels(file)
    white = 1 if image.mode == "F" else 4095 if "12bit" in name else 65535
    return np.dstack([np.clip(np.asarray(image) / white, 0, 1) * 255] * 3).round()


def test_formats_with_many_kinds(shared_data):
    suffixes = [".bmp", ".tif", ".tiff", ".pbm", ".pgm", ".ppm", ".pnm", ".jp2", ".j2k"]
    files = read_all(shared_data / "formats", *suffixes)
    images = dict(zip(files, decode("cpu", list(files.values()))))
    # Pillow misreads the first of each pair, or refuses it.
    for name, twin in [("pal4rle", "pal4"), ("rgb32bf", "rgb24")]:
        files[f"bmpsuite/{name}.bmp"] = files[f"bmpsuite/{twin}.bmp"]
    errors = {
        name: np.abs(images[name] - scaled_reference(name, file).astype(float)).max()
        for name, file in files.items()
    }
    inexact = re.compile(r"16_?bit|12bit|9bit|32bit|monkey16|Lab")
    assert not {name: error for name, error in errors.items() if error > bool(inexact.search(name))}


def test_deep_and_unsized_jpegs_get_a_message(shared_data):
    for name, file in read_all(shared_data / "formats", ".jpg").items():
        if RARE_JPEG.search(name) and "lossless" not in name:
            with pytest.raises(RuntimeError, match=r"precision|DNL"):
                decode("cpu", [file])
