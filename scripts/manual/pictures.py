"""Runs an example of each image operator on a painted landscape."""

import functools
import io
import re

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from headrace import Pipeline, _landscapes, fn, types

WIDTH, HEIGHT = 288, 216
SEED = 3
LETTERING_SIZE = 36

# The page shows the very text that is run, on one of the inputs of `inputs()`.
_CALLS = [
    "fn.brightness(image, brightness=1.5)",
    "fn.brightness_contrast(image, brightness=0.8, contrast=1.8)",
    "fn.cat(image, image[:, ::-1], axis=1)",
    "fn.color_space_conversion(image, image_type=types.RGB, output_type=types.GRAY)",
    "fn.color_twist(image, hue=60, saturation=1.5, contrast=1.2)",
    "fn.contrast(image, contrast=2)",
    "fn.crop(image, crop=(120, 160), crop_pos_x=0, crop_pos_y=1)",
    "fn.crop_mirror_normalize(image, crop=(180, 180), mirror=1, mean=128, std=64,"
    ' output_layout="HWC")',
    "fn.erase(image, anchor=(40, 60), shape=(80, 120), axis_names='HW', fill_value=128)",
    "fn.experimental.debayer(mosaic, blue_position=(1, 1))",
    "fn.experimental.equalize(image)",
    "fn.experimental.filter(image, np.float32([[-2, -1, 0], [-1, 1, 1], [0, 1, 2]]))",
    "fn.experimental.remap(image, x + 8 * np.sin(y / 10), y)",
    "fn.experimental.tensor_resize(image, sizes=[108], axes=[0])",
    "fn.fast_resize_crop_mirror(image, resize_shorter=140, crop=(128, 128), mirror=1)",
    "fn.flip(image, horizontal=1)",
    "fn.gaussian_blur(image, sigma=3)",
    "fn.grid_mask(image, tile=48, ratio=0.4, angle=0.3)",
    "fn.hsv(image, hue=120, saturation=0.7, value=1.2)",
    "fn.hue(image, hue=120)",
    "fn.jitter(image, nDegree=6)",
    "fn.jpeg_compression_distortion(image, quality=5)",
    "fn.laplacian(image, window_size=5, dtype=types.FLOAT)",
    "fn.lookup_table(image, keys=range(256), values=range(255, -1, -1), dtype=types.UINT8)",
    "fn.multi_paste(image, in_ids=[0, 0], shapes=np.int32([[216, 288], [50, 180]]),"
    " in_anchors=np.int32([[0, 0], [150, 50]]))",
    "fn.noise.gaussian(image, stddev=30)",
    "fn.noise.salt_and_pepper(image, prob=0.1)",
    "fn.noise.shot(image, factor=12)",
    "fn.normalize(image, axis_names='HW')",
    "fn.pad(image, axis_names='HW', shape=(256, 320), fill_value=128)",
    "fn.paste(image, ratio=1.3, fill_value=128)",
    "fn.random_resized_crop(image, size=160)",
    "fn.resize(image, resize_shorter=120)",
    "fn.resize_crop_mirror(image, resize_shorter=140, crop=(128, 128), mirror=1)",
    "fn.rotate(image, angle=20, fill_value=0, keep_size=True)",
    "fn.saturation(image, saturation=0.3)",
    "fn.slice(image, start=(100, 0), shape=(116, 200), axis_names='HW')",
    "fn.sphere(image)",
    "fn.transpose(image, perm=(1, 0, 2))",
    "fn.warp_affine(image, matrix=[1, 0.3, -30, 0, 1, 0], fill_value=0)",
    "fn.water(image, ampl_x=6, ampl_y=6)",
    *(
        f"fn.{family}.{call}"
        for family in ("decoders", "experimental.decoders")
        for call in (
            "image(file, output_type=types.GRAY)",
            "image_crop(file, crop=(160, 160))",
            "image_random_crop(file, random_area=(0.2, 0.5))",
            "image_slice(file, start=(100, 0), shape=(116, 200), axis_names='HW')",
        )
    ),
]
EXAMPLES = {re.match(r"fn\.([\w.]+)", call)[1]: call.replace("'", '"') for call in _CALLS}


def as_png(pixels):
    """Floats are stretched over the range of a byte."""
    if pixels.dtype != np.uint8:
        pixels = ((pixels - pixels.min()) * (255 / np.ptp(pixels))).astype(np.uint8)
    file = io.BytesIO()
    Image.fromarray(pixels.squeeze()).save(file, "PNG")
    return file.getvalue()


@functools.cache
def landscape():
    """Its lettering shows flips, warps and blurs."""
    painted = _landscapes._paint(np.random.default_rng(SEED), _landscapes._PALETTES["dusk"])
    picture = ImageOps.fit(painted, (WIDTH, HEIGHT))
    font = ImageFont.load_default(LETTERING_SIZE)
    ImageDraw.Draw(picture).text((WIDTH / 2, HEIGHT * 0.8), "Headrace", font=font, anchor="mm")
    return np.asarray(picture)


def inputs():
    """Each name that an example may take, with its data, its layout and how it looks."""
    image = landscape()
    y, x = np.indices((HEIGHT, WIDTH))
    mosaic = image[y, x, y % 2 + x % 2]
    return {
        "image": (image, "HWC", image),
        "mosaic": (mosaic, "HW", mosaic),
        "file": (np.frombuffer(as_png(image), np.uint8), "", image),
    }


def before_and_after(name):
    call = EXAMPLES[name]
    input_name = re.search(r"\((\w+)", call)[1]
    data, layout, before = inputs()[input_name]
    y, x = np.indices((HEIGHT, WIDTH), np.float32)
    with Pipeline(batch_size=1, num_threads=1, seed=SEED) as pipeline:
        node = fn.external_source(lambda: [data], layout=layout)
        names = {"fn": fn, "types": types, "np": np, "x": x, "y": y, input_name: node}
        pipeline.set_outputs(eval(call, names))
    return as_png(before), as_png(pipeline.run()[0].at(0))
