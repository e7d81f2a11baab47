"""Slicing, padding, joining, views, and tensors made from keys or constants."""

import numpy as np

from support.conformance import (
    EXACT,
    INTEGERS,
    Call,
    Input,
    PerSample,
    argument,
    case,
    coin,
    pick,
    random_input,
    random_values,
    some_of,
)

SIZES = (np.uint8, np.int16, np.float32, np.int64)


def exact(operator, *inputs, **arguments):
    return Call(operator, *inputs, tolerance=EXACT, gpu_tolerance=EXACT, **arguments)


def any_input(rng, *layouts, **options):
    return random_input(rng, pick(rng, *layouts), pick(rng, *SIZES), **options)


def integers(rng, low, high, count=None):
    return rng.integers(low, high, count, endpoint=True).tolist()


def some_axes(rng, batch):
    """A few of the axes other than C, and the argument that chooses them."""
    candidates = [axis for axis, letter in enumerate(batch.layout) if letter != "C"]
    axes = rng.permutation(candidates)[: integers(rng, 1, len(candidates))].tolist()
    if coin(rng):
        return axes, {"axes": axes}
    return axes, {"axis_names": "".join(batch.layout[axis] for axis in axes)}


def fill_for(rng, batch):
    channels = batch[0].shape[batch.layout.index("C")]
    return rng.uniform(0, 100, pick(rng, 1, channels)).tolist()


@case(over=("pad", "trim_to_shape"), seeds=10)
def slice_by_arguments(rng, policy):
    images = any_input(rng, "HWC", "CHW", "DHWC", "FCHW")
    axes, chosen = some_axes(rng, images)

    def absolute(low, high):
        return argument(rng, images, lambda: integers(rng, low, high, len(axes)))

    def relative(low, high):
        return argument(rng, images, lambda: rng.uniform(low, high, len(axes)).tolist())

    start = pick(rng, {"start": absolute(-4, 0)}, {"rel_start": relative(-0.2, 0.4)})
    ends = {
        "end": absolute(17, 30),
        "rel_end": relative(0.5, 1.2),
        "shape": absolute(1, 25),
        "rel_shape": relative(0.1, 1),
    }
    end = pick(rng, *ends)
    arguments = {**chosen, **start, end: ends[end], "fill_values": fill_for(rng, images)}
    return exact("slice", images, out_of_bounds_policy=policy, **arguments)


@case(seeds=8)
def slice_by_inputs(rng):
    images = random_input(rng, pick(rng, "HWC", "CHW", 2), smallest=8)
    dtype, normalized = pick(rng, (np.int32, True), (np.float32, True), (np.float32, False))
    within = (0, 0.5) if normalized and dtype == np.float32 else (0, 4)
    anchor, shape = (
        Input([random_values(rng, 2, dtype, within) for _ in images], on_host=True)
        for _ in range(2)
    )
    flags = {"normalized_anchor": normalized, "normalized_shape": normalized}
    return exact("slice", images, anchor, shape, dtype=pick(rng, None, np.float32), **flags)


@case(seeds=12)
def pad(rng):
    batch = any_input(rng, "W", "HWC", "CHW", "DHWC", empty=True)
    axes, chosen = some_axes(rng, batch)
    arguments = some_of(
        rng,
        shape=argument(rng, batch, lambda: [pick(rng, -1, 1, 25) for _ in axes]),
        align=argument(rng, batch, lambda: integers(rng, 1, 5, len(axes))),
        fill_value=argument(rng, batch, lambda: rng.uniform(0, 100)),
    )
    return exact("pad", batch, **chosen, **arguments)


@case(seeds=8)
def cat(rng):
    first = any_input(rng, "W", "HWC", "DHWC", empty=True)
    axis = integers(rng, 0, len(first.layout) - 1)

    def like(sample):
        shape = (*sample.shape[:axis], integers(rng, 1, 5), *sample.shape[axis + 1 :])
        return random_values(rng, shape, sample.dtype)

    others = [[like(sample) for sample in first] for _ in range(integers(rng, 0, 3))]
    names = {"axis": axis}, {"axis": axis - len(first.layout)}, {"axis_name": first.layout[axis]}
    return exact("cat", first, *others, **pick(rng, *names))


@case(seeds=8)
def stack(rng):
    first = any_input(rng, "", "W", "HW", "HWC", empty=True)
    others = [[random_values(rng, each.shape, each.dtype) for each in first] for _ in range(2)]
    axis = integers(rng, -len(first.layout), len(first.layout))
    return exact("stack", first, *others, **some_of(rng, axis=axis, axis_name="N"))


@case(seeds=14)
def transpose(rng):
    batch = any_input(rng, "HW", "HWC", "HWC", "CHW", "FDHWC", C=3)
    rank = len(batch.layout)
    arguments = some_of(rng, perm=rng.permutation(rank).tolist(), transpose_layout=coin(rng))
    return exact("transpose", batch, output_layout=pick(rng, None, "abcde"[:rank]), **arguments)


@case(seeds=12)
def erase(rng):
    images = any_input(rng, "HWC", "CHW", "DHWC")
    axes, chosen = some_axes(rng, images)
    count = len(axes) * integers(rng, 1, 3)
    normalized = coin(rng)
    scale = 1 if normalized else 20
    return exact(
        "erase",
        images,
        anchor=argument(rng, images, lambda: (scale * rng.uniform(-0.1, 1, count)).tolist()),
        shape=argument(rng, images, lambda: (scale * rng.uniform(0, 0.7, count)).tolist()),
        fill_value=fill_for(rng, images),
        centered_anchor=coin(rng),
        normalized=normalized,
        **chosen,
    )


RESHAPES = {
    "shape": {"shape": [2, -1]},
    "layout": {"layout": "abc"},
    "rel_shape": {"rel_shape": [0.5, -1, 1]},
    "src_dims": {"src_dims": [2, -1, 0, 1], "layout": "abcd"},
    "both": {"src_dims": [1, 0, 2], "rel_shape": [2, 0.5, 1]},
    "per_sample": {"shape": PerSample([[1, -1], [-1, 2], [2, -1], [-1, 1]])},
}


@case(over=RESHAPES, seeds=2)
def reshape(rng, name):
    return exact("reshape", any_input(rng, "HWC", H=6), **RESHAPES[name])


@case(seeds=2)
def reshape_by_input(rng):
    images = any_input(rng, "HWC")
    shapes = [np.array([-1, each.shape[0]], np.int32) for each in images]
    return exact("reshape", images, Input(shapes, on_host=True))


@case
def reinterpret(rng):
    images = random_input(rng, "HWC", pick(rng, *INTEGERS), C=8)
    return exact("reinterpret", images, dtype=pick(rng, *INTEGERS), **some_of(rng, shape=[-1]))


@case(seeds=4)
def squeeze(rng):
    chosen = pick(rng, {"axes": [3, 0]}, {"axes": 0}, {"axis_names": "CF"})
    return exact("squeeze", any_input(rng, "FHWC", F=1, C=1), **chosen)


@case(seeds=4)
def expand_dims(rng):
    batch = any_input(rng, "", "HW", empty=True)
    axes = rng.permutation(len(batch.layout) + 2)[:2].tolist()
    return exact("expand_dims", batch, axes=axes, **some_of(rng, new_axis_names="AB"))


@case(seeds=4)
def per_frame(rng):
    return exact("per_frame", any_input(rng, 1, 3, "HW", "FHWC"), replace=True)


@case(over=("copy", "shapes", "zeros_like", "ones_like"), seeds=3)
def of_one_input(rng, operator):
    # The forms that follow an input keep its layout only since DALI 2.
    batch = any_input(rng, 0, 2, 3 if operator.endswith("_like") else "HWC", empty=True)
    dtype = None if operator == "copy" else pick(rng, None, np.int32, np.float32)
    return exact(operator, batch, dtype=dtype)


@case(seeds=3)
def cast_like(rng):
    values = random_input(rng, "HWC", np.float32, within=(-300, 300))
    return exact("cast_like", values, any_input(rng, 1))


@case(seeds=12)
def one_hot(rng):
    layout = pick(rng, "", "W", "HW")
    extents = pick(rng, {}, {}, {"H": 1, "W": 1})
    labels = random_input(rng, layout, pick(rng, *SIZES), within=(0, 7), **extents)
    arguments = some_of(
        rng,
        axis=integers(rng, -1, len(layout)),
        axis_name="C",
        dtype=pick(rng, *SIZES),
        on_value=9.5,
        off_value=2.0,
    )
    return exact("one_hot", labels, num_classes=integers(rng, 1, 9), **arguments)


@case(seeds=8)
def lookup_table(rng):
    dtype, within = pick(rng, (np.uint8, None), (np.int8, None), (np.int32, (-50, 400)))
    keys = random_input(rng, pick(rng, 0, "HWC"), dtype, within=within, empty=True)
    table = {"keys": integers(rng, 0, 300, 200), "values": rng.uniform(-50, 300, 200).tolist()}
    options = some_of(rng, default_value=7.0, dtype=pick(rng, *SIZES))
    return exact("lookup_table", keys, **table, **options)


@case(over=("zeros", "ones"), seeds=4)
def constants(rng, operator):
    shape = pick(rng, integers(rng, 0, 9, 2), PerSample(integers(rng, 0, 9, (4, 2))))
    return exact(operator, **some_of(rng, shape=shape, dtype=pick(rng, *SIZES)))


@case
def full(rng):
    values = any_input(rng, "", "C", "WC", W=1, C=3)
    shape = argument(rng, values, lambda: [*integers(rng, 1, 30, 2), 3])
    return exact("full", values, shape=shape)


@case(seeds=4)
def full_like(rng):
    model = list(any_input(rng, "HWC", C=3))
    return exact("full_like", model, any_input(rng, "", "C", C=3, within=(0, 100)))


@case(seeds=4)
def permute_batch(rng):
    indices = pick(rng, list, PerSample)(integers(rng, 0, 3, 4))
    return exact("permute_batch", any_input(rng, 0, "HWC", empty=True), indices=indices)


@case(seeds=4)
def element_extract(rng):
    frames = integers(rng, 0, 2, integers(rng, 1, 4))
    return exact("element_extract", any_input(rng, "FW", "FHWC", F=(3, 5)), element_map=frames)


@case(seeds=4)
def sequence_rearrange(rng):
    clips = any_input(rng, "FW", "FHWC", F=(3, 5))
    order = argument(rng, clips, lambda: integers(rng, 0, 2, integers(rng, 1, 6)))
    return exact("sequence_rearrange", clips, new_order=order)


SUBSCRIPTS = {
    "index": lambda package, x, i: x[-1, :, 0],
    "ranges": lambda package, x, i: x[1:-1:2, ::-1],
    "channels": lambda package, x, i: x[None, :, ::-1],
    "per_sample": lambda package, x, i: x[i, i : i + 3],
    "whole": lambda package, x, i: x[:, :],
    "new_axes": lambda package, x, i: x[package.newaxis("A"), 2, :, package.newaxis("B")],
    "shape": lambda package, x, i: x.shape(dtype=package.types.INT32)[1],
}


@case(over=SUBSCRIPTS, seeds=2)
def subscript(rng, name):
    images = any_input(rng, "HWC", smallest=4)
    indices = Input([np.array(integers(rng, 0, 3), np.int32) for _ in images], on_host=True)
    return exact(SUBSCRIPTS[name], images, indices)
