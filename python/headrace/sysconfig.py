"""What a C compiler needs in order to build a plugin, or a program, against this installation."""

from __future__ import annotations

from pathlib import Path

__all__ = [
    "get_compile_flags",
    "get_include_dir",
    "get_include_flags",
    "get_lib_dir",
    "get_link_flags",
]


def get_lib_dir() -> str:
    """The folder of ``libheadrace.so``."""
    return str(Path(__file__).parent)


def get_include_dir() -> str:
    """The folder that has ``headrace/plugin.h`` and the other headers."""
    return str(Path(__file__).parent / "include")


def get_include_flags() -> list[str]:
    return [f"-I{get_include_dir()}"]


def get_compile_flags() -> list[str]:
    return get_include_flags()


def get_link_flags() -> list[str]:
    return [f"-L{get_lib_dir()}", "-lheadrace"]
