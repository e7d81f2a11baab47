"""Warps, pastes, and the resizes other than resize itself."""

import numpy as np

from bench.operators import case

SIZE = (375, 500)


def _matrices(bench):
    low, high = [[0.8, -0.2, -20], [-0.2, 0.8, -20]], [[1.2, 0.2, 20], [0.2, 1.2, 20]]
    return bench.uniform(low, high, (2, 3))


@case
def warp_affine(bench):
    return bench.fn.warp_affine(bench.images(), matrix=_matrices(bench), fill_value=0)


@case(operator="warp_affine")
def warp_affine_floats(bench):
    return bench.fn.warp_affine(bench.images(dtype=np.float32), matrix=_matrices(bench))


@case
def rotate(bench):
    return bench.fn.rotate(bench.images(), angle=bench.uniform(-30, 30), fill_value=0)


@case(operator="rotate", batch_share=0.25)
def rotate_volumes(bench):
    volumes = bench.feed([bench.rng.random((64, 96, 96, 1), np.float32)], "DHWC")
    return bench.fn.rotate(volumes, angle=bench.uniform(-30, 30), axis=(1, 2, 3), keep_size=True)


@case(operator="experimental.remap", devices=("gpu",))
def remap(bench):
    y, x = np.indices(SIZE, np.float32)
    maps = [bench.feed([each], "HW") for each in (x + 9 * np.sin(y / 40), y + 9 * np.cos(x / 40))]
    return bench.fn.experimental.remap(bench.images(SIZE), *maps, pixel_origin="center")


@case
def water(bench):
    return bench.fn.water(bench.images())


@case
def sphere(bench):
    return bench.fn.sphere(bench.images())


@case
def grid_mask(bench):
    return bench.fn.grid_mask(bench.images(), angle=bench.uniform(0, 1))


@case
def paste(bench):
    position = {"paste_x": bench.uniform(0, 1), "paste_y": bench.uniform(0, 1)}
    return bench.fn.paste(bench.images(), ratio=bench.uniform(1, 2), fill_value=128, **position)


@case
def multi_paste(bench):
    ids = bench.uniform(0, bench.batch_size, (4,), np.int32)
    corners = np.int32([[0, 0], [0, SIZE[1]], [SIZE[0], 0], SIZE])
    return bench.fn.multi_paste(
        bench.images(SIZE),
        in_ids=ids,
        out_anchors=bench.feed([corners], on_host=True),
        output_size=[2 * extent for extent in SIZE],
    )


@case
def resize_crop_mirror(bench):
    arguments = {"resize_shorter": 256, "crop": (224, 224), "mirror": bench.coins()}
    return bench.fn.resize_crop_mirror(bench.images(), **arguments)
