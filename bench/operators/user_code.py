"""Data and functions that come from Python."""

import numpy as np

from bench.operators import case

CROP = (224, 224)


def _batch_of(bench, size=None):
    photos = bench.photos(size)
    return [photos[index % len(photos)] for index in range(bench.batch_size)]


@case
def external_source(bench):
    batch = _batch_of(bench)
    return bench.fn.external_source(lambda: batch, device=bench.device, layout="HWC")


@case(operator="external_source")
def external_source_stacked(bench):
    batch = np.stack(_batch_of(bench, CROP))
    return bench.fn.external_source(lambda: batch, device=bench.device)


@case(operator="external_source")
def external_source_labels(bench):
    labels = [np.array([index], np.int32) for index in range(bench.batch_size)]
    return bench.fn.external_source(
        lambda info: labels[info.idx_in_batch], batch=False, device=bench.device
    )


@case(operator="external_source", devices=("cpu",))
def external_source_no_copy(bench):
    batch = _batch_of(bench)
    images = bench.fn.external_source(lambda: batch, no_copy=True, layout="HWC")
    return bench.fn.crop(images, crop=CROP)


@case(operator="external_source", devices=("cpu",))
def external_source_parallel(bench):
    batch = _batch_of(bench)
    images = bench.fn.external_source(
        lambda info: batch[info.idx_in_batch], batch=False, parallel=True, layout="HWC"
    )
    return bench.fn.crop(images, crop=CROP)


# On the GPU, python_function needs CuPy.
@case(devices=("cpu",))
def python_function(bench):
    return bench.fn.python_function(bench.images(CROP), function=np.invert)


@case(operator="python_function", devices=("cpu",))
def python_function_labels(bench):
    return bench.fn.python_function(bench.uniform(0, 1, [4]), function=np.negative)


@case
def dl_tensor_python_function(bench):
    return bench.fn.dl_tensor_python_function(bench.images(CROP), function=list)
