"""Boxes, coordinates and masks, as detection and segmentation use them."""

import json

import numpy as np

from bench.operators import case

CPU_ONLY = ("cpu",)
BOX_COUNTS = (1, 2, 3, 5, 7, 9, 12, 20)  # 7.4 on average, as in COCO
SSD_ANCHORS = 8732


def _random_boxes(rng, count):
    extents = rng.uniform(0.05, 0.6, (count, 2))
    starts = rng.uniform(0, 0.99 - extents)
    return np.hstack([starts, starts + extents]).astype(np.float32)


def _boxes(bench):
    return bench.feed([_random_boxes(bench.rng, count) for count in BOX_COUNTS])


def _labels(bench):
    return bench.feed([np.arange(count, dtype=np.int32) for count in BOX_COUNTS])


def _organ_map(bench):
    z, y, x = np.ogrid[:128, :192, :192]
    labels = np.zeros((1, 128, 192, 192), np.uint8)
    for label, center, radius in ((1, 60, 30), (1, 130, 25), (2, 70, 10)):
        labels[0, (z - 64) ** 2 + (y - center) ** 2 + (x - center) ** 2 < radius**2] = label
    return bench.feed([labels])


@case
def bb_flip(bench):
    return bench.fn.bb_flip(_boxes(bench), ltrb=True, horizontal=bench.coins())


@case(devices=CPU_ONLY)
def random_bbox_crop(bench):
    rules = {"aspect_ratio": [0.5, 2.0], "scaling": [0.3, 1.0], "bbox_layout": "xyXY"}
    thresholds = [0, 0.1, 0.3, 0.5, 0.7, 0.9]
    return bench.fn.random_bbox_crop(_boxes(bench), _labels(bench), thresholds=thresholds, **rules)


@case
def box_encoder(bench):
    anchors = _random_boxes(bench.rng, SSD_ANCHORS).ravel().tolist()
    return bench.fn.box_encoder(_boxes(bench), _labels(bench), anchors=anchors)


@case
def coord_transform(bench):
    points = bench.feed([bench.rng.random((4, 1000, 2), np.float32)])
    return bench.fn.coord_transform(points, MT=bench.uniform(-1, 1, (2, 3)))


@case(operator="transforms.rotation", devices=CPU_ONLY)
def transforms_rotation(bench):
    return bench.fn.transforms.rotation(angle=bench.uniform(-10, 10), center=(100, 100))


@case(operator="transforms.scale", devices=CPU_ONLY)
def transforms_scale(bench):
    return bench.fn.transforms.scale(scale=bench.uniform(0.8, 1.2, (2,)), center=(100, 100))


@case(operator="transforms.translation", devices=CPU_ONLY)
def transforms_translation(bench):
    matrices = bench.uniform(-1, 1, (2, 3))
    return bench.fn.transforms.translation(matrices, offset=bench.uniform(-9, 9, (2,)))


@case(devices=CPU_ONLY)
def roi_random_crop(bench):
    region = {
        "roi_start": bench.uniform(0, 50, (3,), np.int32),
        "roi_end": bench.uniform(60, 200, (3,), np.int32),
    }
    return bench.fn.roi_random_crop(crop_shape=[128] * 3, in_shape=[200] * 3, **region)


@case(operator="segmentation.random_object_bbox", devices=CPU_ONLY, batch_share=1 / 16)
def random_object_bbox(bench):
    options = {"format": "start_end", "foreground_prob": 0.4, "cache_objects": True}
    return bench.fn.segmentation.random_object_bbox(_organ_map(bench), background=0, **options)


@case(operator="segmentation.random_mask_pixel", devices=CPU_ONLY, batch_share=1 / 16)
def random_mask_pixel(bench):
    return bench.fn.segmentation.random_mask_pixel(_organ_map(bench), foreground=1)


@case(operator="readers.coco", devices=CPU_ONLY)
def read_coco(bench):
    images, annotations = [], []
    for index, count in enumerate(BOX_COUNTS * 8):
        name = f"coco{index}.jpg"
        (bench.folder / name).write_bytes(bytes(160_000))
        images.append({"id": index, "file_name": name, "width": 640, "height": 480})
        for box in (_random_boxes(bench.rng, count) * 240).tolist():
            annotations.append({"image_id": index, "category_id": 1, "bbox": box})
    path = bench.folder / "coco.json"
    contents = {"images": images, "annotations": annotations, "categories": [{"id": 1}]}
    path.write_text(json.dumps(contents))
    files = {"file_root": str(bench.folder), "annotations_file": str(path)}
    return bench.fn.readers.coco(**files, ratio=True, ltrb=True)
