"""Times reading from S3 with 30 ms of added latency, against the same with none."""

from __future__ import annotations

import argparse
import io
import json
import os
import resource
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import headrace
from bench import datasets, host, loader, s3_server, shards, timing
from bench.pipelines import DEFAULT_AHEAD
from headrace import fn

DELAYS_MS = (0, 30)
BATCH_SIZE = 256
FILES = 100_000
SHARDS, SAMPLES_IN_A_SHARD = 100, 1_000  # all with the same bytes
READ_AHEAD_BATCHES = 8  # these may have been fetched before the clock starts
CORES_PER_SERVER = 4
CASES = [
    ("files", "read"),
    ("files", "train"),
    ("tar", "read"),
    ("tar", "train"),
    ("tar stream", "read"),
    ("tfrecord", "read"),
]


def _pictures(folder: Path | None) -> list[bytes]:
    """The folder's JPEG files, or noisy ones of about the size of ImageNet's."""
    if folder:
        return [path.read_bytes() for path in datasets.find_sources(folder)]
    noise, pictures = np.random.default_rng(1), []
    for quality in range(60, 76):
        output = io.BytesIO()
        pixels = noise.integers(0, 256, (375, 500, 3), np.uint8)
        Image.fromarray(pixels).save(output, "JPEG", quality=quality)
        pictures.append(output.getvalue())
    return pictures


def _objects(pictures: list[bytes]) -> dict[str, bytes]:
    objects = {f"{number}.jpg": pictures[number % len(pictures)] for number in range(FILES)}
    objects["list"] = "".join(f"{name} 0\n" for name in objects).encode()
    with tempfile.TemporaryDirectory(prefix="headrace-bench-") as work:
        for kind in "tar", "tfrecord":
            shard = shards.write_shard(kind, Path(work), pictures, range(SAMPLES_IN_A_SHARD))
            for ending, path in (kind, shard), (f"{kind}.idx", shard.with_suffix(".idx")):
                names = [f"{number}.{ending}" for number in range(SHARDS)]
                objects.update(dict.fromkeys(names, path.read_bytes()))
    return objects


def _read(source: str, bucket: str) -> Any:
    if source == "files":
        return fn.readers.file(file_list=f"{bucket}/list", sampling="shuffled")[0]
    paths = f"{bucket}/{{0..{SHARDS - 1}}}.{source.split()[0]}"
    if source == "tfrecord":
        wanted = {"image": headrace.tfrecord.FixedLenFeature((), headrace.tfrecord.string, "")}
        return fn.readers.tfrecord(
            path=paths, index_path=f"{paths}.idx", features=wanted, sampling="shuffled"
        )["image"]
    stream = {"streaming": True, "epoch_size": SHARDS * SAMPLES_IN_A_SHARD}
    order = stream if source == "tar stream" else {"index_paths": f"{paths}.idx"}
    return fn.readers.webdataset(paths=paths, ext=["jpg", "cls"], sampling="shuffled", **order)[0]


def _train(encoded: Any) -> Any:
    images = fn.decoders.image_random_crop(encoded)
    images = fn.resize(images, resize_x=loader.SIDE, resize_y=loader.SIDE)
    mirror = fn.random.coin_flip()
    return fn.crop_mirror_normalize(images, mean=loader.MEAN, std=loader.STD, mirror=mirror)


def _rate(source: str, work: str, delay_ms: int, options: argparse.Namespace) -> float:
    with headrace.Pipeline(BATCH_SIZE, options.threads, None, seed=1) as pipeline:
        encoded = _read(source, f"s3://{delay_ms}")
        pipeline.set_outputs(_train(encoded) if work == "train" else encoded)
    ahead = DEFAULT_AHEAD + READ_AHEAD_BATCHES
    batches = loader.Loader(pipeline.run, lambda batch: batch, ahead)
    return timing.steady(batches, options.seconds, lambda: None).batches_per_second * BATCH_SIZE


def _use_endpoint(endpoint: str) -> None:
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(AWS_ENDPOINT_URL=endpoint, no_proxy=s3_server.LOOPBACK)
    os.environ.update(AWS_ACCESS_KEY_ID="bench", AWS_SECRET_ACCESS_KEY="bench")


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.remote", description=__doc__)
    parser.add_argument("names", nargs="*", default=[""], help="parts of the cases' names")
    parser.add_argument("--data", type=Path, help="a folder of JPEG files; by default, noise")
    parser.add_argument("--threads", type=int, default=host.core_count())
    parser.add_argument("--seconds", type=float, default=2, help="of each timed window")
    parser.add_argument("--json", type=Path, help="where to write the results")
    options = parser.parse_args(arguments)

    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    servers = max(1, host.core_count() // CORES_PER_SERVER)
    results = {}
    with s3_server.serving(_objects(_pictures(options.data)), servers) as endpoint:
        _use_endpoint(endpoint)
        print("| Case | Samples/s, no delay | With 30 ms | Share |\n" + "| --- " * 4 + "|")
        for source, work in CASES:
            name = f"{source}, {work}"
            if any(part in name for part in options.names):
                near, far = (_rate(source, work, delay, options) for delay in DELAYS_MS)
                results[name] = dict(zip(DELAYS_MS, (near, far)))
                print(f"| {name} | {near:,.0f} | {far:,.0f} | {far / near:.0%} |", flush=True)
    if options.json:
        options.json.write_text(json.dumps({"host": host.describe(), "results": results}, indent=1))
    return 0


if __name__ == "__main__":
    sys.exit(main())
