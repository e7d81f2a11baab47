"""A small random data set in COCO's format, in which each image's file holds its name."""

import json

import numpy as np

import headrace

from . import to_arrays
from .reading import write_files

CATEGORY_IDS = [9, 3, 40, 7]


def compress_runs(runs):
    text = ""
    for index, run in enumerate(runs):
        number, more = run - (runs[index - 2] if index > 2 else 0), True
        while more:
            digit, number = number & 0x1F, number >> 5
            more = number != (-1 if digit & 0x10 else 0)
            text += chr(ord("0") + digit + 0x20 * more)
    return text


def _random_object(rng, image, is_crowd):
    size = np.array([image["width"], image["height"]])
    if is_crowd:
        cuts = np.sort(rng.choice(np.arange(1, size.prod()), 8, replace=False))
        runs = np.diff([0, *cuts, size.prod()]).tolist()
        counts = compress_runs(runs) if rng.random() < 0.5 else runs
        mask = {"size": size[::-1].tolist(), "counts": counts}
    else:
        corners = rng.integers(3, 8, rng.integers(1, 3))
        mask = [(rng.uniform(-0.1, 1.1, (n, 2)) * size).round(2).ravel().tolist() for n in corners]
    return {
        "image_id": image["id"],
        "category_id": int(rng.choice(CATEGORY_IDS)),
        "bbox": (rng.uniform(0.02, 0.5, (2, 2)) * size).round(2).ravel().tolist(),
        "iscrowd": int(is_crowd),
        "segmentation": mask,
    }


def random_annotations(image_count=12, most_objects=4):
    rng = np.random.default_rng(0)
    images = [
        {"id": id_, "file_name": f"{id_}.jpg", "width": 20 + id_ % 31, "height": 20 + id_ % 17}
        for id_ in rng.choice(1000, image_count, replace=False).tolist()
    ]
    objects = [
        _random_object(rng, image, rng.random() < 0.25)
        for index, image in enumerate(images)
        for _ in range(index % (most_objects + 1))
    ]
    return {
        "info": {"note": 'brackets ]} and "quotes" in text \\'},
        "annotations": [objects[index] for index in rng.permutation(len(objects))],
        "images": images,
        "categories": [{"id": id_} for id_ in CATEGORY_IDS],
    }


def write_coco(root, annotations, encoding="utf-8"):
    """Gives the reader's arguments."""
    write_files(root, *(image["file_name"] for image in annotations["images"]))
    path = root / "annotations.json"
    path.write_text(json.dumps(annotations, indent=1), encoding)
    return {"file_root": str(root), "annotations_file": str(path)}


def read_coco(library=headrace, **arguments):
    """One epoch, as a list of outputs for each image."""
    with library.Pipeline(1, 1, None, seed=1) as pipeline:
        pipeline.set_outputs(*library.fn.readers.coco(name="Reader", **arguments))
    pipeline.build()
    steps = range(pipeline.epoch_size("Reader"))
    return [[to_arrays(batch)[0] for batch in pipeline.run()] for _ in steps]


def assert_same_epoch(actual, expected):
    assert len(actual) == len(expected)
    for outputs, expected_outputs in zip(actual, expected):
        assert len(outputs) == len(expected_outputs)
        for output, expected_output in zip(outputs, expected_outputs):
            np.testing.assert_array_equal(output, expected_output, strict=True)
