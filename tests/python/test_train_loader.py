"""examples/train_loader.c, built and run as a user would."""

import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

import headrace

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    path = tmp_path_factory.mktemp("example") / "train_loader"
    libraries = Path(headrace.__file__).parent
    linking = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lheadrace"]
    source = ROOT / "examples" / "train_loader.c"
    subprocess.check_call(["cc", "-std=c11", f"-I{ROOT / 'include'}", source, "-o", path, *linking])
    return path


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
