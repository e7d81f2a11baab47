# Written by `make stubs` from the operators' descriptors. Do not edit.
import typing as _t

import headrace.fn as _fn
from headrace import _argument_types as _a


def combine(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    reverse_order: _a.Bool = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Composes affine transforms, each a matrix of n rows and n + 1 columns."""

def crop(
    input: _t.Any = ..., /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    absolute: _a.Bool = ...,
    bytes_per_sample_hint: _t.Any = ...,
    from_end: _a.Floats | _a.Node = ...,
    from_start: _a.Floats | _a.Node = ...,
    preserve: _t.Any = ...,
    reverse_order: _a.Bool = ...,
    seed: _t.Any = ...,
    to_end: _a.Floats | _a.Node = ...,
    to_start: _a.Floats | _a.Node = ...,
) -> _t.Any:
    """Gives the matrix that maps one box onto another.

    The matrix has n rows and n + 1 columns, and suits coord_transform and warp_affine. An input
    matrix is composed with it."""

def rotation(
    input: _t.Any = ..., /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    angle: _a.Float | _a.Node,
    axis: _a.Floats | _a.Node = ...,
    bytes_per_sample_hint: _t.Any = ...,
    center: _a.Floats | _a.Node = ...,
    preserve: _t.Any = ...,
    reverse_order: _a.Bool = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Gives the matrix that rotates points.

    The matrix has n rows and n + 1 columns, and suits coord_transform and warp_affine. An input
    matrix is composed with it."""

def scale(
    input: _t.Any = ..., /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    center: _a.Floats | _a.Node = ...,
    ndim: _a.Int = ...,
    preserve: _t.Any = ...,
    reverse_order: _a.Bool = ...,
    scale: _a.Floats | _a.Node,
    seed: _t.Any = ...,
) -> _t.Any:
    """Gives the matrix that scales points.

    The matrix has n rows and n + 1 columns, and suits coord_transform and warp_affine. An input
    matrix is composed with it."""

def shear(
    input: _t.Any = ..., /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    angles: _a.Floats | _a.Node = ...,
    bytes_per_sample_hint: _t.Any = ...,
    center: _a.Floats | _a.Node = ...,
    preserve: _t.Any = ...,
    reverse_order: _a.Bool = ...,
    seed: _t.Any = ...,
    shear: _a.Floats | _a.Node = ...,
) -> _t.Any:
    """Gives the matrix that shears points.

    The matrix has n rows and n + 1 columns, and suits coord_transform and warp_affine. An input
    matrix is composed with it."""

def translation(
    input: _t.Any = ..., /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    offset: _a.Floats | _a.Node,
    preserve: _t.Any = ...,
    reverse_order: _a.Bool = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Gives the matrix that moves points.

    The matrix has n rows and n + 1 columns, and suits coord_transform and warp_affine. An input
    matrix is composed with it."""
