"""Warps, pastes, and the resizes other than resize itself."""

import numpy as np

import headrace
from headrace import types
from support.conformance import (
    EXACT,
    Call,
    Input,
    PerFrame,
    PerSample,
    Tolerance,
    argument,
    case,
    coin,
    pick,
    random_input,
    random_values,
    some_of,
)
from support.warping import sample_at

# DALI adds positions up along a row, so one that is almost on an edge may fall on the other side.
FEW_TIES = Tolerance(outliers=0.003)
WARP_LAYOUTS = ("HWC", "DHWC", "FHWC", "FDHWC")


def filter_of(rng):
    return pick(rng, types.INTERP_NN, types.INTERP_LINEAR)


def warp_arguments(rng, batch):
    axes = 3 if "D" in batch.layout else 2
    size = argument(rng, batch, lambda: rng.integers(1, 30, axes).astype(float).tolist())
    return some_of(
        rng,
        size=size if coin(rng) else None,
        interp_type=filter_of(rng),
        fill_value=float(rng.integers(100)),
        dtype=np.float32 if batch[0].dtype == np.uint8 else None,
    )


def warp_input(rng, layout):
    dtype = pick(rng, np.uint8, np.uint8, np.int16, np.int32, np.float32)
    return random_input(rng, layout, dtype, within=(0, 255))


def random_matrix(rng, axes):
    linear = np.eye(axes) + rng.uniform(-0.3, 0.3, (axes, axes))
    return np.column_stack([linear, rng.uniform(-4, 4, axes)]).astype(np.float32)


@case(over=WARP_LAYOUTS)
def warp_affine(rng, layout):
    batch = warp_input(rng, layout)
    axes = 3 if "D" in layout else 2
    arguments = {**warp_arguments(rng, batch), **some_of(rng, inverse_map=coin(rng))}
    matrix = argument(rng, batch, lambda: random_matrix(rng, axes), per_frame=True)
    if isinstance(matrix, np.ndarray):
        matrix = matrix.ravel().tolist()
    elif coin(rng):
        frames = "F**" if isinstance(matrix, PerFrame) else ""
        second = Input(matrix.arrays(), frames, on_host=coin(rng))
        return Call("warp_affine", batch, second, tolerance=FEW_TIES, **arguments)
    return Call("warp_affine", batch, matrix=matrix, tolerance=FEW_TIES, **arguments)


@case(over=WARP_LAYOUTS)
def rotate(rng, layout):
    batch = warp_input(rng, layout)
    arguments = warp_arguments(rng, batch)
    arguments["angle"] = argument(rng, batch, lambda: rng.uniform(-200, 200), per_frame=True)
    if "D" in layout:
        arguments["axis"] = argument(
            rng, batch, lambda: rng.normal(size=3).tolist(), per_frame=True
        )
    if arguments.get("size") is None:
        arguments["keep_size"] = coin(rng, 1 / 3)
    return Call("rotate", batch, tolerance=FEW_TIES, **arguments)


@case
def rotate_by_eighths(rng):
    images = random_input(rng, "HWC")
    angles = PerSample([45.0 * int(rng.integers(-8, 9)) for _ in images])
    return Call("rotate", images, angle=angles, fill_value=0.0)


def remap_with_layout(package, *inputs, **arguments):
    """DALI's output has no layout, and is given the one that ours must have of itself."""
    output = package.fn.experimental.remap(*inputs, **arguments)
    return output if package is headrace else package.fn.reshape(output, layout="HWC")


@case(dali_device="gpu")
def remap(rng):
    images = random_input(
        rng, "HWC", pick(rng, np.uint8, np.float32), C=pick(rng, 1, 3), smallest=2
    )
    origin, interp = pick(rng, "corner", "center"), filter_of(rng)
    # Between the outer pixels' centres, where the border plays no part.
    x, y = (
        [rng.uniform(0.5, image.shape[axis] - 0.5, image.shape[:2]) for image in images]
        for axis in (1, 0)
    )
    expected = [sample_at(*each, interp, fill=0) for each in zip(images, x, y)]
    shift = 0.5 if origin == "center" else 0
    maps = [Input([(each - shift).astype(np.float32) for each in axis], "HW") for axis in (x, y)]
    arguments = {"interp": interp, "pixel_origin": origin, "tolerance": FEW_TIES}
    return Call(remap_with_layout, images, *maps, expected=expected, **arguments)


def displacement(rng, operator, **own):
    images = random_input(rng, "HWC", pick(rng, np.uint8, np.float32), smallest=2)
    mask = PerSample([int(coin(rng, 0.8)) for _ in images])
    shared = {"interp_type": filter_of(rng), "fill_value": float(rng.integers(9)), "mask": mask}
    return Call(operator, images, tolerance=FEW_TIES, **some_of(rng, **shared, **own))


@case
def sphere(rng):
    return displacement(rng, "sphere")


@case
def water(rng):
    names = [f"{name}_{axis}" for name in ("ampl", "freq", "phase") for axis in "xy"]
    return displacement(rng, "water", **{name: rng.uniform(-3, 3) for name in names})


@case(random=True, seeds=3, dali_device="gpu")
def jitter(rng):
    ramp = np.arange(81, dtype=np.uint8).reshape(9, 9, 1)
    return Call("jitter", Input([ramp] * 250, "HWC"), nDegree=int(rng.integers(1, 6)))


@case
def grid_mask(rng):
    images = random_input(rng, "HWC", pick(rng, np.uint8, np.int16, np.int32, np.float32))
    arguments = some_of(
        rng,
        ratio=argument(rng, images, rng.random),
        angle=argument(rng, images, lambda: rng.uniform(-4, 4)),
        shift_x=argument(rng, images, lambda: rng.uniform(-30, 30)),
        shift_y=argument(rng, images, lambda: rng.uniform(-30, 30)),
    )
    tile = argument(rng, images, lambda: int(rng.integers(1, 20)))
    return Call("grid_mask", images, tile=tile, tolerance=EXACT, **arguments)


@case
def paste(rng):
    images = random_input(rng, "HWC")
    channels = images[0].shape[2]
    arguments = some_of(
        rng,
        paste_x=argument(rng, images, rng.random),
        paste_y=argument(rng, images, rng.random),
        min_canvas_size=argument(rng, images, lambda: rng.uniform(0, 60)),
    )
    return Call(
        "paste",
        images,
        ratio=argument(rng, images, lambda: rng.uniform(1, 3)),
        fill_value=rng.integers(256, size=pick(rng, 1, channels)).tolist(),
        n_channels=channels,
        tolerance=EXACT,
        **arguments,
    )


def paste_places(rng, counts):
    """Rectangles that fit any image of 12 x 12 pixels or more, in pixels or as fractions."""
    arguments = {}
    for name in ("in_anchors", "shapes", "out_anchors"):
        shapes = [(count, 2) for count in counts]
        if coin(rng):
            arguments[name] = PerSample(
                random_values(rng, each, np.int32, (0, 6)) for each in shapes
            )
        else:
            fractions = PerSample(random_values(rng, each, np.float32, (0, 0.4)) for each in shapes)
            arguments[f"{name}_rel"] = fractions
    return arguments


def paste_types(rng):
    dtypes = (np.uint8, np.int16, np.int32, np.float32)
    return pick(rng, *dtypes), pick(rng, None, None, *dtypes)


@case
def multi_paste_by_ids(rng):
    source, target = paste_types(rng)
    images = random_input(rng, "HWC", source, within=(0, 255), smallest=12)
    ids = PerSample(rng.integers(4, size=rng.integers(5), dtype=np.int32) for _ in images)
    size = argument(rng, images, lambda: rng.integers(30, 50, 2).tolist())
    places = paste_places(rng, [len(each) for each in ids])
    arguments = {"in_ids": ids, "output_size": size, "dtype": target, **places}
    return Call("multi_paste", images, tolerance=EXACT, **arguments)


@case
def multi_paste_of_inputs(rng):
    source, target = paste_types(rng)
    extents = {"H": 15, "W": 37, "C": pick(rng, 1, 3)}
    count = int(rng.integers(1, 4))
    inputs = [random_input(rng, "HWC", source, within=(0, 255), **extents) for _ in range(count)]
    places = paste_places(rng, [count] * 4)
    return Call("multi_paste", *inputs, dtype=target, tolerance=EXACT, **places)


def curved_filter_of(rng):
    return pick(rng, types.INTERP_LINEAR, types.INTERP_CUBIC, types.INTERP_LANCZOS3)


@case(over=("resize_crop_mirror", "fast_resize_crop_mirror"), seeds=10)
def fused_resize(rng, operator):
    layout = pick(rng, "HWC", "HWC", "CHW", "FHWC", "DHWC", "CDHW")
    batch = random_input(rng, layout, pick(rng, np.uint8, np.float32), smallest=3)
    axes = 3 if "D" in layout else 2
    name = pick(rng, "resize_shorter", "resize_x", "size")
    size = argument(rng, batch, lambda: rng.uniform(8, 14, axes if name == "size" else ()).tolist())
    arguments = some_of(
        rng,
        crop=argument(rng, batch, lambda: rng.integers(1, 12, axes).astype(float).tolist()),
        # DALI mirrors the wrong axes where F or C comes first.
        mirror=argument(rng, batch, lambda: int(rng.integers(1 << axes)) * (layout[0] in "DH")),
        interp_type=curved_filter_of(rng),
        antialias=coin(rng),
        rounding=pick(rng, "round", "truncate"),
        **{f"crop_pos_{axis}": argument(rng, batch, rng.random) for axis in "xyz"[:axes]},
    )
    return Call(operator, batch, **{name: size}, **arguments)


@case(seeds=20)
def tensor_resize(rng):
    """One sample, and no alignment without all axes: DALI goes wrong otherwise."""
    layout = pick(rng, "W", "HW", "HWC", "FHWC", "FDHWC")
    batch = random_input(rng, layout, pick(rng, np.uint8, np.int16, np.float32), count=1)
    first = int(rng.integers(len(layout)))
    near = np.arange(first, min(first + 3, len(layout)))
    axes = rng.permutation(near)[: rng.integers(1, 4)].tolist()
    choice = pick(rng, {"axes": axes}, {"axis_names": "".join(layout[axis] for axis in axes)})
    arguments = some_of(
        rng,
        size_rounding=pick(rng, "round", "truncate", "ceil"),
        interp_type=curved_filter_of(rng),
        antialias=coin(rng),
        dtype=np.float32,
    )
    if len(axes) == len(layout):
        choice = {"alignment": rng.random(len(axes)).tolist()}
    if coin(rng):
        arguments["sizes"] = rng.uniform(1, 20, len(axes)).tolist()
    else:
        arguments["scales"] = rng.uniform(0.4, 2, len(axes)).tolist()
    if coin(rng, 1 / 3):
        corners = {"roi_start": rng.uniform(0, 0.4), "roi_end": rng.uniform(0.6, 1)}
        arguments.update({name: [value] * len(axes) for name, value in corners.items()})
        arguments["roi_relative"] = True
    return Call("experimental.tensor_resize", batch, **choice, **arguments)
