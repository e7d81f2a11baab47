import numpy as np
import pytest

from headrace import fn
from support import run_op
from support.images import noise, pillow_pixels


def test_images_are_saved_and_passed_on(device, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    images = [noise(rng, 3, 5), noise(rng, 4, 2, 1)]
    results = run_op(fn.dump_image, images, device=device, suffix="seen")
    for index, (image, mode) in enumerate(zip(images, ["RGB", "L"])):
        file = (tmp_path / f"{index}-seen-0.ppm").read_bytes()
        np.testing.assert_array_equal(pillow_pixels(file, mode), image)
        np.testing.assert_array_equal(results[index], image)


def test_what_ppm_cannot_hold_is_refused():
    with pytest.raises(RuntimeError, match="1 or 3 channels"):
        run_op(fn.dump_image, [np.zeros((2, 2, 4), np.uint8)])
