# Written by `make stubs` from the operators' descriptors. Do not edit.
import typing as _t

import headrace.fn as _fn
from headrace import _argument_types as _a


def audio(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    downmix: _a.Bool = ...,
    dtype: _a.DataType = ...,
    preserve: _t.Any = ...,
    quality: _a.Float = ...,
    sample_rate: _a.Float | _a.Node = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Decodes an audio file, and gives its signal, of shape (samples, channels), and the signal's
    rate in hertz.

    WAV, FLAC, Ogg, Opus and MP3 need nothing more. M4A, other formats and the sound of videos need
    FFmpeg. The content decides the format."""

def image(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    affine: _t.Any = ...,
    background: _a.Ints = ...,
    bytes_per_sample_hint: _t.Any = ...,
    cache_batch_copy: _t.Any = ...,
    cache_debug: _t.Any = ...,
    cache_size: _t.Any = ...,
    cache_threshold: _t.Any = ...,
    cache_type: _t.Any = ...,
    device_memory_padding: _t.Any = ...,
    device_memory_padding_jpeg2k: _t.Any = ...,
    host_memory_padding: _t.Any = ...,
    host_memory_padding_jpeg2k: _t.Any = ...,
    hw_decoder_load: _t.Any = ...,
    hybrid_huffman_threshold: _t.Any = ...,
    index_limit: _a.Int = ...,
    index_path: _a.Text = ...,
    jpeg_fancy_upsampling: _t.Any = ...,
    memory_stats: _t.Any = ...,
    output_type: _a.ImageType = ...,
    preallocate_height_hint: _t.Any = ...,
    preallocate_width_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
    split_stages: _t.Any = ...,
    use_chunk_allocator: _t.Any = ...,
    use_fast_idct: _t.Any = ...,
) -> _t.Any:
    """Decodes JPEG, PNG, WebP, GIF, BMP, TIFF, PNM and JPEG 2000 files to uint8 images of layout
    HWC.

    The content decides the format. The pixels are Pillow's, on both devices. EXIF orientation is
    ignored, and an animation gives its first frame."""

def image_crop(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    affine: _t.Any = ...,
    background: _a.Ints = ...,
    bytes_per_sample_hint: _t.Any = ...,
    crop: _a.Floats | _a.Node = ...,
    crop_d: _a.Float | _a.Node = ...,
    crop_h: _a.Float | _a.Node = ...,
    crop_pos_x: _a.Float | _a.Node = ...,
    crop_pos_y: _a.Float | _a.Node = ...,
    crop_pos_z: _a.Float | _a.Node = ...,
    crop_w: _a.Float | _a.Node = ...,
    device_memory_padding: _t.Any = ...,
    device_memory_padding_jpeg2k: _t.Any = ...,
    host_memory_padding: _t.Any = ...,
    host_memory_padding_jpeg2k: _t.Any = ...,
    hw_decoder_load: _t.Any = ...,
    hybrid_huffman_threshold: _t.Any = ...,
    index_limit: _a.Int = ...,
    index_path: _a.Text = ...,
    jpeg_fancy_upsampling: _t.Any = ...,
    memory_stats: _t.Any = ...,
    output_type: _a.ImageType = ...,
    preallocate_height_hint: _t.Any = ...,
    preallocate_width_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    rounding: _t.Literal['round', 'truncate', 'half_even'] | _a.Text = ...,
    seed: _t.Any = ...,
    split_stages: _t.Any = ...,
    use_chunk_allocator: _t.Any = ...,
    use_fast_idct: _t.Any = ...,
) -> _t.Any:
    """Decodes a window of each image.

    The result is exactly that of decoders.image followed by crop."""

def image_random_crop(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    affine: _t.Any = ...,
    background: _a.Ints = ...,
    bytes_per_sample_hint: _t.Any = ...,
    device_memory_padding: _t.Any = ...,
    device_memory_padding_jpeg2k: _t.Any = ...,
    host_memory_padding: _t.Any = ...,
    host_memory_padding_jpeg2k: _t.Any = ...,
    hw_decoder_load: _t.Any = ...,
    hybrid_huffman_threshold: _t.Any = ...,
    index_limit: _a.Int = ...,
    index_path: _a.Text = ...,
    jpeg_fancy_upsampling: _t.Any = ...,
    memory_stats: _t.Any = ...,
    num_attempts: _a.Int = ...,
    output_type: _a.ImageType = ...,
    preallocate_height_hint: _t.Any = ...,
    preallocate_width_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    random_area: _a.Floats = ...,
    random_aspect_ratio: _a.Floats = ...,
    seed: _a.Int = ...,
    split_stages: _t.Any = ...,
    use_chunk_allocator: _t.Any = ...,
    use_fast_idct: _t.Any = ...,
) -> _t.Any:
    """Decodes a window of random area, aspect ratio and position.

    The pixels are exactly those that decoders.image gives in that window."""

def image_slice(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    affine: _t.Any = ...,
    axes: _a.Ints | _a.Node = ...,
    axis_names: _a.Text = ...,
    background: _a.Ints = ...,
    bytes_per_sample_hint: _t.Any = ...,
    device_memory_padding: _t.Any = ...,
    device_memory_padding_jpeg2k: _t.Any = ...,
    end: _a.Ints | _a.Node = ...,
    host_memory_padding: _t.Any = ...,
    host_memory_padding_jpeg2k: _t.Any = ...,
    hw_decoder_load: _t.Any = ...,
    hybrid_huffman_threshold: _t.Any = ...,
    index_limit: _a.Int = ...,
    index_path: _a.Text = ...,
    jpeg_fancy_upsampling: _t.Any = ...,
    memory_stats: _t.Any = ...,
    normalized_anchor: _a.Bool = ...,
    normalized_shape: _a.Bool = ...,
    output_type: _a.ImageType = ...,
    preallocate_height_hint: _t.Any = ...,
    preallocate_width_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    rel_end: _a.Floats | _a.Node = ...,
    rel_shape: _a.Floats | _a.Node = ...,
    rel_start: _a.Floats | _a.Node = ...,
    seed: _t.Any = ...,
    shape: _a.Ints | _a.Node = ...,
    split_stages: _t.Any = ...,
    start: _a.Ints | _a.Node = ...,
    use_chunk_allocator: _t.Any = ...,
    use_fast_idct: _t.Any = ...,
) -> _t.Any:
    """Decodes a window, given by arguments or by two more inputs: an anchor and a shape.

    The result is exactly that of decoders.image followed by slice."""

def numpy(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    dtype: _a.DataType = ...,
    preserve: _t.Any = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Gives the array that the bytes of a .npy file hold.

    The arrays of one batch must have the same number of axes, and the same type unless `dtype` is
    given."""

inflate = _fn.experimental.inflate

video = _fn.experimental.decoders.video
