"""The parts of the PyTorch plugin that DALI calls experimental."""

from . import proxy

__all__ = ["proxy"]
