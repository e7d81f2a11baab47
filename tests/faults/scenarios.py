"""The pipelines that calls fail in, with their data. All of it is tiny, as each runs very often."""

import importlib
import os
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from setting import scenario

from headrace import Pipeline, detection, fn, types
from headrace._conditionals import convert
from headrace._graph import call_operator
from support import audio, coco, containers, databases, images, internal, reading, videos, web
from support.manual.data import as_bucket


def _train(setting, files, **arguments):
    pixels = fn.decoders.image(files, device=setting.decoder, **arguments)
    crops = fn.random_resized_crop(pixels, size=8)
    return fn.crop_mirror_normalize(crops, mirror=fn.random.coin_flip(), dtype=types.FLOAT16)


@scenario("cpu", "gpu", prefetch_queue_depth=2)
def training(setting):
    """Folders of classes, a damaged file that only decoding finds out, and the JPEG index."""
    files = {f"{index % 3}/{index}.jpg": setting.jpeg() for index in range(5)}
    files["1/cut.jpg"] = files["0/0.jpg"][:700]
    files["2/nested/empty.jpg"] = b""
    jpegs, labels = fn.readers.file(file_root=setting.write(files), sampling="shuffled")
    return _train(setting, jpegs, index_path=setting.output("index")), labels


@scenario("gpu", batch_size=1)
def first_use(setting):
    setting.options += ["--first-use", "--brief"]
    return [_train(setting, setting.read({"0.jpg": setting.jpeg()}))]


@scenario()
def stored_index(setting):
    files = setting.read({f"{index}.jpg": setting.jpeg() for index in range(2)})
    output = fn.decoders.image(files, index_path=str(setting.folder / "index"))
    with Pipeline(2, 1, None) as earlier:
        others, _ = fn.readers.file(file_root=setting.write({"a/0.jpg": setting.jpeg()}, "other"))
        earlier.set_outputs(fn.decoders.image(others, index_path=str(setting.folder / "index")))
    earlier.run()
    earlier.save_index()
    return [output]


_FORMATS = {
    "progressive": ("JPEG", None, {"progressive": True}),
    "cmyk": ("JPEG", "CMYK", {}),
    "png": ("PNG", None, {}),
    "palette_png": ("PNG", "P", {}),
    "webp": ("WEBP", None, {}),
    "lossless_webp": ("WEBP", None, {"lossless": True}),
    "gif": ("GIF", None, {}),
    "bmp": ("BMP", None, {}),
    "tiff": ("TIFF", None, {"compression": "tiff_lzw"}),
    "jpeg2000": ("JPEG2000", None, {"num_resolutions": 1}),
}


@scenario(over=_FORMATS, batch_size=1, num_threads=1)
def image(setting, kind):
    name, mode, options = _FORMATS[kind]
    setting.options += ["--brief", *["--fragile"] * (name in ("WEBP", "TIFF", "JPEG2000"))]
    file = setting.read({"picture": images.save(setting.picture(), name, mode, **options)})
    return [fn.resize(fn.decoders.image(file), size=[8, 8])]


@scenario("cpu", "gpu", batch_size=1)
def regions(setting):
    file, decoders = setting.read({"0.jpg": setting.jpeg()}), fn.experimental.decoders
    setting.options += ["--brief"]
    return [
        decoders.image_crop(file, crop=(8, 8), device=setting.decoder),
        decoders.image_random_crop(file, device=setting.decoder),
        decoders.image_slice(file, start=[1, 2], shape=[8, 8], device=setting.decoder),
    ]


@scenario(batch_size=1)
def named_files(setting):
    path = setting.folder / "0.npy"
    np.save(path, setting.picture())
    name = setting.read({"name": bytes(path)})
    pixels = fn.decoders.numpy(fn.io.file.read(name))
    return [fn.dump_image(pixels), fn.get_property(name, key="source_info")]


@scenario("cpu", "gpu", batch_size=1)
def compressed(setting):
    block = setting.read({"block": b"\x60sixths"})  # LZ4: six literal bytes
    return [fn.experimental.inflate(setting.placed(block), shape=[6])]


@scenario("gpu")
def host_decoding(setting):
    files = {
        "0.png": images.save(setting.picture(), "PNG"),
        "1.jpg": setting.jpeg(progressive=True),
    }
    return [fn.resize(fn.decoders.image(setting.read(files), device="mixed"), size=[8, 8])]


@scenario("cpu", "gpu", batch_size=3)
def fed(setting):
    files = {"0.jpg": setting.jpeg(), "1.jpg": b"no image", "2.jpg": setting.jpeg()}
    setting.options += [Path(setting.write(files), name) for name in files]
    return [_train(setting, fn.external_source(name="files"))]


@scenario("cpu", "gpu")
def later_stage(setting):
    """A bad sample after a step that takes the whole batch, which then starts again."""
    files = setting.read({"0.jpg": setting.jpeg(), "1.jpg": b"no image", "2.jpg": setting.jpeg()})
    mixed = fn.permute_batch(files, indices=[0, 1])
    return [fn.decoders.image(mixed, device=setting.decoder) * 2 + 1]


@scenario("cpu", "gpu", batch_size=3)
def branches(setting):
    def choose(numbers):
        return numbers * 2 if fn.random.coin_flip(dtype=types.BOOL) else -numbers

    return [convert(choose)(fn.random.uniform(shape=[5], device=setting.device))]


@scenario(over=containers.FORMATS)
def shards(setting, kind):
    paths = containers.write_numbered_shards(kind, setting.folder, [2, 3])
    return containers.read_shards(kind, paths, sampling="shuffled")


@scenario(over=containers.FORMATS)
def indexed_shard(setting, kind):
    containers.write_numbered_shards(kind, setting.folder, [3])
    shard, index = str(setting.folder / "00.shard"), setting.output("00.idx")
    setting.options += ["--shard", shard, "--index", index]
    return containers.read_shards(kind, shard, index)


@scenario(over=["tar", "tfrecord"], prefetch_queue_depth=2)
def stream(setting, kind):
    paths = containers.write_numbered_shards(kind, setting.folder, [9, 8])
    order = {"sampling": "shuffled", "shuffle_buffer": 3, "epoch_size": 6}
    return containers.read_shards(kind, paths, streaming=True, **order)


@scenario(over=["files", "stream"])
def remote(setting, kind):
    containers.write_numbered_shards("tar", setting.folder, [9, 8])
    files = {path.name: path.read_bytes() for path in sorted(setting.folder.glob("*.shard"))}
    server = setting.stack.enter_context(web.Server(web.from_files(files)))
    urls = [f"{server.url}/{name}" for name in files]
    setting.options += ["--own-heap"]
    if kind == "files":
        setting.fail_each_stack_once()  # reading ahead repeats a few calls many thousand times
        return fn.readers.file(files=urls, cache_dir=setting.output("cache"), cache_bytes=1 << 20)
    return containers.read_shards("tar", urls, streaming=True, sampling="sequential", epoch_size=6)


@scenario()
def bucket(setting):
    setting.write({f"{index % 2}/{index}.jpg": b"image" for index in range(3)})
    server = setting.stack.enter_context(web.Server(as_bucket(setting.folder)))
    setting.stack.enter_context(mock.patch.dict(os.environ, AWS_ENDPOINT_URL=server.url))
    setting.options += ["--own-heap", "--brief"]
    return fn.readers.file(file_root="s3://bucket/data")


@scenario(over=["parsed", "saved"])
def annotations(setting, kind):
    arguments = coco.write_coco(setting.folder, coco.random_annotations(4))
    folder = setting.folder / "saved"
    folder.mkdir()
    saving = {"save_preprocessed_annotations": True, "save_preprocessed_annotations_dir": folder}
    if kind == "parsed":
        return fn.readers.coco(**arguments, **saving, pixelwise_masks=True)
    coco.read_coco(**arguments, **saving)
    return fn.readers.coco(file_root=arguments["file_root"], preprocessed_annotations=folder)


@scenario()
def yolo(setting):
    root = setting.write({f"{index}.jpg": b"image" for index in range(3)}, "images")
    setting.write({f"{index}.txt": b"3 0.5 0.5 0.5 0.25" for index in range(2)}, "labels")
    return fn.readers.yolo(file_root=root)


@scenario("cpu", "gpu", batch_size=1)
def mosaic(setting):
    root = setting.write({f"{index}.jpg": setting.jpeg() for index in range(2)}, "images")
    setting.write({f"{index}.txt": b"1 0.25 0 0.75 0.5 0.25 1" for index in range(2)}, "labels")
    setting.options += ["--brief"]
    setting.fail_each_stack_once()  # the tiles repeat each other's calls
    scene, *others = detection.read_yolo(root, sampling="shuffled", partners=3, polygon_masks=True)
    scene = scene.mosaic(others, 16, probability=fn.epoch() < 1)
    scene = scene.random_affine(16, degrees=30).flip().letterbox(20)
    return [scene.image(), scene.boxes, scene.vertices]


@scenario()
def mixture(setting):
    root = setting.write({f"{index}.bin": bytes([index]) for index in range(4)})
    (setting.folder / "list.txt").write_text("0.bin 0\n1.bin 1\n2.bin 1\n")
    listed = fn.readers.file(file_root=root, file_list=setting.folder / "list.txt")
    named = fn.readers.file(file_root=root, files=["3.bin"])
    return fn.readers.mix(*listed, *named, weights=[3, 1])


@scenario()
def linked_classes(setting):
    root = Path(setting.write({"b/0.jpg": b"first", "c/1.jpg": b"second"}))
    (root / "a").symlink_to(setting.write({"2.jpg": b"third"}, "elsewhere"))
    return fn.readers.file(file_root=root)


@scenario("cpu", "gpu")
def arrays(setting):
    np.save(setting.folder / "0.npy", setting.picture())
    np.save(setting.folder / "1.npy", np.asfortranarray(setting.picture()))
    window = {"roi_start": [2], "roi_shape": [5], "roi_axes": [1]}
    return [fn.readers.numpy(file_root=setting.folder, device=setting.device, **window)]


@scenario(batch_size=1)
def frames(setting):
    reading.write_streams(setting.folder, {"a": 3})
    return [fn.readers.sequence(file_root=setting.folder, sequence_length=2)]


@scenario()
def database(setting):
    pytest.importorskip("lmdb")
    records = [databases.datum(b"record %d" % index, index) for index in range(3)]
    return fn.readers.caffe(path=databases.write_database(setting.folder / "lmdb", records))


@scenario()
def tensor_database(setting):
    pytest.importorskip("lmdb")
    records = [databases.tensors(b"record %d" % index, np.int32([index])) for index in range(3)]
    return fn.readers.caffe2(path=databases.write_database(setting.folder / "lmdb", records))


@scenario(batch_size=1)
def fits(setting):
    pytest.importorskip("astropy")
    importlib.import_module("astropy.io.fits").writeto(setting.folder / "0.fits", setting.picture())
    setting.options += ["--own-heap"]
    return [fn.experimental.readers.fits(file_root=setting.folder, hdu_indices=[1])]


@scenario("cpu", "gpu")
def speech(setting):
    setting.options += ["--fragile"]
    root = setting.write({"0.wav": audio.wav_bytes(audio.voice(0.02, 2))})
    entries = [{"audio_filepath": f"{root}/0.wav", "text": "one", "offset": at} for at in (0, 0.01)]
    manifest = audio.write_manifest(setting.folder / "manifest.json", entries)
    signal, _, text = fn.readers.nemo_asr(
        manifest_filepaths=manifest, sample_rate=8000, read_text=True
    )
    spectrum = fn.spectrogram(setting.placed(signal), **_WINDOWS)
    return fn.to_decibels(fn.mel_filter_bank(spectrum, nfilter=4, sample_rate=8000)), text


_WINDOWS = {"nfft": 32, "window_length": 32, "window_step": 16}


@scenario(over=["wav", "flac", "mp3", "m4a"], batch_size=1, num_threads=1)
def sound(setting, kind):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs the ffmpeg command")
    path = audio.encode(setting.folder / f"0.{kind}", audio.voice(0.1))
    setting.options += ["--brief", "--own-heap" if kind == "m4a" else "--fragile"]
    return fn.decoders.audio(fn.readers.file(files=[str(path)])[0], sample_rate=8000)


@scenario("cpu", "gpu", batch_size=1)
def video(setting):
    paths = [videos.save_numbered(setting.folder / f"{index}.mp4", 3) for index in range(2)]
    setting.options += ["--brief", "--own-heap"]
    return [fn.readers.video(filenames=paths, sequence_length=1, device=setting.device)]


@scenario("cpu", "gpu", batch_size=1)
def video_readers(setting):
    clips = {"filenames": [videos.save_numbered(setting.folder / "0.mp4", 3)], "sequence_length": 1}
    setting.options += ["--brief", "--own-heap"]
    return [
        fn.readers.video_resize(**clips, size=[8, 8], device=setting.device),
        fn.experimental.readers.video(**clips, device=setting.device),
    ]


@scenario("cpu", "gpu", batch_size=1)
def video_in_memory(setting):
    file, _ = fn.readers.file(files=[str(videos.save_numbered(setting.folder / "0.mp4", 3))])
    setting.options += ["--brief", "--own-heap"]
    return [
        fn.experimental.decoders.video(file, frames=[1], device=setting.decoder),
        call_operator("_video_sequence", file, sequence_length=1, video_number=0),
        call_operator("_video_length", file),
        *fn.peek_video(file),
    ]


@scenario(batch_size=1)
def table(setting):
    """The Loader's steps for a table's row, with constants in place of what Python gives."""
    path = Path(setting.write({"0.jpg": setting.jpeg()}), "0.jpg")
    rows = {"parts": ["table"], "part_ends": [3], "unit": "row", "fingerprint": 1}
    index = call_operator("readers.indices", **rows)
    name = types.Constant(np.frombuffer(bytes(path), np.uint8))
    nothing = types.Constant(np.uint8([]))
    name = call_operator("records.check", name, nothing)
    file = call_operator("records.file", nothing, name)
    ticket = call_operator("records.ticket", index)
    return [call_operator("records.gate", file, ticket)]


@scenario(batch_size=1)
def side_files(setting):
    root = setting.write({"0.jpg": setting.jpeg(), "0.txt": b"caption\n", "0.cls": b"7\n"})
    file, _ = fn.readers.file(file_root=root, files=["0.jpg"])
    caption = call_operator("records.side_file", file, ending="txt")
    label = call_operator("records.side_file", file, ending="cls")
    return [call_operator("records.text", caption), call_operator("records.label", label)]


@scenario(batch_size=1)
def bundles(setting):
    picture = setting.read({"0.png": images.save(setting.picture(), "PNG")})
    bundle = call_operator("records.bundle", picture, picture)
    bundle = call_operator("records.read_bundle", bundle)
    return [
        call_operator("records.image_size", picture),
        call_operator("records.image_size", bundle, is_bundle=True),
        *internal.apply("records.unbundle", bundle, place=1, max_files=2),
    ]


@scenario(batch_size=1)
def inspection(setting):
    file = setting.read({"0.png": images.save(setting.picture(), "PNG")})
    return internal.apply("_inspect", file, kind="image")
