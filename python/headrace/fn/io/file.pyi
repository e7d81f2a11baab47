# Written by `make stubs` from the operators' descriptors. Do not edit.
import typing as _t

import headrace.fn as _fn
from headrace import _argument_types as _a


def read(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    cache_bytes: _a.Int = ...,
    cache_dir: _a.Text = ...,
    dont_use_mmap: _t.Any = ...,
    preserve: _t.Any = ...,
    remote_attempts: _a.Int = ...,
    remote_connections: _a.Int = ...,
    remote_timeout: _a.Float = ...,
    seed: _t.Any = ...,
    use_o_direct: _t.Any = ...,
) -> _t.Any:
    """Gives the bytes of the file whose path or URL is the input.

    A path is uint8 with one axis, as from `numpy.frombuffer(os.fsencode(path), numpy.uint8)`. A
    relative one starts from the working directory in which the pipeline was built."""
