"""readers.numpy and decoders.numpy, against NumPy."""

import io
import re
from pathlib import Path

import numpy as np
import pytest

from headrace import fn, types
from support import PerSample, run_op, web
from support.reading import assert_same_arrays, read_arrays, reader_pipeline

VALUES = np.arange(2 * 3 * 700).reshape(2, 3, 700) % 251
TYPES = ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]
ARRAYS = [
    *(VALUES.astype(order + code) for code in TYPES for order in "<>"),
    np.asfortranarray(VALUES.astype("f4")),
    np.asfortranarray(VALUES.astype(">i2")),
    np.array(2.5),
    np.zeros((0, 3), "f4"),
]


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def write(root, *contents):
    for index, each in enumerate(contents):
        (root / f"{index:03}.npy").write_bytes(each if isinstance(each, bytes) else saved(each))
    return {"file_root": str(root)}


def decode(*files, **arguments):
    return run_op(fn.decoders.numpy, [np.frombuffer(each, "u1") for each in files], **arguments)


def test_every_type_and_order_gives_numpys_values(tmp_path, device):
    found = read_arrays("readers.numpy", device=device, **write(tmp_path, *ARRAYS))
    assert_same_arrays(found, [[array] for array in ARRAYS])


def test_the_decoder_gives_numpys_values():
    assert_same_arrays([decode(saved(array)) for array in ARRAYS], [[each] for each in ARRAYS])


def test_every_version_of_the_header(tmp_path):
    old = saved(VALUES).replace(b"(2, 3, 700), }   ", b"(2L, 3L, 700L), }")
    files = [old, *(saved(VALUES, (version, 0)) for version in (1, 2, 3))]
    assert_same_arrays(read_arrays("readers.numpy", **write(tmp_path, *files)), [[VALUES]] * 4)


def test_the_decoder_converts_as_cast_does():
    files = saved(np.array([-1.5, 2.5, 300], ">f4")), saved(np.array([7], "i8"))
    found = decode(*files, dtype=types.UINT8)
    assert_same_arrays([found], [[np.array([0, 3, 255], "u1"), np.array([7], "u1")]])


FAULTS = {
    "complex numbers": saved(np.zeros(3, "c8")),
    "named fields": saved(np.zeros(3, [("shape", "f4")])),
    "Python objects": saved(np.array([None])),
    "has text": saved(np.array(["a"])),
    "cut short: it has 1000 bytes": saved(VALUES)[:1000],
    "cut short within its header": saved(VALUES)[:50],
    "not in NumPy's": b"<html>Not found</html>",
    "zip archive": b"PK\x03\x04" + bytes(40),
    "version 4": saved(VALUES).replace(b"NUMPY\x01", b"NUMPY\x04"),
    "no valid 'shape'": saved(VALUES).replace(b"(2, 3", b"(-2,3"),
    "past the limit": saved(VALUES).replace(b"700), }" + b" " * 20, b"7" * 23 + b"), }"),
    "more than": saved(np.zeros((1,) * 20)),
    "empty": b"",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_bad_file_costs_one_batch(tmp_path, message):
    pipeline = reader_pipeline("readers.numpy", **write(tmp_path, FAULTS[message], VALUES))
    with pytest.raises(RuntimeError, match=rf"000\.npy: .*{message}"):
        pipeline.run()
    np.testing.assert_array_equal(pipeline.run()[0][0], VALUES)
    with pytest.raises(RuntimeError, match=message):
        decode(FAULTS[message])


def test_a_batch_has_one_type(tmp_path):
    pipeline = reader_pipeline("readers.numpy", 2, **write(tmp_path, VALUES, VALUES.astype("u1")))
    with pytest.raises(RuntimeError, match="uint8 with 3 axes"):
        pipeline.run()


@pytest.mark.parametrize("policy", ["pad", "trim_to_shape"])
@pytest.mark.parametrize("dtype", ["<i4", ">i4"])
@pytest.mark.parametrize("order", "CF")
def test_random_regions(tmp_path, order, dtype, policy):
    rng = np.random.default_rng(1)
    shape, margin = np.array([5, 40, 1300]), 2
    array = rng.integers(0, 1 << 30, shape).astype(dtype, order=order)
    corners = np.sort(rng.integers(-margin, shape + margin + 1, (40, 2, 3)), axis=1)
    whole = rng.random((40, 1, 3)) < 0.3
    corners = np.where(whole, [0 * shape, shape], corners).astype("i4")
    found = run_op(
        fn.readers.numpy,
        batch_size=len(corners),
        roi_start=PerSample(corners[:, 0]),
        roi_end=PerSample(corners[:, 1]),
        out_of_bounds_policy=policy,
        fill_value=-6.7,
        **write(tmp_path, array),
    )
    if policy == "pad":
        array, corners = np.pad(array, margin, constant_values=-7), corners + margin
    expected = [array[tuple(map(slice, *np.maximum(each, 0)))] for each in corners]
    assert_same_arrays([found], [expected])


def test_a_region_on_the_gpu_feeds_an_operator(tmp_path, gpu):
    def read():
        files = write(tmp_path, VALUES.astype("f4"))
        return fn.readers.numpy(device="gpu", rel_roi_shape=[0.5], roi_axes=[-1], **files) * 2

    assert_same_arrays([run_op(read, batch_size=2)], [[VALUES[..., :350].astype("f4") * 2] * 2])


def test_a_small_region_reads_little(tmp_path):
    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    files = write(tmp_path, np.zeros((64, 256, 256), "f4"))
    before = bytes_read()
    run_op(fn.readers.numpy, roi_start=[9, 9, 9], roi_shape=[8, 8, 8], **files)
    assert bytes_read() - before < 1 << 20


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"roi_end": [2, 3, 701]}, r"000\.npy: the region from 0 to 701 leaves axis 2"),
        ({"roi_start": [0, 0]}, r"does not suit the shape \(2, 3, 700\)"),
        ({"roi_start": [0], "rel_roi_start": [0]}, "rel_roi_start"),
        ({"roi_end": [1], "rel_roi_shape": [1]}, "rel_roi_shape"),
        ({"file_filter": "*.NPY"}, r"no files found .* \*\.NPY"),
    ],
)
def test_wrong_arguments(tmp_path, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        read_arrays("readers.numpy", **arguments, **write(tmp_path, VALUES))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("001.npy\n000.npy", "utf-8"),
        ("001.npy \r\n\r\n 000.npy\r\n", "utf-8-sig"),
        ('file name,\r\n"001.npy",\r\n000.npy,\r\n', "utf-16"),
    ],
)
def test_lists_as_editors_and_spreadsheets_save_them(tmp_path, text, encoding):
    write(tmp_path, np.array(0), np.array(1))
    (tmp_path / "list.txt").write_bytes(text.encode(encoding))
    assert read_arrays("readers.numpy", file_list=str(tmp_path / "list.txt")) == [[1], [0]]


def test_remote_arrays_and_regions(tmp_path, monkeypatch):
    web.isolate(monkeypatch, tmp_path)
    array = np.arange(3 << 20, dtype="f4").reshape(3, 1024, 1024)
    files = {"large.npy": saved(array), "small.npy": saved(VALUES)}
    with web.Server(web.from_files(files)) as server:
        region = {"roi_start": [1, 5], "roi_end": [2, 9], "roi_axes": [0, 1]}
        found = read_arrays("readers.numpy", file_root=server.url, files=["large.npy"], **region)
        assert_same_arrays(found, [[array[1:2, 5:9]]])
        ranges = [re.findall(r"\d+", request.headers["range"]) for request, _ in server.log]
        assert max(int(last) - int(first) for first, last in ranges) < 1 << 20

        url = f"{server.url}/small.npy"
        assert_same_arrays(read_arrays("readers.numpy", files=[url]), [[VALUES]])
        contents = run_op(fn.io.file.read, [np.frombuffer(url.encode(), "u1")])
        assert contents[0].tobytes() == files["small.npy"]
