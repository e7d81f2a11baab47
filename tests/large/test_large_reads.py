"""Sparse files of over 2 GB, which are read whole."""

import numpy as np
import pytest

import headrace
from headrace import Pipeline, fn
from support.containers import build

SIDE = 27_000
SHAPE = (SIDE, SIDE, 3)
END = np.arange(1, 13, dtype=np.uint8)


def write_image(path):
    with path.open("wb") as file:
        file.write(b"P6 %d %d 255 " % (SIDE, SIDE))
        file.seek(SIDE * SIDE * 3 - END.size, 1)
        file.write(END.tobytes())
    return [path]


def check(pipeline):
    array = np.asarray(pipeline.run()[0].as_cpu()[0])
    assert array.shape == SHAPE
    np.testing.assert_array_equal(array.ravel()[-END.size :], END)


def test_an_array(tmp_path):
    array = np.lib.format.open_memmap(tmp_path / "a.npy", "w+", np.uint8, SHAPE)
    array.ravel()[-END.size :] = END
    array.flush()
    check(build(lambda: [fn.readers.numpy(file_root=tmp_path)], prefetch_queue_depth=1))


@pytest.fixture
def any_image():
    before = headrace.limits(image_pixels=2**31 - 1)
    yield
    headrace.limits(**before)


def test_an_image_once_the_limit_is_raised(device, any_image, tmp_path):
    on_gpu = device == "gpu"
    with Pipeline(1, 1, 0 if on_gpu else None, prefetch_queue_depth=1) as pipeline:
        files, _ = fn.readers.file(files=write_image(tmp_path / "a.ppm"))
        pipeline.set_outputs(fn.decoders.image(files, device="mixed" if on_gpu else "cpu"))
    check(pipeline)
