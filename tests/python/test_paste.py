"""What paste and multi_paste do beyond their conformance cases."""

import numpy as np
import pytest

import headrace
from headrace import fn
from support import run_op
from support.calls import Call, Input, PerFrame

IMAGE = np.random.default_rng(0).integers(1, 256, (6, 300, 3), np.uint8)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float64])
def test_paste_takes_any_type_and_empty_images(device, dtype):
    image = IMAGE.astype(dtype)
    arguments = {"ratio": 1.5, "paste_x": 0.3, "paste_y": 1, "min_canvas_size": 2}
    full, empty = run_op(
        fn.paste, [image, image[:0, :0]], device=device, fill_value=[7, 8, 9], **arguments
    )
    expected = np.full((9, 450, 3), [7, 8, 9], dtype)
    expected[3:, 45:345] = image
    np.testing.assert_array_equal(full, expected)
    np.testing.assert_array_equal(empty, expected[:2, :2])


def test_in_ids_choose_whole_sequences(device):
    clips = [np.stack([IMAGE, 255 - IMAGE]), np.stack([IMAGE // 2, IMAGE // 3])]
    places = {"in_ids": [1, 0], "shapes": [6, 300, 2, 5], "out_anchors": [0, 0, 1, 7]}
    results = run_op(fn.multi_paste, clips, device=device, layout="FHWC", **places)
    expected = clips[1].copy()
    expected[:, 1:3, 7:12] = clips[0][:, :2, :5]
    np.testing.assert_array_equal(results, [expected, expected])


def test_each_frame_has_its_own_anchor(device):
    clips = Input([np.stack([IMAGE] * 2)], "FHWC")
    anchors = PerFrame([[[[0, 0]], [[2, 3]]]])
    call = Call("multi_paste", clips, out_anchors=anchors, output_size=(8, 303))
    ((result,),) = (output.samples for output in call.run(headrace, device))
    np.testing.assert_array_equal(result[0], np.pad(IMAGE, [(0, 2), (0, 3), (0, 0)]))
    np.testing.assert_array_equal(result[1], np.pad(IMAGE, [(2, 0), (3, 0), (0, 0)]))


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("paste", {"ratio": 0.5, "fill_value": 0}, "at least 1"),
        ("paste", {"ratio": 2e9, "fill_value": 0}, "out of range"),
        ("paste", {"ratio": 2, "fill_value": [1, 2]}, "each of 3 channels"),
        ("paste", {"ratio": 2, "fill_value": [1, 2, 3], "n_channels": 4}, "each of 4 channels"),
        ("paste", {"ratio": 2, "fill_value": 0, "layout": "CHW"}, "must all be HWC"),
        ("multi_paste", {"in_ids": [2]}, "samples are 0 to 1"),
        ("multi_paste", {"in_ids": [1]}, "need an `output_size`"),
        ("multi_paste", {"output_size": (5, 300)}, "do not fit in the output"),
        ("multi_paste", {"output_size": (-1, 300)}, "out of range"),
        ("multi_paste", {"in_anchors": [7, 0]}, "do not fit in the source"),
        ("multi_paste", {"shapes": [1, 1, 1]}, "`shapes` needs 2 numbers"),
        ("multi_paste", {"shapes": [1, 1], "shapes_rel": [1, 1]}, "shapes_rel"),
    ],
)
def test_mistakes_are_refused(name, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(getattr(fn, name), [IMAGE, IMAGE[:, :9]], **arguments)
