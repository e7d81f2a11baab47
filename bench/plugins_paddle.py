"""PaddlePaddle's rows in bench.plugins."""

from __future__ import annotations

from functools import partial

import numpy as np
import paddle

from bench import pipelines
from bench.cases import Job
from bench.loader import Loader
from bench.plugins import PLUGIN, Openers
from headrace.plugin.paddle import DALIClassificationIterator


def has_gpu() -> bool:
    return paddle.device.get_device().startswith("gpu")


def _open_iterator(job: Job) -> Loader:
    iterator = DALIClassificationIterator(pipelines.file_pipeline(job), reader_name="reader")
    return pipelines.endless(job, iterator, lambda step: tuple(step[0].values()), np.array)


def loaders(job: Job) -> Openers:
    return {
        f"{PLUGIN}: DALIGenericIterator": partial(_open_iterator, job),
        f"{PLUGIN}: Loader": partial(pipelines.open_loader, job, "paddle", np.array),
    }
