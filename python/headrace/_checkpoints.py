"""What Python adds to the library's checkpoints."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from . import _native

_NOTES_VERSION = 1


class Progress(NamedTuple):
    """Where a pipeline stands. All but ``step`` are None unless a reader was given ``sampling``."""

    step: int  # the batches before the next one, failed ones too
    epoch: int | None  # of the next batch
    steps_in_epoch: int | None  # on this rank
    steps_left: int | None  # in that epoch


class Notes(NamedTuple):
    """They travel as JSON, so that a checkpoint from elsewhere can run no code."""

    sources: tuple[int, int] | None = None  # the iteration and the epoch that callbacks get next
    iterator: Any = None

    def encode(self) -> bytes:
        given = {name: value for name, value in self._asdict().items() if value is not None}
        return json.dumps({"version": _NOTES_VERSION, **given}).encode() if given else b""

    @classmethod
    def of(cls, checkpoint: bytes) -> Notes:
        """A checkpoint that a C program made has none of ours."""
        try:
            stored = json.loads(_native.checkpoint_notes(checkpoint))
            version = int(stored["version"])
        except (ValueError, KeyError, TypeError):
            return cls()
        if version > _NOTES_VERSION:
            raise RuntimeError(
                f"the checkpoint is from a later Headrace: its notes have version {version}, "
                f"and this release reads {_NOTES_VERSION}"
            )
        sources = stored.get("sources")
        return cls(sources and (int(sources[0]), int(sources[1])), stored.get("iterator"))


def as_bytes(checkpoint: Any) -> bytes:
    try:
        return bytes(memoryview(checkpoint))
    except TypeError:
        raise TypeError(
            f"a checkpoint is the bytes that checkpoint() gave, or that its file holds, "
            f"not {type(checkpoint).__name__}"
        ) from None
