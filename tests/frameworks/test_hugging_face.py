"""Hugging Face's data sets, and the Parquet files that they write."""

import io
import wave

import pytest
from PIL import Image

from support.loading import numbers, picture, small_loader, write_pictures

datasets = pytest.importorskip("datasets")


def sound(number):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, 8000, 0, "NONE", ""))
        writer.writeframes(bytes(2 * number))
    return file.getvalue()


@pytest.fixture
def dataset(tmp_path):
    paths = write_pictures(tmp_path / "pictures", 10)
    columns = {
        "image": [
            {"bytes": picture(n), "path": None} if n % 2 else {"bytes": None, "path": str(paths[n])}
            for n in range(10)
        ],
        "audio": [{"bytes": sound(n), "path": f"{n}.wav"} for n in range(10)],
        "label": [n == 9 for n in range(10)],
        "text": [f"{n:03}" for n in range(10)],
    }
    plain = datasets.Dataset.from_dict(columns)
    features = {"image": datasets.Image(), "audio": datasets.Audio()}
    return plain.cast(
        datasets.Features({**plain.features, **features, "label": datasets.ClassLabel(2)})
    )


@pytest.mark.parametrize("stored", [False, True])
def test_samples_arrive_whole_without_pillow(dataset, stored, tmp_path, monkeypatch):
    source = dataset
    if stored:
        source = tmp_path / "train-*.parquet"
        for part in range(2):
            dataset.shard(2, part).to_parquet(tmp_path / f"train-{part}.parquet", batch_size=2)
    monkeypatch.delattr(Image, "open")
    batches = list(small_loader(source))
    assert sorted(numbers(batches)) == list(range(10))
    for batch in batches:
        found = numbers([batch])
        assert batch["label"].tolist() == [n == 9 for n in found]
        assert batch["text"] == [f"{n:03}" for n in found]
        assert [audio.tobytes() for audio in batch["audio"]] == list(map(sound, found))
    assert numbers(small_loader(source, sampling="balanced")).count(9) == 5
    assert dataset.features["image"].decode
