"""The parts from which augmentations and policies are made."""

from ._augmentation import Augmentation as _Augmentation
from ._augmentation import augmentation
from ._bins import signed_bin
from ._select import select
from .policy import Policy

__all__ = ["Policy", "_Augmentation", "augmentation", "select", "signed_bin"]
