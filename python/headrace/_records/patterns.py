"""Turns a pattern of shards into their names."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable
from typing import Union

Path = Union[str, os.PathLike[str]]
Paths = Union[Path, Iterable[Path]]

_BRACES = re.compile(r"\{(?:(\d+)\.\.(\d+)|([^{}]*,[^{}]*))\}")
_MOST_IN_A_RANGE = 10_000_000


def is_remote(path: str) -> bool:
    return "://" in path


def as_list(paths: Paths) -> list[str]:
    return [
        os.fspath(path) for path in ([paths] if isinstance(paths, (str, os.PathLike)) else paths)
    ]


def _expand_braces(pattern: str) -> list[str]:
    match = _BRACES.search(pattern)
    if not match:
        return [pattern]
    first, last, choices = match.groups()
    if choices is not None:
        words = choices.split(",")
    elif 0 <= int(last) - int(first) < _MOST_IN_A_RANGE:
        words = [str(number).zfill(len(first)) for number in range(int(first), int(last) + 1)]
    else:
        raise ValueError(f"{match[0]} must count upwards, through at most {_MOST_IN_A_RANGE} names")
    endings = _expand_braces(pattern[match.end() :])
    return [pattern[: match.start()] + word + ending for word in words for ending in endings]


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
