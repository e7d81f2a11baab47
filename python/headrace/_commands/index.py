"""`headrace index`."""

from __future__ import annotations

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

from headrace import _native
from headrace._records.patterns import is_remote

HELP = "Write an index for each tar, TFRecord or RecordIO shard, so that readers need no scan."

_ENDING = ".idx"
_THREADS = 16  # they mostly wait for storage


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "shards",
        nargs="+",
        metavar="SHARD",
        help="a path or a URL; braces, as in train-{000..127}.tar, are expanded",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FOLDER",
        help=f"where to write NAME{_ENDING}; by default, beside each shard",
    )


def _index_path(shard: str, folder: Path | None) -> Path:
    if is_remote(shard):
        if folder is None:
            raise ValueError("remote shards need --output, a local folder for their indexes")
        shard = urlsplit(shard).path
    path = Path(shard + _ENDING)
    return folder / path.name if folder else path


def _plan(patterns: list[str], folder: Path | None) -> dict[Path, str]:
    """The shard of each index."""
    shards: dict[Path, str] = {}
    for pattern in patterns:
        for shard in _native.expand_shards(os.fsencode(pattern)):
            index = _index_path(shard, folder)
            if shards.setdefault(index, shard) != shard:
                raise ValueError(f"two shards would have the index {index}")
    # A wildcard also finds the indexes of an earlier run.
    return {index: shard for index, shard in shards.items() if Path(shard) not in shards}


def _write(index: Path, shard: str) -> int | None:
    try:
        return _native.write_shard_index(os.fsencode(shard), os.fsencode(index))
    except RuntimeError as error:
        sys.stderr.write(f"headrace: {error}\n")
        return None


def run(options: argparse.Namespace) -> None:
    shards = _plan(options.shards, options.output)
    if options.output:
        options.output.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(_THREADS) as pool:
        results = list(pool.map(_write, shards, shards.values()))
    counts = [count for count in results if count is not None]
    print(f"Indexed {sum(counts):,} samples in {len(counts):,} shards.")
    if len(counts) < len(shards):
        raise RuntimeError(f"{len(shards) - len(counts)} of {len(shards)} shards were not indexed")
