"""The graphs of the stored files. A checkpoint describes its graph, so none of these may change."""

import numpy as np

from headrace import fn, math, types
from headrace.auto_aug import augmentations, rand_augment
from support import containers

from . import data


def pictures(**order):
    return fn.readers.file(file_root="pictures", name="Reader", **order)


def pictures_with_a_gap():
    return fn.readers.file(files=[*data.PICTURES[:4], "missing.jpg"], random_shuffle=True)


def callback():
    def sample(info):
        return np.int64([info.epoch_idx, info.iteration, info.idx_in_epoch])

    return [fn.external_source(sample, batch=False)]


def training(**order):
    files, labels = pictures(**order)
    images = fn.decoders.image_random_crop(files)
    images = fn.crop_mirror_normalize(
        fn.resize(images, size=(12, 12)), mirror=fn.random.coin_flip(), mean=[128], std=[64]
    )
    return images, labels


def crops(device, index_path):
    files, _ = pictures()
    return [fn.decoders.image_random_crop(files, device=device, index_path=index_path)]


def augmentation():
    """It has conditionals, expressions, constants, subscripts and each kind of argument."""
    files, labels = pictures(random_shuffle=True, num_shards=2, shard_id=1, pad_last_batch=True)
    images = fn.random_resized_crop(fn.decoders.image(files), size=(16, 16), seed=5)
    choices = [augmentations.rotate, augmentations.solarize]
    images = rand_augment.apply_rand_augment(choices, images, n=1, m=9)
    gain = fn.random.uniform(range=(0.5, 1.5))
    corner = math.clamp(images[2:10, ::2] * gain + types.Constant([1, 2, 3]), 0, 255)
    return images, fn.cast(corner, dtype=types.UINT8), fn.one_hot(labels, num_classes=2)


def coco(**arguments):
    return fn.readers.coco(file_root=".", **arguments)


def detection():
    files, boxes, labels = coco(annotations_file="coco.json", ratio=True, ltrb=True)
    start, shape, boxes, labels = fn.random_bbox_crop(
        boxes, labels, bbox_layout="xyXY", thresholds=[0, 0.3], scaling=[0.5, 1]
    )
    mirror = fn.random.coin_flip()
    images = fn.flip(fn.decoders.image_slice(files, start, shape), horizontal=mirror)
    return images, fn.bb_flip(boxes, ltrb=True, horizontal=mirror), labels


def shards(kind, indexes=None, **order):
    return list(containers.read_shards(kind, data.shards(kind), indexes, **order))


def stream(kind, **order):
    sizes = {"epoch_size": sum(data.SHARD_SIZES), "shuffle_buffer": 4}
    return shards(kind, streaming=True, sampling="shuffled", **sizes, **order)


def mixture():
    files, _ = pictures(sampling="shuffled")
    members, _ = shards("tar", sampling="shuffled", name="Shards")
    return [fn.readers.mix(files, members, weights=[1, 2])]


def caffe():
    return fn.readers.caffe(path="lmdb", random_shuffle=True)


def speech():
    return fn.readers.nemo_asr(
        manifest_filepaths=["speech.jsonl"], dtype=types.INT16, read_text=True, sampling="shuffled"
    )


def video():
    """Gives only which clips were read, as their pixels are FFmpeg's."""
    _, labels, first_frames = fn.readers.video(
        file_root="videos", sequence_length=2, enable_frame_num=True, random_shuffle=True
    )
    return labels, first_frames
