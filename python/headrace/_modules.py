"""Modules that make their members on first use, which keeps the import of the package quick."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from types import ModuleType
from typing import Any

from ._names import suggestion


def adopt(parent: str, name: str, module: ModuleType) -> None:
    """Lets ``module`` be imported as a submodule of ``parent``, which need not be a package."""
    sys.modules[f"{parent}.{name}"] = module
    vars(sys.modules[parent]).setdefault("__path__", [])
    setattr(sys.modules[parent], name, module)


def submodule(parent: ModuleType, name: str) -> ModuleType:
    """A module that has no file, yet can be imported. It is made if need be."""
    full_name = f"{parent.__name__}.{name}"
    if full_name not in sys.modules:
        adopt(parent.__name__, name, module_from_spec(ModuleSpec(full_name, None)))
    return sys.modules[full_name]


class LazyTree:
    """The members of a module and of its submodules, by their dotted paths from that module."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._makers: dict[str, Callable[[], Any]] = {}
        self._missing: set[str] = set()
        self._serve(sys.modules[root], "")

    def add(self, path: str, make: Callable[[], Any]) -> None:
        self._make_parents(path)
        self._makers[path] = make

    def add_missing(self, path: str) -> None:
        """A name that DALI has and we lack, so that a message can say so."""
        self._make_parents(path)
        self._missing.add(path)

    def _make_parents(self, path: str) -> None:
        module, prefix = sys.modules[self.root], ""
        for name in path.split(".")[:-1]:
            module, prefix = submodule(module, name), f"{prefix}{name}."
            self._serve(module, prefix)

    def _serve(self, module: ModuleType, prefix: str) -> None:
        vars(module)["__getattr__"] = lambda name: self._find(module, prefix, name)
        vars(module)["__dir__"] = lambda: self._names(module, prefix)

    def _names(self, module: ModuleType, prefix: str) -> list[str]:
        below = (path.removeprefix(prefix) for path in self._makers if path.startswith(prefix))
        return sorted({*vars(module), *(name for name in below if "." not in name)})

    def _find(self, module: ModuleType, prefix: str, name: str) -> Any:
        if name == "__all__":
            return [each for each in self._names(module, prefix) if not each.startswith("_")]
        if prefix + name not in self._makers:
            raise AttributeError(self._explain(module, prefix, name))
        member = self._makers[prefix + name]()
        member.__name__ = member.__qualname__ = name
        member.__module__ = module.__name__
        return vars(module).setdefault(name, member)

    def _explain(self, module: ModuleType, prefix: str, name: str) -> str:
        if prefix + name in self._missing:
            return f"Headrace does not have DALI's {module.__name__}.{name} yet"
        message = f"module {module.__name__!r} has no attribute {name!r}"
        if name.startswith("_"):
            return message
        elsewhere = [path for path in self._makers if path.rpartition(".")[2] == name]
        if elsewhere:
            return f"{message}; did you mean {self.root}.{min(elsewhere, key=len)}?"
        return message + suggestion(name, self._names(module, prefix))
