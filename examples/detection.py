"""Loads a COCO data set for an SSD detector: box crops, flips, and boxes matched to anchors.

python detection.py IMAGES ANNOTATIONS          # on DALI
headrace run detection.py IMAGES ANNOTATIONS    # on Headrace
"""

import argparse
import itertools

import numpy as np
from nvidia.dali import fn, pipeline_def, types

SIDE = 300
GRIDS = (10, 5, 3, 1)


def anchors():
    """A square around each cell of each grid, as left, top, right and bottom."""
    boxes = [
        np.array([x - 0.25, y - 0.25, x + 1.25, y + 1.25]) / cells
        for cells in GRIDS
        for y, x in itertools.product(range(cells), repeat=2)
    ]
    return np.clip(boxes, 0, 1).ravel().tolist()


@pipeline_def(batch_size=16, num_threads=4, seed=1)
def detection(folder, annotations, on_gpu):
    files, boxes, labels = fn.readers.coco(
        file_root=folder, annotations_file=annotations, ratio=True, ltrb=True, random_shuffle=True
    )
    corner, extent, boxes, labels = fn.random_bbox_crop(
        boxes,
        labels,
        bbox_layout="xyXY",
        aspect_ratio=[0.5, 2.0],
        scaling=[0.3, 1.0],
        thresholds=[0, 0.1, 0.3, 0.5, 0.7, 0.9],
    )
    images = fn.decoders.image_slice(files, corner, extent, device="mixed" if on_gpu else "cpu")
    images = fn.resize(images, size=(SIDE, SIDE))
    images = fn.brightness(images, brightness=fn.random.uniform(range=(0.875, 1.125)))
    mirror = fn.random.coin_flip()
    images = fn.crop_mirror_normalize(images, mirror=mirror, mean=128, std=64, dtype=types.FLOAT)
    boxes = fn.bb_flip(boxes, ltrb=True, horizontal=mirror)
    boxes, labels = fn.box_encoder(boxes, labels, anchors=anchors(), criteria=0.5)
    return images, boxes, labels


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("images")
    parser.add_argument("annotations")
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--batches", type=int, default=4)
    parser.add_argument("--save", help="an .npz file for the outputs")
    options = parser.parse_args()

    device_id = 0 if options.gpu else None
    pipeline = detection(options.images, options.annotations, options.gpu, device_id=device_id)
    batches = []
    for _ in range(options.batches):
        images, boxes, labels = (output.as_cpu().as_array() for output in pipeline.run())
        print(f"images {images.shape}, {np.count_nonzero(labels)} anchors have an object")
        batches.append((images, boxes, labels))
    if options.save:
        np.savez(options.save, *map(np.concatenate, zip(*batches)))


if __name__ == "__main__":
    main()
