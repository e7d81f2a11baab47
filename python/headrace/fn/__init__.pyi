# Written by `make stubs` from the operators' descriptors. Do not edit.
import typing as _t

import headrace.fn as _fn
from headrace import _argument_types as _a

from . import decoders as decoders
from . import experimental as experimental
from . import io as io
from . import noise as noise
from . import random as random
from . import readers as readers
from . import reductions as reductions
from . import segmentation as segmentation
from . import transforms as transforms
from headrace._external_source import external_source as external_source
from headrace._python_function import dl_tensor_python_function as dl_tensor_python_function
from headrace._python_function import python_function as python_function

def arithmetic_generic_op(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    expression_desc: _a.Text,
    integer_constants: _a.Ints = ...,
    preserve: _t.Any = ...,
    real_constants: _a.Floats = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Evaluates an expression that is given as text.

    Python's operators and headrace.math are the usual way to write one."""

def audio_resample(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    in_rate: _a.Float | _a.Node = ...,
    out_length: _a.Int | _a.Node = ...,
    out_rate: _a.Float | _a.Node = ...,
    preserve: _t.Any = ...,
    quality: _a.Float = ...,
    scale: _a.Float | _a.Node = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Resamples a signal along its first axis, with a windowed sinc. A second axis holds channels.

    As in DALI, the filter is not widened for a lower rate, so frequencies above half of that rate
    fold back."""

def batch_permutation(
    *,
    device: _a.Text = ..., name: _a.Text = ...,
    allow_repetitions: _a.Bool = ...,
    bytes_per_sample_hint: _t.Any = ...,
    no_fixed_points: _a.Bool = ...,
    preserve: _t.Any = ...,
    seed: _a.Int = ...,
) -> _t.Any:
    """Shuffles the indices of the batch, and gives one to each sample as an int32 scalar.

    permute_batch takes them."""

def bb_flip(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    horizontal: _a.Int | _a.Node = ...,
    ltrb: _a.Bool = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    vertical: _a.Int | _a.Node = ...,
) -> _t.Any:
    """Mirrors boxes as flip does their image. Coordinates run from 0 to 1."""

def bbox_paste(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    ltrb: _a.Bool = ...,
    paste_x: _a.Float | _a.Node = ...,
    paste_y: _a.Float | _a.Node = ...,
    preserve: _t.Any = ...,
    ratio: _a.Float | _a.Node,
    seed: _t.Any = ...,
) -> _t.Any:
    """Moves boxes as paste does their image. Coordinates run from 0 to 1."""

def bbox_rotate(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    angle: _a.Float | _a.Node,
    bbox_layout: _a.Text = ...,
    bbox_normalized: _a.Bool = ...,
    bytes_per_sample_hint: _t.Any = ...,
    input_shape: _a.Ints | _a.Node,
    keep_size: _a.Bool = ...,
    mode: _t.Literal['expand', 'fixed', 'halfway'] | _a.Text = ...,
    preserve: _t.Any = ...,
    remove_threshold: _a.Float = ...,
    seed: _t.Any = ...,
    shape_layout: _a.Text = ...,
    size: _a.Floats | _a.Node = ...,
) -> _t.Any:
    """Moves boxes as rotate does their image, and clips them to its canvas.

    Labels may be a second input; those of the remaining boxes are then given too."""

def box_encoder(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    anchors: _a.Floats,
    bytes_per_sample_hint: _t.Any = ...,
    criteria: _a.Float = ...,
    means: _a.Floats = ...,
    offset: _a.Bool = ...,
    preserve: _t.Any = ...,
    scale: _a.Float = ...,
    seed: _t.Any = ...,
    stds: _a.Floats = ...,
) -> _t.Any:
    """Assigns boxes and their labels to anchors, as SSD's training targets.

    Boxes come in as left, top, right and bottom. For each anchor, the centre, width and height of
    its box go out, with its label; an anchor that has none gives itself and 0. Each box gets the
    anchor that it overlaps most, however little."""

def brightness(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    brightness: _a.Float | _a.Node = ...,
    brightness_shift: _a.Float | _a.Node = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Scales and shifts the values of images."""

def brightness_contrast(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    brightness: _a.Float | _a.Node = ...,
    brightness_shift: _a.Float | _a.Node = ...,
    bytes_per_sample_hint: _t.Any = ...,
    contrast: _a.Float | _a.Node = ...,
    contrast_center: _a.Float | _a.Node = ...,
    dtype: _a.DataType = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Changes the contrast of images, and then their brightness.

    The result is `brightness * (center + contrast * (input - center))`, plus the shift."""

def cast(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Converts each element to another type.

    Integer results round half away from zero and saturate, and NaN gives 0. A bool is false for
    whatever rounds to 0."""

def cast_like(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Converts the first input to the type of the second, as `cast` does."""

def cat(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    axis: _a.Int = ...,
    axis_name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Joins its inputs along an axis that they have.

    Their types, and their extents along the other axes, must be equal."""

def color_space_conversion(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    image_type: _a.ImageType,
    output_type: _a.ImageType,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Converts uint8 pixels between RGB, BGR, grey and YCbCr.

    The weights are BT.601's. YCbCr has its limited range: black is 16, and white 235."""

def color_twist(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    brightness: _a.Float | _a.Node = ...,
    bytes_per_sample_hint: _t.Any = ...,
    contrast: _a.Float | _a.Node = ...,
    dtype: _a.DataType = ...,
    hue: _a.Float | _a.Node = ...,
    image_type: _t.Any = ...,
    preserve: _t.Any = ...,
    saturation: _a.Float | _a.Node = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Changes the hue, saturation, contrast and brightness of RGB pixels.

    Hue and saturation turn and scale the colour axes of YIQ, a linear stand-in for HSV. Contrast
    follows, and then brightness. Nothing is rounded or clamped between these steps."""

def constant(
    *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    fdata: _a.Floats = ...,
    idata: _a.Ints = ...,
    layout: _a.Text = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    shape: _a.Ints = ...,
) -> _t.Any:
    """Gives the same tensor for every sample.

    types.Constant makes one from a number, a list or an array."""

def contrast(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    contrast: _a.Float | _a.Node = ...,
    contrast_center: _a.Float | _a.Node = ...,
    dtype: _a.DataType = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Scales the distance of each value from a middle grey."""

def coord_flip(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    center_x: _a.Float | _a.Node = ...,
    center_y: _a.Float | _a.Node = ...,
    center_z: _a.Float | _a.Node = ...,
    flip_x: _a.Int | _a.Node = ...,
    flip_y: _a.Int | _a.Node = ...,
    flip_z: _a.Int | _a.Node = ...,
    layout: _a.Text = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Reflects points, whose coordinates lie along the last axis, about a centre."""

def coord_transform(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    M: _a.Floats | _a.Node = ...,
    MT: _a.Floats | _a.Node = ...,
    T: _a.Floats | _a.Node = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Replaces each point p with M p + T.

    The last axis holds a point's coordinates, so pixels' colours are points too."""

def copy(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Copies its input."""

def crop(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    crop: _a.Floats | _a.Node = ...,
    crop_d: _a.Float | _a.Node = ...,
    crop_h: _a.Float | _a.Node = ...,
    crop_pos_x: _a.Float | _a.Node = ...,
    crop_pos_y: _a.Float | _a.Node = ...,
    crop_pos_z: _a.Float | _a.Node = ...,
    crop_w: _a.Float | _a.Node = ...,
    dtype: _a.DataType = ...,
    output_dtype: _a.DataType = ...,
    fill_values: _a.Floats = ...,
    image_type: _t.Any = ...,
    out_of_bounds_policy: _t.Literal['error', 'pad', 'trim_to_shape'] | _a.Text = ...,
    preserve: _t.Any = ...,
    rounding: _t.Literal['round', 'truncate', 'half_even'] | _a.Text = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Cuts a window out of images, clips or volumes.

    Input with no layout is taken as HW, HWC, DHWC or FDHWC."""

def crop_mirror_normalize(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    crop: _a.Floats | _a.Node = ...,
    crop_d: _a.Float | _a.Node = ...,
    crop_h: _a.Float | _a.Node = ...,
    crop_pos_x: _a.Float | _a.Node = ...,
    crop_pos_y: _a.Float | _a.Node = ...,
    crop_pos_z: _a.Float | _a.Node = ...,
    crop_w: _a.Float | _a.Node = ...,
    dtype: _a.DataType = ...,
    output_dtype: _a.DataType = ...,
    fill_values: _a.Floats = ...,
    image_type: _t.Any = ...,
    mean: _a.Floats | _a.Node = ...,
    mirror: _a.Int | _a.Node = ...,
    out_of_bounds_policy: _t.Literal['error', 'pad', 'trim_to_shape'] | _a.Text = ...,
    output_layout: _a.Text = ...,
    pad_output: _a.Bool = ...,
    preserve: _t.Any = ...,
    rounding: _t.Literal['round', 'truncate', 'half_even'] | _a.Text = ...,
    scale: _a.Float = ...,
    seed: _t.Any = ...,
    shift: _a.Float = ...,
    std: _a.Floats | _a.Node = ...,
) -> _t.Any:
    """Crops, mirrors, normalises, converts and reorders the axes, in one pass.

    Each value becomes `(value - mean) / std * scale + shift`. With no window given, the whole input
    is kept. Input with no layout is taken as HW, HWC, DHWC or FDHWC."""

def dump_image(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    input_layout: _a.Text = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    suffix: _a.Text = ...,
) -> _t.Any:
    """Passes images on, and saves them for debugging as PPM or PGM text.

    Sample i of each batch replaces the file `i-<suffix>-0.ppm` in the working directory. The images
    are uint8, with layout HWC and 1 or 3 channels."""

def element_extract(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    element_map: _a.Ints,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Gives chosen frames of a sequence, each as an output of its own."""

def epoch(
    *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Gives the epoch that each sample belongs to, from 0, as an int32 with no axes.

    A setting that is computed from it changes with an epoch's very first sample, whatever has been
    prefetched. The readers need `sampling`, as in a Loader."""

def erase(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    anchor: _a.Floats | _a.Node = ...,
    axes: _a.Ints = ...,
    axis_names: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    centered_anchor: _a.Bool = ...,
    fill_value: _a.Floats | _a.Node = ...,
    normalized: _a.Bool = ...,
    normalized_anchor: _a.Bool = ...,
    normalized_shape: _a.Bool = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    shape: _a.Floats | _a.Node = ...,
) -> _t.Any:
    """Fills boxes of a tensor with a constant.

    A box's start and end lose their fractions, and what lies outside the input is ignored."""

def expand_dims(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    axes: _a.Ints | _a.Node,
    bytes_per_sample_hint: _t.Any = ...,
    new_axis_names: _a.Text = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Adds axes of extent 1."""

def fast_resize_crop_mirror(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    antialias: _a.Bool = ...,
    bytes_per_sample_hint: _t.Any = ...,
    crop: _a.Floats | _a.Node = ...,
    crop_d: _a.Float | _a.Node = ...,
    crop_h: _a.Float | _a.Node = ...,
    crop_pos_x: _a.Float | _a.Node = ...,
    crop_pos_y: _a.Float | _a.Node = ...,
    crop_pos_z: _a.Float | _a.Node = ...,
    crop_w: _a.Float | _a.Node = ...,
    dtype: _a.DataType = ...,
    interp_type: _a.InterpType | _a.Node = ...,
    mag_filter: _a.InterpType | _a.Node = ...,
    max_size: _a.Floats = ...,
    min_filter: _a.InterpType | _a.Node = ...,
    minibatch_size: _t.Any = ...,
    mirror: _a.Int | _a.Node = ...,
    mode: _t.Literal['default', 'stretch', 'not_larger', 'not_smaller'] | _a.Text = ...,
    preserve: _t.Any = ...,
    resize_longer: _a.Float | _a.Node = ...,
    resize_shorter: _a.Float | _a.Node = ...,
    resize_x: _a.Float | _a.Node = ...,
    resize_y: _a.Float | _a.Node = ...,
    resize_z: _a.Float | _a.Node = ...,
    roi_end: _a.Floats | _a.Node = ...,
    roi_relative: _a.Bool = ...,
    roi_start: _a.Floats | _a.Node = ...,
    rounding: _t.Literal['round', 'truncate', 'half_even'] | _a.Text = ...,
    seed: _t.Any = ...,
    size: _a.Floats | _a.Node = ...,
    subpixel_scale: _a.Bool = ...,
    temp_buffer_hint: _t.Any = ...,
) -> _t.Any:
    """An old form of `resize_crop_mirror`, in which `antialias` is off by default."""

def flip(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    depthwise: _a.Int | _a.Node = ...,
    horizontal: _a.Int | _a.Node = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    vertical: _a.Int | _a.Node = ...,
) -> _t.Any:
    """Reverses images, clips or volumes along the chosen axes.

    Input with no layout is taken as HW, HWC, FHWC or FDHWC."""

def full(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    layout: _a.Text = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    shape: _a.Ints | _a.Node = ...,
) -> _t.Any:
    """Broadcasts its input to a shape, as NumPy does."""

def full_like(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Broadcasts its second input to the shape of the first, and converts it to that one's type as
    `cast` does."""

def gaussian_blur(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    sigma: _a.Floats | _a.Node = ...,
    window_size: _a.Ints | _a.Node = ...,
) -> _t.Any:
    """Blurs along every axis but frames (F) and channels (C).

    Give `sigma`, `window_size` or both. The border is mirrored about the outermost pixels. Input
    with no layout is blurred along all its axes."""

def get_property(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    key: _t.Literal['source_info', 'layout', 'index'] | _a.Text,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Tells where each sample came from, or how it is laid out, without reading or waiting for its
    data.

    `DataNode.property()` does the same."""

def grid_mask(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    angle: _a.Float | _a.Node = ...,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    ratio: _a.Float | _a.Node = ...,
    seed: _t.Any = ...,
    shift_x: _a.Float | _a.Node = ...,
    shift_y: _a.Float | _a.Node = ...,
    tile: _a.Int | _a.Node = ...,
) -> _t.Any:
    """Sets a regular grid of squares in an image to zero.

    This is the GridMask augmentation of arXiv:2001.04086."""

def hsv(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    hue: _a.Float | _a.Node = ...,
    preserve: _t.Any = ...,
    saturation: _a.Float | _a.Node = ...,
    seed: _t.Any = ...,
    value: _a.Float | _a.Node = ...,
) -> _t.Any:
    """Changes the hue, saturation and value of RGB pixels.

    It turns and scales the axes of YIQ, a linear stand-in for HSV."""

def hue(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    hue: _a.Float | _a.Node = ...,
    image_type: _t.Any = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Turns the hue of RGB pixels, as `color_twist` does."""

def jitter(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    fill_value: _t.Any = ...,
    interp_type: _t.Any = ...,
    mask: _a.Int | _a.Node = ...,
    nDegree: _a.Int = ...,
    preserve: _t.Any = ...,
    seed: _a.Int = ...,
) -> _t.Any:
    """Replaces each pixel of an image with one nearby, chosen at random."""

def jpeg_compression_distortion(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    quality: _a.Int | _a.Node = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Gives a uint8 RGB image the artefacts of JPEG compression.

    The pixels are those of a file that libjpeg-turbo wrote with 4:2:0 chroma, and read back."""

def laplacian(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    normalized_kernel: _a.Bool = ...,
    preserve: _t.Any = ...,
    scale: _a.Floats | _a.Node = ...,
    seed: _t.Any = ...,
    smoothing_size: _a.Ints | _a.Node = ...,
    window_size: _a.Ints | _a.Node = ...,
) -> _t.Any:
    """Sums the second derivatives along every axis but frames (F) and channels (C).

    Each is taken with Sobel's window, and smoothed along the other axes with binomial ones. The
    border is mirrored about the outermost pixels."""

def lookup_table(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    default_value: _a.Float = ...,
    dtype: _a.DataType = ...,
    output_dtype: _a.DataType = ...,
    keys: _a.Ints = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    values: _a.Floats = ...,
) -> _t.Any:
    """Replaces each integer by its value in a table."""

def mel_filter_bank(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    freq_high: _a.Float = ...,
    freq_low: _a.Float = ...,
    mel_formula: _t.Literal['slaney', 'htk'] | _a.Text = ...,
    nfilter: _a.Int = ...,
    normalize: _a.Bool = ...,
    preserve: _t.Any = ...,
    sample_rate: _a.Float = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Sums the bins of a float32 spectrogram under triangular filters, which are evenly spaced on
    the mel scale.

    The bins lie along the layout's axis \"f\". Without a layout that is the last axis but one, or
    the only one."""

def mfcc(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    axis: _a.Int = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dct_type: _a.Int = ...,
    lifter: _a.Float = ...,
    n_mfcc: _a.Int = ...,
    normalize: _a.Bool = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Gives the cepstral coefficients of a float32 mel spectrogram: the first terms of a cosine
    transform along one axis.

    It takes no logarithm, so it usually follows `to_decibels`."""

def multi_paste(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    in_anchors: _a.Ints | _a.Node = ...,
    in_anchors_rel: _a.Floats | _a.Node = ...,
    in_ids: _a.Ints | _a.Node = ...,
    out_anchors: _a.Ints | _a.Node = ...,
    out_anchors_rel: _a.Floats | _a.Node = ...,
    output_size: _a.Ints | _a.Node = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    shapes: _a.Ints | _a.Node = ...,
    shapes_rel: _a.Floats | _a.Node = ...,
) -> _t.Any:
    """Puts rectangles of several images together, as for mosaics and CutMix.

    Each input gives one paste, from the sample of the output's own number; or `in_ids` chooses
    samples of one input. Later pastes cover earlier ones, and the rest is 0. In sequences, each
    frame comes from the sources' same frame."""

def nonsilent_region(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    cutoff_db: _a.Float = ...,
    preserve: _t.Any = ...,
    reference_power: _a.Float = ...,
    reset_interval: _t.Any = ...,
    seed: _t.Any = ...,
    window_length: _a.Int = ...,
) -> _t.Any:
    """Finds what lies between a signal's leading and trailing silence, and gives its start and its
    length as int32 scalars.

    The region runs from the start of the first window that is loud enough to the end of the last.
    Both numbers are 0 if there is none."""

def normalize(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    axes: _a.Ints = ...,
    axis_names: _a.Text = ...,
    batch: _a.Bool = ...,
    bytes_per_sample_hint: _t.Any = ...,
    ddof: _a.Int = ...,
    dtype: _a.DataType = ...,
    epsilon: _a.Float = ...,
    mean: _a.Floats | _a.Node = ...,
    preserve: _t.Any = ...,
    scale: _a.Float = ...,
    seed: _t.Any = ...,
    shift: _a.Float = ...,
    stddev: _a.Floats | _a.Node = ...,
) -> _t.Any:
    """Computes scale * (input - mean) / stddev + shift.

    Whichever of mean and stddev is not given is measured over the reduced axes. Where the deviation
    is 0, the result is shift."""

def one_hot(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    axis: _a.Ints = ...,
    axis_name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    num_classes: _a.Int = ...,
    off_value: _a.Float = ...,
    on_value: _a.Float = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Turns each class number into a new axis, on which only that index is on.

    A number that is no class leaves every index off. Floats lose their fractions."""

def ones(
    *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    layout: _a.Text = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    shape: _a.Ints | _a.Node = ...,
) -> _t.Any:
    """Gives tensors of ones."""

def ones_like(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Gives ones in the shape of its input."""

def optical_flow(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    enable_external_hints: _a.Bool = ...,
    enable_temporal_hints: _a.Bool = ...,
    hint_grid: _a.Int = ...,
    image_type: _a.ImageType = ...,
    output_grid: _a.Int = ...,
    output_format: _a.Int = ...,
    preserve: _t.Any = ...,
    preset: _a.Float = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Estimates the motion between each frame of a clip and the next, with the GPU's optical flow
    engine (Turing and later).

    It gives a float vector (x, y) for each square of output_grid, in pixels of the input. It leads
    from the later frame back to the earlier one."""

def pad(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    align: _a.Ints | _a.Node = ...,
    axes: _a.Ints | _a.Node = ...,
    axis_names: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    fill_value: _a.Float | _a.Node = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    shape: _a.Ints | _a.Node = ...,
) -> _t.Any:
    """Lengthens axes at their ends, by default until all samples of the batch have one shape."""

def paste(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    fill_value: _a.Ints,
    min_canvas_size: _a.Float | _a.Node = ...,
    n_channels: _a.Int = ...,
    paste_x: _a.Float | _a.Node = ...,
    paste_y: _a.Float | _a.Node = ...,
    preserve: _t.Any = ...,
    ratio: _a.Float | _a.Node,
    seed: _t.Any = ...,
) -> _t.Any:
    """Puts an HWC image, or each frame of a sequence, on a larger canvas."""

def peek_image_shape(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    type: _a.DataType = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Reads (height, width, channels) from an image file's header.

    It is the shape that decoders.image gives with ANY_DATA. Nothing is decoded, so damage past the
    header goes unseen, and no size limit applies."""

def peek_video(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Gives a video file's count of frames, as int64, and their mean rate for each second, as
    float.

    They can decide which frames decoders.video is asked for."""

def per_frame(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    replace: _a.Bool = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Names the first axis F, so that an argument has a value for each frame of a sequence.

    The other axes of an input with no layout are named *."""

def permute_batch(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    indices: _a.Ints | _a.Node,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Picks each sample from anywhere in the batch. Samples may be repeated or left out."""

def power_spectrum(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    axis: _a.Int = ...,
    bytes_per_sample_hint: _t.Any = ...,
    nfft: _a.Int = ...,
    power: _a.Int = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Gives the spectrum of a float32 array along one axis, with no window.

    Values beyond nfft are left out."""

def preemphasis_filter(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    border: _t.Literal['clamp', 'zero', 'reflect'] | _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    preemph_coeff: _a.Float | _a.Node = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Raises a signal's high frequencies: y[t] = x[t] - preemph_coeff * x[t - 1].

    The elements are taken in the order of memory, whatever the shape."""

def random_bbox_crop(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    all_boxes_above_threshold: _a.Bool = ...,
    allow_no_crop: _a.Bool = ...,
    aspect_ratio: _a.Floats = ...,
    bbox_layout: _a.Text = ...,
    bbox_prune_threshold: _a.Float = ...,
    bytes_per_sample_hint: _t.Any = ...,
    crop_shape: _a.Ints | _a.Node = ...,
    input_shape: _a.Ints | _a.Node = ...,
    ltrb: _a.Bool = ...,
    num_attempts: _a.Int = ...,
    output_bbox_indices: _a.Bool = ...,
    preserve: _t.Any = ...,
    scaling: _a.Floats = ...,
    seed: _a.Int = ...,
    shape_layout: _a.Text = ...,
    threshold_type: _t.Literal['iou', 'overlap'] | _a.Text = ...,
    thresholds: _a.Floats = ...,
    total_num_attempts: _a.Int = ...,
) -> _t.Any:
    """Draws a window that overlaps an image's boxes enough, and keeps at least one.

    Gives its anchor and shape as x, y and perhaps z, which suits slice; then the kept boxes,
    clipped and relative to the window; then their labels, if labels are a second input. Coordinates
    run from 0 to 1."""

def random_crop_generator(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    num_attempts: _a.Int = ...,
    preserve: _t.Any = ...,
    random_area: _a.Floats = ...,
    random_aspect_ratio: _a.Floats = ...,
    seed: _a.Int = ...,
) -> _t.Any:
    """Draws a window for an image of the given shape, HW or HWC, and gives its anchor and shape,
    each as y and x.

    With the same seed, random_resized_crop draws the same windows."""

def random_resized_crop(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    antialias: _a.Bool = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    interp_type: _a.InterpType | _a.Node = ...,
    mag_filter: _a.InterpType | _a.Node = ...,
    match: _t.Literal['dali', 'pillow12', 'pillow13'] | _a.Text = ...,
    min_filter: _a.InterpType | _a.Node = ...,
    minibatch_size: _t.Any = ...,
    num_attempts: _a.Int = ...,
    preserve: _t.Any = ...,
    random_area: _a.Floats = ...,
    random_aspect_ratio: _a.Floats = ...,
    seed: _a.Int = ...,
    size: _a.Ints,
    temp_buffer_hint: _t.Any = ...,
) -> _t.Any:
    """Resizes a window of random area, aspect ratio and position to a fixed size.

    The filter also reads the pixels just outside the window, unless it is to `match` Pillow. All
    frames of a sequence share one window."""

def reinterpret(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    layout: _a.Text = ...,
    preserve: _t.Any = ...,
    rel_shape: _a.Floats | _a.Node = ...,
    seed: _t.Any = ...,
    shape: _a.Ints | _a.Node = ...,
    src_dims: _a.Ints | _a.Node = ...,
) -> _t.Any:
    """Gives the same bytes another type, shape or layout.

    A second input may hold the shape."""

def reshape(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    layout: _a.Text = ...,
    preserve: _t.Any = ...,
    rel_shape: _a.Floats | _a.Node = ...,
    seed: _t.Any = ...,
    shape: _a.Ints | _a.Node = ...,
    src_dims: _a.Ints | _a.Node = ...,
) -> _t.Any:
    """Gives the same elements another shape or layout.

    A second input may hold the shape."""

def resize(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    antialias: _a.Bool = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    image_type: _t.Any = ...,
    interp_type: _a.InterpType | _a.Node = ...,
    mag_filter: _a.InterpType | _a.Node = ...,
    match: _t.Literal['dali', 'pillow12', 'pillow13'] | _a.Text = ...,
    max_size: _a.Floats = ...,
    min_filter: _a.InterpType | _a.Node = ...,
    minibatch_size: _t.Any = ...,
    mode: _t.Literal['default', 'stretch', 'not_larger', 'not_smaller'] | _a.Text = ...,
    preserve: _t.Any = ...,
    resize_longer: _a.Float | _a.Node = ...,
    resize_shorter: _a.Float | _a.Node = ...,
    resize_x: _a.Float | _a.Node = ...,
    resize_y: _a.Float | _a.Node = ...,
    resize_z: _a.Float | _a.Node = ...,
    roi_end: _a.Floats | _a.Node = ...,
    roi_relative: _a.Bool = ...,
    roi_start: _a.Floats | _a.Node = ...,
    save_attrs: _a.Bool = ...,
    seed: _t.Any = ...,
    size: _a.Floats | _a.Node = ...,
    subpixel_scale: _a.Bool = ...,
    temp_buffer_hint: _t.Any = ...,
) -> _t.Any:
    """Resizes images, sequences or volumes.

    The layout's axes HW, or DHW, are resized. An input with no layout is taken as HW, HWC, FHWC or
    FDHWC. Extents round half up, to at least one. 8-bit images are resized in integers and all else
    in single precision, with the same result on every device."""

def resize_crop_mirror(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    antialias: _a.Bool = ...,
    bytes_per_sample_hint: _t.Any = ...,
    crop: _a.Floats | _a.Node = ...,
    crop_d: _a.Float | _a.Node = ...,
    crop_h: _a.Float | _a.Node = ...,
    crop_pos_x: _a.Float | _a.Node = ...,
    crop_pos_y: _a.Float | _a.Node = ...,
    crop_pos_z: _a.Float | _a.Node = ...,
    crop_w: _a.Float | _a.Node = ...,
    dtype: _a.DataType = ...,
    interp_type: _a.InterpType | _a.Node = ...,
    mag_filter: _a.InterpType | _a.Node = ...,
    max_size: _a.Floats = ...,
    min_filter: _a.InterpType | _a.Node = ...,
    minibatch_size: _t.Any = ...,
    mirror: _a.Int | _a.Node = ...,
    mode: _t.Literal['default', 'stretch', 'not_larger', 'not_smaller'] | _a.Text = ...,
    preserve: _t.Any = ...,
    resize_longer: _a.Float | _a.Node = ...,
    resize_shorter: _a.Float | _a.Node = ...,
    resize_x: _a.Float | _a.Node = ...,
    resize_y: _a.Float | _a.Node = ...,
    resize_z: _a.Float | _a.Node = ...,
    roi_end: _a.Floats | _a.Node = ...,
    roi_relative: _a.Bool = ...,
    roi_start: _a.Floats | _a.Node = ...,
    rounding: _t.Literal['round', 'truncate', 'half_even'] | _a.Text = ...,
    seed: _t.Any = ...,
    size: _a.Floats | _a.Node = ...,
    subpixel_scale: _a.Bool = ...,
    temp_buffer_hint: _t.Any = ...,
) -> _t.Any:
    """Does the work of `resize`, `crop` and `flip` in one step.

    Where the window is larger than the resized input, the edge pixels repeat."""

def roi_random_crop(
    input: _t.Any = ..., /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    crop_shape: _a.Ints | _a.Node,
    in_shape: _a.Ints | _a.Node = ...,
    preserve: _t.Any = ...,
    roi_end: _a.Ints | _a.Node = ...,
    roi_shape: _a.Ints | _a.Node = ...,
    roi_start: _a.Ints | _a.Node,
    seed: _a.Int = ...,
) -> _t.Any:
    """Draws the anchor of a window that covers as much of a region as it can.

    On each axis, the shorter of the two lies within the longer. With an input or in_shape, the
    window also stays within that shape."""

def rotate(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    angle: _a.Floats | _a.Node,
    axis: _a.Floats | _a.Node = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    output_dtype: _a.DataType = ...,
    fill_value: _a.Float = ...,
    interp_type: _a.InterpType = ...,
    keep_size: _a.Bool = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    size: _a.Floats | _a.Node = ...,
) -> _t.Any:
    """Turns images, volumes or sequences of them about their centres.

    Channels come last, and an input with no layout is taken as HW, HWC or DHWC. The frames of a
    sequence share one output size."""

def saturation(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    image_type: _t.Any = ...,
    preserve: _t.Any = ...,
    saturation: _a.Float | _a.Node = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Scales the saturation of RGB pixels, as `color_twist` does."""

def sequence_rearrange(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    new_order: _a.Ints | _a.Node,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Puts a sequence's frames in another order. Frames may be repeated or left out."""

def shapes(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    type: _a.DataType = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Gives each sample's shape, without reading or waiting for its data.

    `DataNode.shape()` does the same."""

def slice(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    axes: _a.Ints | _a.Node = ...,
    axis_names: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    output_dtype: _a.DataType = ...,
    end: _a.Ints | _a.Node = ...,
    fill_values: _a.Floats = ...,
    image_type: _t.Any = ...,
    normalized_anchor: _a.Bool = ...,
    normalized_shape: _a.Bool = ...,
    out_of_bounds_policy: _t.Literal['error', 'pad', 'trim_to_shape'] | _a.Text = ...,
    preserve: _t.Any = ...,
    rel_end: _a.Floats | _a.Node = ...,
    rel_shape: _a.Floats | _a.Node = ...,
    rel_start: _a.Floats | _a.Node = ...,
    seed: _t.Any = ...,
    shape: _a.Ints | _a.Node = ...,
    start: _a.Ints | _a.Node = ...,
) -> _t.Any:
    """Cuts a window out of a tensor.

    The window is given by a start and either an end or a shape, each in elements or in fractions;
    or by two more inputs, an anchor and a shape. Its start and its end are each rounded to the
    nearest index. One number serves for all the chosen axes."""

def spectrogram(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    center_windows: _a.Bool = ...,
    layout: _a.Text = ...,
    nfft: _a.Int = ...,
    power: _a.Int = ...,
    preserve: _t.Any = ...,
    reflect_padding: _a.Bool = ...,
    seed: _t.Any = ...,
    window_fn: _a.Floats = ...,
    window_length: _a.Int = ...,
    window_step: _a.Int = ...,
) -> _t.Any:
    """Gives the spectrum of each window of a float32 signal of one channel.

    The transform may have any length. It is fastest where nfft has no prime factor above 5, as with
    400 and 512."""

def sphere(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    fill_value: _a.Float = ...,
    interp_type: _a.InterpType = ...,
    mask: _a.Int | _a.Node = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Makes an image bulge, as if it lay on a ball.

    A pixel at distance r from the centre comes from distance r * r / R, where R is half of the
    longer side."""

def squeeze(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    axes: _a.Ints | _a.Node = ...,
    axis_names: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Removes axes of extent 1."""

def ssd_random_crop(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    num_attempts: _a.Int = ...,
    preserve: _t.Any = ...,
    seed: _a.Int = ...,
) -> _t.Any:
    """Crops an image with its boxes and labels, as in SSD's training.

    Boxes are left, top, right and bottom, from 0 to 1. random_bbox_crop with slice does the same,
    and has settings."""

def stack(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    axis: _a.Int = ...,
    axis_name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Joins inputs of one type and shape along a new axis."""

def subscript_dim_check(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    num_subscripts: _a.Int,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Passes its input on, if that has enough axes.

    Indexing that keeps everything, as in `images[:, :]`, calls it."""

def tensor_subscript(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    at_0: _a.Ints | _a.Node = ...,
    at_1: _a.Ints | _a.Node = ...,
    at_2: _a.Ints | _a.Node = ...,
    at_3: _a.Ints | _a.Node = ...,
    at_4: _a.Ints | _a.Node = ...,
    at_5: _a.Ints | _a.Node = ...,
    at_6: _a.Ints | _a.Node = ...,
    at_7: _a.Ints | _a.Node = ...,
    bytes_per_sample_hint: _t.Any = ...,
    hi_0: _a.Ints | _a.Node = ...,
    hi_1: _a.Ints | _a.Node = ...,
    hi_2: _a.Ints | _a.Node = ...,
    hi_3: _a.Ints | _a.Node = ...,
    hi_4: _a.Ints | _a.Node = ...,
    hi_5: _a.Ints | _a.Node = ...,
    hi_6: _a.Ints | _a.Node = ...,
    hi_7: _a.Ints | _a.Node = ...,
    lo_0: _a.Ints | _a.Node = ...,
    lo_1: _a.Ints | _a.Node = ...,
    lo_2: _a.Ints | _a.Node = ...,
    lo_3: _a.Ints | _a.Node = ...,
    lo_4: _a.Ints | _a.Node = ...,
    lo_5: _a.Ints | _a.Node = ...,
    lo_6: _a.Ints | _a.Node = ...,
    lo_7: _a.Ints | _a.Node = ...,
    num_subscripts: _a.Int = ...,
    num_trailing: _a.Int = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    step_0: _a.Ints | _a.Node = ...,
    step_1: _a.Ints | _a.Node = ...,
    step_2: _a.Ints | _a.Node = ...,
    step_3: _a.Ints | _a.Node = ...,
    step_4: _a.Ints | _a.Node = ...,
    step_5: _a.Ints | _a.Node = ...,
    step_6: _a.Ints | _a.Node = ...,
    step_7: _a.Ints | _a.Node = ...,
) -> _t.Any:
    """Keeps an index or a range of each axis, by Python's rules.

    Indexing a node, as in `images[:, ::-1, 0]`, calls it."""

def to_decibels(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    cutoff_db: _a.Float = ...,
    multiplier: _a.Float = ...,
    preserve: _t.Any = ...,
    reference: _a.Float = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Gives multiplier * log10(x / reference) for each float32 element, but no less than
    cutoff_db."""

def transpose(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    output_layout: _a.Text = ...,
    perm: _a.Ints = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    transpose_layout: _a.Bool = ...,
) -> _t.Any:
    """Puts the axes in another order."""

def warp_affine(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    output_dtype: _a.DataType = ...,
    fill_value: _a.Float = ...,
    interp_type: _a.InterpType = ...,
    inverse_map: _a.Bool = ...,
    matrix: _a.Floats | _a.Node = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    size: _a.Floats | _a.Node = ...,
) -> _t.Any:
    """Applies an affine transform to images, volumes or sequences of them.

    The matrix is given as `matrix` or as a second input. Channels come last, and an input with no
    layout is taken as HW, HWC or DHWC. Without `size`, the output has the input's."""

def water(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    ampl_x: _a.Float = ...,
    ampl_y: _a.Float = ...,
    bytes_per_sample_hint: _t.Any = ...,
    fill_value: _a.Float = ...,
    freq_x: _a.Float = ...,
    freq_y: _a.Float = ...,
    interp_type: _a.InterpType = ...,
    mask: _a.Int | _a.Node = ...,
    phase_x: _a.Float = ...,
    phase_y: _a.Float = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Ripples an image: a sine wave shifts its rows, and a cosine wave its columns."""

def zeros(
    *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    layout: _a.Text = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    shape: _a.Ints | _a.Node = ...,
) -> _t.Any:
    """Gives tensors of zeros."""

def zeros_like(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Gives zeros in the shape of its input."""

audio_decoder = _fn.decoders.audio

caffe2_reader = _fn.readers.caffe2

caffe_reader = _fn.readers.caffe

coco_reader = _fn.readers.coco

coin_flip = _fn.random.coin_flip

debayer = _fn.experimental.debayer

equalize = _fn.experimental.equalize

file_reader = _fn.readers.file

filter = _fn.experimental.filter

image_decoder = _fn.decoders.image

image_decoder_crop = _fn.decoders.image_crop

image_decoder_random_crop = _fn.decoders.image_random_crop

image_decoder_slice = _fn.decoders.image_slice

mxnet_reader = _fn.readers.mxnet

nemo_asr_reader = _fn.readers.nemo_asr

normal_distribution = _fn.random.normal

numpy_reader = _fn.readers.numpy

sequence_reader = _fn.readers.sequence

tensor_resize = _fn.experimental.tensor_resize

tfrecord_reader = _fn.readers.tfrecord

transform_translation = _fn.transforms.translation

uniform = _fn.random.uniform

video_reader = _fn.readers.video

video_reader_resize = _fn.readers.video_resize
