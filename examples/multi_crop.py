"""Makes two large and four small views of each image, for self-supervised training as in DINO.

python multi_crop.py FOLDER          # on DALI
headrace run multi_crop.py FOLDER    # on Headrace
"""

import argparse

import numpy as np
from nvidia.dali import fn, pipeline_def, types
from nvidia.dali.auto_aug import augmentations

MEAN = (123.675, 116.28, 103.53)
STD = (58.395, 57.12, 57.375)


def view(image, side, area, blur_chance, solarize_chance=0.0):
    image = fn.random_resized_crop(image, size=side, random_area=area)
    if fn.random.coin_flip(probability=0.8):
        image = fn.color_twist(
            image,
            brightness=fn.random.uniform(range=(0.6, 1.4)),
            contrast=fn.random.uniform(range=(0.6, 1.4)),
            saturation=fn.random.uniform(range=(0.8, 1.2)),
            hue=fn.random.uniform(range=(-36, 36)),
        )
    if fn.random.coin_flip(probability=0.2):
        image = fn.saturation(image, saturation=0)
    if fn.random.coin_flip(probability=blur_chance):
        image = fn.gaussian_blur(image, sigma=fn.random.uniform(range=(0.1, 2.0)))
    if fn.random.coin_flip(probability=solarize_chance):
        image = augmentations.solarize(image, magnitude_bin=1, num_magnitude_bins=3)
    mirror = fn.random.coin_flip()
    return fn.crop_mirror_normalize(image, mirror=mirror, mean=MEAN, std=STD, dtype=types.FLOAT16)


@pipeline_def(batch_size=16, num_threads=4, seed=1, enable_conditionals=True)
def multi_crop(folder, side, on_gpu):
    files, _ = fn.readers.file(file_root=folder, random_shuffle=True)
    image = fn.decoders.image(files, device="mixed" if on_gpu else "cpu")
    large = [view(image, side, (0.4, 1.0), 1.0), view(image, side, (0.4, 1.0), 0.1, 0.2)]
    small = [view(image, side * 3 // 7, (0.05, 0.4), 0.5) for _ in range(4)]
    return fn.stack(*large), fn.stack(*small)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", help="with the images in its subfolders")
    parser.add_argument("--side", type=int, default=224, help="of the large views")
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--batches", type=int, default=4)
    parser.add_argument("--save", help="an .npz file for the outputs")
    options = parser.parse_args()

    device_id = 0 if options.gpu else None
    pipeline = multi_crop(options.folder, options.side, options.gpu, device_id=device_id)
    batches = []
    for _ in range(options.batches):
        large, small = (output.as_cpu().as_array() for output in pipeline.run())
        print(f"large views {large.shape}, small views {small.shape}")
        batches.append((large, small))
    if options.save:
        np.savez(options.save, *map(np.concatenate, zip(*batches)))


if __name__ == "__main__":
    main()
