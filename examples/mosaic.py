"""Loads a data set in YOLO's format for a modern detector: mosaic, warp, colours and flip.

python mosaic.py DATA/images/train --epochs 100
"""

import argparse

from headrace import Loader, detection, fn, types

PLAIN_EPOCHS = 10  # the last ones have no mosaic


def samples(folder, size, mosaic_epochs):
    def read(**order):
        scene, *partners = detection.read_yolo(folder, partners=3, **order)
        scene = scene.mosaic(partners, size, probability=fn.epoch() < mosaic_epochs)
        scene = scene.random_affine(size, scale=(0.5, 1.5), translate=0.1)
        scene = scene.flip(fn.random.coin_flip())
        image = fn.hsv(
            scene.image(),
            hue=fn.random.uniform(range=(-5.4, 5.4)),
            saturation=fn.random.uniform(range=(0.3, 1.7)),
            value=fn.random.uniform(range=(0.6, 1.4)),
        )
        return {
            "images": fn.crop_mirror_normalize(image, std=255, dtype=types.FLOAT),
            "boxes": scene.boxes,  # left, top, right and bottom, in pixels
            "labels": scene.labels,
        }

    return read


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("images")
    parser.add_argument("--size", type=int, default=640)
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--epochs", type=int, default=100)
    options = parser.parse_args()

    source = samples(options.images, options.size, options.epochs - PLAIN_EPOCHS)
    loader = Loader(source, options.batch_size)
    for epoch in range(options.epochs):
        images = objects = 0
        for batch in loader:  # boxes and labels are lists, with a tensor for each image
            images += len(batch["images"])
            objects += sum(len(boxes) for boxes in batch["boxes"])
        print(f"epoch {epoch}: {images} images, {objects} objects")


if __name__ == "__main__":
    main()
