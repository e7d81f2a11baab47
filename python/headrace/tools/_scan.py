"""Reads and decodes each sample of a data set once, and keeps what was learnt of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _graph, _native, fn, types
from .._bad_samples import BadSample
from .._records.patterns import is_remote
from .._schema import OPERATORS
from ..pipeline import Pipeline
from ._datasets import Dataset

# The record of src/ops/inspection/inspect.c.
_FACTS = np.dtype(
    [
        ("digest", np.uint64),
        *((name, np.int64) for name in ("bytes", "label_count", "width", "height", "channels")),
        *((name, np.int64) for name in ("sample_rate", "is_rotated", "is_slow")),
        ("seconds", np.float64),
        ("format", "S32"),
    ]
)
_RECORD = np.dtype([("facts", _FACTS), ("reason", "S512")])
_GPU_BATCH_SIZE = 256
_SAMPLES_PER_THREAD = {"image": 8, "audio": 8, "array": 8, "video": 1}

Array = np.ndarray[Any, Any]


@dataclass(frozen=True)
class Scan:
    """``sources`` and ``facts`` have an item for each good sample."""

    sources: list[str]
    facts: Array
    labels: Array  # as many for each sample as its facts say
    bad: list[BadSample]


def open_pipeline(
    dataset: Dataset, shards: list[str], on_gpu: bool, threads: int | None
) -> Pipeline:
    threads = threads or _native.default_threads()
    batch_size = _GPU_BATCH_SIZE if on_gpu else threads * _SAMPLES_PER_THREAD[dataset.kind]
    device_id = None if on_gpu else types.CPU_ONLY_DEVICE_ID
    with Pipeline(batch_size, threads, device_id) as pipeline:
        data, labels, rate = dataset.read(shards)
        if dataset.kind == "image":
            device = "mixed" if on_gpu else "cpu"
            fn.decoders.image(data, device=device, index_limit=0, preserve=True)
        inputs = [data] if labels is None else [data, fn.cast(labels, dtype=types.INT64)]
        arguments = {"kind": dataset.kind if rate is None else "signal", "sample_rate": rate}
        pipeline.set_outputs(
            *_graph.add_node(OPERATORS["_inspect"], inputs, "cpu", None, arguments)
        )
    pipeline.build()
    return pipeline


def _cause(reason: bytes) -> str:
    """Without the name of the operator, which the user never called."""
    return reason.decode(errors="surrogateescape").partition(": ")[2]


def _names(batch: _native.Batch, records: Array, root: str) -> list[str]:
    """A sample that was never inspected has its root in its name already."""
    names = map(batch.source, range(len(records)))
    prefix = root and root.rstrip("/") + "/"
    return [
        prefix + name if size and not (name.startswith("/") or is_remote(name)) else name
        for name, size in zip(names, records["facts"]["bytes"].tolist())
    ]


def scan(pipeline: Pipeline, root: str, advance: Callable[[int], object]) -> Scan:
    sources: list[str] = []
    bad: list[BadSample] = []
    facts, labels = [], []
    for _ in range(pipeline.progress().steps_in_epoch or 0):
        record_batch, label_batch = pipeline.run()
        records = np.asarray(record_batch.as_tensor()).view(_RECORD)[:, 0]
        names = _names(record_batch._batch, records, root)
        counts = records["facts"]["label_count"]
        values = np.empty(counts.sum(), np.int64)
        if values.size:
            label_batch.copy_to_external(values.ctypes.data)
        is_good = records["reason"] == b""
        if not is_good.all():
            bad += [
                BadSample(names[at], _cause(records["reason"][at]))
                for at in np.flatnonzero(~is_good)
            ]
            names = [names[at] for at in np.flatnonzero(is_good)]
        sources += names
        facts.append(records["facts"][is_good])
        labels.append(values[np.repeat(is_good, counts)])
        advance(len(records))
    return Scan(sources, np.concatenate(facts), np.concatenate(labels), bad)


def nothing_but(bad: list[BadSample]) -> Scan:
    return Scan([], np.empty(0, _FACTS), np.empty(0, np.int64), bad)
