"""Batches of samples that are alike: in length, in a key, or in aspect ratio."""

from __future__ import annotations

import numbers
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import fn, types
from .._graph import add_node
from .._records.reading import numbered
from .._schema import OPERATORS
from ._batches import in_form
from ._presets import decode_image
from ._sources import Fields
from ._survey import Survey

_OUTPUTS = ("original_size", "crop_offset", "flip")
_MIDDLE_LEVEL = 127.5


def _length(value: Any) -> float:
    if not isinstance(value, (Sized, numbers.Real)) and value is not None:
        raise TypeError(f"a bucket's length must be a number, text or a list, not {value!r}")
    length = len(value) if isinstance(value, Sized) else float(value or 0)
    return 0 if np.isnan(length) else length


def _hashable(key: Any) -> str:
    return repr(key.tolist() if isinstance(key, np.ndarray) else key)


@dataclass(frozen=True)
class Buckets:
    """Fills each batch with samples of a similar length, or of the same key.

    Parameters
    ----------
    by : a field's name or place, a function, or a list
        The function takes a sample as a hook sees it, and the list has a value for each sample. A
        field or a function costs one pass over the data. By default, the reader's own lengths.
    boundaries : list of numbers
        The rising lengths at which buckets end, each included. Text and lists count by ``len``.
    budget : number
        Makes a bucket's batches smaller, until their size times its greatest length fits.

    With neither of the last two, the values are keys of any kind, and each has its own bucket.
    """

    by: Any = None
    boundaries: Sequence[float] | None = None
    budget: float | None = None

    def _values(self, survey: Survey) -> Any:
        if callable(self.by):
            return survey.values(None, lambda sample: self.by(in_form(sample)))
        if isinstance(self.by, (str, int)):
            return survey.values([self.by], lambda sample: sample[self.by])
        return self.by

    def _reader_arguments(self, survey: Survey) -> dict[str, Any]:
        arguments = {"bucket_boundaries": self.boundaries, "batch_budget": self.budget}
        are_keys = self.boundaries is None and self.budget is None
        if self.by is None and are_keys:
            raise ValueError("Buckets needs by, boundaries or a budget")
        if self.by is None:
            return arguments
        values = self._values(survey)
        by = numbered(map(_hashable, values)) if are_keys else list(map(_length, values))
        return {**arguments, "bucket_by": np.array(by, np.float32)}


@dataclass(frozen=True)
class AspectBuckets:
    """Fills each batch with images of a similar shape, resized to cover one size and cut to it.

    A ``transform`` takes those crops. Without one, they become CHW, from -1 to 1.

    Parameters
    ----------
    resolution, step, max_ratio
        The sizes are the largest with at most ``resolution`` squared pixels, sides that ``step``
        divides, and one side at most ``max_ratio`` times the other.
    sizes : list of (height, width)
        In place of those. An image goes to the one with the nearest ratio.
    image_sizes : two fields' names, or an array
        Where each image's height and width are found. By default, in one pass over the headers.
    random_crop, random_flip : bool
        By default, the crop is in the centre and nothing is mirrored.
    outputs : list of "original_size", "crop_offset" and "flip"
        Further fields: (height, width); (top, left) in the resized and mirrored image; a bool.
    interp_type, background, dtype
        As for ``fn.resize``, which gives Pillow's pixels; ``fn.decoders.image``; and the batch.
    """

    resolution: int = 1024
    step: int = 64
    max_ratio: float = 2
    sizes: Sequence[tuple[int, int]] | None = None
    image_sizes: Any = None
    random_crop: bool = False
    random_flip: bool = False
    outputs: Sequence[str] = ()
    interp_type: Any = types.INTERP_LINEAR
    background: Sequence[int] | None = None
    dtype: Any = types.FLOAT

    def __post_init__(self) -> None:
        if not set(self.outputs) <= set(_OUTPUTS):
            raise ValueError(f"outputs must be a list of some of {_OUTPUTS}, not {self.outputs!r}")
        if self.sizes is None and not (0 < self.step <= self.resolution and self.max_ratio >= 1):
            raise ValueError("step must be from 1 to the resolution, and max_ratio at least 1")
        sizes = self._sizes()
        if sizes.shape[1:] != (2,) or sizes.dtype.kind not in "iu" or sizes.min() < 1:
            raise ValueError(f"sizes must be a list of (height, width) in pixels, not {self.sizes}")

    def _sizes(self) -> Any:
        if self.sizes is not None:
            return np.array(self.sizes)
        side = self.resolution // self.step
        pairs = {(side, side)}
        for shorter in range(1, side + 1):
            longer = self.resolution**2 // self.step**2 // shorter
            if longer <= self.max_ratio * shorter:
                pairs |= {(shorter, longer), (longer, shorter)}
        return self.step * np.array(sorted(pairs))

    def _image_sizes(self, survey: Survey) -> Any:
        given = self.image_sizes
        if given is None:
            return survey.image_sizes()
        if len(given) == 2 and all(isinstance(key, (str, int)) for key in given):
            pairs = survey.values(given, lambda sample: list(sample.values()))
            given = [pair or (0, 0) for pair in pairs]
        if np.shape(given)[1:] != (2,):
            raise ValueError("image_sizes needs two fields, or a (height, width) for each sample")
        return given

    def _reader_arguments(self, survey: Survey) -> dict[str, Any]:
        def slants(sizes: Any) -> Any:
            heights, widths = np.fmax(np.asarray(sizes, float), 1).T  # unknown counts as square
            return np.log(widths / heights)

        known, firsts = np.unique(slants(self._sizes()), return_index=True)
        nearest = np.searchsorted((known[1:] + known[:-1]) / 2, slants(self._image_sizes(survey)))
        return {
            "bucket_by": firsts[nearest].astype(np.float32),
            "bucket_boundaries": list(range(len(self._sizes()))),
        }

    def _fit(self, fields: Fields, key: Any, normalises: bool) -> Fields:
        images = decode_image(fields[key], background=self.background)
        choices = {"random_crop": self.random_crop, "random_flip": self.random_flip}
        size, crop, y, x, *reports = add_node(
            OPERATORS["_fit_bucket"],
            [images],
            "cpu",
            None,
            {"sizes": self._sizes().ravel(), **choices},
        )
        reported = dict(zip(_OUTPUTS, reports))
        images = fn.resize(images, size=size, interp_type=self.interp_type, match="pillow12")
        form: dict[str, Any] = {"dtype": types.UINT8, "output_layout": "HWC"}
        if normalises:
            form = {"dtype": self.dtype, "mean": _MIDDLE_LEVEL, "std": _MIDDLE_LEVEL}
        images = fn.crop_mirror_normalize(
            images, crop=crop, crop_pos_y=y, crop_pos_x=x, mirror=reported["flip"], **form
        )
        fitted = {**fields, key: images}
        for name in self.outputs:
            fitted[len(fitted) if 0 in fields else name] = reported[name]
        return fitted
