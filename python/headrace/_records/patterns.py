"""Turns a pattern of shards into their names."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable
from typing import Union

from .. import _native

Path = Union[str, os.PathLike[str]]
Paths = Union[Path, Iterable[Path]]


def is_remote(path: str) -> bool:
    return "://" in path


def without_query(path: str) -> str:
    return path.partition("?")[0] if is_remote(path) else path


def as_list(paths: Paths) -> list[str]:
    return [
        os.fspath(path) for path in ([paths] if isinstance(paths, (str, os.PathLike)) else paths)
    ]


def _expand_braces(pattern: str) -> list[str]:
    try:
        return _native.expand_shards(os.fsencode(pattern))
    except RuntimeError as error:
        raise ValueError(error) from None


def _matches(pattern: str, suffix: str) -> list[str]:
    if is_remote(pattern) or os.path.isfile(pattern):
        return [pattern]
    if os.path.isdir(pattern):
        pattern = os.path.join(glob.escape(pattern), "**", "*" + suffix)
    if not (found := sorted(glob.glob(pattern, recursive=True))):
        raise FileNotFoundError(f"no file matches {pattern}")
    return found


def expand_globs(paths: Paths, suffix: str) -> list[str]:
    """For a reader that expands braces by itself, and need not look at every shard to do so."""
    found = []
    for path in as_list(paths):
        found += expand(path, suffix) if glob.has_magic(path) or os.path.isdir(path) else [path]
    return found


def expand(paths: Paths, suffix: str) -> list[str]:
    """Understands ``{000..123}``, ``{a,b}``, globs, and folders of files that end in ``suffix``."""
    found = []
    for path in as_list(paths):
        for pattern in [path] if os.path.exists(path) else _expand_braces(path):
            found += _matches(pattern, suffix)
    if not found:
        raise ValueError("the list of files is empty")
    return found
