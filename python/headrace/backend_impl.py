"""DALI's compiled module, from which programs take the same names as from ``backend``."""

from . import _modules, backend, types
from .backend import *  # noqa: F403

__all__ = [*backend.__all__, "types"]

_modules.adopt(__name__, "types", types)
