"""``Loader``, and the sources and presets that it takes. See docs/loader.md."""

from ._loader import Loader
from ._presets import EvalPreset, TrainPreset, decode_image
from ._sources import Mixture, Parquet, Records, WebDataset

__all__ = [
    "EvalPreset",
    "Loader",
    "Mixture",
    "Parquet",
    "Records",
    "TrainPreset",
    "WebDataset",
    "decode_image",
]
