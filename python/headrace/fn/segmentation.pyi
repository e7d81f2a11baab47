# Written by `make stubs` from the operators' descriptors. Do not edit.
import typing as _t

import headrace.fn as _fn
from headrace import _argument_types as _a


def random_mask_pixel(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    foreground: _a.Int | _a.Node = ...,
    preserve: _t.Any = ...,
    seed: _a.Int = ...,
    threshold: _a.Float | _a.Node = ...,
    value: _a.Int | _a.Node = ...,
) -> _t.Any:
    """Draws a pixel of a mask, or of its foreground, and gives its coordinates."""

def random_object_bbox(
    input: _t.Any, /, *,
    device: _a.Text = ..., name: _a.Text = ...,
    background: _a.Int | _a.Node = ...,
    bytes_per_sample_hint: _t.Any = ...,
    cache_objects: _t.Any = ...,
    class_weights: _a.Floats | _a.Node = ...,
    classes: _a.Ints | _a.Node = ...,
    foreground_prob: _a.Float | _a.Node = ...,
    format: _t.Literal['anchor_shape', 'start_end', 'box'] | _a.Text = ...,
    ignore_class: _a.Bool = ...,
    k_largest: _a.Int = ...,
    output_class: _a.Bool = ...,
    preserve: _t.Any = ...,
    seed: _a.Int = ...,
    threshold: _a.Ints | _a.Node = ...,
) -> _t.Any:
    """Draws an object from a map of labels, and gives its bounding box.

    An object is a set of equal labels that are joined along the axes, not diagonally. Where there
    is none to draw, the box is the whole map."""

def select_masks(
    *inputs: _t.Any,
    device: _a.Text = ..., name: _a.Text = ...,
    bytes_per_sample_hint: _t.Any = ...,
    preserve: _t.Any = ...,
    reindex_masks: _a.Bool = ...,
    seed: _t.Any = ...,
) -> _t.Any:
    """Keeps the polygons of some masks, in the order of their ids.

    Takes the ids, then polygons and vertices as readers.coco gives them, and gives polygons and
    vertices."""
