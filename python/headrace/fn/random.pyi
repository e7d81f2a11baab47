# Written by `make stubs` from the operators' descriptors. Do not edit.
import typing as _t

import headrace.fn as _fn
from headrace import _argument_types as _a


def beta(
    input: _t.Any = ..., /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    alpha: _a.Float | _a.Node = ...,
    beta: _a.Float | _a.Node = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    preserve: _t.Any = ...,
    seed: _a.Int = ...,
    shape: _a.Ints | _a.Node = ...,
) -> _t.Any:
    """Draws numbers in [0, 1] from a beta distribution, as float32 by default.

    An input lends its shape to the output."""

def choice(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    p: _a.Floats | _a.Node = ...,
    preserve: _t.Any = ...,
    seed: _a.Int = ...,
    shape: _a.Ints | _a.Node = ...,
) -> _t.Any:
    """Draws items from the first axis of its input, with replacement.

    A scalar n stands for the items 0 to n - 1. The draws are arranged by shape, or as a second
    input is, and the items' own axes follow."""

def coin_flip(
    input: _t.Any = ..., /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    preserve: _t.Any = ...,
    probability: _a.Float | _a.Node = ...,
    seed: _a.Int = ...,
    shape: _a.Ints | _a.Node = ...,
) -> _t.Any:
    """Draws 1 with the given probability and 0 otherwise, as int32 by default.

    An input lends its shape to the output."""

def normal(
    input: _t.Any = ..., /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    mean: _a.Float | _a.Node = ...,
    preserve: _t.Any = ...,
    seed: _a.Int = ...,
    shape: _a.Ints | _a.Node = ...,
    stddev: _a.Float | _a.Node = ...,
) -> _t.Any:
    """Draws numbers from a normal distribution, as float32 by default.

    An input lends its shape to the output. Integers are rounded, and saturate."""

def uniform(
    input: _t.Any = ..., /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    preserve: _t.Any = ...,
    range: _a.Floats | _a.Node = ...,
    seed: _a.Int = ...,
    shape: _a.Ints | _a.Node = ...,
    values: _a.Floats | _a.Node = ...,
) -> _t.Any:
    """Draws numbers evenly from a range or from a list, as float32 by default.

    An input lends its shape to the output."""
