"""What the readers of tar, TFRecord and RecordIO shards share, and their indexes."""

import bz2
import gzip
import lzma
import os
import random
import struct
from pathlib import Path

import numpy as np
import pytest

import headrace
from headrace import cli, fn
from support import to_arrays
from support.containers import (
    FORMATS,
    build,
    contents,
    next_labels,
    read_shards,
    write_numbered_shards,
    write_shard,
)
from support.images import baseline_jpeg, noise

pytestmark = pytest.mark.parametrize("kind", FORMATS)


def reader(kind, paths, indexes=None, batch_size=1, settings=None, **arguments):
    def graph():
        return read_shards(kind, paths, indexes, **arguments)

    return build(graph, batch_size, **(settings or {}))


def index(pattern):
    assert cli.main(["index", pattern]) == 0
    return pattern + ".idx"


def one_shard(kind, folder, labels=range(6)):
    return Path(write_shard(kind, folder / "a.shard", [(contents(n), n) for n in labels]))


def test_shards_are_read_in_order_and_empty_ones_pass(kind, tmp_path):
    pipeline = reader(kind, write_numbered_shards(kind, tmp_path, [3, 0, 1, 4, 0]), batch_size=5)
    assert pipeline.epoch_size("Reader") == 8
    assert next_labels(pipeline, 2) == [*range(8), 0, 1]


def test_an_index_gives_what_a_scan_does(kind, tmp_path):
    pattern = write_numbered_shards(kind, tmp_path, [3, 0, 40] + [1] * 20)
    scanned = reader(kind, pattern, batch_size=9, sampling="shuffled")
    first = next_labels(scanned, 2)
    resumed = {"checkpoint": scanned.checkpoint()}
    indexed = reader(kind, pattern, index(pattern), 9, resumed, sampling="shuffled")
    assert sorted(first + next_labels(indexed, 5)) == list(range(63))


def test_a_checkpoint_from_other_shards_is_refused(kind, tmp_path):
    checkpoint = reader(kind, one_shard(kind, tmp_path)).checkpoint()
    with pytest.raises(RuntimeError, match="fingerprint"):
        reader(kind, one_shard(kind, tmp_path, range(1, 7)), settings={"checkpoint": checkpoint})


@pytest.mark.parametrize("size", [0, 1, 4095, 16385, 70001])
def test_samples_of_any_size_are_whole(kind, tmp_path, size):
    data = os.urandom(size)
    path = write_shard(kind, tmp_path / "a.shard", [(data, 0), (data[::-1], 1)])
    batch, _ = reader(kind, path, batch_size=2).run()
    assert [batch.at(i).tobytes() for i in range(2)] == [data, data[::-1]]


def test_braces_nest_count_down_and_may_be_plain_text(kind, tmp_path):
    for label, name in enumerate(["a10", "a9", "bx", "by", "{c}"]):
        write_shard(kind, tmp_path / name, [(contents(label), label)])
    patterns = [f"{tmp_path}/{{a{{10..9}},b{{x,y}}}}", tmp_path / "{c}"]
    assert next_labels(reader(kind, patterns), 5) == list(range(5))
    with pytest.raises(RuntimeError, match="past the limit of 16777216 names"):
        reader(kind, "{0..99999999999}")


def test_an_index_from_notepad_is_read(kind, tmp_path):
    path = str(one_shard(kind, tmp_path))
    text = Path(index(path))
    text.write_bytes(b"\xef\xbb\xbf" + text.read_bytes().replace(b"\n", b" \r\n\r\n").rstrip())
    assert next_labels(reader(kind, path, text), 6) == list(range(6))


def test_a_long_index_is_read_across_its_buffers(kind, tmp_path):
    path = str(one_shard(kind, tmp_path, range(400)))
    text = Path(index(path))
    text.write_bytes(text.read_bytes().replace(b"\n", b" " * 701 + b"\n"))
    assert next_labels(reader(kind, path, text, 400)) == list(range(400))


def test_a_shard_that_changed_under_its_index_is_refused(kind, tmp_path):
    path = str(one_shard(kind, tmp_path))
    listed = index(path)
    one_shard(kind, tmp_path, range(11, 17))
    with pytest.raises(
        RuntimeError, match=r"a\.shard: it does not match the index .*a\.shard\.idx"
    ):
        reader(kind, path, listed)


def test_a_shard_that_grew_under_its_index_gives_a_warning(kind, tmp_path):
    path = str(one_shard(kind, tmp_path))
    listed = index(path)
    one_shard(kind, tmp_path, range(8))
    with pytest.warns(UserWarning, match=r"a\.shard, go on after the last sample"):
        assert reader(kind, path, listed).epoch_size("Reader") == 6


def test_a_change_in_the_middle_is_a_bad_sample(kind, tmp_path):
    path = str(one_shard(kind, tmp_path))
    listed = index(path)
    one_shard(kind, tmp_path, [0, 4, 3, 2, 1, 5])
    pipeline = reader(kind, path, listed)
    assert next_labels(pipeline) == [0]
    with pytest.raises(RuntimeError, match=r"a\.shard at index \d+: .*its index is wrong"):
        pipeline.run()


def test_a_shard_that_is_cut_short_is_named(kind, tmp_path):
    path = Path(write_shard(kind, tmp_path / "a.shard", [(bytes(9000), n) for n in range(4)]))
    listed = index(str(path))
    os.truncate(path, 35000)
    place = "member 3.jpg" if kind == "tar" else r"record at byte 27\d\d\d"
    for indexes in None, listed:
        with pytest.raises(RuntimeError, match=rf"a\.shard: .*cut short in the {place}"):
            reader(kind, path, indexes)


@pytest.mark.parametrize(("module", "command"), [(gzip, "gzip"), (bz2, "bzip2"), (lzma, "xz")])
def test_a_compressed_shard_says_how_to_unpack_it(kind, tmp_path, module, command, capsys):
    path = one_shard(kind, tmp_path)
    listed = index(str(path))
    path.write_bytes(module.compress(path.read_bytes()))
    for indexes in None, listed:
        with pytest.raises(RuntimeError, match=rf"a\.shard: .*compressed .* `{command} -d"):
            reader(kind, path, indexes)
    before = Path(listed).read_bytes()
    assert cli.main(["index", str(path)]) == 1
    assert f"`{command} -d" in capsys.readouterr().err
    assert Path(listed).read_bytes() == before
    assert len(os.listdir(tmp_path)) == 2


def test_mistakes_are_explained(kind, tmp_path):
    path = one_shard(kind, tmp_path)
    other = FORMATS[FORMATS.index(kind) - 1]
    (tmp_path / "text").write_text("some words\n" * 100)
    for arguments, message in [
        ((other, path), r"this is a \w+ file, not a"),
        ((kind, tmp_path / "text"), "text: this seems to be no"),
        ((kind, tmp_path / "absent"), "absent: cannot open the file"),
        ((kind, path, tmp_path / "text"), "the index .*text: line 1 should be"),
        ((kind, [path] * 3, ["a", "b"]), "2 index files for 3 shards"),
    ]:
        with pytest.raises(RuntimeError, match=message):
            reader(*arguments)


@pytest.mark.filterwarnings("error")
def test_random_damage_to_an_index_never_gives_wrong_bytes(kind, tmp_path):
    path = str(one_shard(kind, tmp_path))
    listed = Path(index(path))
    sound = listed.read_bytes()
    rng = random.Random(0)
    outcomes = set()
    for _ in range(100):
        damaged = bytearray(sound)
        damaged[rng.randrange(len(damaged))] = rng.choice(b"0123456789 \n")
        listed.write_bytes(damaged)
        try:
            next_labels(reader(kind, path, listed, 6))
            outcomes.add("right bytes")
        except (RuntimeError, UserWarning):
            outcomes.add("message")
    assert outcomes == {"right bytes", "message"}


def test_indexes_can_go_to_another_folder(kind, tmp_path, capsys):
    pattern = write_numbered_shards(kind, tmp_path / "data", [2, 3])
    assert cli.main(["index", pattern, "--output", str(tmp_path / "new")]) == 0
    assert "5 samples in 2 shards" in capsys.readouterr().out
    indexes = f"{tmp_path}/new/{{00,01}}.shard.idx"
    assert next_labels(reader(kind, pattern, indexes, 5)) == list(range(5))
    again = write_numbered_shards(kind, tmp_path / "more", [1])
    assert cli.main(["index", pattern, again, "--output", str(tmp_path / "new")]) == 1
    assert "two shards would have the index" in capsys.readouterr().err


def test_a_reader_survives_serialization(kind, tmp_path):
    serialized = reader(kind, one_shard(kind, tmp_path), batch_size=6).serialize()
    assert next_labels(headrace.Pipeline.deserialize(serialized)) == list(range(6))


def test_images_in_shards_get_entry_points(kind, tmp_path, device):
    rng = np.random.default_rng(0)
    images = [(baseline_jpeg(noise(rng, 90, 100), "420"), label) for label in range(3)]
    paths = [write_shard(kind, tmp_path / name, images) for name in "ab"]
    stored = tmp_path / "entry-points"

    def crops(where, **arguments):
        with headrace.Pipeline(6, num_threads=2, seed=1, prefetch_queue_depth=1) as pipeline:
            data, _ = read_shards(kind, paths)
            pipeline.set_outputs(fn.decoders.image_random_crop(data, device=where, **arguments))
        epochs = [crop.tobytes() for _ in range(3) for crop in to_arrays(pipeline.run()[0])]
        pipeline.save_index()
        return epochs

    expected = crops("cpu", index_limit=0)
    for _ in range(2):  # the second run finds the first one's entries under the same names
        assert crops("mixed" if device == "gpu" else "cpu", index_path=stored) == expected
        assert struct.unpack_from("<Q", stored.read_bytes(), 16) == (6,)


def test_indexed_shards_can_be_mixed_but_streams_cannot(kind, tmp_path):
    path = one_shard(kind, tmp_path)

    def mixture(**arguments):
        first, second = (read_shards(kind, path, name=name, **arguments) for name in "ab")
        return fn.readers.mix(*first, *second, weights=[1, 1])

    assert sorted(next_labels(build(mixture, 12))) == sorted([*range(6)] * 2)
    with pytest.raises(RuntimeError, match="it is a stream"):
        build(lambda: mixture(streaming=True, sampling="shuffled", epoch_size=6))
