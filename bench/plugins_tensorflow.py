"""TensorFlow's rows in bench.plugins."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from bench import host, pipelines
from bench.cases import Job
from bench.loader import MEAN, SIDE, STD, Loader
from bench.plugins import PLUGIN, Openers
from headrace.plugin.tf import DALIDataset, DALIIterator

# The defaults of decoders.image_random_crop.
CROP_AREA = (0.08, 1.0)
CROP_ASPECT_RATIO = (3 / 4, 4 / 3)
CROP_ATTEMPTS = 10


for gpu in tf.config.list_physical_devices("GPU"):
    tf.config.experimental.set_memory_growth(gpu, True)


def has_gpu() -> bool:
    return bool(tf.config.list_physical_devices("GPU"))


def _open_dataset(job: Job, on_device: bool = True) -> Loader:
    iterator = iter(DALIDataset(pipelines.file_pipeline(job), on_device=on_device))
    if on_device:
        return Loader(iterator.get_next, np.asarray, pipelines.DEFAULT_AHEAD)

    def upload_next() -> Any:
        with tf.device("/gpu:0"):
            return tf.identity_n(iterator.get_next())

    return Loader(upload_next, np.asarray, pipelines.DEFAULT_AHEAD)


def _open_op(job: Job) -> Loader:
    step = tf.function(partial(DALIIterator(), pipelines.file_pipeline(job)))
    return Loader(step.get_concrete_function(), np.asarray, pipelines.DEFAULT_AHEAD)


def _train(path: Any, label: Any) -> tuple[Any, Any]:
    """The usual recipe, which does less than ours: no antialiasing, and no change of layout."""
    encoded = tf.io.read_file(path)
    corner, size, _ = tf.image.sample_distorted_bounding_box(
        tf.image.extract_jpeg_shape(encoded),
        tf.zeros([1, 0, 4]),
        min_object_covered=0,
        aspect_ratio_range=CROP_ASPECT_RATIO,
        area_range=CROP_AREA,
        max_attempts=CROP_ATTEMPTS,
        use_image_if_no_bounding_boxes=True,
    )
    image = tf.image.decode_and_crop_jpeg(encoded, tf.concat([corner[:2], size[:2]], 0), channels=3)
    image = tf.image.random_flip_left_right(tf.image.resize(image, (SIDE, SIDE)))
    return (image - MEAN) / STD, label


def _is_jpeg(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(2) == b"\xff\xd8"


def _open_tf_data(job: Job) -> Loader:
    paths = list(filter(_is_jpeg, host.list_files(job.folder)))  # its decoder takes nothing else
    labels = [int(Path(path).parent.name) for path in paths]
    dataset = (
        tf.data.Dataset.from_tensor_slices((paths, labels))
        .shuffle(len(paths))
        .repeat()
        .map(_train, tf.data.AUTOTUNE, deterministic=False)
        .batch(job.batch_size)
        .prefetch(pipelines.DEFAULT_DEPTH)
    )
    return Loader(iter(dataset).get_next, np.asarray, pipelines.DEFAULT_AHEAD)


def loaders(job: Job) -> Openers:
    openers = {
        f"{PLUGIN}: DALIDataset": partial(_open_dataset, job),
        f"{PLUGIN}: DALIIterator": partial(_open_op, job),
    }
    if job.gpu:
        return {**openers, f"{PLUGIN}: through the host": partial(_open_dataset, job, False)}
    return {**openers, "tf.data": partial(_open_tf_data, job)}
