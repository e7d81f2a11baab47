"""Loads operators that are written in C against ``headrace/plugin.h``."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from . import _namespaces, _native, _schema, fn, ops

__all__ = ["load_directory", "load_library"]


def load_library(library_path: str | os.PathLike[str], global_symbols: bool = False) -> None:
    """Adds a plugin's operators to ``fn`` and ``ops``, or raises RuntimeError.

    With ``global_symbols``, libraries that are loaded later see this one's symbols.
    """
    # The loader would look for a bare name only among the system's libraries.
    path = os.path.abspath(library_path) if os.path.isfile(library_path) else library_path
    _native.load_plugin(os.fsencode(path), global_symbols)
    _schema.read_new_operators()
    _namespaces.add_functions(fn.__name__)
    _namespaces.add_classes(ops.__name__)
    if dynamic := sys.modules.get(f"{__package__}.experimental.dynamic"):
        dynamic._operators.add_to(dynamic.__name__)


def load_directory(plugin_dir_path: str | os.PathLike[str], global_symbols: bool = False) -> None:
    """Loads each ``libheadrace_*.so`` and ``libdali_*.so`` in a folder and the folders below it."""
    if not os.path.isdir(plugin_dir_path):
        raise RuntimeError(f"there is no folder {os.fspath(plugin_dir_path)!r}")
    for path in sorted(Path(plugin_dir_path).rglob("lib*.so")):
        if path.name.startswith(("libheadrace_", "libdali_")):
            load_library(path, global_symbols)
