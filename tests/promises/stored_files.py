"""The files in stored/, each in the folder of its format and version, and their streams.

Neither may ever change. Run as a program, this writes the files that are listed here and not yet
stored, or those of them whose names begin with an argument.
"""

import os
import sys
import tempfile
from pathlib import Path

import headrace

from . import data, graphs
from .formats import (
    Checkpoint,
    CocoAnnotations,
    IteratorCheckpoint,
    JpegIndex,
    LoaderState,
    RemoteCache,
    Serialized,
    ShardIndexes,
)

FOLDER = Path(__file__).resolve().with_name("stored")
_STREAMS = FOLDER / "streams.txt"


def _training_loader(source, **more):
    return {"source": source, "preset": headrace.loader.TrainPreset(size=8), **more}


def _evaluating_loader():
    return {"source": "pictures", "preset": headrace.loader.EvalPreset(size=8)}


def _bucket_loader():
    buckets = headrace.loader.AspectBuckets(resolution=16, step=4, random_crop=True)
    return {"source": "pictures", "buckets": buckets}


def _hook(sample, rng):
    return {"draw": rng.getrandbits(30)}


def _records():
    rows = [{"image": Path(name), "number": at} for at, name in enumerate(data.PICTURES)]
    return headrace.loader.Records(rows)


_SECOND_RANK = {"num_shards": 2, "shard_id": 1}

CASES = {
    # Written by Headrace at commit fe4b72c.
    "pipeline-1/training": Serialized(graphs.training, random_shuffle=True),
    "pipeline-1/augmentation": Serialized(graphs.augmentation, {"enable_conditionals": True}),
    "pipeline-1/detection": Serialized(graphs.detection),
    "jpeg-index-1/pictures": JpegIndex(),
    "coco-1/boxes": CocoAnnotations(),
    "coco-1/polygons": CocoAnnotations(polygon_masks=True, ratio=True, ltrb=True),
    # Written by later ones.
    "pipeline-2/replacing": Serialized(
        graphs.pictures_with_a_gap, {"on_error": "replace", "max_bad_samples": 2}
    ),
    "coco-2/keypoints": CocoAnnotations(keypoints=True, polygon_masks=True),
    "checkpoint-1/training": Checkpoint(graphs.training, random_shuffle=True, **_SECOND_RANK),
    "checkpoint-1/balanced": Checkpoint(graphs.training, sampling="balanced", repeats=2),
    "checkpoint-1/detection": Checkpoint(graphs.detection),
    "checkpoint-1/mixture": Checkpoint(graphs.mixture),
    "checkpoint-1/tar": Checkpoint(graphs.shards, kind="tar", sampling="shuffled", shuffle_block=4),
    "checkpoint-1/tfrecord": Checkpoint(graphs.shards, kind="tfrecord", random_shuffle=True),
    "checkpoint-1/recordio": Checkpoint(graphs.shards, kind="recordio", **_SECOND_RANK),
    "checkpoint-1/caffe": Checkpoint(graphs.caffe),
    "checkpoint-1/speech": Checkpoint(graphs.speech),
    "checkpoint-1/video": Checkpoint(graphs.video),
    "notes-1/callback": Checkpoint(graphs.callback),
    "notes-1/iterator": IteratorCheckpoint(graphs.pictures, random_shuffle=True, **_SECOND_RANK),
    "notes-1/sampled-iterator": IteratorCheckpoint(graphs.pictures, sampling="shuffled"),
    "stream-1/tar": Checkpoint(graphs.stream, kind="tar"),
    "stream-1/tfrecord": Checkpoint(graphs.stream, kind="tfrecord", **_SECOND_RANK),
    "stream-1/resampled": Checkpoint(graphs.stream, kind="recordio", resample_shards=True),
    "loader-1/train": LoaderState(lambda: _training_loader("pictures")),
    "loader-1/eval": LoaderState(_evaluating_loader),
    "loader-1/buckets": LoaderState(_bucket_loader),
    "loader-1/tar": LoaderState(lambda: _training_loader("pictures.tar")),
    "loader-1/manifest": LoaderState(lambda: _training_loader("captions.jsonl", hook=_hook)),
    "loader-1/records": LoaderState(lambda: _training_loader(_records())),
    "shard-index/tar-1.2": ShardIndexes("tar"),
    "shard-index/tfrecord": ShardIndexes("tfrecord"),
    "shard-index/recordio": ShardIndexes("recordio"),
    "cache-1/web": RemoteCache(),
}


def recorded_streams():
    return {name: stream for name, *stream in map(str.split, _STREAMS.read_text().splitlines())}


def _record(beginnings):
    recorded = recorded_streams()
    for name, case in CASES.items():
        if name not in recorded and name.startswith(beginnings):
            (FOLDER / name).parent.mkdir(exist_ok=True)
            stream = case.write(FOLDER / name)
            with _STREAMS.open("a") as streams:
                print(name, *stream, file=streams)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        data.write()
        _record(tuple(sys.argv[1:]) or "")
