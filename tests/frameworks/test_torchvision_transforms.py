"""The recipe of docs/resize.md, against torchvision's evaluation transform."""

import io

import numpy as np
import pytest
from PIL import Image

from headrace import fn, types
from support import run_op
from support.pillow import PILLOW

transforms = pytest.importorskip("torchvision.transforms")

MEAN = np.float32([0.485, 0.456, 0.406])
STD = np.float32([0.229, 0.224, 0.225])
SHAPES = [(375, 500), (500, 333), (332, 500), (257, 256), (640, 270), (120, 161)]


def jpeg_files():
    rng = np.random.default_rng(0)
    files = [io.BytesIO() for _ in SHAPES]
    for (height, width), file in zip(SHAPES, files):
        blocks = Image.fromarray(rng.integers(0, 256, (height // 8, width // 8, 3), np.uint8))
        blocks.resize((width, height), Image.NEAREST).save(file, "JPEG")
    return files


@pytest.mark.parametrize(
    ("interp", "mode"), [(types.INTERP_LINEAR, "bilinear"), (types.INTERP_CUBIC, "bicubic")]
)
def test_evaluation_transform(device, interp, mode):
    def evaluate(files):
        images = fn.decoders.image(files, device="mixed" if device == "gpu" else "cpu")
        images = fn.resize(images, resize_shorter=256, interp_type=interp, match=PILLOW)
        window = {"crop": (224, 224), "rounding": "half_even"}
        fused = fn.crop_mirror_normalize(images, mean=MEAN * 255, std=STD * 255, **window)
        levels = fn.crop_mirror_normalize(images, **window)
        return fused, (levels / 255 - MEAN[:, None, None]) / STD[:, None, None]

    transform = transforms.Compose(
        [
            transforms.Resize(256, transforms.InterpolationMode(mode)),
            transforms.CenterCrop(224),
            transforms.ToTensor(),
            transforms.Normalize(MEAN, STD),
        ]
    )
    files = jpeg_files()
    expected = np.stack([transform(Image.open(file)).numpy() for file in files])
    fused, exact = run_op(evaluate, [np.frombuffer(file.getvalue(), np.uint8) for file in files])
    np.testing.assert_array_equal(exact, expected)
    np.testing.assert_allclose(fused, expected, rtol=0, atol=1e-6)


def test_output_sizes():
    rng = np.random.default_rng(1)
    images = [np.zeros(shape, np.uint8) for shape in rng.integers(20, 300, (200, 2))]
    for size, max_size in [(37, None), (37, 50), (64, 65)]:
        results = run_op(fn.resize, images, resize_shorter=size, max_size=max_size, match=PILLOW)
        resize = transforms.Resize(size, max_size=max_size)
        expected = [resize(Image.fromarray(image)).size[::-1] for image in images]
        assert [result.shape for result in results] == expected
