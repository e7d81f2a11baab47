"""Seeds for the two targets whose inputs are scenes. scene.h describes the format."""

import io
import itertools
import struct
from pathlib import Path

import numpy as np

import headrace
from headrace import _native, detection, fn, tfrecord
from support import audio, coco, conditionals, containers, images, internal
from support.conformance import Call, all_cases
from support.pixels import type_of

MOST_NODES, MOST_SAMPLES = 48, 4
MOST_VALUE_BYTES = 512  # of a sample that is no file
MOST_FED_BYTES, MOST_PIPELINE_BYTES = 1 << 15, 1 << 12  # larger ones are only slower
CALLS_OF_A_CASE = 3


def _words(*numbers):
    return struct.pack(f"<{len(numbers)}q", *numbers)


def _run_of(data):
    return _words(len(data)) + data


def _text(text):
    return _run_of(text.encode() + b"\0")


def _samples_of(node):
    return [np.asarray(sample) for sample in node.feed.source._function()]


def _feed(node):
    samples = _samples_of(node)
    parts = [
        _words(type_of(samples[0].dtype).value, samples[0].ndim),
        _text(node.feed.layout or ""),
    ]
    for sample in itertools.islice(itertools.cycle(samples), MOST_SAMPLES):
        may_be_file = sample.dtype == np.uint8 and sample.ndim == 1
        values = sample.tobytes()[: None if may_be_file else MOST_VALUE_BYTES]
        parts += [_words(*sample.shape), _run_of(values)]
    return b"".join(parts)


def _sources(pipeline):
    return [node for node in pipeline._whole_graph().nodes if node.feed]


def _scene(pipeline, checkpoint=b"", files=()):
    parts = [_run_of(pipeline.serialize()), _run_of(checkpoint), *map(_feed, _sources(pipeline))]
    parts += [_text(str(path)) + _run_of(path.read_bytes()) for path in files]
    return b"".join(parts)


def _is_small(pipeline):
    samples = [sample for node in _sources(pipeline) for sample in _samples_of(node)]
    return (
        pipeline.max_batch_size <= MOST_SAMPLES
        and len(pipeline._whole_graph().nodes) <= MOST_NODES
        and len(pipeline.serialize()) <= MOST_PIPELINE_BYTES
        and all(sample.nbytes <= MOST_FED_BYTES for sample in samples)
    )


def _npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def _other_calls(rng):
    """Of the operators and the formats that have no conformance case."""
    yield from internal.calls_on_pixels(rng)

    small = images.picture(rng, 9, 11)
    files = images.one_of_each_kind(rng, 9, 11)
    ours = [file for name, file in files.items() if name.endswith((".jpg", ".png"))]
    ours += [images.save(small, "BMP", mode) for mode in ("RGB", "P", "1")]
    ours += [images.save(small, "PPM", mode) for mode in ("RGB", "L", "1")]
    for file in ours:
        yield Call("decoders.image_random_crop", images.as_arrays([file]))
    yield Call("peek_image_shape", images.as_arrays(ours[:2]))
    yield Call("decoders.audio", images.as_arrays([audio.wav_bytes(audio.voice(0.01, 2))]))
    for array in (small, np.asfortranarray(small.astype(">f4")), np.int64(3)):
        yield Call("decoders.numpy", images.as_arrays([_npy(array)]))

    def fused(_, files):
        resized = fn.random_resized_crop(fn.decoders.image(files), size=(7, 8))
        return fn.crop_mirror_normalize(resized, crop=(5, 6), mirror=fn.random.coin_flip())

    yield Call(fused, images.as_arrays(ours[:2]))


def _pipeline_of(graph, batch_size=2, **settings):
    return headrace.pipeline_def(graph, **settings)(batch_size=batch_size, num_threads=1, seed=1)


def _conditional(function):
    def graph():
        return function(fn.external_source(lambda: [np.int32(-3), np.int32(5)]))

    return _pipeline_of(graph, enable_conditionals=True)


def operator_pipelines():
    cases = (itertools.islice(case.calls(), CALLS_OF_A_CASE) for case in all_cases())
    calls = [call for _, call in itertools.chain(*cases)]
    calls += _other_calls(np.random.default_rng(0))
    pipelines = [call._define(headrace, "cpu")[0] for call in calls]
    pipelines += map(_conditional, (conditionals.if_else, conditionals.nested, conditionals.logic))
    return list(filter(_is_small, pipelines))


def operators():
    return map(_scene, operator_pipelines())


def _write_data_sets():
    """Each lies in a folder of its own, below the working directory."""
    for kind in containers.FORMATS:
        containers.write_numbered_shards(kind, Path(kind), [3, 2])
        for shard in sorted(Path(kind).iterdir()):
            shard.write_bytes(shard.read_bytes()[:8192])  # the rest of a tar file is padding
            _native.write_shard_index(bytes(shard), bytes(shard) + b".idx")
    picture = images.picture(np.random.default_rng(0), 12, 16)
    files = {
        "classes/list": b"a/0.jpg 3\nb/1.jpg,4\n",
        **dict.fromkeys(("classes/a/0.jpg", "classes/a/2.jpg", "classes/b/1.jpg"), b"bytes"),
        "arrays/0.npy": _npy(picture[:3].astype("<i2")),
        "arrays/1.npy": _npy(np.asfortranarray(picture[:2].astype(">i2"))),
        **{f"frames/a/{number}.png": images.save(picture, "PNG") for number in range(3)},
        **{f"yolo/images/{number}.jpg": images.save(picture, "JPEG") for number in range(2)},
        "yolo/labels/0.txt": b"3 0.5 0.5 0.5 0.25\n",
        "yolo/labels/1.txt": b"1 0.25 0 0.75 0.5 0.25 1\n",
        "speech/0.wav": audio.wav_bytes(audio.voice(0.02)),
        "coco/.keep": b"",
    }
    for name, contents in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(contents)
    entry = {"audio_filepath": "speech/0.wav", "text": "é", "duration": 0.01, "offset": 0.005}
    audio.write_manifest(Path("speech/manifest"), [entry] * 2)
    coco.write_coco(Path("coco"), coco.random_annotations(4, 3))


def _reader_graphs():
    """Pairs of a data set's folder and a function that reads it."""
    stream = {"streaming": True, "sampling": "shuffled", "epoch_size": 7, "shuffle_buffer": 3}
    for kind in containers.FORMATS:
        shards = f"{kind}/{{00..01}}.shard"
        for indexes, settings in ((None, {}), (f"{shards}.idx", {}), (None, stream)):
            yield kind, _bound(containers.read_shards, kind, shards, indexes, **settings)
    features = {"label": tfrecord.VarLenFeature(tfrecord.int64, 0)}
    yield "tfrecord", _bound(fn.readers.tfrecord, path="tfrecord/00.shard", features=features)
    for settings in (
        {"random_shuffle": True, "num_shards": 2, "pad_last_batch": True},
        {"file_list": "classes/list", "shuffle_after_epoch": True},
        {"sampling": "shuffled", "shuffle_block": 2, "repeats": 2},
        {"sampling": "weighted", "sample_weights": [1, 2, 3]},
        {"sampling": "balanced", "last_batch": "fill"},
        {"sampling": "shuffled", "bucket_by": [1, 5, 2], "bucket_boundaries": [3]},
    ):
        yield "classes", _bound(fn.readers.file, file_root="classes", **settings)
    yield "classes", _mixture
    yield "arrays", _bound(fn.readers.numpy, file_root="arrays")
    yield "arrays", _bound(fn.readers.numpy, file_root="arrays", roi_start=[1], roi_axes=[1])
    yield "frames", _bound(fn.readers.sequence, file_root="frames", sequence_length=2)
    yield "speech", _bound(fn.readers.nemo_asr, manifest_filepaths=["speech/manifest"])
    annotated = {"file_root": "coco", "annotations_file": "coco/annotations.json"}
    for masks in ("polygon_masks", "pixelwise_masks"):
        yield "coco", _bound(fn.readers.coco, **annotated, **{masks: True})
    yield "yolo", _bound(fn.readers.yolo, file_root="yolo/images", polygon_masks=True)
    for part in ("image", "boxes"):
        yield "yolo", _bound(_detection, part)


def _bound(function, *inputs, **arguments):
    def graph():
        outputs = function(*inputs, **arguments)
        return tuple(outputs.values() if isinstance(outputs, dict) else _as_list(outputs))

    return graph


def _as_list(outputs):
    return [outputs] if isinstance(outputs, headrace.data_node.DataNode) else list(outputs)


def _mixture():
    sets = [fn.readers.file(file_root="classes", sampling="shuffled") for _ in range(2)]
    return tuple(fn.readers.mix(*sets[0], *sets[1], weights=[3, 1]))


def _detection(part):
    scene, *others = detection.read_yolo("yolo/images", sampling="shuffled", partners=3)
    scene = scene.mosaic(others, 16).random_affine(16, degrees=30).flip().letterbox(20)
    return scene.image() if part == "image" else scene.boxes


def reader_pipelines():
    """Pairs of a folder and a pipeline that reads it. It writes in the working directory."""
    _write_data_sets()
    return [(Path(folder), _pipeline_of(graph)) for folder, graph in _reader_graphs()]


def readers():
    for folder, pipeline in reader_pipelines():
        pipeline.run()
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        yield _scene(pipeline, pipeline.checkpoint(), files)
