"""The examples that bring text with their images, run as a user would."""

import json
import re
import runpy
import sys
from pathlib import Path

import pytest
from PIL import Image

from support.containers import write_tar

SIZES = [(120, 80), (70, 130), (90, 90), (40, 30)]


@pytest.fixture
def folder(tmp_path):
    for number in range(8):
        Image.new("RGB", SIZES[number % 4]).save(tmp_path / f"{number}.jpg")
        (tmp_path / f"{number}.txt").write_text(f"picture {number}")
        (tmp_path / f"{number}.json").write_text(json.dumps({"similarity": number / 10}))
    return tmp_path


@pytest.fixture
def run(monkeypatch, capsys):
    def run_example(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(Path(__file__).parents[2] / "examples" / name), run_name="__main__")
        return capsys.readouterr().out.splitlines()

    return run_example


def test_captions(folder, run):
    members = [(path.name, path.read_bytes()) for path in sorted(folder.iterdir())]
    lines = run("captions.py", write_tar(folder / "0.tar", members), "--batch-size", 2)
    assert len(lines) == 4
    for line in lines:
        assert re.fullmatch(r"images \(2, 3, 224, 224\), tokens \(2, 77\): picture [456]", line)


def test_diffusion(folder, run):
    lines = run("diffusion.py", folder, "--resolution", 64, "--batch-size", 2)
    assert sorted(line.partition("), ")[0] for line in lines) == [
        f"images (2, 3, {size}" for size in ("52, 76", "56, 72", "64, 64", "84, 48")
    ]


def test_vision_language(folder, run):
    lists = [["0.jpg", "1.jpg"], [], ["2.jpg"]]
    rows = [{"images": images, "text": "<image>" * len(images) + "What?"} for images in lists]
    (folder / "train.jsonl").write_text("\n".join(map(json.dumps, rows)))
    lines = run("vision_language.py", folder / "train.jsonl")
    assert lines == ["3 images, 124 patches, 31 image tokens"]
