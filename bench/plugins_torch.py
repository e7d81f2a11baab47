"""PyTorch's rows in bench.plugins."""

from __future__ import annotations

from functools import partial

import torch

from bench import pipelines
from bench.cases import Job
from bench.plugins import PLUGIN, Openers


def has_gpu() -> bool:
    return torch.cuda.is_available()


def loaders(job: Job) -> Openers:
    return {
        f"{PLUGIN}: DALIGenericIterator": partial(pipelines.open_for_torch, job),
        f"{PLUGIN}: Loader": partial(pipelines.open_loader, job, "torch", pipelines.torch_to_numpy),
    }
