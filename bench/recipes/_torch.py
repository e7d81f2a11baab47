"""PyTorch's side of a job."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from bench.recipes import Turn


def _endless_order(count: int) -> Iterator[int]:
    while True:
        yield from torch.randperm(count).tolist()


def dataloader(dataset: Any, turn: Turn, **options: Any) -> Any:
    """With a worker on each core, and one endless epoch, so that the workers never drain.

    An iterable data set, or a ``batch_sampler`` among the options, should be endless too.
    """
    if "batch_sampler" not in options:
        options.setdefault("batch_size", turn.batch_size)
        if not isinstance(dataset, torch.utils.data.IterableDataset):
            options.setdefault("sampler", _endless_order(len(dataset)))
    return torch.utils.data.DataLoader(
        dataset,
        num_workers=turn.threads,
        pin_memory=turn.device == "cuda",
        multiprocessing_context="fork",
        **options,
    )


def to_device(batch: Any, turn: Turn) -> Any:
    return tree_map_only(torch.Tensor, lambda each: each.to(turn.device, non_blocking=True), batch)
