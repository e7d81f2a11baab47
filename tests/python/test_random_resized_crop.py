"""random_resized_crop."""

import numpy as np
import pytest

from headrace import Pipeline, fn, types
from support import run_op
from support.resampling import assert_close, noise, resized

HEIGHT, WIDTH = 60, 80
COUNT = 12


def windows(**arguments):
    """The rows and columns of each sample's window, as a start and an end."""
    coordinates = np.stack(np.mgrid[:HEIGHT, :WIDTH], axis=-1).astype(np.uint8)
    results = run_op(
        fn.random_resized_crop,
        [coordinates] * COUNT,
        size=2 * WIDTH,
        interp_type=types.INTERP_NN,
        **arguments,
    )
    return [list(zip(result[0, 0].tolist(), (result[-1, -1] + 1).tolist())) for result in results]


def test_resizes_the_window_with_its_surroundings(device):
    batch = noise(1, *[(HEIGHT, WIDTH, 3)] * COUNT)
    results = run_op(fn.random_resized_crop, batch, device=device, size=(24, 30), seed=5)
    for image, result, spans in zip(batch, results, windows(seed=5)):
        assert_close(result, resized(image, (24, 30), spans=spans), 0.75)


def test_windows_vary_within_their_limits():
    drawn = windows(random_area=(0.2, 0.3), random_aspect_ratio=(1.5, 2))
    assert len({tuple(window) for window in drawn}) == COUNT
    for (top, bottom), (left, right) in drawn:
        assert 0.19 <= (bottom - top) * (right - left) / (HEIGHT * WIDTH) <= 0.31
        assert 1.5 <= (right - left) / (bottom - top) <= 2


@pytest.mark.parametrize(("layout", "axis"), [("FHWC", -1), ("FCHW", 1)])
def test_frames_share_a_window(device, layout, axis):
    (image,) = noise(2, (HEIGHT, WIDTH, 3))
    sequence = np.ascontiguousarray(np.moveaxis(np.stack([image] * 3), -1, axis))
    (single,) = run_op(fn.random_resized_crop, [image], size=16, seed=3)
    (frames,) = run_op(
        fn.random_resized_crop, [sequence], device=device, layout=layout, size=16, seed=3
    )
    np.testing.assert_array_equal(np.moveaxis(frames, axis, -1), [single] * 3)


@pytest.mark.parametrize(
    ("shape", "arguments", "message"),
    [
        ((4, 4, 3), {"size": (1, 2, 3)}, "one or two numbers"),
        ((4, 4, 3), {"size": 100_000}, "too large"),
        ((4, 4, 3), {"size": 2, "random_area": (0.5, 0.1)}, "random_area"),
        ((4, 4, 3), {"size": 2, "layout": "DHW"}, "is a volume"),
        ((0, 4, 3), {"size": 2}, "the input is empty"),
    ],
)
def test_errors(shape, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(fn.random_resized_crop, noise(3, shape), **arguments)


def test_a_list_of_inputs_is_cropped_alike():
    image = np.random.default_rng(0).integers(0, 256, (40, 50, 3), dtype=np.uint8)

    def crops(seed):
        with Pipeline(4, 1, None, seed=seed) as pipeline:
            source = fn.external_source(lambda: [image] * 4, layout="HWC")
            pairs = [fn.random_resized_crop([source, source], size=8) for _ in range(2)]
            pipeline.set_outputs(*pairs[0], *pairs[1])
        return [output.as_array().tobytes() for output in pipeline.run()]

    first, twin, second, its_twin = crops(1)
    assert first == twin != second == its_twin
    assert crops(1)[0] == first != crops(2)[0]
