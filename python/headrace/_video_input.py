"""``fn.experimental.inputs.video``: each video that is fed becomes a series of batches."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import types
from ._external_source import external_source
from ._graph import call_operator
from ._notices import located
from .data_node import DataNode

_PAD_MODES = {"partial": "none", "pad": "constant"}


def _only_video(data: Any, copies: bool) -> np.ndarray[Any, Any]:
    if len(data) != 1:
        raise ValueError(f"inputs.video takes a batch of one video, not of {len(data)}")
    is_bytes = isinstance(data[0], (bytes, bytearray, memoryview))
    video = np.frombuffer(data[0], np.uint8) if is_bytes else np.asarray(data[0])
    return video.copy() if copies else video


def _count_frames(video: np.ndarray[Any, Any]) -> int:
    from .pipeline import Pipeline  # which imports the operators

    pipeline = Pipeline(batch_size=1, num_threads=1, device_id=None, prefetch_queue_depth=1)
    with pipeline:
        pipeline.set_outputs(
            call_operator("_video_length", external_source(name="video", no_copy=True))
        )
    return int(pipeline.run(video=[video])[0].at(0))


def _split(
    data: Any,
    batch_size: int,
    *,
    names: list[str],
    sequence_length: int,
    copies: bool,
    numbers: Iterator[int],
) -> Iterator[tuple[str, Any]]:
    """All sequences borrow the one copy of the video."""
    video = _only_video(data, copies)
    starts = np.arange(0, _count_frames(video), sequence_length)
    number = next(numbers)
    for first in range(0, len(starts), batch_size):
        batch = starts[first : first + batch_size]
        yield from zip(names, ([video] * len(batch), batch, np.full_like(batch, number)))


@located()
def video(
    *,
    sequence_length: int,
    last_sequence_policy: str = "partial",
    name: str | None = None,
    device: str | None = "cpu",
    blocking: bool = False,
    no_copy: bool = False,
    affine: bool | None = None,
    bytes_per_sample_hint: Any = None,
    preserve: bool = False,
) -> DataNode:
    """Decodes videos that ``Pipeline.feed_input`` gives, from start to end, a batch at a time.

    Each call of ``feed_input`` gives a batch of one sample: a file's bytes. Runs then give its
    frames in sequences, as uint8 RGB with the layout FHWC. A video's last batch may be short.

    Parameters
    ----------
    sequence_length : int
        The frames in a sequence.
    last_sequence_policy : 'partial' or 'pad'
        Whether a video's last sequence is short, or completed with frames of zeros.
    name : str
        Identifies the node for ``feed_input``.
    device : 'cpu' or 'mixed'
        Where the frames are.
    blocking : bool
        A run that lacks data waits for another thread's ``feed_input``, and does not raise.
    no_copy : bool
        The bytes are read in place. They must stay as they are until the last batch is given.

    Accepted for DALI's sake, with no effect: affine, bytes_per_sample_hint.
    """
    if last_sequence_policy not in _PAD_MODES:
        raise ValueError(
            f"inputs.video: last_sequence_policy must be 'partial' or 'pad', "
            f"not {last_sequence_policy!r}"
        )
    if sequence_length < 1:
        raise ValueError(f"inputs.video: sequence_length must be positive, not {sequence_length}")
    encoded = external_source(name=name, dtype=types.UINT8, ndim=1, no_copy=True, blocking=blocking)
    starts, numbers = (
        external_source(name=f"{encoded.name}.{part}", dtype=types.INT64, blocking=blocking)
        for part in ("start", "number")
    )
    split = functools.partial(
        _split,
        names=[encoded.name, starts.name, numbers.name],
        sequence_length=sequence_length,
        copies=not no_copy,
        numbers=itertools.count(),
    )
    assert encoded._node.feed
    encoded._node.feed = dataclasses.replace(encoded._node.feed, split=split)
    return call_operator(
        "_video_sequence",
        encoded,
        device=device,
        start_frame=starts,
        video_number=numbers,
        sequence_length=sequence_length,
        pad_mode=_PAD_MODES[last_sequence_policy],
        preserve=preserve,
    )


class Video:
    """``fn.experimental.inputs.video`` as a class. The constructor or a call takes arguments."""

    def __init__(self, **arguments: Any) -> None:
        self._arguments = arguments

    def __call__(self, **arguments: Any) -> DataNode:
        return video(**{**self._arguments, **arguments})
