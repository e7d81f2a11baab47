"""Joins the batches of several pipelines into one array that spans devices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.sharding import Mesh, NamedSharding, PartitionSpec, Sharding


class BatchShards:
    """How a sharding cuts the first axis, and which of those shards this process has.

    ``local`` gives each one's devices by its number, in the order of this process's pipelines.
    """

    def __init__(self, sharding: Sharding) -> None:
        if not isinstance(sharding, Sharding):
            raise TypeError(f"sharding must be a jax.sharding.Sharding, not {sharding!r}")
        self.sharding = sharding
        # A shape that the sharding divides, whichever axes it cuts.
        rank = len(getattr(sharding, "spec", None) or getattr(sharding, "shape", ()))
        shape = (len(sharding.device_set),) * max(rank, 1)
        extent = sharding.shard_shape(shape)[0]
        self.count = shape[0] // extent
        self.local: dict[int, list[Any]] = {}
        indices = sharding.devices_indices_map(shape)
        for device in sorted(sharding.addressable_devices, key=lambda device: device.id):
            self.local.setdefault((indices[device][0].start or 0) // extent, []).append(device)

    def join(self, batches: Sequence[Any]) -> jax.Array:
        """Takes a batch for each local shard. One that is on its device already is not moved."""
        samples, *others = batches[0].shape
        shape = (self.count * samples, *others)
        indices = self.sharding.devices_indices_map(shape)
        pieces = [
            jax.device_put(_cut(batch, indices[device][1:]), device)
            for batch, devices in zip(batches, self.local.values())
            for device in devices
        ]
        return jax.make_array_from_single_device_arrays(shape, self.sharding, pieces)


def _cut(batch: Any, index: Sequence[slice]) -> Any:
    return batch if all(each == slice(None) for each in index) else batch[(slice(None), *index)]


def one_shard_each(devices: Sequence[Any]) -> BatchShards:
    return BatchShards(NamedSharding(Mesh(list(devices), ("device",)), PartitionSpec("device")))


def stack(batches: Sequence[jax.Array], devices: Sequence[Any] | None) -> jax.Array:
    """As ``pmap`` takes it: a new first axis counts the batches, each on its own device."""
    devices = devices or [device for batch in batches for device in batch.devices()]
    if len(set(devices)) == 1:
        return jax.device_put(jnp.stack(batches), devices[0])
    if len(set(devices)) != len(batches):
        raise ValueError("the pipelines must be on one device, or each on its own")
    shards = one_shard_each(devices)
    return shards.join([batches[number][None] for number in shards.local])
