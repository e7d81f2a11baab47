"""What the comparison with DALI cannot show: searches that end, exact objects, and refusals."""

import numpy as np
import pytest

from headrace import fn
from support import run_op
from support.boxes import random_boxes

SMALL_BOX = np.array([[0.4, 0.4, 0.5, 0.5]], np.float32)
NO_BOXES = np.zeros((0, 4), np.float32)


@pytest.mark.parametrize("attempts", [1, 2**31 - 1])
def test_a_threshold_out_of_reach_gives_the_best_window(attempts):
    rules = {"thresholds": [1.0], "scaling": [0.5, 1.0], "allow_no_crop": False}
    _, (shape,), (boxes,) = run_op(fn.random_bbox_crop, [SMALL_BOX], num_attempts=attempts, **rules)
    assert shape.max() < 0.55
    assert len(boxes) == 1


def test_an_aspect_ratio_out_of_reach_gives_the_whole_image():
    rules = {"aspect_ratio": [5.0, 6.0], "scaling": [0.5, 1.0], "allow_no_crop": False}
    outputs = run_op(fn.random_bbox_crop, [SMALL_BOX], **rules)
    assert [each[0].tolist() for each in outputs] == [[0, 0], [1, 1], SMALL_BOX.tolist()]


@pytest.mark.parametrize(("allow_no_crop", "extent"), [(True, 1), (False, 0.5)])
def test_an_image_without_boxes_is_cropped_only_if_it_must_be(allow_no_crop, extent):
    rules = {"scaling": [0.5, 0.5], "allow_no_crop": allow_no_crop}
    _, shapes, _ = run_op(fn.random_bbox_crop, [NO_BOXES] * 8, **rules)
    assert np.unique(shapes).tolist() == [extent]


def test_a_fixed_shape_is_always_cropped():
    shapes = {"crop_shape": [30, 20], "input_shape": [50, 40]}
    _, windows, _ = run_op(fn.random_bbox_crop, [SMALL_BOX] * 32, **shapes)
    assert set(map(tuple, windows)) == {(30, 20)}


def test_the_generator_draws_the_windows_of_random_resized_crop():
    places = np.indices((60, 80), np.float32).transpose(1, 2, 0).copy()
    anchors, shapes = run_op(fn.random_crop_generator, [np.array([60, 80])] * 4, seed=5)
    for index, (anchor, shape) in enumerate(zip(anchors, shapes)):
        crops = run_op(
            fn.random_resized_crop, [places] * 4, layout="HWC", size=shape.tolist(), seed=5
        )
        np.testing.assert_allclose(crops[index][0, 0], anchor)
        np.testing.assert_allclose(crops[index][-1, -1], anchor + shape - 1)


def flood_fill_boxes(labels):
    unseen, boxes = set(map(tuple, np.argwhere(labels))), set()
    steps = np.vstack([np.eye(labels.ndim, dtype=int), -np.eye(labels.ndim, dtype=int)])
    while unseen:
        members = [unseen.pop()]
        for member in members:
            near = unseen.intersection(map(tuple, member + steps))
            joined = {place for place in near if labels[place] == labels[member]}
            unseen -= joined
            members += joined
        boxes.add((*np.min(members, axis=0), *np.max(members, axis=0) + 1))
    return boxes


@pytest.mark.parametrize("shape", [(30,), (9, 11), (4, 5, 6), (3, 2, 3, 4), (7, 1)])
@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int64])
def test_objects_are_those_of_a_flood_fill(shape, dtype):
    labels = np.random.default_rng(1).choice([0, 1, 1, 2], shape).astype(dtype)
    options = {"format": "box", "ignore_class": True}
    boxes = run_op(fn.segmentation.random_object_bbox, [labels] * 400, **options)
    assert set(map(tuple, boxes)) == flood_fill_boxes(labels)


@pytest.mark.parametrize("dtype", [np.uint8, np.int32])
def test_objects_among_long_stretches_of_one_label(dtype):
    labels = np.zeros((90, 100), dtype)
    labels[20:50], labels[70, 3], labels[-1, -1] = 1, 1, 2
    boxes = run_op(fn.segmentation.random_object_bbox, [labels] * 64, format="box")
    assert set(map(tuple, boxes)) == {(20, 0, 50, 100), (70, 3, 71, 4), (89, 99, 90, 100)}


def test_k_largest_counts_within_the_class():
    labels = np.array([1, 0, 1, 1, 1, 2, 2, 0, 2, 0, 1, 1], np.uint8)
    boxes = run_op(fn.segmentation.random_object_bbox, [labels] * 64, format="box", k_largest=1)
    assert set(map(tuple, boxes)) == {(2, 5), (5, 7)}


def test_a_mask_may_have_no_polygons_or_several():
    inputs = np.int32([1, 0]), np.int32([[0, 0, 3], [2, 3, 6], [0, 6, 10]]), np.ones((10, 2))
    (polygons,), _ = run_op(
        fn.segmentation.select_masks, *([each] for each in inputs), reindex_masks=True
    )
    assert polygons.tolist() == [[1, 0, 3], [1, 3, 7]]


def test_a_box_that_is_not_a_number_disturbs_no_other_sample(device):
    anchors = random_boxes(np.random.default_rng(0), 40)
    batch, labels = [np.full((1, 4), np.nan, np.float32), anchors[7:8]], [np.int32([5])] * 2
    options = {"anchors": anchors.ravel().tolist(), "criteria": 0.99, "device": device}
    _, (_, encoded) = run_op(fn.box_encoder, batch, labels, **options)
    assert encoded.nonzero()[0].tolist() == [7]


@pytest.mark.parametrize(
    ("operator", "inputs", "arguments", "message"),
    [
        (fn.random_bbox_crop, [SMALL_BOX * 100], {}, "box 0 spans 40 to 50 in x"),
        (fn.random_bbox_crop, [SMALL_BOX, np.int32([1, 2])], {}, "1 boxes, but 2 labels"),
        (fn.random_bbox_crop, [SMALL_BOX], {"bbox_layout": "xyXH"}, "bbox_layout"),
        (fn.random_bbox_crop, [SMALL_BOX], {"crop_shape": [2, 2]}, "needs `input_shape`"),
        (fn.box_encoder, [SMALL_BOX, np.int32([1])], {"anchors": [0.5]}, "four numbers"),
        (fn.bb_flip, [SMALL_BOX[:, :3].copy()], {}, "a box needs 4 numbers"),
        (fn.bbox_rotate, [SMALL_BOX], {"angle": 1, "input_shape": [9]}, "positive W"),
        (fn.coord_transform, [SMALL_BOX], {"MT": [1.0] * 6}, "rows of 5 numbers"),
        (fn.transforms.rotation, [SMALL_BOX], {"angle": 1}, r"shape \(2, 3\), not \(1, 4\)"),
        (fn.transforms.rotation, [], {"angle": 1, "axis": [0, 0, 0]}, "no direction"),
        (fn.transforms.shear, [], {"shear": [1, 2, 3]}, "needs 6 numbers"),
        (fn.segmentation.random_mask_pixel, [NO_BOXES], {}, "no pixels"),
        (
            fn.segmentation.select_masks,
            [np.int32([0]), np.int32([[0, 0, 9]]), SMALL_BOX],
            {},
            "vertices 0 to 9",
        ),
        (
            fn.roi_random_crop,
            [SMALL_BOX],
            {"crop_shape": [1, 5], "roi_start": [0, 0], "roi_end": [1, 1]},
            "axis 1: `crop_shape` is 5",
        ),
    ],
)
def test_mistakes_are_named(operator, inputs, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        run_op(operator, *([each] for each in inputs), **arguments)
