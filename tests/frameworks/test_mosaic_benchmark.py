"""Both sides of the detection benchmark do the same job."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

pytest.importorskip("torch")
pytest.importorskip("cv2")


def test_both_sides_give_alike_batches(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    from bench.recipes import Turn, mosaic

    photo = tmp_path / "photo.jpg"
    Image.new("RGB", (64, 48), (200, 20, 20)).save(photo)
    mosaic.make(tmp_path, [photo], 64)
    turn = Turn(tmp_path, "cpu", 64, 1)
    ours, _, labels = next(iter(mosaic.on_headrace(turn)))
    theirs, _, counts = next(iter(mosaic.on_pytorch(turn)))
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    assert (labels >= 0).sum().item() == pytest.approx(counts.sum().item(), rel=0.5)
    means = [images[..., ::8, ::8].float().mean(dim=(0, 2, 3)) for images in (ours, theirs)]
    np.testing.assert_allclose(*means, atol=40)
