"""Writes image files, and a pipeline that decodes and resizes them, for examples/serve.c.

Takes a folder, and prints the name of each image.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from headrace import fn, pipeline_def, types

SIZES = ((333, 250), (17, 401), (64, 64))
# The ending, Pillow's mode, and its options.
FORMS = (
    ("jpg", "RGB", {"subsampling": "4:2:0"}),
    ("jpg", "RGB", {"subsampling": "4:2:2", "restart_marker_rows": 1}),
    ("jpg", "RGB", {"subsampling": "4:4:4", "quality": 98}),
    ("jpg", "RGB", {"progressive": True}),
    ("jpg", "L", {}),
    ("jpg", "CMYK", {}),
    ("png", "RGB", {}),
    ("png", "P", {}),
    ("webp", "RGB", {}),
    ("tiff", "RGB", {"compression": "tiff_lzw"}),
    ("jp2", "RGB", {}),
    ("gif", "P", {}),
    ("bmp", "RGB", {}),
    ("ppm", "RGB", {}),
)
FILTERS = (
    types.INTERP_NN,
    types.INTERP_LINEAR,
    types.INTERP_CUBIC,
    types.INTERP_LANCZOS3,
    types.INTERP_GAUSSIAN,
)


@pipeline_def(batch_size=1, num_threads=1, device_id=None, seed=1)
def decode_and_resize():
    files = fn.external_source(name="files")
    images = fn.decoders.image(files)
    crops = fn.resize(fn.decoders.image_random_crop(files), size=(224, 224))
    resized = [
        fn.resize(images, size=size, interp_type=interpolation)
        for interpolation in FILTERS
        for size in ((45, 31), (300, 420))
    ]
    return images, crops, *resized


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    decode_and_resize().serialize(filename=str(folder / "pipeline"))
    random = np.random.default_rng(0)
    for width, height in SIZES:
        noise = random.integers(0, 256, (height // 3, width // 3, 3), np.uint8)
        image = Image.fromarray(noise).resize((width, height))
        for number, (ending, mode, options) in enumerate(FORMS):
            path = folder / f"{width}-{number}.{ending}"
            image.convert(mode).save(path, **options)
            print(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
