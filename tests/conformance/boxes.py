"""Boxes, coordinates, transforms and masks."""

import numpy as np

from support.boxes import random_boxes, random_label_map
from support.conformance import (
    EXACT,
    Call,
    Input,
    PerFrame,
    PerSample,
    Tolerance,
    argument,
    case,
    coin,
    pick,
    random_input,
    some_of,
)

FLOAT_ROUNDING = Tolerance(share=1e-5, absolute=1e-5)
DRAWS = 250  # the batch size of a random case


def numbers(rng, count, low=-3, high=3):
    return rng.uniform(low, high, count).round(2).tolist()


def matrices(rng, dimensions, frames=False):
    shapes = [(count,) * frames + (dimensions, dimensions + 1) for count in (2, 1, 3, 2)]
    samples = [rng.uniform(-2, 2, shape).astype(np.float32) for shape in shapes]
    return Input(samples, "F**" if frames else "")


def batch_of_boxes(rng, ltrb=True):
    return Input([random_boxes(rng, count, ltrb=ltrb) for count in (5, 1, 0, 12)])


def labels_of(boxes):
    return Input([np.arange(1, len(each) + 1, dtype=np.int32) for each in boxes])


@case(over=["translation", "rotation", "scale", "shear", "crop"], seeds=8)
def transforms(rng, name):
    dimensions = pick(rng, 2, 3)
    before = matrices(rng, dimensions, frames=coin(rng))

    def varying(count=dimensions, low=-3, high=3):
        return argument(rng, before, lambda: numbers(rng, count, low, high), per_frame=True)

    center = some_of(rng, center=varying())
    shear = varying(2 if dimensions == 2 else (3, 2), -60, 60)
    if not isinstance(shear, PerSample):
        shear = np.ravel(shear).tolist()
    arguments = {
        "translation": {"offset": varying()},
        "rotation": {
            "angle": argument(rng, before, lambda: rng.uniform(-400, 400), per_frame=True),
            "axis": varying() if dimensions == 3 else None,
            **center,
        },
        "scale": {"scale": varying(pick(rng, 1, dimensions)), "ndim": dimensions, **center},
        "shear": {pick(rng, "shear", "angles"): shear, **center},
        "crop": {
            "from_start": varying(low=4, high=6) if coin(rng) else varying(high=0.9),
            **some_of(rng, from_end=[3.5], to_start=varying(), to_end=varying(), absolute=True),
        },
    }[name]
    inputs = [before] if coin(rng) else []
    return Call(f"transforms.{name}", *inputs, reverse_order=coin(rng), **arguments)


@case
def combine(rng):
    dimensions, frames = pick(rng, 1, 2, 3, 6), coin(rng)
    inputs = [matrices(rng, dimensions, frames) for _ in range(pick(rng, 2, 3, 5))]
    return Call("transforms.combine", *inputs, reverse_order=coin(rng))


@case(seeds=16)
def coord_transform(rng):
    dtype, columns = pick(rng, np.float32, np.uint8, np.int16), pick(rng, 1, 2, 3, 3, 4, 6)
    rows = pick(rng, columns, columns, 1, 5)
    layout = pick(rng, "NC", "HWC", "FNC")
    points = random_input(rng, layout, dtype, within=(0, 200), C=columns, empty=layout == "NC")

    def varying(*shape):
        if layout == "FNC":
            return PerFrame([rng.random((len(each), *shape), np.float32) for each in points])
        return PerSample([rng.uniform(-1, 1, shape).astype(np.float32) for _ in points])

    arguments = pick(
        rng,
        {"MT": varying(rows, columns + 1)},
        {"MT": numbers(rng, rows * (columns + 1))},
        {"M": varying(rows, columns), "T": varying(rows)},
        {"M": numbers(rng, rows * columns), "T": 2.5},
        {"M": 0.5, "T": numbers(rng, columns)},
    )
    return Call("coord_transform", points, dtype=pick(rng, None, dtype), **arguments)


@case
def coord_flip(rng):
    layout = pick(rng, "x", "xy", "yx", "xyz", "zxy")
    points = Input([rng.random((count, len(layout)), np.float32) for count in (3, 1, 0, 700)])
    flips = {f"flip_{axis}": argument(rng, points, lambda: int(coin(rng))) for axis in "xyz"}
    centers = {f"center_{axis}": argument(rng, points, rng.random) for axis in "xyz"}
    return Call("coord_flip", points, **some_of(rng, layout=layout, **flips, **centers))


@case
def bb_flip(rng):
    ltrb = coin(rng)
    boxes = batch_of_boxes(rng, ltrb)
    sides = ("horizontal", "vertical")
    flips = {side: argument(rng, boxes, lambda: int(coin(rng))) for side in sides}
    return Call("bb_flip", boxes, ltrb=ltrb, tolerance=FLOAT_ROUNDING, **some_of(rng, **flips))


@case
def bbox_paste(rng):
    ltrb = coin(rng)
    boxes = batch_of_boxes(rng, ltrb)
    place = {name: argument(rng, boxes, rng.random) for name in ("paste_x", "paste_y")}
    ratio = argument(rng, boxes, lambda: rng.uniform(1, 4))
    return Call("bbox_paste", boxes, ltrb=ltrb, ratio=ratio, **some_of(rng, **place))


@case(seeds=16)
def bbox_rotate(rng):
    ltrb, normalized, mode = coin(rng), coin(rng), pick(rng, "expand", "fixed", "halfway")
    boxes = batch_of_boxes(rng, ltrb)
    shape = rng.integers(100, 200, 2).tolist()
    return Call(
        "bbox_rotate",
        Input([each * (1 if normalized else 100) for each in boxes]),
        *[labels_of(boxes)] * coin(rng),
        angle=argument(rng, boxes, lambda: rng.uniform(-200, 200)),
        input_shape=shape,
        bbox_layout="xyXY" if ltrb else "xyWH",
        bbox_normalized=normalized,
        mode=mode,
        **pick(rng, {}, {"keep_size": True}, {"size": [90.0, 120.0]}),
        **some_of(rng, shape_layout="WH", remove_threshold=0.6),
    )


@case(seeds=8)
def box_encoder(rng):
    boxes = batch_of_boxes(rng)
    anchors = random_boxes(rng, pick(rng, 1, 9, 300))
    anchors = np.concatenate([anchors, anchors[:3]])
    normalization = {"means": numbers(rng, 4), "stds": numbers(rng, 4, 0.1, 1), "scale": 300.0}
    return Call(
        "box_encoder",
        boxes,
        labels_of(boxes),
        anchors=anchors.ravel().tolist(),
        tolerance=Tolerance(levels=0, share=1e-5),
        **some_of(rng, criteria=rng.uniform(0.1, 0.6), offset=True, **normalization),
    )


@case(random=True, seeds=12)
def random_bbox_crop(rng):
    axes, ltrb = pick(rng, 2, 2, 3), coin(rng)
    boxes = Input([random_boxes(rng, 3, axes=axes, ltrb=ltrb)] * DRAWS)
    image = [60, 80, 70][:axes]
    window = pick(
        rng,
        {"scaling": [0.3, 1.0], "aspect_ratio": [0.5, 2.0]},
        {"scaling": [0.5, 0.9], "aspect_ratio": [0.7, 1.5], "input_shape": image},
        {"scaling": [0.5, 1.4]},
        {"crop_shape": [40, 90, 50][:axes], "input_shape": image, "shape_layout": "HWD"[:axes]},
    )
    options = some_of(
        rng,
        thresholds=[0.0, 0.1, 0.3],
        threshold_type="overlap",
        all_boxes_above_threshold=False,
        allow_no_crop=False,
        num_attempts=4,
        bbox_prune_threshold=pick(rng, 0.0, 0.3),
        output_bbox_indices=True,
    )
    layout = "xyz"[:axes] + ("XYZ" if ltrb else "WHD")[:axes]
    inputs = [boxes, labels_of(boxes)][: pick(rng, 1, 2)]
    return Call("random_bbox_crop", *inputs, bbox_layout=layout, **window, **options)


@case(random=True, seeds=2)
def ssd_random_crop(rng):
    image = np.arange(240, dtype=np.uint8).reshape(12, 20, 1)
    boxes = Input([random_boxes(rng, 2)] * DRAWS)
    images = Input([image] * DRAWS, "HWC")
    return Call("ssd_random_crop", images, boxes, labels_of(boxes), num_attempts=pick(rng, 1, 5))


@case(random=True, seeds=4)
def roi_random_crop(rng):
    start, extent = rng.integers(0, 10, (2, 3))
    region = pick(rng, {"roi_shape": extent.tolist()}, {"roi_end": (start + extent).tolist()})
    bounds = pick(rng, {}, {"in_shape": [20] * 3}, None)
    return Call(
        "roi_random_crop",
        *[Input([np.zeros((20, 20, 20), np.uint8)] * DRAWS)] * (bounds is None),
        batch_size=DRAWS,
        crop_shape=rng.integers(1, 16, 3).tolist(),
        roi_start=start.tolist(),
        **region,
        **(bounds or {}),
    )


@case(random=True, seeds=2)
def random_crop_generator(rng):
    shapes = [np.array([*rng.integers(50, 400, 2), 3], pick(rng, np.int32, np.int64))] * DRAWS
    options = some_of(rng, random_area=[0.3, 0.8], random_aspect_ratio=[0.5, 2.0], num_attempts=50)
    return Call("random_crop_generator", shapes, **options)


@case(random=True)
def random_mask_pixel(rng):
    dtype = pick(rng, np.uint8, np.int32, np.float32)
    mask = random_label_map(rng, pick(rng, (70, 90), (5, 6, 7))).astype(dtype)
    rule = pick(rng, {}, {"threshold": 1.5}, {} if dtype == np.float32 else {"value": 2})
    foreground = int(coin(rng, 0.8))
    return Call("segmentation.random_mask_pixel", [mask] * DRAWS, foreground=foreground, **rule)


@case(random=True, seeds=12)
def random_object_bbox(rng):
    shape = pick(rng, (40,), (20, 24), (8, 9, 10), (1, 8, 9, 10))
    labels = random_label_map(rng, shape).astype(pick(rng, np.uint8, np.int16, np.int32))
    classes = pick(
        rng,
        {"ignore_class": True},
        {"output_class": True, "background": pick(rng, 0, 2)},
        {"output_class": True, "classes": [3, 0]},
        {"output_class": True, "class_weights": [1.0, 0.0, 3.0]},
        {"classes": [1, 3], "class_weights": [4.0, 1.0]},
    )
    options = some_of(
        rng,
        foreground_prob=0.7,
        threshold=[min(extent, 2) for extent in shape],
        format=pick(rng, "start_end", "box"),
    )
    return Call("segmentation.random_object_bbox", [labels] * DRAWS, **classes, **options)


@case
def select_masks(rng):
    ids, polygons, vertices = [], [], []
    for count in (4, 1, 3, 6):
        owners = np.arange(count)  # DALI loses all but the last polygon of a mask
        ends = np.cumsum(rng.integers(3, 6, len(owners)))
        polygons.append(np.stack([owners, [0, *ends[:-1]], ends], axis=1).astype(np.int32))
        vertices.append(rng.random((ends[-1], 2), np.float32))
        ids.append(rng.permutation(count)[: rng.integers(count + 1)].astype(np.int32))
    inputs = (ids, polygons, vertices)
    return Call("segmentation.select_masks", *inputs, reindex_masks=coin(rng), tolerance=EXACT)
