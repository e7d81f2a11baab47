"""Decoding a slice, and formats other than JPEG."""

from bench.operators import case
from bench.operators.basics import _decoder_device


@case(operator="decoders.image_slice")
def decode_jpeg_slice(bench):
    anchor, shape = bench.uniform(0, 0.3, [2]), bench.uniform(0.3, 0.7, [2])
    files = bench.encoded(quality=90)
    return bench.fn.decoders.image_slice(files, anchor, shape, device=_decoder_device(bench))


@case(operator="decoders.image", batch_share=0.25)
def decode_png(bench):
    return bench.fn.decoders.image(bench.encoded("PNG"), device=_decoder_device(bench))
