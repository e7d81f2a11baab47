"""Makes SDXL's batches, in buckets by aspect ratio, from images that each have a .txt beside them.

python diffusion.py FOLDER
"""

import argparse

from headrace import Loader, types
from headrace.loader import AspectBuckets, SideFiles

EMPTY_CAPTIONS = 0.1  # the share that trains the model for classifier-free guidance


def drop_captions(sample, rng):
    return {"caption": "" if rng.random() < EMPTY_CAPTIONS else sample["caption"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("--resolution", type=int, default=1024)
    parser.add_argument("--batch-size", type=int, default=8)
    options = parser.parse_args()

    buckets = AspectBuckets(
        resolution=options.resolution,
        step=options.resolution // 16,
        random_crop=True,
        random_flip=True,
        interp_type=types.INTERP_LANCZOS3,
        background=(255, 255, 255),
        outputs=["original_size", "crop_offset"],
    )
    source = SideFiles(options.folder, {"image": "jpg;jpeg;png;webp", "caption": "txt"})
    for batch in Loader(source, options.batch_size, buckets=buckets, hook=drop_captions):
        images = batch["image"]  # from -1 to 1
        # The six numbers that SDXL is conditioned on, of the first sample.
        sizes = [*batch["original_size"][0].tolist(), *batch["crop_offset"][0].tolist()]
        print(f"images {tuple(images.shape)}, {[*sizes, *images.shape[2:]]}: {batch['caption'][0]}")


if __name__ == "__main__":
    main()
