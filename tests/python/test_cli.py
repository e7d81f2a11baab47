"""The `headrace` command."""

import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import headrace
from headrace.cli import main

QUICKLY = ["--seconds", "0.01", "--batch-size", "2"]
COLOR = (200, 90, 30)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pictures").mkdir()
    Image.new("RGB", (40, 30), COLOR).save(tmp_path / "pictures" / "plain.jpg", quality=100)
    return tmp_path / "pictures"


def test_version():
    output = subprocess.check_output([sys.executable, "-m", "headrace", "--version"], text=True)
    assert output == f"headrace {headrace.__version__}\n"


def test_demo_generates_its_own_pictures(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["demo", "--device", "cpu", *QUICKLY]) == 0
    assert re.search(r"Rate +[1-9][\d,]* images/s", capsys.readouterr().out)
    with Image.open(tmp_path / "headrace-demo.jpg") as sheet:
        assert len(sheet.getcolors(sheet.width * sheet.height)) > 1000


def test_demo_undoes_the_normalisation(folder, device, tmp_path, capsys):
    path = tmp_path / "sheet.png"
    arguments = ["--data", str(folder), "--device", device, "--sheet", str(path)]
    assert main(["demo", *arguments, *QUICKLY]) == 0
    assert f"Device    {device.upper()}" in capsys.readouterr().out
    with Image.open(path) as sheet:
        np.testing.assert_allclose(sheet.getpixel((100, 100)), COLOR, atol=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--data", "absent"], "absent is not a folder"),
        (["--data", "empty"], "empty"),
        (["--data", "damaged"], "page.jpg"),
        (["--data", "pictures", "--sheet", "sheet.txt"], "must end in .jpg or .png"),
        (["--data", "pictures", "--sheet", "absent/sheet.png"], "absent/sheet.png"),
        (["--data", "pictures", "--batch-size", "0"], "batch"),
    ],
)
def test_demo_explains_mistakes(folder, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(folder.parent)
    for name in ("empty", "damaged"):
        (folder.parent / name).mkdir()
    (folder.parent / "damaged" / "page.jpg").write_text("<html>404</html>")
    assert main(["demo", "--device", "cpu", *QUICKLY, *arguments]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "arguments", [[], ["demo", "--seconds", "nan"], ["demo", "--seconds", "x"]]
)
def test_wrong_usage(arguments, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert "usage: headrace" in capsys.readouterr().err


def test_a_message_of_the_demo_points_at_no_line_of_code(folder, capsys):
    (folder / "plain.jpg").write_bytes(b"")
    assert main(["demo", "--device", "cpu", "--data", str(folder), *QUICKLY]) == 1
    assert capsys.readouterr().err.endswith("plain.jpg: the file is empty\n")


@pytest.mark.parametrize("name", ["check", "preview", "profile", "demo", "doctor", "index", "run"])
def test_help_has_an_example_and_a_wrong_call_gets_one_line(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert f"example:\n  headrace {name} " in capsys.readouterr().out
    with pytest.raises(SystemExit, match="2"):
        main([name, "--nonsense"])
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize(
    "call", ["check absent", "preview absent.py:make", "preview absent.py", "profile absent.py"]
)
def test_a_wrong_path_gets_one_line(call, capsys):
    assert main(call.split()) == 1
    assert re.fullmatch("headrace: .*absent.*\n", capsys.readouterr().err)


def test_a_missing_package_is_told_in_one_line(tmp_path):
    (tmp_path / "a.parquet").touch()
    program = "import sys; sys.modules['pyarrow'] = None; import headrace.__main__"
    command = [sys.executable, "-c", program, "check", tmp_path / "a.parquet"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 1
    assert ended.stderr == "headrace: reading Parquet needs pyarrow: pip install pyarrow\n"
