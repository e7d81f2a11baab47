"""The decoders' arguments, and the formats other than JPEG."""

import io

import numpy as np
import pytest
from PIL import Image

from headrace import fn, types
from support import run_op, to_arrays
from support.images import (
    as_arrays,
    assert_same_pixels,
    check_files,
    decode,
    decoder_device,
    noise,
    one_of_each_kind,
    picture,
    pillow_pixels,
    pipeline_for,
    save,
    write_png,
)
from support.jpeg_writer import SAMPLINGS

HEIGHT, WIDTH = 37, 50


@pytest.fixture
def rng():
    return np.random.default_rng(2)


@pytest.fixture(scope="module")
def files():
    return one_of_each_kind(np.random.default_rng(3), HEIGHT, WIDTH)


def run_graph(device, files, define, **options):
    """The samples of each output that `define` makes of the files."""
    pipeline = pipeline_for(device, len(files), **options)
    with pipeline:
        pipeline.set_outputs(*define(fn.external_source(name="files"), decoder_device(device)))
    pipeline.build()
    pipeline.feed_input("files", as_arrays(files.values()))
    return [to_arrays(batch) for batch in pipeline.run()]


def own_mode(name):
    return {"grey": "L", "alpha": "RGBA"}.get(name.split(".")[0], "RGB")


def test_a_batch_of_every_kind(device, files):
    check_files(device, files, crops=4)


def test_one_pixel_of_every_kind(device, rng):
    check_files(device, one_of_each_kind(rng, 1, 1))


def test_the_layout(device, files):
    pipeline = pipeline_for(device, 1)
    with pipeline:
        source = fn.external_source(lambda: as_arrays([files["420.jpg"]]))
        pipeline.set_outputs(fn.decoders.image(source, device=decoder_device(device)))
    pipeline.build()
    assert pipeline.run()[0].layout() == "HWC"


def test_bgr(device, files):
    expected = {name: pillow_pixels(file)[..., ::-1] for name, file in files.items()}
    check_files(device, files, expected, output_type=types.BGR)


def test_gray(device, files):
    def gray(file):
        image = Image.open(io.BytesIO(file))
        image.draft("L", None)  # a JPEG's own luma
        return np.atleast_3d(image.convert("RGB").convert("L"))

    expected = {name: gray(file) for name, file in files.items()}
    check_files(device, files, expected, output_type=types.GRAY)


def test_ycbcr(device, files):
    bt601 = np.array([[65.481, 128.553, 24.966], [-37.797, -74.203, 112], [112, -93.786, -18.214]])
    on_cpu = dict(zip(files, decode("cpu", list(files.values()), output_type=types.YCbCr)))
    for name, file in files.items():
        exact = pillow_pixels(file) / 255 @ bt601.T + (16, 128, 128)
        assert np.abs(on_cpu[name] - exact).max() < 0.51, name
    check_files(device, files, on_cpu, output_type=types.YCbCr)


def test_any_data(device, files):
    expected = {name: pillow_pixels(file, own_mode(name)) for name, file in files.items()}
    check_files(device, files, expected, output_type=types.ANY_DATA)


@pytest.mark.parametrize("fancy", [False, True])
def test_tuning_arguments_change_no_pixel(device, files, fancy):
    jpegs = {name: files[f"{name}.jpg"] for name in SAMPLINGS}
    tuning = {"use_fast_idct": True, "hw_decoder_load": 0.9, "preallocate_width_hint": 5980}
    check_files(device, jpegs, jpeg_fancy_upsampling=fancy, **tuning)


def test_exif_orientation_is_ignored(device, rng):
    pixels = picture(rng, 10, 20)
    exif = Image.Exif()
    exif[0x0112] = 6
    expected = {"turned": pillow_pixels(save(pixels, "JPEG"))}
    check_files(device, {"turned": save(pixels, "JPEG", exif=exif)}, expected)


def test_image_crop_is_image_then_crop(device, files):
    window = {"crop": (20, 31), "crop_pos_x": 0.3, "crop_pos_y": 0.9, "rounding": "truncate"}

    def define(source, device):
        whole = fn.decoders.image(source, device=device)
        return fn.decoders.image_crop(source, device=device, **window), fn.crop(whole, **window)

    for name, fused, apart in zip(files, *run_graph(device, files, define)):
        expected = pillow_pixels(files[name])[15:35, 5:36]
        assert_same_pixels(fused, expected, name)
        assert_same_pixels(apart, expected, name)


def test_a_crop_of_a_cropping_decoder(device, files):
    """The inner window is narrowed to the outer one."""

    def define(source, device):
        window = fn.decoders.image_crop(source, device=device, crop=(31, 40))
        return [fn.crop(window, crop=(9, 11), crop_pos_y=1.0, crop_pos_x=7 / 29)]

    for name, result in zip(files, *run_graph(device, files, define)):
        assert_same_pixels(result, pillow_pixels(files[name])[25:34, 12:23], name)


def test_a_crop_larger_than_the_image_is_refused(device, files):
    def define(source, device):
        return [fn.decoders.image_crop(source, device=device, crop=(HEIGHT + 1, 5))]

    with pytest.raises(RuntimeError, match="38 x 5 does not fit in an image of 37 x 50"):
        run_graph(device, files, define)


def test_random_crops_are_windows_that_the_seed_decides(device, files):
    def crop_with(device, files, seed):
        def define(source, device):
            limits = {"random_area": (0.2, 0.5), "random_aspect_ratio": (0.5, 1.0)}
            return [fn.decoders.image_random_crop(source, device=device, seed=seed, **limits)]

        return run_graph(device, files, define)[0]

    # Each pixel of this image holds its own coordinates, so a crop of it tells the window.
    coordinates = np.dstack([*np.indices((HEIGHT, WIDTH)), np.zeros((HEIGHT, WIDTH))])
    maps = dict.fromkeys(files, save(coordinates.astype(np.uint8), "PNG"))
    windows = crop_with("cpu", maps, seed=5)
    for name, window, result in zip(files, windows, crop_with(device, files, seed=5)):
        height, width = window.shape[:2]
        assert 0.18 < height * width / (HEIGHT * WIDTH) < 0.53
        assert 0.47 < width / height < 1.03
        assert_same_pixels(result, pillow_pixels(files[name])[window[..., 0], window[..., 1]], name)
    assert len({window.tobytes() for window in windows}) > len(windows) / 2
    assert [w.shape for w in crop_with("cpu", maps, seed=6)] != [w.shape for w in windows]


@pytest.mark.parametrize("data", [np.zeros(9, np.float32), np.zeros((3, 3), np.uint8)])
def test_the_input_must_be_bytes(data):
    with pytest.raises(RuntimeError, match="must be a file's bytes"):
        run_op(fn.decoders.image, [data])


def test_png_modes(device, rng):
    pixels = noise(rng, 9, 13, 4)
    files = {mode: save(pixels, "PNG", mode) for mode in ["1", "L", "LA", "P", "RGB", "RGBA"]}
    first_color = tuple(pixels[0, 0, :3].tolist())
    files["transparent colour"] = save(pixels, "PNG", "RGB", transparency=first_color)
    files["transparent grey"] = save(pixels, "PNG", "L", transparency=7)
    files["two bits"] = save(pixels[..., :1] // 64, "PNG", "P", bits=2)
    check_files(device, files)


def test_16_bit_png_keeps_the_high_byte(device, rng):
    files, expected = {}, {}
    for color_type, channels in [(0, 1), (2, 3)]:
        pixels = rng.integers(0, 1 << 16, (5, 7, channels)).astype(">u2")
        rows = b"".join(b"\0" + row.tobytes() for row in pixels)
        files[channels] = write_png(5, 7, rows, depth=16, color_type=color_type)
        expected[channels] = np.broadcast_to(pixels >> 8, (5, 7, 3))
    check_files(device, files, expected)


def test_interlaced_png(device, rng):
    passes = [(0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4), (2, 4, 0, 2), (0, 2, 1, 2)]
    passes.append((1, 2, 0, 1))
    files, expected = {}, {}
    for size in [(1, 1), (2, 3), (19, 21)]:
        pixels = expected[size] = noise(rng, *size)
        rows = [row for y, down, x, across in passes for row in pixels[y::down, x::across]]
        data = b"".join(b"\0" + row.tobytes() for row in rows if row.size)
        files[size] = write_png(*size, data, interlaced=True)
    check_files(device, files, expected, crops=6)


@pytest.mark.parametrize("file_format", ["GIF", "WEBP", "PNG"])
def test_an_animation_gives_its_first_frame(device, rng, file_format):
    second = Image.fromarray(picture(rng, 20, 30))
    file = save(picture(rng, 20, 30), file_format, save_all=True, append_images=[second])
    assert Image.open(io.BytesIO(file)).n_frames == 2
    check_files(device, {"animation": file})


def test_gif_kinds(device, rng):
    pixels = picture(rng, 21, 30)
    plain = save(pixels, "GIF", interlace=False)
    files = {
        "plain": plain,
        "interlaced": save(pixels, "GIF", interlace=True),
        "transparent": save(pixels, "GIF", transparency=3),
        "grey": save(pixels, "GIF", "L"),
        "a larger canvas": plain[:6] + bytes([40, 0, 25, 0]) + plain[10:],
    }
    check_files(device, files)


def test_peek_image_shape(files):
    shapes = run_op(fn.peek_image_shape, as_arrays(files.values()))
    assert [shape.tolist() for shape in shapes] == [
        [HEIGHT, WIDTH, len(own_mode(name))] for name in files
    ]
    assert shapes[0].dtype == np.int64


@pytest.mark.parametrize(("dtype", "expected"), [("UINT32", np.uint32), ("FLOAT", np.float32)])
def test_peek_image_shape_in_another_type(files, dtype, expected):
    batch = as_arrays([files["rgb.png"]])
    (shape,) = run_op(fn.peek_image_shape, batch, dtype=getattr(types, dtype))
    assert shape.dtype == expected
    assert shape.tolist() == [HEIGHT, WIDTH, 3]


def test_peek_image_shape_refuses_a_narrow_type(files):
    with pytest.raises(RuntimeError, match="32 or 64 bits"):
        run_op(fn.peek_image_shape, as_arrays([files["rgb.png"]]), dtype=types.UINT8)


def test_peek_image_shape_reads_the_header_alone():
    (shape,) = run_op(fn.peek_image_shape, as_arrays([write_png(65000, 64000, b"")]))
    assert shape.tolist() == [65000, 64000, 3]
