"""Makes CLIP's batches from tar shards, as img2dataset writes them: a .jpg, .txt and .json each.

python captions.py "shards/{00000..00127}.tar"
"""

import argparse

from headrace import Loader
from headrace.loader import TrainPreset, WebDataset

MEMBERS = {"image": "jpg;png;webp", "caption": "txt", "similarity": "json:similarity"}
CROPS = TrainPreset(
    mean=(0.48145466, 0.4578275, 0.40821073),
    std=(0.26862954, 0.26130258, 0.27577711),
    scale=(0.9, 1),
)
CONTEXT = 77
LEAST_SIMILARITY = 0.28
LEAST_SIDE = 64


def tokenise(text):
    """A token for each byte. A model's own tokeniser goes here."""
    tokens = list(text.encode()[:CONTEXT])
    return tokens + [0] * (CONTEXT - len(tokens))


def prepare(sample, rng):
    """Runs before the image is decoded, and sees only its size. None asks for another sample."""
    if sample["similarity"] < LEAST_SIMILARITY or min(sample["image"]) < LEAST_SIDE:
        return None
    return {"tokens": tokenise(rng.choice(sample["caption"].split("\n")))}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shards", help="a pattern or a folder")
    parser.add_argument("--batch-size", type=int, default=256)
    options = parser.parse_args()

    shards = WebDataset(options.shards, MEMBERS)
    loader = Loader(shards, options.batch_size, preset=CROPS, hook=prepare, on_error="replace")
    for batch in loader:
        images, tokens = batch["image"], batch["tokens"]
        print(f"images {tuple(images.shape)}, tokens {tuple(tokens.shape)}: {batch['caption'][0]}")


if __name__ == "__main__":
    main()
