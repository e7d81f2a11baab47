import numpy as np
import pytest

from headrace import fn
from support import PerSample, run_op
from support.pixels import assert_close, assert_same, convert, noise, type_of

RGB_TO_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.321], [0.211, -0.523, 0.311]])

# The last is too strong for fixed point, so one batch takes both ways.
ARGUMENTS = {
    "hue": [0.0, 25.0, -170.0, 400.0, 90.0],
    "saturation": [0.0, 1.4, 0.6, 1.0, 6.0],
    "contrast": [1.0, 0.6, 1.4, -1.0, 3.0],
    "brightness": [1.0, 1.4, 0.6, 0.9, 1.0],
}
PER_SAMPLE = {name: PerSample(values) for name, values in ARGUMENTS.items()}
SHAPES = [(3, 16, 3), (5, 37, 3), (1, 1, 3), (90, 100, 3), (40, 41, 3)]


def model(sample, dtype, hue, saturation, contrast, brightness):
    luma, in_phase, quadrature = np.moveaxis(sample @ RGB_TO_YIQ.T, -1, 0)
    chroma = (in_phase + 1j * quadrature) * saturation * np.exp(-1j * np.radians(hue))
    rgb = np.stack([luma, chroma.real, chroma.imag], -1) @ np.linalg.inv(RGB_TO_YIQ).T
    gray = 0.5 if sample.dtype.kind == "f" else 128
    return convert(brightness * (gray + contrast * (rgb - gray)), dtype)


@pytest.mark.parametrize("source", [np.uint8, np.int16, np.float16, np.float32])
@pytest.mark.parametrize("target", [None, np.uint8, np.float32])
def test_against_a_model(device, source, target):
    batch = noise(*SHAPES, dtype=source)
    dtype = target and type_of(target)
    result = run_op(fn.color_twist, batch, device=device, dtype=dtype, **PER_SAMPLE)
    rows = zip(batch, *ARGUMENTS.values())
    assert_close(result, [model(sample, target or source, *values) for sample, *values in rows])


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_the_defaults_change_nothing(device, dtype):
    batch = noise((20, 21, 3), (0, 4, 3), dtype=dtype)
    assert_same(run_op(fn.color_twist, batch, device=device), batch)


@pytest.mark.parametrize("layout", ["FHWC", "DHWC", "FDHWC"])
def test_clips_and_volumes(device, layout):
    [sample] = noise((2, 3, 4, 9, 3)[-len(layout) :])
    result = run_op(fn.color_twist, [sample], device=device, layout=layout, hue=40, contrast=1.2)
    assert_close(result, [model(sample, np.uint8, 40, 1, 1.2, 1)])


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_both_devices_give_the_same_bytes(gpu, dtype):
    batch = noise(*SHAPES, dtype=dtype)
    assert_same(
        run_op(fn.color_twist, batch, device=gpu, **PER_SAMPLE),
        run_op(fn.color_twist, batch, **PER_SAMPLE),
    )


@pytest.mark.parametrize(
    ("shape", "arguments", "message"),
    [
        ((2, 2, 4), {}, "needs 3 channels, but has 4"),
        ((2, 3), {}, "3 to 5 axes"),
        ((3, 3, 3), {"layout": "CHW"}, "channels must come last"),
        ((2, 2, 3), {"hue": np.inf}, "no finite result"),
        ((2, 2, 3), {"brightness": 1e30, "contrast": 1e30}, "no finite result"),
    ],
)
def test_bad_input_is_refused(shape, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(fn.color_twist, noise(shape), **arguments)
