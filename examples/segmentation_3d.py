"""Cuts patches for a 3-D U-Net from made-up scans, each with one bright lesion.

python segmentation_3d.py          # on DALI
headrace run segmentation_3d.py    # on Headrace
"""

import argparse

import numpy as np
from nvidia.dali import fn, pipeline_def, types

PATCH = (16, 16, 16)
LESION_RADIUS = 4


def scan(sample):
    """A volume and its mask, as CDHW."""
    rng = np.random.default_rng(sample.idx_in_epoch)
    shape = rng.integers(20, 40, 3)
    center = rng.integers(LESION_RADIUS, shape - LESION_RADIUS)
    offsets = np.indices(shape) - center.reshape(3, 1, 1, 1)
    mask = np.linalg.norm(offsets, axis=0, keepdims=True) < LESION_RADIUS
    return (rng.normal(100, 5, mask.shape) + 200 * mask).astype(np.float32), mask.astype(np.uint8)


@pipeline_def(batch_size=16, num_threads=4, seed=1)
def segmentation(on_gpu):
    volume, mask = fn.external_source(scan, num_outputs=2, batch=False, layout="CDHW")
    volume = fn.normalize(volume)
    # Lesions are small, so most patches are made to hold one.
    start, end = fn.segmentation.random_object_bbox(mask, format="start_end", foreground_prob=0.7)
    corner = fn.roi_random_crop(mask, roi_start=start, roi_end=end, crop_shape=[1, *PATCH])
    corner = fn.cast(corner[1:], dtype=types.INT32)
    flips = {axis: fn.random.coin_flip() for axis in ("depthwise", "vertical", "horizontal")}

    def patch_of(data):
        data = data.gpu() if on_gpu else data
        data = fn.slice(data, start=corner, shape=PATCH, axis_names="DHW")
        return fn.flip(data, **flips)

    volume = patch_of(volume) * fn.random.uniform(range=(0.7, 1.3))
    return fn.noise.gaussian(volume, stddev=0.1), fn.cast(patch_of(mask), dtype=types.INT32)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--batches", type=int, default=4)
    parser.add_argument("--save", help="an .npz file for the outputs")
    options = parser.parse_args()

    pipeline = segmentation(options.gpu, device_id=0 if options.gpu else None)
    batches = []
    for _ in range(options.batches):
        volumes, masks = (output.as_cpu().as_array() for output in pipeline.run())
        print(f"patches {volumes.shape}, {masks.mean():.1%} lesion")
        batches.append((volumes, masks))
    if options.save:
        np.savez(options.save, *map(np.concatenate, zip(*batches)))


if __name__ == "__main__":
    main()
