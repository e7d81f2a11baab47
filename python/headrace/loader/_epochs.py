"""Which epoch a loop over a loader gives. The order within it is the sampler's."""

from __future__ import annotations

import base64
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from .._bad_samples import BadSample
from ..pipeline import Pipeline

_STATE_VERSION = 1


def checked_state(state: Mapping[str, Any]) -> Mapping[str, Any]:
    """The version comes first, since a later state may have other keys."""
    version = state.get("version") if isinstance(state, Mapping) else None
    if isinstance(version, numbers.Integral) and int(version) > _STATE_VERSION:
        raise ValueError(
            f"the state is from a later Headrace: it has version {version}, "
            f"and this release reads {_STATE_VERSION}"
        )
    if version != _STATE_VERSION or not {"epoch", "checkpoint"} <= state.keys():
        raise ValueError("load_state_dict takes what a loader's state_dict() gave")
    return state


class Start(NamedTuple):
    """Where a loop begins: at a state's place, or else at the start of the epoch."""

    epoch: int
    state: Mapping[str, Any] | None = None
    strict: bool = True


class Epochs:
    """A loader's running pipeline. An ``idle`` one gives no batches: its rank has no samples."""

    def __init__(
        self, pipeline: Pipeline, collate: Callable[[Sequence[Any]], Any], idle: bool
    ) -> None:
        self._pipeline = pipeline
        self._collate = collate
        self._idle = idle
        self._is_begun = False  # so the next loop starts the next epoch
        self._turn = object()  # only the loop that holds it may go on
        self._start = Start(0)
        self.epoch = 0

    @property
    def pipeline(self) -> Pipeline:
        return self._pipeline

    def __len__(self) -> int:
        return 0 if self._idle else self._pipeline.progress().steps_in_epoch or 0

    def bad_samples(self) -> list[BadSample]:
        return self._pipeline.bad_samples()

    def _stand_at(self, start: Start) -> None:
        """A loop that has given nothing follows: Lightning chooses the epoch after ``iter``."""
        if self._is_begun:
            self._turn = object()
        self.epoch, self._start, self._is_begun = start.epoch, start, False

    def go_to(self, epoch: int) -> None:
        """Keeps what is prefetched where it can, and a place in the epoch that was just loaded."""
        if epoch == self.epoch and not self._is_begun:
            return
        if not epoch == self.epoch + 1 == self._pipeline.progress().epoch:
            self._pipeline.seek_epoch(epoch)
        self._stand_at(Start(epoch))

    def begin_loop(self) -> object:
        self.go_to(self.epoch + self._is_begun)
        self._turn = object()
        return self._turn

    def take(self, turn: object) -> Any:
        if turn is not self._turn:
            raise RuntimeError(
                "this loop cannot go on: a newer loop, set_epoch or load_state_dict has moved its "
                "loader. Loops that run side by side need a loader each"
            )
        if self._idle or self._pipeline.progress().epoch != self.epoch:
            self.go_to(self.epoch + 1)
            raise StopIteration
        self._is_begun = True
        return self._collate(self._pipeline.run())

    def save(self) -> dict[str, Any]:
        checkpoint = base64.b64encode(self._pipeline.checkpoint()).decode()
        return {"version": _STATE_VERSION, "epoch": self.epoch, "checkpoint": checkpoint}

    def load(self, state: Mapping[str, Any], strict: bool) -> None:
        self._pipeline.restore(base64.b64decode(state["checkpoint"]), strict)
        self._stand_at(Start(int(state["epoch"]), dict(state), strict))

    def here(self) -> Start:
        return Start(self.epoch, self.save())

    def next_start(self) -> Start:
        """Of the next loop. It does not ask the pipeline, which a forked process could not."""
        return Start(self.epoch + 1) if self._is_begun else self._start

    def start_at(self, start: Start) -> None:
        if start.state is None:
            self.go_to(start.epoch)
        else:
            self.load(start.state, start.strict)


class Loop:
    """One pass over an epoch. Unlike a generator, it goes on after a batch that has failed."""

    def __init__(self, epochs: Epochs) -> None:
        self._epochs: Epochs | None = epochs
        self._turn = epochs.begin_loop()

    def __iter__(self) -> Loop:
        return self

    def __next__(self) -> Any:
        if self._epochs is None:
            raise StopIteration
        try:
            return self._epochs.take(self._turn)
        except StopIteration:
            self._epochs = None
            raise
