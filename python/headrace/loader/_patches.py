"""Images and clips at their own resolution, as the packed patches of a vision-language model."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .. import fn, types
from .. import math as node_math
from .._graph import add_node, call_operator, decoder_device
from .._records.fields import FilesNode, PackedNode, marked
from .._schema import OPERATORS
from ..data_node import DataNode
from ._presets import decode_image

_CLIP_MEAN = (0.48145466, 0.4578275, 0.40821073)
_CLIP_STD = (0.26862954, 0.26130258, 0.27577711)
_MOST_FILES = 64  # the inputs that one node may have
_CHANNELS = 3


@dataclass(frozen=True)
class Patches:
    """Resizes to whole patches within a budget of pixels, normalises, and packs the patches.

    The defaults, and the values, are those of transformers' Qwen2-VL processor on Pillow.

    Parameters
    ----------
    patch_size, temporal_patch_size, merge_size : int
        A patch's side and frames, and the side of the square of patches that makes a token.
    min_pixels, max_pixels : int
        For each image, or frame.
    mean, std : three floats
        For values from 0 to 1.
    dtype : FLOAT, FLOAT16 or BFLOAT16
    background : (red, green, blue)
        What transparent pixels are blended onto. By default, transparency is dropped.
    max_files : int
        At most 64. A list of more files than this is a bad sample.
    """

    patch_size: int = 14
    temporal_patch_size: int = 2
    merge_size: int = 2
    min_pixels: int = 56 * 56
    max_pixels: int = 28 * 28 * 1280
    mean: Sequence[float] = _CLIP_MEAN
    std: Sequence[float] = _CLIP_STD
    dtype: Any = types.FLOAT
    background: Sequence[int] | None = None
    max_files: int = 8

    def __post_init__(self) -> None:
        if not 1 <= self.max_files <= _MOST_FILES:
            raise ValueError(f"max_files must be from 1 to {_MOST_FILES}, not {self.max_files}")
        if not 1 <= self.min_pixels <= self.max_pixels:
            raise ValueError("min_pixels must be from 1 to max_pixels")

    def of_images(self, files: DataNode) -> tuple[DataNode, DataNode]:
        """For ``process``: the patches of a file or a list of files, and their grids.

        In a batch, the first has a row for each patch of all samples, and the second a row of
        (time, height, width) in patches for each file.
        """
        return self._pack(files, lambda file: decode_image(file, background=self.background), "HWC")

    def of_clips(
        self,
        files: DataNode,
        *,
        frame_rate: float = 2,
        max_frames: int = 32,
        frames: Callable[[DataNode, DataNode], DataNode] | None = None,
    ) -> tuple[DataNode, DataNode]:
        """As ``of_images``, for videos. The rate is lowered where ``max_frames`` would be passed.

        ``frames`` chooses them instead: it takes the nodes of ``fn.peek_video``, a video's count of
        frames and its rate, and gives a node with their numbers.
        """

        def decode(file: DataNode) -> Any:
            count, rate = fn.peek_video(file)
            if frames is not None:
                chosen: dict[str, Any] = {"frames": frames(count, rate)}
            else:
                spanning = node_math.min(frame_rate, max_frames * rate / count)
                chosen = {"frame_rate": spanning, "sequence_length": max_frames}
            return fn.decoders.video(file, device=decoder_device(), pad_mode="none", **chosen)

        return self._pack(files, decode, "FHWC")

    def tokens(self, height: int, width: int) -> int:
        """For a hook or a bucket: how many tokens an image of that size becomes."""
        step = self.patch_size * self.merge_size
        sides, pixels = (height, width), height * width
        nearest = math.prod(round(side / step) for side in sides)
        if pixels and nearest * step**2 > self.max_pixels:
            excess = math.sqrt(pixels / self.max_pixels)
            return math.prod(max(1, math.floor(side / excess / step)) for side in sides)
        if pixels and nearest * step**2 < self.min_pixels:
            lack = math.sqrt(self.min_pixels / pixels)
            return math.prod(math.ceil(side * lack / step) for side in sides)
        return nearest

    def _resize(self, pixels: DataNode) -> DataNode:
        size = call_operator(
            "_fit_budget",
            pixels,
            device="cpu",
            multiple=self.patch_size * self.merge_size,
            min_pixels=self.min_pixels,
            max_pixels=self.max_pixels,
        )
        resized: DataNode = fn.resize(
            pixels, size=size, interp_type=types.INTERP_CUBIC, match="pillow12"
        )
        return resized

    def _resize_each(
        self, files: DataNode, decode: Callable[[DataNode], DataNode], layout: str
    ) -> list[DataNode]:
        """Each place in a list has its own branch, which is empty for the samples that lack it."""
        no_pixels = [0] * (len(layout) - 1) + [_CHANNELS]
        places = []
        for place in range(self.max_files):
            which = {"place": place, "max_files": self.max_files}
            found = add_node(OPERATORS["records.unbundle"], [files], None, None, which)
            file, no_file = add_node(OPERATORS["_conditional.split"], found, None, None, {})
            # A view of the file would have all files uploaded, and a constant would add a stage.
            empty = fn.reshape(fn.copy(no_file), shape=no_pixels, layout=layout)
            places.append(call_operator("_conditional.merge", self._resize(decode(file)), empty))
        return places

    def _pack(
        self, files: DataNode, decode: Callable[[DataNode], DataNode], layout: str
    ) -> tuple[DataNode, DataNode]:
        if isinstance(files, FilesNode):
            pixels = self._resize_each(files, decode, layout)
        else:
            pixels = [self._resize(decode(files))]
        form: dict[str, Any] = {
            "patch_size": self.patch_size,
            "merge_size": self.merge_size,
            "temporal_patch_size": self.temporal_patch_size,
        }
        patches = call_operator(
            "_patches",
            *pixels,
            mean=self.mean,
            std=self.std,
            dtype=self.dtype,
            end_to_end=pixels[0].device == "cpu",
            **form,
        )
        grids = call_operator("_patch_grids", *pixels, device="cpu", **form)
        return marked(patches, PackedNode), marked(grids, PackedNode)
