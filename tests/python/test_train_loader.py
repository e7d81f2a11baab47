"""examples/train_loader.c, built and run as a user would."""

import subprocess

import pytest
from PIL import Image

from support.programs import build_example


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_example("train_loader", tmp_path_factory.mktemp("example"))


def test_it_loads_an_epoch(program, device, tmp_path):
    for name in ("ant", "bee"):
        (tmp_path / name).mkdir()
        Image.new("RGB", (24, 16), "olive").save(tmp_path / name / "one.jpg")
    output = subprocess.check_output([program, tmp_path, device], text=True)
    start = f"32 x 3 x 224 x 224 on the {device.upper()}, starting with"
    assert output in (f"{start} ant/one.jpg, label 0\n", f"{start} bee/one.jpg, label 1\n")


def test_it_names_a_missing_folder(program, tmp_path):
    done = subprocess.run([program, tmp_path / "absent", "cpu"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "absent" in done.stderr
