"""The cases of bench.readers for tar, TFRecord and RecordIO shards."""

from __future__ import annotations

import os
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bench import shards
from bench.readers import ReaderCase

DISTINCT_CONTENTS = 64
# The mean bytes of a sample, and the number of samples. An ImageNet file has about 110 kB.
SETS = {"110 kB": (110_000, 4_000), "3 kB": (3_000, 20_000)}
LINKED_SHARDS, SAMPLES_IN_A_LINKED_SHARD = 1_000, 10_000


def _write(kind: str, mean_size: int, count: int, folder: Path) -> Path:
    """One shard, since DALI takes only one RecordIO index."""
    chooser = random.Random(1)
    sizes = (chooser.randint(mean_size // 2, mean_size * 3 // 2) for _ in range(DISTINCT_CONTENTS))
    return shards.write_shard(kind, folder, list(map(chooser.randbytes, sizes)), range(count))


def _write_ten_million(kind: str, folder: Path) -> None:
    """Links to one shard and its index, each of which is read and verified as if it were new."""
    first = _write(kind, 16, SAMPLES_IN_A_LINKED_SHARD, folder)
    for number in range(1, LINKED_SHARDS):
        for ending in ".shard", ".idx":
            os.link(first.with_suffix(ending), folder / f"link{number}{ending}")


def _define(kind: str, order: dict[str, Any], package: Any, folder: Path, **arguments: Any) -> Any:
    return shards.read(package, kind, folder, **order, **arguments)


def _cases(kind: str) -> Iterator[ReaderCase]:
    shuffled = partial(_define, kind, {"random_shuffle": True})
    for title, (mean_size, count) in SETS.items():
        write = partial(_write, kind, mean_size, count)
        yield ReaderCase(f"{kind}, {title}", write, shuffled)
        stream = {"streaming": True, "sampling": "shuffled", "epoch_size": count}
        yield ReaderCase(f"{kind}, {title}, stream", write, partial(_define, kind, stream), ())
    yield ReaderCase(f"{kind}, ten million", partial(_write_ten_million, kind), shuffled, ())


CASES = [case for kind in shards.KINDS for case in _cases(kind)]
