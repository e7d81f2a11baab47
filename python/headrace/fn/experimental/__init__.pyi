# Written by `make stubs` from the operators' descriptors. Do not edit.
import typing as _t

import headrace.fn as _fn
from headrace import _argument_types as _a

from . import decoders as decoders
from . import inputs as inputs
from . import readers as readers

def debayer(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    algorithm: _t.Literal['default', 'bilinear_ocv', 'edgeaware_ocv', 'vng_ocv', 'gray_ocv', 'default_npp'] | _a.Text = ...,
    blue_position: _a.Ints | _a.Node,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Turns a sensor's Bayer mosaic, of uint8 or uint16, into an RGB image."""

def equalize(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Spreads the levels of each channel of a uint8 image evenly from 0 to 255.

    A channel with a single level stays as it is."""

def filter(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    anchor: _a.Ints | _a.Node = ...,
    border: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    mode: _t.Literal['same', 'valid'] | _a.Text = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Correlates each channel with a filter, which is not flipped.

    The second input is the filter: float32, with an axis for each of the data's but frames (F) and
    channels (C). The third, if given, is the value of a constant border. Both may differ from frame
    to frame."""

def inflate(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    algorithm: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    chunk_offsets: _a.Ints | _a.Node = ...,
    chunk_sizes: _a.Ints | _a.Node = ...,
    dtype: _a.DataType = ...,
    layout: _a.Text = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    sequence_axis_name: _a.Text = ...,
    shape: _a.Ints | _a.Node,
) -> _t.Any:
    """Decompresses LZ4 blocks into a tensor of a given shape and type.

    With `chunk_offsets` or `chunk_sizes`, a sample holds several blocks, and the result has a first
    axis that counts them. The GPU works on all blocks at once."""

def peek_image_shape(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    adjust_orientation: _a.Bool = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    image_type: _a.ImageType = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Reads from an image file's header the shape that experimental.decoders.image gives."""

def remap(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    interp: _a.InterpType = ...,
    pixel_origin: _t.Literal['corner', 'center'] | _a.Text = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Takes each pixel of the output from a given position in an image.

    The inputs are the image, a map of x coordinates and a map of y coordinates. The output has the
    maps' height and width. Outside the image lies 0."""

def tensor_resize(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    alignment: _a.Floats | _a.Node = ...,
    antialias: _a.Bool = ...,
    axes: _a.Ints = ...,
    axis_names: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    interp_type: _a.InterpType | _a.Node = ...,
    mag_filter: _a.InterpType | _a.Node = ...,
    max_size: _a.Floats = ...,
    min_filter: _a.InterpType | _a.Node = ...,
    minibatch_size: _t.Any = ...,
    mode: _t.Literal['default', 'stretch', 'not_larger', 'not_smaller'] | _a.Text = ...,
    preserve: _t.Any = ...,
    roi_end: _a.Floats | _a.Node = ...,
    roi_relative: _a.Bool = ...,
    roi_start: _a.Floats | _a.Node = ...,
    scales: _a.Floats | _a.Node = ...,
    seed: _t.Any = ...,
    size_rounding: _t.Literal['round', 'truncate', 'ceil'] | _a.Text = ...,
    sizes: _a.Floats | _a.Node = ...,
    subpixel_scale: _a.Bool = ...,
    temp_buffer_hint: _t.Any = ...,
) -> _t.Any:
    """Resizes a tensor along any of its axes.

    The axes that change must lie within three neighbouring ones. Lists of numbers follow the order
    of `axes` or `axis_names`."""

audio_resample = _fn.audio_resample
