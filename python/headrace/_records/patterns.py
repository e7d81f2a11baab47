"""Turns a pattern of shards into their names."""

from __future__ import annotations

import glob
import math
import os
import re
from collections.abc import Iterable
from typing import Union

from .. import _limits

Path = Union[str, os.PathLike[str]]
Paths = Union[Path, Iterable[Path]]

_BRACES = re.compile(r"\{(?:(\d+)\.\.(\d+)|([^{}]*,[^{}]*))\}")


def is_remote(path: str) -> bool:
    return "://" in path


def without_query(path: str) -> str:
    return path.partition("?")[0] if is_remote(path) else path


def as_list(paths: Paths) -> list[str]:
    return [
        os.fspath(path) for path in ([paths] if isinstance(paths, (str, os.PathLike)) else paths)
    ]


def _count_words(braces: re.Match[str]) -> int:
    first, last, choices = braces.groups()
    if choices is not None:
        return choices.count(",") + 1
    if int(last) < int(first):
        raise ValueError(f"{braces[0]} must count upwards")
    return int(last) - int(first) + 1


def _words(braces: re.Match[str]) -> list[str]:
    first, last, choices = braces.groups()
    if choices is not None:
        return choices.split(",")
    return [str(number).zfill(len(first)) for number in range(int(first), int(last) + 1)]


def _expand_braces(pattern: str) -> list[str]:
    groups = list(_BRACES.finditer(pattern))
    count = math.prod(map(_count_words, groups))
    _limits.check("pattern_names", count, f"the braces give {count} names")
    names, done = [""], 0
    for braces in groups:
        text, words = pattern[done : braces.start()], _words(braces)
        names = [name + text + word for name in names for word in words]
        done = braces.end()
    return [name + pattern[done:] for name in names]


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
