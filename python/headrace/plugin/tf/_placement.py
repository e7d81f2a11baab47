"""Decides on which device a pipeline's outputs reach TensorFlow."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import tensorflow as tf
from tensorflow.python.eager import context

from ._source import Source

# Whether GPU batches stay on the device, unless a call's `on_device` says otherwise.
ON_DEVICE = True


def _requested_device() -> str:
    """What the enclosing ``tf.device`` scopes name, or the empty text."""
    return str(context.context().device_name if tf.executing_eagerly() else tf.no_op().device)


def _kind(device: str) -> str:
    return str(tf.DeviceSpec.from_string(device).device_type or "").lower()


def is_requested() -> bool:
    return bool(_kind(_requested_device()))


def choose_device(source: Source) -> str:
    """The device that was asked for; or else a GPU, if that is where any output is."""
    if _kind(device := _requested_device()):
        return device
    if "gpu" in source.output_devices and (gpus := _visible_gpus()):
        return f"/device:GPU:{gpus.index(source.device_id) if source.device_id in gpus else 0}"
    return "/device:CPU:0"


def _visible_gpus() -> list[int]:
    """CUDA's number for each GPU that TensorFlow uses."""
    return [int(gpu.name.rpartition(":")[2]) for gpu in tf.config.get_visible_devices("GPU")]


def check_devices(source: Source, device: str) -> None:
    for index, own in enumerate(source.output_devices):
        if own != _kind(device) and (is_requested() or own == "gpu"):
            raise tf.errors.InternalError(
                None,
                None,
                f"TF device and DALI device mismatch: the pipeline's output {index} is on the "
                f"{own.upper()}, but the dataset is on {device}. Place both alike, or allow the "
                "copy with fail_on_device_mismatch=False",
            )


def stays_on_device(
    source: Source, device: str, sparse: Sequence[bool], on_device: bool | None
) -> bool:
    wanted = ON_DEVICE if on_device is None else on_device
    is_possible = _kind(device) == "gpu" and bool(_visible_gpus()) and not any(sparse)
    return wanted and is_possible and "gpu" in source.output_devices


def beside(source: Source, device: str) -> Source:
    """Runs a pipeline that names no GPU on the one that gets its batches."""
    gpus, index = _visible_gpus(), tf.DeviceSpec.from_string(device).device_index or 0
    if source.device_id is None and _kind(device) == "gpu" and index < len(gpus):
        return replace(source, device_id=gpus[index])
    return source
