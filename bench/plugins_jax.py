"""JAX's rows in bench.plugins."""

from __future__ import annotations

import os
from functools import partial

import jax
import numpy as np

from bench import pipelines
from bench.cases import Job
from bench.loader import Loader
from bench.plugins import PLUGIN, Openers
from headrace.plugin.jax import DALIGenericIterator

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def has_gpu() -> bool:
    return jax.default_backend() == "gpu"


def _open_iterator(job: Job) -> Loader:
    iterator = DALIGenericIterator(
        pipelines.file_pipeline(job), ["data", "label"], reader_name="reader"
    )
    return pipelines.endless(job, iterator, lambda step: (step["data"], step["label"]), np.asarray)


def loaders(job: Job) -> Openers:
    return {
        f"{PLUGIN}: DALIGenericIterator": partial(_open_iterator, job),
        f"{PLUGIN}: Loader": partial(pipelines.open_loader, job, "jax", np.asarray),
    }
