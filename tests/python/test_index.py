"""The entry-point index, through the decoders' arguments."""

import struct

import numpy as np
import pytest
from PIL import Image

from headrace import Pipeline, fn
from support import to_arrays
from support.images import baseline_jpeg, noise

KINDS = [("444", {}), ("420", {}), ("422", {"optimize": True}), ("grey", {}), ("440", {})]


def write_files(folder, kinds):
    rng = np.random.default_rng(0)
    paths = [folder / f"{number}.jpg" for number in range(len(kinds))]
    for path, (sampling, options) in zip(paths, kinds):
        path.write_bytes(baseline_jpeg(noise(rng, 90, 100), sampling, **options))
    return paths


@pytest.fixture
def files(tmp_path):
    return write_files(tmp_path, KINDS)


@pytest.fixture
def stored(tmp_path):
    return tmp_path / "train.index"


def build(files, device, **arguments):
    with Pipeline(len(files), num_threads=2, seed=1, prefetch_queue_depth=1) as pipeline:
        contents, _ = fn.readers.file(files=[str(path) for path in files])
        where = "mixed" if device == "gpu" else "cpu"
        pipeline.set_outputs(fn.decoders.image_random_crop(contents, device=where, **arguments))
    pipeline.build()
    return pipeline


def check_epochs(files, device, count=1, **arguments):
    """Compares with a pipeline that has no index, and saves the index."""
    indexed, plain = build(files, device, **arguments), build(files, "cpu", index_limit=0)
    for _ in range(count):
        for actual, expected in zip(to_arrays(indexed.run()[0]), to_arrays(plain.run()[0])):
            np.testing.assert_array_equal(actual, expected)
    indexed.save_index()


def count_records(stored):
    return struct.unpack_from("<Q", stored.read_bytes(), 16)[0]


def test_later_epochs_and_runs_give_the_same_pixels(files, stored, device):
    check_epochs(files, device, 4, index_path=str(stored))
    assert count_records(stored) == len(files)
    assert stored.stat().st_size <= 0.04 * sum(path.stat().st_size for path in files)
    check_epochs(files, device, 2, index_path=str(stored))


def test_both_devices_find_the_same_entries(files, tmp_path, gpu):
    for device in ("cpu", gpu):
        check_epochs(files, device, index_path=str(tmp_path / device))
    assert (tmp_path / "cpu").read_bytes() == (tmp_path / gpu).read_bytes()


def test_entries_of_files_with_restart_markers_suit_both_devices(tmp_path, stored, device):
    kinds = [("420", {"restart_marker_blocks": 3}), ("444", {"restart_marker_rows": 1})]
    files = write_files(tmp_path, kinds)
    check_epochs(files, "cpu", index_path=str(stored))
    assert count_records(stored) == len(files)
    check_epochs(files, device, 3, index_path=str(stored))


def test_ranks_merge_what_they_save(files, stored):
    ranks = [build(part, "cpu", index_path=str(stored)) for part in (files[:4], files[3:])]
    for pipeline in ranks:
        pipeline.run()
        pipeline.save_index()
    assert count_records(stored) == len(files)


def test_equal_files_have_records_of_their_own(files, stored):
    files[1].write_bytes(files[0].read_bytes())
    check_epochs(files[:2], "cpu", index_path=str(stored))
    assert count_records(stored) == 2


def test_a_changed_file_is_indexed_afresh(files, stored, device):
    check_epochs(files, device, index_path=str(stored))
    before, size = stored.read_bytes(), files[0].stat().st_size
    with Image.open(files[0]) as image:
        darker = baseline_jpeg(np.asarray(image) // 2, "444")
    files[0].write_bytes(darker.ljust(size, b"\0"))
    assert files[0].stat().st_size == size
    check_epochs(files, device, 2, index_path=str(stored))
    assert stored.read_bytes() != before
    assert count_records(stored) == len(files)


def test_a_damaged_index_warns_and_is_repaired(files, stored, device):
    check_epochs(files, device, index_path=str(stored))
    sound = stored.read_bytes()
    damaged = bytearray(sound)
    damaged[len(sound) // 2] ^= 1
    stored.write_bytes(damaged)
    with pytest.warns(UserWarning, match=r"train\.index.*damaged"):
        check_epochs(files, device, index_path=str(stored))
    assert count_records(stored) == len(files)
    assert len(stored.read_bytes()) == len(sound)


def test_the_limit_bounds_the_index(files, stored):
    check_epochs(files, "cpu", 2, index_path=str(stored), index_limit=600)
    assert 0 < count_records(stored) < len(files)
    assert stored.stat().st_size <= 600


def test_a_limit_of_zero_switches_it_off(files, stored):
    check_epochs(files, "cpu", index_path=str(stored), index_limit=0)
    assert not stored.exists()


def test_a_relative_path_stays_where_it_was(files, stored, monkeypatch):
    monkeypatch.chdir(stored.parent)
    pipeline = build(files, "cpu", index_path=stored.name)
    pipeline.run()
    monkeypatch.chdir(stored.parent.parent)
    pipeline.save_index()
    assert count_records(stored) == len(files)


def test_saving_names_a_path_that_cannot_be_written(files, tmp_path):
    pipeline = build(files, "cpu", index_path=str(tmp_path / "absent" / "train.index"))
    with pytest.raises(RuntimeError, match=r"absent/train\.index.*No such file"):
        pipeline.save_index()
