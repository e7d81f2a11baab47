"""Makes Qwen2-VL's batches from JSON Lines, such as {"images": ["a.jpg"], "text": "<image>Hi"}.

python vision_language.py train.jsonl
"""

import argparse

from headrace import Loader, types
from headrace.loader import Manifest, Patches

IMAGE_TOKEN = 151655
MOST_TOKENS = 4096
PATCHES = Patches(max_pixels=28 * 28 * 576, background=(255, 255, 255), dtype=types.BFLOAT16)


def tokenise(sample, rng):
    """Leaves room for each image's tokens, which its header tells. A long sample is left out."""
    first, *others = sample["text"].split("<image>")
    if len(others) != len(sample["images"]):
        raise ValueError("its text must have an <image> for each image")
    tokens = list(first.encode())  # a model's own tokeniser goes here
    for size, text in zip(sample["images"], others):
        tokens += [IMAGE_TOKEN] * PATCHES.tokens(*size) + list(text.encode())
    return {"input_ids": tokens} if len(tokens) <= MOST_TOKENS else None


def pack(sample):
    pixel_values, grids = PATCHES.of_images(sample["images"])
    return {"pixel_values": pixel_values, "image_grid_thw": grids}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifest", help="whose samples have any number of images, or none")
    parser.add_argument("--batch-size", type=int, default=16)
    options = parser.parse_args()

    source = Manifest(options.manifest, columns=["images", "text"], files=["images"])
    loader = Loader(source, options.batch_size, hook=tokenise, process=pack, ragged=["input_ids"])
    for batch in loader:
        places = sum(int((tokens == IMAGE_TOKEN).sum()) for tokens in batch["input_ids"])
        print(
            f"{len(batch['image_grid_thw'])} images, {len(batch['pixel_values'])} patches, "
            f"{places} image tokens"
        )


if __name__ == "__main__":
    main()
