"""Packed patches of any number of images or clips, and alpha blended onto a colour."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from headrace import Loader, fn, types
from headrace.loader import Patches, WebDataset, _frameworks
from headrace.tensors import TensorGPU
from support import run_op, videos
from support.containers import write_tar

SHAPES = [[(30, 41)], [], [(9, 7), (70, 50), (24, 24)], [(12, 90), (33, 20)], []]
SMALL = {"patch_size": 3, "min_pixels": 200, "max_pixels": 1500, "max_files": 3}
RESIZED = [(30, 42), (18, 18), (42, 30), (24, 24), (12, 90), (36, 18)]


def noise(shape, channels=3):
    return np.random.default_rng(shape).integers(0, 256, (*shape, channels), np.uint8)


def encode(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


FILES = [[encode(Image.fromarray(noise(shape))) for shape in shapes] for shapes in SHAPES]


def cut(frames, patches):
    """What an array of frames should become."""
    size = patches.patch_size
    frames = np.concatenate([frames, frames[-1:]])[: len(frames) + len(frames) % 2]
    values = (frames / 255 - patches.mean) / patches.std
    time, height, width, _ = values.shape
    values = values.reshape(
        time // 2, 2, height // size // 2, 2, size, width // size // 2, 2, size, 3
    )
    return values.transpose(0, 2, 5, 3, 6, 8, 1, 4, 7).reshape(-1, 6 * size * size)


def loader_of(source, pack, device="cpu", batch_size=5, **arguments):
    def process(sample):
        return pack(sample["files"])

    settings = {"train": False, "framework": "numpy", "device": device, "num_threads": 2}
    return Loader(source, batch_size, process=process, **settings, **arguments)


def as_items(folder):
    return [{"files": files} for files in FILES]


def as_manifest(folder):
    with (folder / "list.jsonl").open("w") as lines:
        for number, files in enumerate(FILES):
            names = [f"{number}-{place}.png" for place in range(len(files))]
            for name, file in zip(names, files):
                (folder / name).write_bytes(file)
            print(json.dumps({"files": names[0] if len(names) == 1 else names}), file=lines)
    return folder / "list.jsonl"


def as_tar(folder):
    members = []
    for number, files in enumerate(FILES):
        members += [(f"{number}.{place}.png", file) for place, file in enumerate(files)]
        members.append((f"{number}.txt", b"text"))
    write_tar(folder / "all.tar", members)
    return WebDataset(folder / "all.tar", {"files": ["0.png", "1.png", "2.png"], "text": "txt"})


def as_parquet(folder):
    parquet = pytest.importorskip("pyarrow.parquet")
    parquet.write_table(
        pytest.importorskip("pyarrow").table({"files": FILES}), folder / "a.parquet"
    )
    return folder / "a.parquet"


@pytest.mark.parametrize("source", [as_items, as_manifest, as_tar, as_parquet])
def test_any_number_of_images(tmp_path, device, source):
    patches = Patches(**SMALL)
    shapes = [shape for shapes in SHAPES for shape in shapes]
    resized = (
        Image.fromarray(noise(shape)).resize(size[::-1], Image.BICUBIC)
        for shape, size in zip(shapes, RESIZED)
    )
    expected = np.concatenate([cut(np.asarray(image)[None], patches) for image in resized])
    loader = loader_of(source(tmp_path), patches.of_images, device)
    for values, grids in [*loader, *loader]:
        assert grids.tolist() == [[1, height // 3, width // 3] for height, width in RESIZED]
        np.testing.assert_allclose(values, expected, atol=1e-6)
    assert [patches.tokens(*shape) for shape in shapes] == (grids.prod(1) // 4).tolist()


def test_batches_of_one_sample_and_of_no_image(device):
    patches = Patches(**SMALL, dtype=types.FLOAT16)
    batches = list(loader_of(as_items(None), patches.of_images, device, batch_size=1))
    assert [grids.shape for _, grids in batches] == [(len(files), 3) for files in FILES]
    assert (batches[1][0].shape, batches[1][0].dtype) == ((0, 54), np.float16)
    ((values, _),) = loader_of(as_items(None), patches.of_images, device, ragged=[0, 1])
    assert [each.tobytes() for each in values] == [each.tobytes() for each, _ in batches]


def test_a_hook_sees_the_sizes():
    def hook(sample, rng):
        return {2: repr([tuple(size) for size in sample["files"]])}

    (batch,) = loader_of(as_items(None), Patches(**SMALL).of_images, hook=hook)
    assert batch[2] == list(map(repr, SHAPES))


def test_limits(tmp_path):
    with pytest.raises(RuntimeError, match="3 files, but max_files is 2"):
        list(loader_of(as_items(None), Patches(max_files=2).of_images))
    with pytest.raises(RuntimeError, match="at most 200 times"):
        list(loader_of([{"files": encode(Image.new("L", (1, 201)))}], Patches().of_images))
    manifest = as_manifest(tmp_path)
    (tmp_path / "2-1.png").unlink()
    with pytest.raises(RuntimeError, match=r"2-1\.png"):
        list(loader_of(manifest, Patches().of_images))


@pytest.mark.parametrize("chooses", [False, True])
def test_clips(device, chooses):
    video = bytes(videos.numbered())
    count, rate = (each[0] for each in run_op(fn.peek_video, [np.frombuffer(video, np.uint8)]))
    whole = videos.decode_in_order(video, 156, 176)
    assert (count, round(float(rate))) == (len(whole), videos.RATE)

    patches = Patches(patch_size=2, max_pixels=156 * 176, max_files=2)
    choice = {"frames": lambda count, rate: fn.stack(count * 0, count // 3, count * 2 // 3)}

    def pack(files):
        return patches.of_clips(files, **choice if chooses else {"max_frames": 3, "frame_rate": 99})

    items = [{"files": [video]}, {"files": []}, {"files": [video, video]}]
    ((values, grids),) = loader_of(items, pack, device)
    assert grids.tolist() == [[2, 78, 88]] * 3
    frames = videos.decode(video, frames=[0, count // 3, count * 2 // 3])
    np.testing.assert_allclose(values, np.tile(cut(frames, patches), (3, 1)), atol=1e-6)


def translucent_files():
    rgba = Image.fromarray(noise((9, 11), 4))
    keyed = Image.fromarray(noise((9, 11)) // 128 * 255)
    palette = keyed.convert("P")
    return [
        encode(rgba),
        encode(rgba, "WEBP", lossless=True),
        encode(rgba, "TIFF"),
        encode(rgba.convert("LA")),
        encode(rgba.quantize(16)),
        encode(keyed, transparency=(255, 0, 0)),
        encode(palette, "GIF", transparency=palette.getpixel((0, 0))),
        encode(keyed, "JPEG"),
    ]


def test_alpha_is_blended_as_pillow_pastes(device):
    files, color = translucent_files(), (250, 128, 3)

    def decode(files):
        where = "mixed" if device == "gpu" else "cpu"
        return fn.decoders.image(files.cpu(), background=color, device=where)

    decoded = run_op(decode, [np.frombuffer(file, np.uint8) for file in files], device=device)
    for file, pixels in zip(files, decoded):
        image = Image.open(io.BytesIO(file)).convert("RGBA")
        expected = Image.new("RGB", image.size, color)
        expected.paste(image, mask=image.getchannel("A"))
        np.testing.assert_array_equal(pixels, expected)


class CopiedFromTheGPU(_frameworks.Framework):
    """Takes its batches on the GPU, as PyTorch would."""

    def convert(self, tensor):
        assert isinstance(tensor, TensorGPU)
        return np.asarray(tensor.as_cpu())


def test_jpeg_files_and_a_hook_on_the_gpu(gpu):
    files = [[encode(Image.fromarray(noise(shape)), "JPEG") for shape in each] for each in SHAPES]

    def hook(sample, rng):
        return rng.random() > 0.3 and {2: [len(sample["files"]), rng.randrange(9)]}

    items, pack = [{"files": each} for each in files], Patches(**SMALL).of_images
    on_cpu, on_gpu = (loader_of(items, pack, where, 3, hook=hook) for where in ("cpu", "cuda"))
    on_gpu._framework = CopiedFromTheGPU
    np.testing.assert_equal([*on_gpu, *on_gpu], [*on_cpu, *on_cpu])
