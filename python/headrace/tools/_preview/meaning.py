"""Works out from the graph what a value is: whose boxes or mask, and how it was normalised."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..._graph import Node
from ..._schema import OperatorFlag
from .capture import Sample, Value
from .pictures import Normalisation, Overlay, is_image, is_mask

_BOX_SIDES = 4


def _constant(node: Node, name: str, default: Any = None) -> Any:
    return next((values for key, _, values in node.constants if key == name), default)


def _line_of_descent(node: Node) -> Iterator[Node]:
    yield node
    while node.inputs:
        node = node.inputs[0]._node
        yield node


def normalisation(node: Node) -> Normalisation | None:
    for each in _line_of_descent(node):
        if each.operator.name == "crop_mirror_normalize":
            defaults = {"mean": 0.0, "std": 1.0, "scale": 1.0, "shift": 0.0}
            if defaults.keys() & each.per_sample.keys():
                return None
            return Normalisation(*(_constant(each, key, [defaults[key]]) for key in defaults))
    return None


def _has_corners(node: Node) -> bool:
    """Whether boxes end in right and bottom, and not in width and height."""
    for each in _line_of_descent(node):
        if layout := _constant(each, "bbox_layout"):
            return b"X" in layout[0]
        if argument := each.operator.argument("ltrb"):
            return bool(_constant(each, "ltrb", [argument.default])[0])
    return True


def _are_boxes(node: Node, sample: Sample) -> bool:
    data = sample.data
    is_encoded = node.operator.name == "box_encoder"
    return data.dtype.kind == "f" and data.shape[1:] == (_BOX_SIDES,) and not is_encoded


class Companions:
    """Pairs each image with the boxes and the mask that have met the same random draws.

    Outputs go with outputs whatever they have met, so a flip that forgets the boxes shows.
    """

    def __init__(
        self, nodes: Sequence[Node], outputs: set[Value], values: Mapping[Value, list[Sample]]
    ) -> None:
        self._values, self._outputs = values, outputs
        self._draws: dict[Node, frozenset[Node]] = {}
        for node in nodes:
            own = frozenset([node] if OperatorFlag.RANDOM in node.operator.flags else [])
            self._draws[node] = own.union(*(self._draws[parent] for parent in node.parents()))
        firsts = {value: samples[0] for value, samples in values.items() if samples}
        self._boxes = [value for value, first in firsts.items() if _are_boxes(value[0], first)]
        self._masks = [value for value in firsts if all(map(is_mask, values[value]))]
        self._images = [
            value for value in firsts if is_image(firsts[value]) and value not in self._masks
        ]

    def _choose(self, image: Value, candidates: list[Value]) -> Value | None:
        candidates = [c for c in candidates if len(self._values[c]) == len(self._values[image])]
        finals = [each for each in candidates if each in self._outputs]
        if image in self._outputs and finals:
            return finals[0]
        shared = frozenset().union(*(self._draws[node] for node, _ in self._images))
        shared &= frozenset().union(*(self._draws[node] for node, _ in candidates))
        own = self._draws[image[0]] & shared
        alike = [each for each in candidates if self._draws[each[0]] & shared == own]
        later = [node.serial for node, _ in self._images if node.serial > image[0].serial]
        before_next = [each for each in alike if not later or each[0].serial < later[0]]
        return before_next[-1] if before_next else next(iter(alike), None)

    def overlay(self, value: Value, index: int) -> Overlay:
        if value not in self._images:
            return Overlay()
        corners, labels = None, None
        if boxes := self._choose(value, self._boxes):
            corners = self._values[boxes][index].data.astype(np.float64)
            if not _has_corners(boxes[0]):
                corners[:, 2:] += corners[:, :2]
        if mask := self._choose(value, self._masks):
            labels = self._values[mask][index]
        return Overlay(corners, labels)
