# Written by `make stubs` from the operators' descriptors. Do not edit.
import typing as _t

import headrace.fn as _fn
from headrace import _argument_types as _a


def max(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    axes: _a.Ints = ...,
    axis_names: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    keep_dims: _a.Bool = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Finds the greatest element along some axes, passing over NaN."""

def mean(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    axes: _a.Ints = ...,
    axis_names: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    keep_dims: _a.Bool = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Averages the elements along some axes.

    The result is float32 by default, or float64 for such an input."""

def mean_square(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    axes: _a.Ints = ...,
    axis_names: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    keep_dims: _a.Bool = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Averages the squares of the elements along some axes.

    The result is float32 by default, or float64 for such an input."""

def min(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    axes: _a.Ints = ...,
    axis_names: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    keep_dims: _a.Bool = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Finds the least element along some axes, passing over NaN."""

def rms(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    axes: _a.Ints = ...,
    axis_names: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    keep_dims: _a.Bool = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Takes the root of the mean square along some axes.

    The result is float32 by default, or float64 for such an input."""

def std_dev(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    axes: _a.Ints = ...,
    axis_names: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    ddof: _a.Int = ...,
    keep_dims: _a.Bool = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Takes the root of the variance along some axes.

    The second input is the mean: a scalar, or reductions.mean over the same axes, with or without
    keep_dims. The result is float32, or float64 for such an input."""

def sum(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    axes: _a.Ints = ...,
    axis_names: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    keep_dims: _a.Bool = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Adds up the elements along some axes.

    Integers give int64 or uint64 by default, and wrap. Narrow floats give float32."""

def variance(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    axes: _a.Ints = ...,
    axis_names: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    ddof: _a.Int = ...,
    keep_dims: _a.Bool = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Averages the squared distances from a mean along some axes.

    The second input is the mean: a scalar, or reductions.mean over the same axes, with or without
    keep_dims. The result is float32, or float64 for such an input."""
