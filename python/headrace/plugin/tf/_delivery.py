"""Turns tickets into tensors on a GPU. plugins/tensorflow/delivery.c says why that is safe."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tensorflow as tf
from tensorflow.python.data.experimental.ops.prefetching_ops import map_on_gpu
from tensorflow.python.data.ops.iterator_ops import OwnedIterator

from ._library import as_written, ops
from ._step import HOST, with_specs


def deliver(ticket: Any, specs: Sequence[Any]) -> list[Any]:
    """On the current device."""
    ticket, fence, reserved = ops.headrace_reserve(ticket, [spec.dtype for spec in specs])
    return with_specs(ops.headrace_deliver(ticket, fence, reserved), specs)


def delivering_dataset(tickets: Any, specs: Sequence[Any], device: str) -> Any:
    with tf.device(HOST):
        moved = tickets.apply(tf.data.experimental.copy_to_device(device))
    with tf.device(device):
        delivered = moved.apply(map_on_gpu(as_written(lambda each: tuple(deliver(each, specs)))))
        return delivered.with_options(tickets.options())  # which do not cross devices


def _remainder(iterator: Any) -> Any:
    """A dataset that draws on an iterator."""
    return (
        tf.data.Dataset.range(tf.int64.max)
        .map(as_written(lambda _: iterator.get_next_as_optional()))
        .take_while(as_written(lambda ticket: ticket.has_value()))
        .map(as_written(lambda ticket: ticket.get_value()))
    )


class DeliveringIterator(OwnedIterator):  # type: ignore[misc]
    """TensorFlow cannot save an iterator on a GPU, so this saves that of its tickets instead."""

    def __init__(self, tickets: Any, specs: Sequence[Any], device: str) -> None:
        with tf.device(HOST):
            iterator = iter(tickets)
            remainder = _remainder(iterator).with_options(tickets.options())
        with tf.device(device):
            super().__init__(delivering_dataset(remainder, specs, device))
        self._track_trackable(iterator, "tickets")

    def _gather_saveables_for_checkpoint(self) -> dict[str, Any]:
        return {}
