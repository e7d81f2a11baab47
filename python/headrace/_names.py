"""DALI's names that do not follow from our operators': old ones, odd ones and missing ones."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

# Deprecated names under fn, and the operators that they stand for.
OLD_NAMES = {
    "audio_decoder": "decoders.audio",
    "caffe2_reader": "readers.caffe2",
    "caffe_reader": "readers.caffe",
    "coco_reader": "readers.coco",
    "coin_flip": "random.coin_flip",
    "experimental.audio_resample": "audio_resample",
    "fast_resize_crop_mirror": "resize_crop_mirror",
    "file_reader": "readers.file",
    "image_decoder": "decoders.image",
    "image_decoder_crop": "decoders.image_crop",
    "image_decoder_random_crop": "decoders.image_random_crop",
    "image_decoder_slice": "decoders.image_slice",
    "mxnet_reader": "readers.mxnet",
    "nemo_asr_reader": "readers.nemo_asr",
    "normal_distribution": "random.normal",
    "numpy_reader": "readers.numpy",
    "sequence_reader": "readers.sequence",
    "tfrecord_reader": "readers.tfrecord",
    "transform_translation": "transforms.translation",
    "uniform": "random.uniform",
    "video_reader": "readers.video",
    "video_reader_resize": "readers.video_resize",
}

# The names that DALI 2 gave to operators that were experimental.
NEW_NAMES = {
    "debayer": "experimental.debayer",
    "decoders.inflate": "experimental.inflate",
    "decoders.video": "experimental.decoders.video",
    "equalize": "experimental.equalize",
    "filter": "experimental.filter",
    "tensor_resize": "experimental.tensor_resize",
}

# DALI's first decoders had a class for each device. A name is a prefix and a suffix.
EARLY_DECODER_DEVICES = {"HostDecoder": "cpu", "nvJPEGDecoder": "mixed"}
EARLY_DECODER_OPERATORS = {
    "": "decoders.image",
    "Crop": "decoders.image_crop",
    "RandomCrop": "decoders.image_random_crop",
    "Slice": "decoders.image_slice",
}
EARLY_DECODER_HINTS = ("use_batched_decode",)

# What DALI has and Headrace has not. docs/dali.md lists the same.
MISSING_OPERATORS = (
    "clahe",
    "experimental.dilate",
    "experimental.erode",
    "experimental.median_blur",
    "experimental.resize",
    "experimental.warp_perspective",
)
MISSING_MODULES = (
    "experimental.eager",
    "plugin.mxnet",
    "plugin.pytorch.loader_evaluator",
)

# The words that a class's name does not merely capitalise.
_CLASS_WORDS = {
    "bbox": "BBox",
    "coco": "COCO",
    "dl": "DL",
    "mfcc": "MFCC",
    "mxnet": "MXNet",
    "rms": "RMS",
    "roi": "ROI",
    "ssd": "SSD",
    "tfrecord": "TFRecord",
}


def class_path(path: str) -> str:
    """The place under ``ops`` of what has that place under ``fn``."""
    module, dot, name = path.rpartition(".")
    words = (_CLASS_WORDS.get(word, word.capitalize()) for word in name.split("_"))
    return module + dot + "".join(words)


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the known one that is nearest, if any is near."""
    by_lower_case = {each.lower(): each for each in known}
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    return f"; did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
