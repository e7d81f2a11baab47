"""`headrace run` and install_as_dali(), each in a process of its own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import headrace

IS_OURS = "import nvidia.dali, headrace; assert nvidia.dali is headrace"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    return path


@pytest.fixture
def python(tmp_path):
    """Runs Python in tmp_path, with its folder "site" on the path."""
    path = [str(tmp_path / "site"), str(Path(headrace.__file__).parents[1])]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(path)}

    def run(*arguments, status=0):
        result = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert result.returncode == status, result.stderr
        return result.stdout + result.stderr

    return run


def install_other_packages(site, regular):
    write(site / "nvidia/dali/__init__.py", "real = True")
    write(site / "nvidia/dali/only_in_dali.py", "")
    write(site / "nvidia/cublas/__init__.py", "real = True")
    if regular:
        write(site / "nvidia/__init__.py", "")


def test_modules_are_the_very_same(python, tmp_path):
    script = """
        import importlib, pickle, sys
        import headrace
        headrace.install_as_dali()
        headrace.install_as_dali()

        import nvidia.dali.plugin.base_iterator
        from nvidia.dali.fn.decoders import image
        from nvidia.dali.pipeline.experimental import pipeline_def
        from nvidia.dali.backend_impl.types import DALIDataType

        assert nvidia.dali is headrace and image is headrace.fn.decoders.image
        assert DALIDataType is headrace.types.DALIDataType
        assert pickle.loads(pickle.dumps(image)) is image
        for name in ("fn", "ops.readers", "types", "tfrecord", "backend_impl", "data_node"):
            module = importlib.import_module(f"nvidia.dali.{name}")
            assert module is sys.modules[f"headrace.{name}"]
            assert module.__name__ == module.__spec__.name == f"headrace.{name}"
        print(nvidia.dali.__version__)
        try:
            import nvidia.dali.plugin.mxnet
        except ImportError as error:
            print(error)
    """
    assert python(write(tmp_path / "main.py", script)).splitlines() == [
        "1.53.0",
        "Headrace does not have DALI's nvidia.dali.plugin.mxnet yet",
    ]


@pytest.mark.parametrize("regular", [False, True], ids=["namespace", "package"])
def test_only_dali_is_replaced(python, tmp_path, regular):
    install_other_packages(tmp_path / "site", regular)
    script = f"""
        {IS_OURS}
        import importlib.util, nvidia.cublas
        print(nvidia.cublas.real, importlib.util.find_spec("nvidia.dali.only_in_dali"))
    """
    assert python("-m", "headrace", "run", write(tmp_path / "main.py", script)) == "True None\n"


def test_an_import_alone_shadows_nothing_and_a_late_switch_is_refused(python, tmp_path):
    install_other_packages(tmp_path / "site", regular=False)
    script = "import headrace, nvidia.dali; print(nvidia.dali.real); headrace.install_as_dali()"
    output = python("-c", script, status=1)
    assert output.startswith("True\n")
    assert "already imported" in output


@pytest.mark.parametrize("start", [["train.py"], ["-m", "train"], [sys.executable, "train.py"]])
def test_run_passes_on_arguments_and_status(python, tmp_path, start):
    write(tmp_path / "train.py", f"{IS_OURS}; import sys; print(__name__, sys.argv[1:]); exit(7)")
    arguments = ["--version", "-m", "two words", "--", "-h"]
    assert (
        python("-m", "headrace", "run", *start, *arguments, status=7) == f"__main__ {arguments}\n"
    )


@pytest.mark.parametrize(("words", "message"), [([], "needs a script"), (["absent"], "neither")])
def test_run_without_a_program(python, words, message):
    assert message in python("-m", "headrace", "run", *words, status=1)


def test_children_switch_too_and_keep_their_sitecustomize(python, tmp_path):
    write(tmp_path / "site/sitecustomize.py", "mine = True")
    script = f"""
        import multiprocessing, subprocess, sys

        def child():
            {IS_OURS}
            assert sys.modules["sitecustomize"].mine

        if __name__ == "__main__":
            import headrace
            headrace.install_as_dali()
            for method in ("spawn", "forkserver"):
                process = multiprocessing.get_context(method).Process(target=child)
                process.start()
                process.join()
                print(process.exitcode)
            lazy = "import sys; assert 'headrace' not in sys.modules; "
            print(subprocess.call([sys.executable, "-c", lazy + {IS_OURS!r}]))
    """
    assert python(write(tmp_path / "main.py", script)).split() == ["0", "0", "0"]


def test_a_double_dash_may_come_before_the_program(python, tmp_path):
    script = write(tmp_path / "main.py", f"{IS_OURS}; import sys; print(sys.argv[1:])")
    assert python("-m", "headrace", "run", "--", script, "--", "a") == "['--', 'a']\n"
