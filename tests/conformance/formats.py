"""Image formats, and the decoding of a slice."""

import numpy as np

from headrace import types
from support.conformance import EXACT, Call, case, pick, random_shapes, random_values
from support.images import as_arrays, save


def _files(rng, file_format, shapes, **options):
    return as_arrays(save(random_values(rng, shape), file_format, **options) for shape in shapes)


@case(over=["BMP", "PNG", "PPM", "TIFF"], seeds=2)
def decode(rng, file_format):
    shapes = random_shapes(rng, "HWC", C=pick(rng, 1, 3))
    files = _files(rng, file_format, [shape for shape in shapes if min(shape)])
    color = pick(rng, types.RGB, types.BGR)
    return Call("decoders.image", files, output_type=color, tolerance=EXACT)


@case
def decode_and_slice(rng):
    shapes = [(*rng.integers(30, 60, 2), 3) for _ in range(3)]
    files = _files(rng, "JPEG", shapes, subsampling=0)
    anchors, sizes = np.float32(rng.uniform(0.1, 0.45, (2, len(files), 2)))
    pixels = {"start": rng.integers(0, 9, 2).tolist(), "shape": rng.integers(1, 20, 2).tolist()}
    return pick(
        rng,
        Call("decoders.image_slice", files, list(anchors), list(sizes)),
        Call("decoders.image_slice", files, axis_names="HW", **pixels),
        Call("decoders.image_slice", files, rel_start=anchors[0].tolist(), rel_end=[0.8, 0.7]),
    )
