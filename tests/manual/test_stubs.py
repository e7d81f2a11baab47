"""The type stubs of fn, against the descriptors and under mypy."""

import multiprocessing
import re
import subprocess
import sys

import pytest

from scripts.manual import write_stubs

PROGRAM = """\
from pathlib import Path

import numpy as np

from headrace import Pipeline, fn, pipeline_def, types
from headrace.fn.decoders import image_random_crop


@pipeline_def(batch_size=8)
def training(root: Path) -> object:
    files, labels = fn.readers.file(file_root=root, sampling="shuffled", name="files")
    images = image_random_crop(files, device="mixed", random_area=(0.1, 1))
    images = fn.resize(images, size=224, interp_type=types.INTERP_CUBIC, antialias=None)
    images = fn.warp_affine(images, matrix=[[1, 0, 0], [0, 1, 0]])
    images = fn.equalize(fn.experimental.equalize(images))
    mean = np.array([124, 116, 104], np.float32)
    images = fn.crop_mirror_normalize(images, mirror=fn.coin_flip(), mean=mean, dtype=np.float16)
    return images, labels.gpu(), fn.external_source(name="more"), fn.readers.parquet(paths=root)


pipeline: Pipeline = training(Path("train"))
node = fn.random.uniform(range=[0, 1]).gpu()
fn.rezise(node)  # attr-defined
fn.readers.files()  # attr-defined
fn.resize(node, sizes=224)  # call-arg
fn.rotate(node)  # call-arg
fn.flip()  # call-arg
fn.resize(node, size="large")  # arg-type
fn.resize(node, interp_type=types.RGB)  # arg-type
"""


def stubs_in(folder):
    return {path.relative_to(folder): path.read_text("utf-8") for path in folder.rglob("*.pyi")}


def test_stubs_follow_the_descriptors(tmp_path):
    # In a new process, as this one may have loaded a plugin.
    writer = multiprocessing.get_context("spawn").Process(target=write_stubs.write, args=[tmp_path])
    writer.start()
    writer.join()
    kept, fresh = stubs_in(write_stubs.FOLDER), stubs_in(tmp_path)
    stale = [path for path in {*kept, *fresh} if kept.get(path) != fresh.get(path)]
    assert not stale, "run `make stubs`"


def test_mypy_finds_a_programs_mistakes_and_no_others(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "train.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--strict", "train.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    found = re.findall(r"^(\S+): error: .*\[([a-z-]+)\]$", report, re.MULTILINE)
    lines = enumerate(PROGRAM.splitlines(), 1)
    marked = [(f"train.py:{at}", line.partition("# ")[2]) for at, line in lines if "# " in line]
    assert found == marked, report
