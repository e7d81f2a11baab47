"""Offsets and indices past 32 bits, in sparse files of which little is read."""

import struct
import tarfile

import numpy as np
import pytest

from headrace import fn, types
from headrace._graph import call_operator
from support import run_op, to_arrays
from support.containers import FORMATS, build, contents, read_shards, write_shard

FAR = 2**32 + 2**20


@pytest.mark.parametrize("shape", [(FAR,), (FAR // 1024, 1024), (2, FAR)])
@pytest.mark.parametrize("order", ["C", "F"])
def test_the_last_values_of_an_array(shape, order, tmp_path):
    array = np.lib.format.open_memmap(tmp_path / "a.npy", "w+", np.uint8, shape, order == "F")
    corner = tuple(slice(extent - 2, extent) for extent in shape)
    expected = np.arange(1, 1 + 2 ** len(shape)).reshape((2,) * len(shape))
    array[corner] = expected
    array.flush()
    region = {"roi_start": [part.start for part in corner], "roi_end": list(shape)}
    (batch,) = build(lambda: [fn.readers.numpy(file_root=tmp_path, **region)]).run()
    np.testing.assert_array_equal(to_arrays(batch)[0], expected)


def write_far_shard(kind, folder):
    """The index passes over two samples and 4 GiB of zeros, to another."""
    path, index = folder / "far", folder / "index"
    write_shard(kind, path, [(contents(5), 5)])
    record = path.read_bytes()
    write_shard(kind, path, [(contents(3), 3), (contents(4), 4)])
    with path.open("r+b") as file:
        file.seek(FAR)
        file.write(record)
    if kind == "tar":
        lines = f"v1.2 1\njpg {FAR + 512} {len(contents(5))} 5.jpg cls {FAR + 1536} 8 5.cls\n"
    else:
        lines = f"{FAR} {len(record)}\n" if kind == "tfrecord" else f"0\t{FAR}\n"
    index.write_text(lines)
    return [path], [index]


@pytest.mark.parametrize("kind", FORMATS)
def test_an_indexed_record_after_four_gigabytes(kind, tmp_path):
    data, labels = build(lambda: read_shards(kind, *write_far_shard(kind, tmp_path))).run()
    assert (to_arrays(data)[0].tobytes(), labels.as_array().item()) == (contents(5), 5)


def test_a_tar_file_is_scanned_past_a_member_of_four_gigabytes(tmp_path):
    with (tmp_path / "a.tar").open("wb") as file:
        for name, size, data in ("0.raw", FAR, b""), ("1.cls", 512, struct.pack("<q", 7)):
            member = tarfile.TarInfo(name)
            member.size = size
            file.write(member.tobuf() + data)
            file.seek(size - len(data), 1)
        file.write(bytes(1024))
    arguments = {"ext": "cls", "dtypes": [types.INT64], "missing_component_behavior": "skip"}
    (labels,) = build(lambda: [fn.readers.webdataset(paths=tmp_path / "a.tar", **arguments)]).run()
    assert labels.as_array()[0, 0] == 7


@pytest.mark.parametrize(
    ("shape", "message"),
    [((2**32 + 1, 28, 28, 0), "past the limit"), ((1, 28, 28, 0), "takes RGB")],
)
def test_patches_of_an_empty_clip_with_pixels_are_refused(shape, message):
    def patches(clip):
        sizes = {"patch_size": 14, "merge_size": 2, "temporal_patch_size": 2}
        return call_operator("_patches", clip, mean=[0.0] * 3, std=[1.0] * 3, **sizes)

    with pytest.raises(RuntimeError, match=message):
        run_op(patches, [np.zeros(shape, np.uint8)], layout="FHWC")
