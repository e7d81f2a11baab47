"""Clips with a known motion, and a way to estimate it with either library."""

import numpy as np


def moving_clip(frames=4, height=190, width=258, step=(3, -2)):
    """Blotches that move by `step` (x, y) in each frame."""
    coarse = np.random.default_rng(1).integers(0, 256, (height, width, 3), dtype=np.uint8)
    scene = coarse.repeat(5, 0).repeat(5, 1)
    corners = [(100 - frame * step[1], 100 - frame * step[0]) for frame in range(frames)]
    return np.stack([scene[y : y + height, x : x + width] for y, x in corners])


def estimate(library, *inputs, batches=1, **arguments):
    with library.Pipeline(len(inputs[0]), 2, 0) as pipeline:
        sources = [
            library.fn.external_source([data], cycle=True, layout="FHWC").gpu() for data in inputs
        ]
        pipeline.set_outputs(library.fn.optical_flow(*sources, **arguments))
    pipeline.build()
    results = [pipeline.run()[0].as_cpu() for _ in range(batches)]
    return [np.array(batch[index]) for batch in results for index in range(len(batch))]
