"""Prepares requests for an image classifier, as a server does: from bytes, in batches of any size.

python inference.py FILE...          # on DALI
headrace run inference.py FILE...    # on Headrace
"""

import argparse

import numpy as np
from nvidia.dali import Pipeline, fn, pipeline_def, types

LARGEST_BATCH = 8
MEAN = (123.675, 116.28, 103.53)
STD = (58.395, 57.12, 57.375)


@pipeline_def(batch_size=LARGEST_BATCH, num_threads=4, prefetch_queue_depth=1)
def preprocessing(on_gpu):
    files = fn.external_source(name="files", dtype=types.UINT8, ndim=1)
    images = fn.decoders.image(files, device="mixed" if on_gpu else "cpu")
    images = fn.resize(images, resize_shorter=256)
    images = fn.crop_mirror_normalize(images, crop=(224, 224), mean=MEAN, std=STD)
    return images, fn.peek_image_shape(files)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+")
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--save", help="an .npz file for the outputs")
    options = parser.parse_args()

    # A server keeps the graph beside its model, and needs none of the code that defined it.
    stored = preprocessing(options.gpu, device_id=0 if options.gpu else None).serialize()
    pipeline = Pipeline.deserialize(stored, prefetch_queue_depth=1)
    batches = []
    for first in range(0, len(options.files), LARGEST_BATCH):
        paths = options.files[first : first + LARGEST_BATCH]
        pipeline.feed_input("files", [np.fromfile(path, np.uint8) for path in paths])
        images, shapes = (output.as_cpu().as_array() for output in pipeline.run())
        for path, shape in zip(paths, shapes):
            print(f"{path}: {shape} to {images.shape[1:]}")
        batches.append((images, shapes))
    if options.save:
        np.savez(options.save, *map(np.concatenate, zip(*batches)))


if __name__ == "__main__":
    main()
