"""The files and the bucket that the manual's snippets name."""

import io
import json
import os
from urllib.parse import parse_qs, urlsplit

import numpy as np
from PIL import Image

from headrace import cli
from support import audio, coco, containers, videos, web

from .pages import ROOT

CLASSES = ("cats", "dogs")
IMAGES_IN_A_CLASS = 3
SHARDS = 128


def jpeg(seed, width=96, height=64):
    blocks = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
    file = io.BytesIO()
    Image.fromarray(blocks).resize((width, height)).save(file, "JPEG")
    return file.getvalue()


def save(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)


def repeat(shard, pattern):
    for number in range(SHARDS):
        path = shard.parent / pattern.format(number)
        path.parent.mkdir(exist_ok=True)
        os.link(shard, path)


def write_folders(folder):
    for name in ("train", "val", "photos", "sketches"):
        for seed in range(len(CLASSES) * IMAGES_IN_A_CLASS):
            save(folder / name / CLASSES[seed % len(CLASSES)] / f"{seed}.jpg", jpeg(seed))


def write_tars(folder):
    members = [("0.jpg", jpeg(0)), ("0.cls", b"0"), ("0.txt", b"a cat")]
    containers.write_tar(folder / "shard", members)
    for pattern in ("train-{:03}.tar", "web/{:03}.tar", "art/{:03}.tar"):
        repeat(folder / "shard", pattern)


def write_tar_indexes(folder):
    assert cli.main(["index", str(folder / "shard")]) == 0
    repeat(folder / "shard.idx", "train-{:03}.tar.idx")


def write_records(folder):
    example = containers.example(**{"image/encoded": jpeg(0), "image/class/label": [0]})
    containers.write_tfrecord(folder / "records", [example])
    repeat(folder / "records", "train-{:05}-of-00128")


def write_recordio(folder):
    containers.write_shard("recordio", folder / "train.rec", [(jpeg(0), 0)])


def write_coco(folder):
    annotations = coco.random_annotations()
    (folder / "instances_train2017.json").write_text(json.dumps(annotations))
    for image in annotations["images"]:
        contents = jpeg(image["id"], image["width"], image["height"])
        save(folder / "train2017" / image["file_name"], contents)


def write_yolo(folder):
    for seed in range(IMAGES_IN_A_CLASS):
        save(folder / "coco" / "images" / "train" / f"{seed}.jpg", jpeg(seed))
        save(folder / "coco" / "labels" / "train" / f"{seed}.txt", b"0 0.5 0.5 0.4 0.4")


def write_chats(folder):
    chat = {"images": ["train/cats/0.jpg", "train/dogs/1.jpg"], "text": "Which is the cat?"}
    (folder / "chats.json").write_text(json.dumps([chat] * 2))


def write_scans(folder):
    (folder / "scans").mkdir()
    for name in ("a", "b"):
        np.save(folder / "scans" / name, np.zeros((40, 40, 40), np.uint8))


def write_speech(folder):
    save(folder / "voice.wav", audio.wav_bytes(audio.voice()))
    entry = {"audio_filepath": "voice.wav", "duration": 1, "text": "hello"}
    audio.write_manifest(folder / "train.jsonl", [entry] * 4)


def write_videos(folder):
    videos.save_numbered(folder / "kinetics" / "train" / "dancing" / "0.mp4", count=70)


def link_examples(folder):
    (folder / "examples").symlink_to(ROOT / "examples")


# What is written for a page whose snippets have the word.
WRITERS = {
    ".tar": write_tars,
    '.tar.idx"': write_tar_indexes,
    "-of-": write_records,
    '.rec"': write_recordio,
    "train2017": write_coco,
    "yolo": write_yolo,
    "chats.json": write_chats,
    "scans": write_scans,
    ".jsonl": write_speech,
    "kinetics": write_videos,
    "examples/": link_examples,
}


def write(folder, snippets):
    write_folders(folder)
    for word, writer in WRITERS.items():
        if word in snippets:
            writer(folder)


def listing(folder, prefix):
    entries = (
        f"<CommonPrefixes><Prefix>{prefix}{path.name}/</Prefix></CommonPrefixes>"
        if path.is_dir()
        else f"<Contents><Key>{prefix}{path.name}</Key></Contents>"
        for path in sorted((folder / prefix).iterdir())
    )
    return f"<ListBucketResult>{''.join(entries)}</ListBucketResult>".encode()


def as_bucket(folder):
    """Answers as an S3 server whose every bucket holds the folder."""

    def answer(request):
        query = parse_qs(urlsplit(request.target).query)
        if "list-type" in query:
            return web.Answer(200, listing(folder, query["prefix"][0]))
        path = folder / request.name.lstrip("/").partition("/")[2]
        return web.from_files({request.name: path.read_bytes()} if path.is_file() else {})(request)

    return answer
