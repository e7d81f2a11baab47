"""Decodes a whole data set, to find what is wrong with it before training does."""

from __future__ import annotations

import os
import time
import warnings

from .._bad_samples import BadSample
from .._log import logger
from .._notices import without_line
from ..backend import GetCUDADeviceCount
from ..pipeline import Pipeline
from ._datasets import Dataset, find_dataset
from ._report import Report
from ._scan import nothing_but, open_pipeline, scan


def _fault_of(dataset: Dataset, shard: str) -> str | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they come again, for the whole set
            open_pipeline(dataset, [shard], on_gpu=False, threads=1)
    except (RuntimeError, ValueError, OSError) as error:
        return without_line(error).rpartition(f"{shard}: ")[2].rpartition(f'{shard}": ')[2]
    return None


def _open(
    dataset: Dataset, on_gpu: bool, threads: int | None
) -> tuple[Pipeline | None, list[BadSample]]:
    """Also gives the shards that cannot be opened, which must not hide the others' faults."""
    try:
        return open_pipeline(dataset, dataset.shards, on_gpu, threads), []
    except (RuntimeError, ValueError, OSError):
        faults = {shard: _fault_of(dataset, shard) for shard in dataset.shards}
        if not any(faults.values()):
            raise
    broken = [BadSample(shard, fault) for shard, fault in faults.items() if fault]
    sound = [shard for shard, fault in faults.items() if not fault]
    return open_pipeline(dataset, sound, on_gpu, threads) if sound else None, broken


def _uses_gpu(device: str | None, dataset: Dataset) -> bool:
    if device not in (None, "cpu", "gpu"):
        raise ValueError(f"device must be 'cpu' or 'gpu', not {device!r}")
    has_gpu = device != "cpu" and GetCUDADeviceCount() > 0
    if device == "gpu" and not has_gpu:
        raise RuntimeError("no NVIDIA GPU and driver can be used here; check on the CPU")
    return has_gpu and dataset.kind == "image"


def check(
    path: str | os.PathLike[str],
    *,
    kind: str | None = None,
    root: str | os.PathLike[str] | None = None,
    device: str | None = None,
    num_threads: int | None = None,
    progress: bool = False,
) -> Report:
    """Reads and decodes every sample of a data set, and changes nothing.

    Parameters
    ----------
    path
        A folder, a list of files, a shard or a pattern of shards, COCO annotations or a NeMo
        manifest.
    kind : "image", "audio", "video" or "array"
        What the samples should be. By default, what most of the names say.
    root
        Where the names in a list or in COCO annotations start from.
    device : "cpu" or "gpu"
        Where images are decoded; by default, on a GPU if there is one. The result is the same.
    progress : bool
        Shows a bar, if the standard error is a terminal.
    """
    from tqdm import tqdm

    start = time.monotonic()
    where = os.path.expanduser(path)
    dataset = find_dataset(where, kind, None if root is None else os.fspath(root))
    on_gpu = _uses_gpu(device, dataset)
    logger.info("checking %s files from %s", dataset.kind, dataset.form)
    pipeline, broken = _open(dataset, on_gpu, num_threads)
    if pipeline is None:
        found = nothing_but(broken)
    else:
        total = max(pipeline.epoch_size().values())
        with tqdm(total=total, unit="", leave=False, disable=None if progress else True) as bar:
            found = scan(pipeline, dataset.root, bar.update)
        found.bad[:0] = broken
    return Report(where, dataset, found, time.monotonic() - start)
