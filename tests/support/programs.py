"""The C examples, built as a user would."""

import shutil
import subprocess
from pathlib import Path

import pytest

from headrace import sysconfig

EXAMPLES = Path(__file__).parents[2] / "examples"


def build_example(name, folder):
    return build_program(EXAMPLES / f"{name}.c", folder)


def build_program(source, folder):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    flags = [*sysconfig.get_compile_flags(), *sysconfig.get_link_flags()]
    rpath = f"-Wl,-rpath,{sysconfig.get_lib_dir()}"
    subprocess.check_call(["cc", source, "-o", folder / source.stem, *flags, rpath])
    return folder / source.stem
