import os

import pytest

from headrace import fn
from support.containers import RECORDIO_MAGIC, image_record, read_all, write_recordio


def read(path, **arguments):
    samples = read_all(lambda: fn.readers.mxnet(path=path, name="Reader", **arguments))
    return [(data.tobytes(), labels.tolist()) for data, labels in samples]


def test_a_record_has_one_label_or_several(tmp_path):
    records = [image_record(b"abcde", 3), image_record(b"xyz", [8, 9.5]), image_record(b"", [1])]
    path = write_recordio(tmp_path / "a.rec", records)
    assert read(path) == [(b"abcde", [3]), (b"xyz", [8, 9.5]), (b"", [1])]


def test_parts_are_joined_where_the_data_holds_the_magic_number(tmp_path):
    magic = RECORDIO_MAGIC
    pieces = [magic, magic * 3 + b"x", b"abcd" + magic + bytes(70000) + magic + b"end"]
    path = write_recordio(tmp_path / "a.rec", [image_record(data, 1) for data in pieces])
    assert read(path) == [(data, [1]) for data in pieces]


@pytest.mark.filterwarnings("ignore:.*go on after the last sample")
def test_one_unsorted_index_may_serve_several_files(tmp_path):
    paths = [
        write_recordio(tmp_path / name, [image_record(name.encode(), n) for n in range(2)])
        for name in "ab"
    ]
    size = os.path.getsize(paths[0]) // 2
    index = tmp_path / "all.idx"
    index.write_text(f"7\t{3 * size}\n2\t0\n5\t{2 * size}\n")
    assert read(paths, index_path=index) == [(b"a", [0]), (b"b", [0]), (b"b", [1])]
    for text, message in [("0\t0\n1\t0", "byte 0 twice"), (f"0\t{4 * size}", "ends sooner")]:
        index.write_text(text)
        with pytest.raises(RuntimeError, match=message):
            read(paths, index_path=index)


@pytest.mark.parametrize("record", [b"short", b"\xff" * 40])
def test_a_record_without_its_header_is_a_bad_sample(record, tmp_path):
    with pytest.raises(RuntimeError, match=r"a\.rec at index 0: .*its header and labels need"):
        read(write_recordio(tmp_path / "a.rec", [record]))
