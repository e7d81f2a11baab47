"""What the measurements ask of each system, and the constants of the workloads."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable

SIDE = 224
VALIDATION_SIDE = 256
MEAN = (123.675, 116.28, 103.53)
STD = (58.395, 57.12, 57.375)
COLOR_JITTER = 0.4  # of brightness, contrast and saturation
HUE_DEGREES = 36.0
BLUR_TAPS = 23
BLUR_SIGMA = (0.1, 2.0)


@dataclass
class Loader:
    """An endless stream of (images, labels)."""

    next: Callable[[], Any]
    to_numpy: Callable[[Any], Any]  # takes the images
    ahead: int  # the most batches that can be ready or under way
    period: int = 1  # batches arrive in bursts of this many
