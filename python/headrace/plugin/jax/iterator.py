"""The iterator for JAX, and the decorator that makes one from a graph's function."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
from jax.sharding import Sharding

from ... import _native
from ..._notices import warn
from ...pipeline import Pipeline, pipeline_def
from .._outputs import check_output_map, dense
from ..base_iterator import LastBatchPolicy, _as_list, _DaliBaseIterator
from ._handover import Handover
from ._sharding import BatchShards, stack

__all__ = ["DALIGenericIterator", "LastBatchPolicy", "data_iterator"]


class DALIGenericIterator(_DaliBaseIterator):
    """Gives one dict of JAX arrays for each step, epoch by epoch.

    An array stays valid for as long as it is held. The batches of several pipelines are joined by
    ``sharding``; or else stacked along a new first axis, as ``jax.pmap`` takes them.

    Parameters
    ----------
    pipelines : Pipeline or list of Pipeline
    output_map : list of str
        The key of each output. An output's samples must have one shape.
    size, reader_name, auto_reset, last_batch_padded, last_batch_policy, prepare_first_batch
        As for PyTorch's iterator. PARTIAL needs one pipeline and no sharding.
    sharding : jax.sharding.Sharding
        Of the whole batch. There is a pipeline for each shard of its first axis that this process
        has, in the order of the devices.
    devices : list of jax.Device
        Where each pipeline's part of a stacked batch goes. By default, it stays where it is.
    """

    def __init__(
        self,
        pipelines: Pipeline | Sequence[Pipeline],
        output_map: Sequence[str],
        size: int = -1,
        reader_name: str | None = None,
        auto_reset: bool | str | None = False,
        last_batch_padded: bool = False,
        last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
        prepare_first_batch: bool = True,
        sharding: Sharding | None = None,
        *,
        devices: Sequence[Any] | None = None,
    ) -> None:
        pipelines = _as_list(pipelines)
        _check_one_placement(sharding, devices)
        check_output_map(output_map, pipelines)
        self.output_map = output_map
        self._shards = None if sharding is None else BatchShards(sharding)
        self._devices = devices
        places = len(self._shards.local if self._shards else devices or pipelines)
        if places != len(pipelines):
            raise ValueError(f"there are {len(pipelines)} pipeline(s) for {places} local shard(s)")
        if last_batch_policy is LastBatchPolicy.PARTIAL and (self._shards or places > 1):
            raise ValueError("the shards of an array are equally long, so PARTIAL cannot cut them")
        self._handover = Handover(places)
        super().__init__(
            pipelines,
            size,
            reader_name,
            auto_reset,
            None,
            last_batch_padded,
            last_batch_policy,
            prepare_first_batch,
        )

    def _convert(self, outputs: tuple[Any, ...], keep: int | None) -> list[jax.Array]:
        named = zip(self.output_map, outputs)
        return self._handover.arrays([dense(name, batch, keep) for name, batch in named])

    def _join(self, name: str, batches: Sequence[jax.Array]) -> jax.Array:
        if len(shapes := {batch.shape for batch in batches}) > 1:
            raise RuntimeError(f"the pipelines give {name!r} different shapes: {sorted(shapes)}")
        if self._shards:
            return self._shards.join(batches)
        return batches[0] if len(batches) == 1 else stack(batches, self._devices)

    def __next__(self) -> dict[str, jax.Array]:  # type: ignore[override]
        by_output = zip(*super().__next__())
        return {name: self._join(name, each) for name, each in zip(self.output_map, by_output)}


def _check_one_placement(sharding: Sharding | None, devices: Sequence[Any] | None) -> None:
    if sharding is not None and devices is not None:
        raise ValueError("give sharding or devices, not both")


def _shard_settings(
    sharding: Sharding | None, devices: Sequence[Any] | None, batch_size: int | None
) -> list[dict[str, Any]]:
    """The keywords that are each pipeline's own."""
    if sharding is not None:
        shards = BatchShards(sharding)
        count, local = shards.count, {number: each[0] for number, each in shards.local.items()}
    elif devices is None:
        return [{}]
    elif jax.process_count() > 1:
        raise RuntimeError("devices is for one process; several need sharding")
    else:
        count, local = len(devices), dict(enumerate(devices))
    if batch_size is None or batch_size < count:
        raise ValueError(f"batch_size is for all {count} shards together, but is {batch_size}")
    if batch_size % count:
        warn(f"{count} shards do not divide batch_size {batch_size}, which is rounded down")
    return [
        {
            "batch_size": batch_size // count,
            "device_id": device.local_hardware_id if device.platform == "gpu" else None,
            "shard_id": number,
            "num_shards": count,
        }
        for number, device in local.items()
    ]


def _make_decorator(iterator_type: type[DALIGenericIterator]) -> Callable[..., Any]:
    def decorator(
        pipeline_fn: Callable[..., Any] | None = None,
        output_map: Sequence[str] = (),
        size: int = -1,
        reader_name: str | None = None,
        auto_reset: bool | str | None = False,
        last_batch_padded: bool = False,
        last_batch_policy: LastBatchPolicy = LastBatchPolicy.FILL,
        prepare_first_batch: bool = True,
        sharding: Sharding | None = None,
        devices: Sequence[Any] | None = None,
    ) -> Any:
        """Turns a function that returns a graph's outputs into one that returns an iterator.

        The new function takes the keywords of ``pipeline_def``, and ``checkpoints``. The other
        parameters are the iterator's. With ``sharding`` or ``devices``, it makes a pipeline for
        each local shard and gives the function ``shard_id`` and ``num_shards``; ``batch_size`` is
        then that of all shards together.
        """
        _check_one_placement(sharding, devices)
        epochs = (size, reader_name, auto_reset, last_batch_padded, last_batch_policy)

        def decorate(function: Callable[..., Any]) -> Callable[..., DALIGenericIterator]:
            @functools.wraps(function)
            def create(
                *args: Any, checkpoints: Sequence[bytes] | None = None, **kwargs: Any
            ) -> Any:
                settings = _shard_settings(sharding, devices, kwargs.get("batch_size"))
                pipelines = _make_pipelines(function, args, kwargs, settings, checkpoints)
                return iterator_type(
                    pipelines, output_map, *epochs, prepare_first_batch, sharding, devices=devices
                )

            return create

        return decorate if pipeline_fn is None else decorate(pipeline_fn)

    return decorator


def _make_pipelines(
    function: Callable[..., Any],
    args: Sequence[Any],
    shared: dict[str, Any],
    settings: list[dict[str, Any]],
    checkpoints: Sequence[bytes] | None,
) -> list[Pipeline]:
    count = len(settings)
    if checkpoints and len(checkpoints) != count:
        raise ValueError(f"there are {len(checkpoints)} checkpoint(s) for {count} pipeline(s)")
    for own, checkpoint in zip(settings, checkpoints or ()):
        own["checkpoint"] = checkpoint
    if count > 1:
        shared = {"num_threads": max(_native.default_threads() // count, 1), **shared}
    return [pipeline_def(function)(*args, **{**shared, **own}) for own in settings]


data_iterator = _make_decorator(DALIGenericIterator)
