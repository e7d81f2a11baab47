"""PyTorch's rows in bench.plugins."""

from __future__ import annotations

from functools import partial
from typing import Any

import torch

from bench import pipelines
from bench.cases import Job
from bench.plugins import PLUGIN, Openers


def has_gpu() -> bool:
    return torch.cuda.is_available()


def _to_numpy(images: Any) -> Any:
    return images.cpu().numpy()


def loaders(job: Job) -> Openers:
    return {
        f"{PLUGIN}: DALIGenericIterator": partial(pipelines.open_for_torch, job),
        f"{PLUGIN}: Loader": partial(pipelines.open_loader, job, "torch", _to_numpy),
    }
