"""Parquet files that pyarrow wrote, through fn.readers.parquet and through a loader."""

import itertools
import json
import subprocess
import sys

import numpy as np
import pytest

from headrace import fn
from headrace._records import parquet
from headrace.loader import Parquet
from support.loading import crops, numbers, picture, small_loader
from support.pipelines import make_pipeline, values

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")

IMAGE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])


def write_parts(folder, sizes, group_rows=4):
    """Every third picture lies beside its Parquet file, and not in it."""
    starts = [0, *itertools.accumulate(sizes)]
    for part, rows in enumerate(map(range, starts, starts[1:])):
        for n in rows:
            (folder / f"{n}.png").write_bytes(picture(n) if n % 3 == 0 else b"")
        images = [{"bytes": picture(n) if n % 3 else None, "path": f"{n}.png"} for n in rows]
        columns = {
            "image": pa.array(images, IMAGE),
            "label": pa.array(rows, pa.int32()),
            "text": pa.array(["é" * n or None for n in rows], pa.string()),
            "tokens": pa.array([[n] * (n % 3) for n in rows], pa.list_(pa.int16())),
            "meta": pa.array([{"n": n} for n in rows], pa.struct([("n", pa.int8())])),
        }
        pq.write_table(pa.table(columns), folder / f"part-{part:02}.parquet", group_rows)
    return str(folder / "*.parquet")


def reading(paths, batch_size, **arguments):
    return make_pipeline(
        lambda: tuple(fn.readers.parquet(paths=paths, name="rows", **arguments).values()),
        batch_size,
    )


def test_each_kind_of_column(tmp_path):
    pipeline = reading(write_parts(tmp_path, [6, 0, 5]), 11)
    images, labels, texts, tokens, metas = pipeline.run()
    assert pipeline.epoch_size("rows") == 11
    assert labels.as_array().dtype == np.int32
    for n in range(11):
        assert (images.at(n).tobytes(), labels.at(n)) == (picture(n), n)
        assert texts.at(n).tobytes().decode() == "é" * n
        assert (tokens.at(n).dtype, tokens.at(n).tolist()) == (np.int16, [n] * (n % 3))
        assert json.loads(metas.at(n).tobytes()) == {"n": n}
    assert images[7].source_info() == f"{tmp_path}/part-02.parquet, row 1"


def test_patterns_and_shards(tmp_path):
    write_parts(tmp_path, [6, 6])
    parts = sorted(tmp_path.glob("*.parquet"))
    for paths in (tmp_path, parts, tmp_path / "part-{00..01}.parquet", tmp_path / "part-0{0,1}.*"):
        pipeline = reading(paths, 4, columns="label", num_shards=3, shard_id=1)
        assert values(pipeline.run()[0]) == [4, 5, 6, 7]


def test_a_loader_resumes_and_balances(tmp_path):
    pattern = write_parts(tmp_path, [9, 8])
    first, second = small_loader(pattern), small_loader(pattern)
    loop = iter(first)
    batch = next(loop)
    assert batch["text"] == ["é" * n or None for n in numbers([batch])]
    assert batch["meta"] == [{"n": n} for n in batch["label"]]
    second.load_state_dict(first.state_dict())
    assert crops(second) == crops(loop)

    table = pa.table({"image": [f"{n}.png" for n in (0, 3, 6, 9)], "kind": list("aaab")})
    pq.write_table(table, tmp_path / "kinds.pq")
    source = Parquet(tmp_path / "kinds.pq", files=["image"], label_column="kind")
    assert numbers(small_loader(source, sampling="balanced", epoch_size=12)).count(9) == 6


def test_a_shuffle_reads_few_row_groups_in_bounded_memory(tmp_path, monkeypatch):
    rows = [n.to_bytes(2, "big") * 500 for n in range(2000)]
    for part, (first, end) in enumerate([(0, 730), (730, 2000)]):
        table = pa.table({"data": rows[first:end], "label": range(first, end)})
        pq.write_table(table, tmp_path / f"{part}.parquet", 50)
    limit, held = 500_000, []
    read_group = parquet.ParquetFiles._read_group

    def watched(files, group):
        held.append(files._cached_bytes)
        return read_group(files, group)

    monkeypatch.setattr(parquet, "_CACHE_BYTES", limit)
    monkeypatch.setattr(parquet.ParquetFiles, "_read_group", watched)
    pipeline = reading(tmp_path, 20, sampling="shuffled")
    labels = [label for _ in range(100) for label in values(pipeline.run()[1])]
    assert sorted(labels) == list(range(2000))
    assert len({label // 50 for label in labels[:20]}) > 1
    assert len(held) <= 2 * 41 + 6  # each group twice, and what is prefetched of the next epoch
    assert max(held) <= limit
    with pytest.warns(UserWarning, match="whole row group"):
        reading(tmp_path, 20, random_shuffle=True)


@pytest.mark.filterwarnings("ignore:replaced the bad sample")
def test_nulls_and_a_damaged_row_group_are_bad_samples(tmp_path):
    path = tmp_path / "rows.parquet"
    images = [picture(n) if n != 1 else None for n in range(40)]
    pq.write_table(pa.table({"image": images, "label": [*range(39), None]}), path, 2)
    with path.open("r+b") as file:
        file.seek(pq.read_metadata(path).row_group(5).column(0).data_page_offset)
        file.write(b"\xff" * 16)
    loader = small_loader(path, on_error="replace")
    assert set(numbers(loader)) == set(range(40)) - {1, 10, 11, 39}
    assert {bad.source for bad in loader.bad_samples()} == {
        f"{path}, row {row}" for row in (1, 10, 11, 39)
    }


def test_mistakes(tmp_path):
    pattern = write_parts(tmp_path, [2])
    with pytest.raises(ValueError, match="no column 'lable'"):
        reading(pattern, 1, columns=["lable"])
    with pytest.raises(FileNotFoundError, match="part-01"):
        reading(tmp_path / "part-{00..01}.parquet", 1)
    pq.write_table(pa.table({"label": [1]}), tmp_path / "part-01.parquet")
    with pytest.raises(ValueError, match=r"part-01\.parquet has no column"):
        reading(pattern, 1)
    (tmp_path / "part-01.parquet").write_text("version 1 of a pointer to a large file")
    with pytest.raises(RuntimeError, match=r"part-01\.parquet cannot be read as Parquet"):
        reading(pattern, 1)


def test_pyarrow_is_optional(tmp_path):
    program = (
        "import sys; sys.modules['pyarrow'] = None; import headrace;"
        "headrace.fn.readers.parquet(paths=sys.argv[1])"
    )
    command = [sys.executable, "-c", program, write_parts(tmp_path, [1])]
    assert "pip install pyarrow" in subprocess.run(command, capture_output=True, text=True).stderr
