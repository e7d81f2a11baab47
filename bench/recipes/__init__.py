"""Whole jobs on Headrace, beside the same jobs on PyTorch's DataLoader.

A job is a module here whose name has no leading underscore. It has:

BATCH_SIZE              the samples in a batch; their mean, where that varies
make(folder, photos, count)
                        writes a data set of ``count`` samples, from the paths of JPEG photographs
on_headrace(turn)       a headrace.Loader, or anything else that gives an epoch for each loop
on_pytorch(turn)        a DataLoader from ``_torch.dataloader``
finish(batch, turn)     optional: what PyTorch's job does to a batch once it is on the device
count(batch)            optional: the samples in a batch of either system, where that varies
"""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

# An import that asks PyTorch whether there is a GPU must not start CUDA: no fork could use it.
os.environ.setdefault("PYTORCH_NVML_BASED_CUDA_CHECK", "1")


@dataclass(frozen=True)
class Turn:
    """One system's turn at a job."""

    folder: Path
    device: str  # "cpu" or "cuda"
    batch_size: int
    threads: int
