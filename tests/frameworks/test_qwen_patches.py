"""Packed patches and their grids, beside transformers' Qwen2-VL image processor."""

import io

import numpy as np
import pytest
import torch
from PIL import Image

from headrace import Loader, types
from headrace.loader import Patches

transformers = pytest.importorskip("transformers")

# Enlarged, rounded from a half both ways, none, and thin.
SHAPES = [[(20, 31), (70, 98)], [], [(150, 95)], [(9, 400)]]


def photo(shape):
    coarse = np.random.default_rng(shape).integers(0, 256, (12, 12, 3), np.uint8)
    file = io.BytesIO()
    Image.fromarray(coarse).resize(shape[::-1]).save(file, "JPEG")
    return file.getvalue()


def ours(samples, device, **settings):
    items, pack = [(files,) for files in samples], Patches(**settings).of_images
    (batch,) = Loader(items, len(items), process=pack, train=False, device=device, num_threads=2)
    return [tensor.cpu() for tensor in batch]


def theirs(samples, processor):
    images = [Image.open(io.BytesIO(file)) for files in samples for file in files]
    made = processor(images=images, return_tensors="pt")
    return made["pixel_values"], made["image_grid_thw"]


@pytest.fixture(params=["cpu", "cuda"])
def torch_device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs PyTorch with a GPU")
    return request.param


@pytest.fixture
def samples(torch_device):
    return [list(map(photo, shapes)) for shapes in [*SHAPES, [(1100, 1300)]]]


def test_the_processor_on_pillow(samples, torch_device):
    values, grids = theirs(samples, transformers.Qwen2VLImageProcessorPil())
    torch.testing.assert_close(ours(samples, torch_device), [values, grids], atol=1e-6, rtol=0)
    narrow, _ = ours(samples, torch_device, dtype=types.BFLOAT16)
    assert narrow.dtype == torch.bfloat16
    assert torch.equal(narrow, values.bfloat16())


def test_the_processor_on_torchvision(samples, torch_device):
    """It resizes with fewer bits than Pillow."""
    expected = theirs(samples, transformers.Qwen2VLImageProcessor())
    level = 1 / 255 / min(Patches.std)
    torch.testing.assert_close(
        ours(samples, torch_device), list(expected), atol=2.01 * level, rtol=0
    )


def test_counts_of_tokens():
    count_patches = transformers.Qwen2VLImageProcessorPil().get_number_of_image_patches
    for size in np.random.default_rng(0).integers(14, 2500, (500, 2)).tolist():
        assert 4 * Patches().tokens(*size) == count_patches(*size, {})
