"""Cuts the endless stream of a pipeline into epochs, whatever the framework."""

from __future__ import annotations

import contextlib
import enum
import inspect
from collections.abc import Sequence
from typing import Any, NoReturn, TypeVar

import numpy as np

from .._notices import warn
from ..pipeline import Pipeline
from ..types import PipelineAPIType

__all__ = ["LastBatchPolicy"]

_IteratorT = TypeVar("_IteratorT", bound="_DaliBaseIterator")
_Outputs = list[tuple[Any, ...]]  # the tensor lists of each pipeline
# What a checkpoint keeps of an iterator that counts samples.
_COUNTS = ("_counter", "_size", "_counter_per_gpu", "_shard_sizes_per_gpu", "_shards_id")


class LastBatchPolicy(enum.Enum):
    """What to do with the last batch of an epoch, when the samples do not fill it."""

    FILL = 0  # keep it whole, with the reader's padding or the next epoch's first samples
    DROP = 1  # leave it out
    PARTIAL = 2  # cut it short


def _divide_up(count: int, divisor: int) -> int:
    return -(-count // divisor)


def _common(what: str, values: Sequence[Any]) -> Any:
    if any(value != values[0] for value in values):
        raise ValueError(f"all pipelines must have the same {what}, not {list(values)}")
    return values[0]


def _policy(policy: LastBatchPolicy, fill_last_batch: bool | None) -> LastBatchPolicy:
    if fill_last_batch is not None:
        warn("fill_last_batch is deprecated; use last_batch_policy", DeprecationWarning)
        return LastBatchPolicy.FILL if fill_last_batch else LastBatchPolicy.PARTIAL
    if not isinstance(policy, LastBatchPolicy):
        raise ValueError(f"last_batch_policy must be a LastBatchPolicy, not {policy!r}")
    return policy


def _as_list(pipelines: Pipeline | Sequence[Pipeline]) -> list[Pipeline]:
    if inspect.isroutine(pipelines) or inspect.isclass(pipelines):
        raise TypeError(f"an iterator takes pipelines: call {pipelines.__name__} to get one")
    return [pipelines] if isinstance(pipelines, Pipeline) else list(pipelines)


def _check_size(size: int, reader_name: str | None, padded: bool, pipeline_count: int) -> None:
    if pipeline_count == 0:
        raise ValueError("an iterator needs at least one pipeline")
    if isinstance(size, str):
        raise TypeError(f"size must be a number, not {size!r}; a reader's name goes in reader_name")
    if size == 0:
        raise ValueError("size must not be 0")
    if reader_name and (size > 0 or padded):
        raise ValueError("reader_name takes the place of size and last_batch_padded")


class _DaliBaseIterator:
    """An epoch ends when ``_counter`` reaches ``_size``, or when an external source ends.

    With a reader's name, both count the samples of one pipeline; otherwise, those of all. A reader
    that has ``sampling`` knows its own epochs: ``_epoch`` is then the one that is being given.
    Private names follow DALI's, because the subclasses in its programs use them.
    """

    def __init__(
        self,
        pipelines: Pipeline | Sequence[Pipeline],
        size: int = -1,
        reader_name: str | None = None,
        auto_reset: bool | str | None = False,
        fill_last_batch: bool | None = None,
        last_batch_padded: bool = False,
        last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
        prepare_first_batch: bool = True,
    ) -> None:
        self._pipes = _as_list(pipelines)
        self._num_gpus = len(self._pipes)
        _check_size(size, reader_name, last_batch_padded, self._num_gpus)
        if auto_reset not in (None, False, "no", True, "yes"):
            raise ValueError(f"auto_reset must be a bool, 'yes' or 'no', not {auto_reset!r}")
        self._auto_reset = "yes" if auto_reset in (True, "yes") else "no"
        self.batch_size: int = _common("batch size", [pipe.max_batch_size for pipe in self._pipes])
        self._size = int(size)
        self._reader_name = reader_name
        self._last_batch_policy = _policy(last_batch_policy, fill_last_batch)
        self._last_batch_padded = last_batch_padded
        self._counter = 0
        self._ever_scheduled = False
        self._ever_consumed = False
        self._prepare_first_batch = prepare_first_batch
        self._first_batch: Any = None
        self._first_outputs: _Outputs = []

        for pipe in self._pipes:
            pipe._use_api(PipelineAPIType.ITERATOR)
        self._step: int = self.batch_size * (1 if reader_name else self._num_gpus)
        self._epoch = self._pipes[0]._current_progress().epoch if size < 0 else None
        if self._epoch is not None:
            self._follow_reader()
        elif reader_name:
            self._read_shards(reader_name)
        elif size < 0 and self._num_gpus > 1:
            raise ValueError("several pipelines need a reader_name or a size")
        elif size < 0:
            self._last_batch_policy = LastBatchPolicy.FILL
        self._resume()
        keeps_start = prepare_first_batch and self._can_resume()
        self._initial_checkpoints = self._checkpoints_now() if keeps_start else []
        # A subclass written for DALI's base has no _convert, and takes its own first batch.
        if prepare_first_batch and type(self)._convert is not _DaliBaseIterator._convert:
            self._prepare_first()

    def _convert(self, outputs: tuple[Any, ...], keep: int | None) -> Any:
        """One pipeline's outputs in the framework's form, cut to ``keep`` samples unless None."""
        raise NotImplementedError

    # The length of an epoch

    def _follow_reader(self) -> None:
        if self._last_batch_policy is not LastBatchPolicy.FILL or self._last_batch_padded:
            raise ValueError(
                "a reader that has sampling ends its own epochs: give it last_batch, in place of "
                "last_batch_policy and last_batch_padded"
            )
        if self._reader_name:
            self._pipes[0].reader_meta(self._reader_name)  # refuses a wrong name
        progress = [pipe._current_progress() for pipe in self._pipes]
        steps = _common("steps in an epoch", [each.steps_in_epoch for each in progress])
        steps_left = _common("step", [each.steps_left for each in progress])
        self._size = steps * self._step
        self._counter = (steps - steps_left) * self._step

    def _read_shards(self, reader_name: str) -> None:
        readers = [pipe.reader_meta(reader_name) for pipe in self._pipes]

        def setting(key: str) -> Any:
            return _common(key, [reader[key] for reader in readers])

        self._size_no_pad: int = setting("epoch_size")
        self._shards_num: int = setting("number_of_shards")
        self._last_batch_padded = setting("pad_last_batch")
        self._is_stick_to_shard = setting("stick_to_shard")
        self._shards_id = np.array([reader["shard_id"] for reader in readers])
        starts = np.arange(self._shards_num + 1) * self._size_no_pad // self._shards_num
        self._shard_sizes_per_gpu_initial = np.diff(starts)
        # For every rank, not only ours: the size of its shard, and how much of it is already read.
        self._shard_sizes_per_gpu = np.diff(starts)
        self._counter_per_gpu = np.zeros(self._shards_num, np.int64)

        self._longest_shard = _divide_up(self._size_no_pad, self._shards_num)
        if self._last_batch_policy is LastBatchPolicy.DROP:
            self._size = self._size_no_pad // self._shards_num
        elif self._last_batch_padded:
            self._size = self._longest_shard
        else:
            self._size = self._whole_batches(self._longest_shard)

    def _whole_batches(self, samples: int) -> int:
        return _divide_up(samples, self.batch_size) * self.batch_size

    @property
    def size(self) -> int:
        """The samples in this epoch, or -1 where an external source decides."""
        return self._size

    def __len__(self) -> int:
        """The batches in this epoch, or 0 where an external source decides."""
        if self._last_batch_policy is LastBatchPolicy.DROP:
            return self._size // self._step
        return max(_divide_up(self._size, self._step), 0)

    def _counts_samples(self) -> bool:
        """Otherwise a reader that has ``sampling``, or an external source, ends the epochs."""
        return self._size > 0 and self._epoch is None

    def _counted_out(self) -> bool:
        if self._epoch is not None:
            return self._pipes[0]._current_progress().epoch != self._epoch
        if self._size < 0:
            return False
        if self._last_batch_policy is LastBatchPolicy.DROP:
            return self._counter + self._step > self._size
        return self._counter >= self._size

    def _finished(self) -> bool:
        if self._first_batch is not None or not self._ever_scheduled:
            return False
        return self._counted_out() or any(pipe.empty() for pipe in self._pipes)

    # Batches

    def _take_outputs(self) -> _Outputs:
        """Takes a batch from every pipeline even if one fails. A failed batch is counted here."""
        outputs = []
        step = self._pipes[0]._current_progress().step
        failure: Exception | None = None
        for pipe in self._pipes:
            try:
                outputs.append(pipe._take_outputs())
            except Exception as error:
                failure = failure or error
            pipe._schedule_ahead()
        if failure is None:
            return outputs
        first = self._pipes[0]
        # After an outage, the pipeline stays at its step.
        comes_again = not first._scheduler.is_fed and first._current_progress().step == step
        if not isinstance(failure, StopIteration) and not comes_again:
            self._counter += self._step
        raise failure

    def _check_full(self, outputs: _Outputs) -> None:
        for batches in outputs:
            if len(batches[0]) != self.batch_size:
                self._counter += self._step
                raise RuntimeError(
                    f"an iterator with a size or a reader_name needs batches of {self.batch_size} "
                    f"samples, but got {len(batches[0])}"
                )

    def _samples_in_epoch(self) -> list[int]:
        """For each pipeline: how many of the batch just taken are neither padding nor later."""
        start = self._counter - self._step
        if self._reader_name:
            left = self._shard_sizes_per_gpu_initial[self._shards_id] - start
        else:
            left = self._size - start - np.arange(self._num_gpus) * self.batch_size
        return [int(count) for count in np.clip(left, 0, self.batch_size)]

    def _samples_to_keep(self) -> list[int | None]:
        """Of the batch just taken, for each pipeline that has a part in it. None means all."""
        if self._last_batch_policy is not LastBatchPolicy.PARTIAL:
            return [None] * self._num_gpus
        counts = [count for count in self._samples_in_epoch() if count or self._reader_name]
        return [None if count == self.batch_size else count for count in counts]

    def _get_outputs(self) -> _Outputs:
        """The next batch of each pipeline, which the caller then counts; or the epoch's end."""
        if not self._ever_scheduled:
            self._schedule_runs()
        if self._finished():
            self._end_iteration()
        self._first_outputs = []
        outputs = self._take_outputs()
        if self._counts_samples():
            self._check_full(outputs)
        return outputs

    def _end_iteration(self) -> NoReturn:
        if self._auto_reset == "yes":
            self.reset()
        raise StopIteration

    def _advance_and_check_drop_last(self) -> bool:
        """Counts the batch just taken. It is never one to drop: the epoch ends before those."""
        self._counter += self._step
        return False

    def _remove_padded(self) -> tuple[Any, Any]:
        """For each pipeline: whether to cut the batch just counted, and to how many samples."""
        left = np.array([self.batch_size if n is None else n for n in self._samples_to_keep()])
        return left < self.batch_size, left

    def _schedule_runs(self, release_outputs: bool = True) -> None:
        self._ever_scheduled = True
        for pipe in self._pipes:
            pipe._schedule_ahead()
            pipe._engine.prefetch()

    def _report_no_data_in_pipeline(self) -> NoReturn:
        raise RuntimeError(
            "the first epoch has no batch: the source is empty, or LastBatchPolicy.DROP leaves "
            "out a shard that is smaller than a batch"
        )

    def _advance(self) -> _Outputs:
        outputs = self._get_outputs()
        self._advance_and_check_drop_last()
        return outputs

    def _prepare_first(self) -> None:
        self._schedule_runs()
        if self._finished() and self._counter > 0:  # resumed at the end of an epoch
            return
        if self._finished():
            self._report_no_data_in_pipeline()
        self._first_outputs = self._advance()
        self._first_batch = list(map(self._convert, self._first_outputs, self._samples_to_keep()))

    def __next__(self) -> list[Any]:
        self._ever_consumed = True
        if self._first_batch is None:
            outputs = self._advance()
            return list(map(self._convert, outputs, self._samples_to_keep()))
        # Converting declares the consumer's stream, which may have changed since the constructor.
        for first in self._first_outputs:
            self._convert(first, None)
        batch: list[Any] = self._first_batch
        self._first_batch, self._first_outputs = None, []
        return batch

    def next(self) -> list[Any]:
        """The same as ``next(iterator)``."""
        return self.__next__()

    def __iter__(self: _IteratorT) -> _IteratorT:
        if self._finished():
            self.reset()
        return self

    # Resuming

    def checkpoints(self) -> list[bytes]:
        """A checkpoint for each pipeline. An iterator over new ones goes on with the next batch."""
        if self._first_batch is not None and self._initial_checkpoints:
            return list(self._initial_checkpoints)  # that batch was fetched, but not given
        return self._checkpoints_now()

    def _can_resume(self) -> bool:
        return not any(pipe._scheduler.why_not_resumable() for pipe in self._pipes)

    def _checkpoints_now(self) -> list[bytes]:
        state: dict[str, Any] = {"epoch": self._epoch}
        if self._epoch is None:
            kept = (name for name in _COUNTS if hasattr(self, name))
            state = {name: np.asarray(getattr(self, name)).tolist() for name in kept}
        return [pipe._get_checkpoint(state) for pipe in self._pipes]

    def _resume(self) -> None:
        states = [pipe._restored_notes and pipe._restored_notes.iterator for pipe in self._pipes]
        if any(state != states[0] for state in states):
            raise ValueError("the pipelines must all resume from one call of checkpoints()")
        state = states[0]
        if state is None:
            if self._counts_samples() and self._pipes[0]._current_progress().step > 0:
                warn("the checkpoint is not an iterator's, so this epoch is counted from here")
            return
        if self._epoch is None:
            self._restore_counts(state)
        elif state.get("epoch", self._epoch) != self._epoch:
            self._epoch, self._counter = state["epoch"], self._size
        self._schedule_runs()

    def _restore_counts(self, state: dict[str, Any]) -> None:
        if state.keys() != {name for name in _COUNTS if hasattr(self, name)}:
            raise ValueError("the checkpoint is from an iterator with another size or reader_name")
        for name, value in state.items():
            setattr(self, name, np.array(value) if isinstance(value, list) else value)

    # The next epoch

    def _discard_rest(self) -> None:
        """Takes what DROP leaves out, so that the next epoch starts behind it."""
        padded_shard = self._reader_name and self._last_batch_padded
        end = self._longest_shard if padded_shard else self._size
        while self._counter < end and not any(pipe.empty() for pipe in self._pipes):
            with contextlib.suppress(RuntimeError):  # nobody asked for this batch
                self._take_outputs()
                self._counter += self._step

    def _carry_into_next_shard(self) -> None:
        """Without padding, the last batch has already read the start of the next shard."""
        read = self._counter - self._counter_per_gpu.min()
        self._counter_per_gpu += read - self._shard_sizes_per_gpu
        self._rotate_shard_sizes()
        if (self._counter_per_gpu >= self._shard_sizes_per_gpu).all():
            self._counter_per_gpu[:] = 0
            self._rotate_shard_sizes()
        unread = self._shard_sizes_per_gpu - self._counter_per_gpu
        self._size = self._whole_batches(int(unread.max()))
        self._counter = int(self._counter_per_gpu.min())

    def _rotate_shard_sizes(self) -> None:
        if not self._is_stick_to_shard:
            self._shard_sizes_per_gpu = np.roll(self._shard_sizes_per_gpu, -1)

    def reset(self) -> None:
        """Starts the next epoch. Before the end of this one, it only warns."""
        if not self._finished():
            if self._size > 0 and self._counter >= self._step:
                warn("an iterator cannot be reset in the middle of an epoch, and will go on")
            return
        if self._epoch is None:
            self._count_next_epoch()
        else:
            self._epoch, self._counter = self._pipes[0]._current_progress().epoch, 0
        for pipe in self._pipes:
            pipe.reset()
        self._schedule_runs()

    def _count_next_epoch(self) -> None:
        if self._last_batch_policy is LastBatchPolicy.DROP:
            self._discard_rest()
        runs_on = self._last_batch_policy is LastBatchPolicy.FILL and not self._last_batch_padded
        if runs_on and self._reader_name and self._counted_out():
            self._carry_into_next_shard()
        elif runs_on and self._counted_out():
            self._counter %= self._size
        else:
            self._counter = 0
        if self._reader_name and not self._is_stick_to_shard:
            self._shards_id = (self._shards_id + 1) % self._shards_num
