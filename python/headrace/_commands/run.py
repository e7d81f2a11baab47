"""`headrace run`."""

from __future__ import annotations

import argparse
import os
import sys

from headrace._switch import extend_to_children

HELP = "Run a program with nvidia.dali standing for Headrace."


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
    extend_to_children()
    try:
        os.execvp(words[0], words)
    except FileNotFoundError:
        raise ValueError(f"{words[0]} is neither a script nor a command") from None


def _is_script(name: str) -> bool:
    is_command = os.path.isfile(name) and os.sep in name and os.access(name, os.X_OK)
    return name.endswith(".py") or (os.path.exists(name) and not is_command)
