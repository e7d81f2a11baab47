"""See the data and the bottleneck: the functions behind ``headrace check`` and ``profile``."""

from ._check import check
from ._profile import profile
from ._report import Report
from ._statistics import Stage, Statistics
from ._verdict import Verdict

__all__ = ["Report", "Stage", "Statistics", "Verdict", "check", "profile"]
