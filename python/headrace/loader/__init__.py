"""``Loader``, and what it takes. See docs/loader.md and docs/recipes.md."""

from ._buckets import AspectBuckets, Buckets
from ._loader import Loader
from ._mixture import Mixture
from ._patches import Patches
from ._presets import EvalPreset, TrainPreset, decode_image
from ._sources import Manifest, Parquet, Records, SideFiles, WebDataset
from ._survey import read_image_sizes

__all__ = [
    "AspectBuckets",
    "Buckets",
    "EvalPreset",
    "Loader",
    "Manifest",
    "Mixture",
    "Parquet",
    "Patches",
    "Records",
    "SideFiles",
    "TrainPreset",
    "WebDataset",
    "decode_image",
    "read_image_sizes",
]
