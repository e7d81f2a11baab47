"""Asks the compiler and the built library for what their source does not spell out."""

import subprocess
import tempfile
from pathlib import Path

from support.programs import build_program


def printed_lines(c_source):
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text(c_source)
        return subprocess.check_output(build_program(source, Path(folder)), text=True).splitlines()
