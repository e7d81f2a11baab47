"""Small data sets for the loader, whose pictures tell which sample they are."""

import io

import numpy as np
from PIL import Image

from headrace import Loader, fn


def picture(number):
    """A PNG file. Its red channel is the number, and its green one a ramp that shows any crop."""
    pixels = np.zeros((12 + number % 3, 16, 3), np.uint8)
    pixels[..., 0] = number
    pixels[..., 1] = np.arange(16) * 16
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def write_pictures(root, count, classes=1):
    """Gives their paths. Picture n is in class n % classes."""
    paths = [root / str(number % classes) / f"{number:03}.png" for number in range(count)]
    for number, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(picture(number))
    return paths


def random_crop(images):
    return fn.random_resized_crop(images, size=(4, 4))


def small_loader(source, batch_size=4, **arguments):
    usual = {"transform": random_crop, "framework": "numpy", "device": "cpu", "num_threads": 2}
    return Loader(source, batch_size, **{**usual, **arguments})


def images_of(batch):
    return np.asarray(batch["image"] if isinstance(batch, dict) else batch[0])


def numbers(batches):
    """Of the pictures in all those batches."""
    return [int(image[0, 0, 0]) for batch in batches for image in images_of(batch)]


def crops(batches):
    return [image.tobytes() for batch in batches for image in images_of(batch)]


class Items:
    """A data set whose item n is `function(n)`."""

    def __init__(self, size, function):
        self.size, self.function = size, function

    def __len__(self):
        return self.size

    def __getitem__(self, index):
        return self.function(index)
