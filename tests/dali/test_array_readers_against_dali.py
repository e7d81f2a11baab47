"""The readers of arrays, databases and sequences give what DALI's give, in the same order."""

import numpy as np
import nvidia.dali as dali
import pytest

import headrace
from support import run_op, to_arrays
from support.databases import datum, tensors, write_database
from support.reading import assert_same_arrays, read_arrays, write_streams

VALUES = np.arange(4 * 10 * 6, dtype="i2").reshape(4, 10, 6)
SHARDS = [{}, {"num_shards": 2, "shard_id": 1}]


def compare(reader, **arguments):
    expected = read_arrays(reader, library=dali, **arguments)
    assert_same_arrays(read_arrays(reader, **arguments), expected)


def write_arrays(root):
    names = ["z.npy", "a.npy", "b/x.npy", "b-c/y.npy", "a/s p.npy", "upper.NPY"]
    for index, name in enumerate(names):
        (root / name).parent.mkdir(exist_ok=True)
        with open(root / name, "wb") as file:
            np.save(file, np.array(VALUES + index, order="CF"[index % 2]))
    return names


@pytest.mark.parametrize(
    "arguments",
    [
        *SHARDS,
        {"file_filter": "[xz].*"},
        {"roi_start": [1, 2, 3], "roi_shape": [2, 5, 1]},
        {"roi_start": [3], "roi_axes": [1]},
        {"rel_roi_start": [0.25, 0.5], "rel_roi_shape": [0.25, 0.4], "roi_axes": [1, 0]},
        {"rel_roi_start": [0.26], "rel_roi_end": [0.74], "roi_axes": [-2]},
        {"roi_start": [-1, 8, 0], "roi_end": [3, 12, 7], "out_of_bounds_policy": "trim_to_shape"},
        {"roi_end": [3, 12, 7], "out_of_bounds_policy": "pad", "fill_value": 2.7},
    ],
    ids=str,
)
def test_numpy(tmp_path, arguments):
    write_arrays(tmp_path)
    compare("readers.numpy", file_root=str(tmp_path), **arguments)


def test_numpy_with_a_list(tmp_path):
    (tmp_path / "list.txt").write_text("\n".join(write_arrays(tmp_path)) + "\n")
    compare("readers.numpy", file_list=str(tmp_path / "list.txt"))


def test_files_are_read_decoded_and_described(tmp_path):
    names = write_arrays(tmp_path)[::2]  # for Fortran's order, DALI's decoder needs a driver
    paths = [np.frombuffer(bytes(tmp_path / name), "u1") for name in names]

    def outputs(library):
        def decode(names):
            files = library.fn.io.file.read(names)
            arrays = library.fn.decoders.numpy(files)
            small = library.fn.decoders.numpy(files, dtype=library.types.INT8)
            named = library.fn.reshape(arrays, layout="HWC")
            return files, arrays, small, library.fn.get_property(named, key="layout")

        return run_op(decode, paths, library=library)

    assert_same_arrays(outputs(headrace), outputs(dali))


def test_source_info(tmp_path):
    def sources(library):
        with library.Pipeline(2, 1, None) as pipeline:
            data, _ = library.fn.readers.file(file_root=str(tmp_path), files=write_arrays(tmp_path))
            pipeline.set_outputs(library.fn.get_property(data, key="source_info"))
        return [to_arrays(pipeline.run()[0])]

    assert_same_arrays(sources(headrace), sources(dali))


# DALI reads a key up to the next zero byte, so these records all have one.
def image(index):
    return bytes([0, index]) * (1 + 900 * index)


@pytest.mark.parametrize("arguments", [*SHARDS, {"label_available": False}], ids=str)
def test_caffe(tmp_path, arguments):
    pytest.importorskip("lmdb")
    records = [datum(image(index), index - 1) for index in range(5)]
    records.append(datum(VALUES.astype("u1"), 9))
    paths = [write_database(tmp_path / "b", records), write_database(tmp_path / "a", records[:2])]
    compare("readers.caffe", path=paths, **arguments)


@pytest.mark.parametrize(
    ("arguments", "rest"),
    [
        ({}, [np.array([3], "i4")]),
        ({"label_type": 2, "bbox": True}, [np.ones(3, "f4"), np.arange(4, dtype="i4")]),
        ({"label_type": 4, "additional_inputs": 2}, [np.ones(2, "f4"), np.array([-1 << 40])]),
    ],
)
def test_caffe2(tmp_path, arguments, rest):
    pytest.importorskip("lmdb")
    images = [image(0), image(5), VALUES.astype("u1"), VALUES[0].astype("u1")]
    path = write_database(tmp_path, [tensors(each, *rest) for each in images])
    compare("readers.caffe2", path=path, **arguments)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("arguments", [*SHARDS, {"step": 2, "stride": 3}], ids=str)
def test_sequence(tmp_path, arguments):
    write_streams(tmp_path, {"a": 7, "a-b": 4, "short": 1})
    compare("readers.sequence", file_root=str(tmp_path), sequence_length=2, **arguments)


@pytest.mark.gpu
def test_fits(tmp_path, real_gpu):
    """DALI's reader needs a driver, even on the CPU."""
    fits = pytest.importorskip("astropy.io.fits")
    for index, code in enumerate(["u1", "i2", "u2", "i4", "f4", "f8"]):
        images = [fits.PrimaryHDU(VALUES.astype(code)), fits.CompImageHDU(VALUES[0] + index)]
        fits.HDUList(images).writeto(tmp_path / f"{index}.fits")
    compare("experimental.readers.fits", file_root=str(tmp_path), hdu_indices=[2, 1])
