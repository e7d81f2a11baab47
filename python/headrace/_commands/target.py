"""Gets the pipeline or the loader that FILE.py:NAME stands for."""

from __future__ import annotations

import argparse
import inspect
import os
import sys
import traceback
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import headrace
from headrace._names import suggestion
from headrace._notices import without_line

from .arguments import positive_integer

_BATCH_SIZE = 32
_MODULE = "_headrace_target"  # not __main__, so that the program does not start to train


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--batch-size",
        type=positive_integer,
        metavar="N",
        help=f"for a pipeline_def; by default its own, or {_BATCH_SIZE}",
    )


def _call(path: str, function: Callable[[], Any]) -> Any:
    """An exception in the user's code becomes one line, which says where."""
    try:
        return function()
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if frame.filename == path][-1:]
        cause = f"{type(error).__name__}: {without_line(error)}"
        raise RuntimeError(f"{path}{''.join(lines)}: {cause}") from error


def prepare_for(path: str, arguments: list[str]) -> None:
    """As ``python FILE`` does. A program that was written for DALI gets Headrace."""
    if not os.path.isfile(path):
        raise ValueError(f"{path} is no file")
    sys.argv = [path, *arguments]
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    headrace.install_as_dali()


def load(target: str, batch_size: int | None) -> Any:
    path, _, name = target.rpartition(":")
    if not path or not name.isidentifier():
        raise ValueError(f"expected FILE.py:FUNCTION, as in train.py:make_pipeline, not {target}")
    prepare_for(path, [])
    module = types.ModuleType(_MODULE)
    module.__file__ = path
    sys.modules[_MODULE], names = module, vars(module)
    _call(
        path, lambda: exec(compile(Path(path).read_bytes(), path, "exec", dont_inherit=True), names)
    )
    if name not in names:
        raise ValueError(f"{path} has no {name}{suggestion(name, names)}")
    found, kinds = names[name], (headrace.Pipeline, headrace.Loader)
    if callable(found) and not isinstance(found, kinds):
        function, arguments = found, {}
        takes_size = hasattr(function, "_is_pipeline_def")
        if batch_size and (takes_size or "batch_size" in inspect.signature(function).parameters):
            arguments["batch_size"] = batch_size
        found = _call(path, lambda: function(**arguments))
    if not isinstance(found, kinds):
        raise ValueError(f"{name} must give a Pipeline or a Loader, not {type(found).__name__}")
    if isinstance(found, headrace.Pipeline) and found.max_batch_size in (None, -1):
        found._max_batch_size = batch_size or _BATCH_SIZE
    if batch_size not in (None, found.batch_size):
        raise ValueError(f"--batch-size: {name} sets its own, and has no argument batch_size")
    return found
