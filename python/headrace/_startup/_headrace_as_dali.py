"""The import hooks that resolve ``nvidia.dali`` to ``headrace``.

Every child process loads this at its start, so it imports Headrace only when DALI is asked for.
"""

from __future__ import annotations

import importlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

DALI = "nvidia.dali"

# The release whose interface we have. Programs compare it to choose between DALI's spellings.
DALI_VERSION = "1.53.0"


def _our_name(name: str) -> str:
    return "headrace" + name.removeprefix(DALI)


class _Alias:
    """Finds each module of DALI, and gives our module itself in its place."""

    @classmethod
    def find_spec(cls, name: str, *_: object) -> ModuleSpec | None:
        if name != DALI and not name.startswith(f"{DALI}."):
            return None
        ours = _our_name(name)
        if ours in sys.modules or importlib.util.find_spec(ours):
            return ModuleSpec(name, cls)  # type: ignore[arg-type]
        if name == DALI:
            message = f"{DALI} stands for Headrace here, which {sys.executable} cannot import"
            raise ModuleNotFoundError(message, name=name)
        if name.removeprefix(f"{DALI}.") in sys.modules["headrace._names"].MISSING_MODULES:
            raise ModuleNotFoundError(f"Headrace does not have DALI's {name} yet", name=name)
        return None

    @staticmethod
    def create_module(_spec: ModuleSpec) -> None:
        """Asks for an empty module, as the import system would overwrite the name of ours."""

    @staticmethod
    def exec_module(empty: ModuleType) -> None:
        name = empty.__name__
        sys.modules[name] = importlib.import_module(_our_name(name))
        vars(sys.modules["headrace"])["__version__"] = DALI_VERSION


class _EmptyNamespace:
    """Gives a package ``nvidia`` where nothing that is installed does."""

    @staticmethod
    def find_spec(name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, None, is_package=True) if name == "nvidia" else None


def install() -> None:
    if _Alias not in sys.meta_path:
        sys.meta_path.insert(0, _Alias)
        sys.meta_path.append(_EmptyNamespace)
