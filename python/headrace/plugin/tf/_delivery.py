"""Turns tickets into tensors on a GPU. plugins/tensorflow/delivery.c says why that is safe."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf
from tensorflow.python.data.experimental.ops.prefetching_ops import map_on_gpu
from tensorflow.python.data.ops.iterator_ops import OwnedIterator
from tensorflow.python.data.ops.structured_function import StructuredFunctionWrapper

from ._library import as_written, ops
from ._step import HOST, dataset_options, with_specs

_TEXT = tf.TensorSpec([], tf.string)


def deliver(ticket: Any, specs: Sequence[Any]) -> list[Any]:
    """On the current device."""
    ticket, fence, reserved = ops.headrace_reserve(ticket, [spec.dtype for spec in specs])
    return with_specs(ops.headrace_deliver(ticket, fence, reserved), specs)


def delivering_dataset(tickets: Any, specs: Sequence[Any], device: str) -> Any:
    with tf.device(HOST):
        moved = tickets.apply(tf.data.experimental.copy_to_device(device))
    with tf.device(device):
        delivered = moved.apply(map_on_gpu(as_written(lambda each: tuple(deliver(each, specs)))))
        return delivered.with_options(dataset_options())  # they do not cross devices


def _drawing_on(iterator: Any, specs: Sequence[Any], device: str) -> Any:
    """As ``delivering_dataset``, for an iterator of tickets that the caller keeps."""
    with tf.device(HOST):
        resource = iterator._iterator_resource
        handle = tf.raw_ops.IteratorToStringHandle(resource_handle=resource)
        state = [tf.constant(HOST), handle]  # a GPU has no constants that are strings

    @tf.function(input_signature=[_TEXT], autograph=False)  # type: ignore[untyped-decorator]
    def take_ticket(handle: Any) -> Any:
        with tf.device(HOST):
            return tf.compat.v1.data.Iterator.from_string_handle(handle, tf.int64, []).get_next()

    def take_batch(host: Any, handle: Any) -> Any:
        function = take_ticket.get_concrete_function()
        (ticket,) = tf.raw_ops.RemoteCall(target=host, args=[handle], Tout=[tf.int64], f=function)
        return tuple(deliver(ticket, specs))

    def on_device(function: Callable[..., Any]) -> Any:
        attributes = {"experimental_ints_on_device": True}  # as the iterator's op expects them
        return StructuredFunctionWrapper(
            as_written(function),
            "DALIDataset",
            input_structure=(_TEXT, _TEXT),
            defun_kwargs=attributes,
        ).function

    keep = on_device(lambda *state: state)
    with tf.device(device):
        variant = tf.raw_ops.GeneratorDataset(
            init_func_other_args=state,
            next_func_other_args=[],
            finalize_func_other_args=[],
            init_func=keep,
            next_func=on_device(take_batch),
            finalize_func=keep,
            output_types=[spec.dtype for spec in specs],
            output_shapes=[spec.shape for spec in specs],
        )
        return tf.data.experimental.from_variant(variant, tuple(specs))


class DeliveringIterator(OwnedIterator):  # type: ignore[misc]
    """TensorFlow cannot save an iterator on a GPU, so this saves that of its tickets instead."""

    def __init__(self, tickets: Any, specs: Sequence[Any], device: str) -> None:
        with tf.device(HOST):
            iterator = iter(tickets)
        with tf.device(device):
            super().__init__(_drawing_on(iterator, specs, device))
        self._track_trackable(iterator, "tickets")

    def _gather_saveables_for_checkpoint(self) -> dict[str, Any]:
        return {}
