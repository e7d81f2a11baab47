# Written by `make stubs` from the operators' descriptors. Do not edit.
import typing as _t

import headrace.fn as _fn
from headrace import _argument_types as _a


def gaussian(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    mean: _a.Float | _a.Node = ...,
    preserve: _t.Any = ...,
    seed: _a.Int = ...,
    stddev: _a.Float | _a.Node = ...,
) -> _t.Any:
    """Adds a normal draw to each element.

    The type is kept: integers are rounded, and saturate."""

def salt_and_pepper(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    pepper_val: _a.Float | _a.Node = ...,
    per_channel: _a.Bool = ...,
    preserve: _t.Any = ...,
    prob: _a.Float | _a.Node = ...,
    salt_val: _a.Float | _a.Node = ...,
    salt_vs_pepper: _a.Float | _a.Node = ...,
    seed: _a.Int = ...,
) -> _t.Any:
    """Replaces random pixels with a bright or a dark value.

    A pixel's channels lie along the axis C, or the last if there is no layout."""

def shot(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    factor: _a.Float | _a.Node = ...,
    preserve: _t.Any = ...,
    seed: _a.Int = ...,
) -> _t.Any:
    """Imitates a sensor that counts photons.

    Each element becomes factor times a Poisson draw, whose mean is the element over factor, or 0 if
    that is negative. The type is kept."""
