"""Serializes the pipeline that ``plugin.triton.autoserialize`` has marked."""

from __future__ import annotations

import os
from types import FunctionType, ModuleType

__all__ = ["invoke_autoserialize"]


def _marked_functions(head: ModuleType) -> set[FunctionType]:
    """Those of a module, and of all modules that it has imported."""
    seen, waiting, functions = {head}, [head], set()
    while waiting:
        # Neither vars nor type wakes a lazy module or a proxy.
        for member in list(vars(waiting.pop()).values()):
            if issubclass(type(member), ModuleType) and member not in seen:
                seen.add(member)
                waiting.append(member)
            elif type(member) is FunctionType and vars(member).get("_is_autoserialize"):
                functions.add(member)
    return functions


def invoke_autoserialize(head_module: ModuleType, filename: str | os.PathLike[str]) -> None:
    """Writes the one marked pipeline that the module defines or imports."""
    functions = _marked_functions(head_module)
    if len(functions) != 1:
        names = sorted(function.__name__ for function in functions)
        raise RuntimeError(f"exactly one pipeline must be marked with autoserialize, not {names}")
    functions.pop()().serialize(filename=filename)
