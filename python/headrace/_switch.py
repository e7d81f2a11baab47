"""Runs DALI programs unchanged: ``install_as_dali`` and the command ``headrace run``."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING

from ._startup import _headrace_as_dali

if TYPE_CHECKING:
    import argparse

HELP = "Run a program with nvidia.dali standing for Headrace."


def _extend_to_children() -> None:
    folder = os.path.dirname(_headrace_as_dali.__file__)
    inherited = os.environ.get("PYTHONPATH")
    others = (
        [entry for entry in inherited.split(os.pathsep) if entry != folder] if inherited else []
    )
    os.environ["PYTHONPATH"] = os.pathsep.join([folder, *others])


def install_as_dali() -> None:
    """Makes ``nvidia.dali`` and its submodules resolve to Headrace's own modules.

    Call it before anything imports DALI. It also holds in the Python processes that this one
    starts from then on, through PYTHONPATH. Nothing is written to disk.
    """
    loaded = sys.modules.get(_headrace_as_dali.DALI)
    if loaded is not None and loaded is not sys.modules["headrace"]:
        raise RuntimeError(
            "nvidia.dali is already imported: call install_as_dali() first, "
            "or start the program with 'headrace run'"
        )
    _headrace_as_dali.install()
    _extend_to_children()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-h] (SCRIPT | -m MODULE | COMMAND) [ARGUMENT ...]"
    parser.add_argument("-m", dest="module", nargs="...", help="run a module, as python -m does")
    parser.add_argument(
        "program",
        metavar="SCRIPT | COMMAND",
        nargs="...",
        help="a Python script, or a command that starts Python, such as torchrun",
    )


def run(options: argparse.Namespace) -> None:
    """Becomes the program, which so has our process id, signals and exit status."""
    words = [*(options.module or ()), *options.program]
    if words[:1] == ["--"]:
        del words[0]
    if not words:
        raise ValueError("run needs a script, a command, or -m and a module")
    if options.module is not None:
        words = [sys.executable, "-m", *words]
    elif _is_script(words[0]):
        words = [sys.executable, *words]
    _extend_to_children()
    try:
        os.execvp(words[0], words)
    except FileNotFoundError:
        raise ValueError(f"{words[0]} is neither a script nor a command") from None


def _is_script(name: str) -> bool:
    is_command = os.path.isfile(name) and os.sep in name and os.access(name, os.X_OK)
    return name.endswith(".py") or (os.path.exists(name) and not is_command)
