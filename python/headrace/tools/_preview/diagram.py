"""Draws a graph as SVG, from the top down."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from ..._graph import Node
from ..._text import printable

_WIDTH, _HEIGHT, _ACROSS, _DOWN, _MARGIN = 190, 40, 220, 64, 20
_MIDDLE = _WIDTH // 2
_LONGEST_LABEL = 26


def _rows(nodes: Sequence[Node]) -> dict[Node, int]:
    """Each node is below all that it reads, and then as near to its first reader as it can be."""
    rows: dict[Node, int] = {}
    for node in nodes:
        rows[node] = max((rows[parent] + 1 for parent in node.parents()), default=0)
    lowest: dict[Node, int] = {}
    for node in reversed(nodes):
        rows[node] = lowest.get(node, rows[node])
        for parent in node.parents():
            lowest[parent] = min(lowest.get(parent, rows[node]), rows[node] - 1)
    return rows


def _corners(nodes: Sequence[Node]) -> dict[Node, tuple[int, int]]:
    """The longest chain keeps to the left."""
    rows, lengths = _rows(nodes), dict[Node, int]()
    for node in nodes:
        lengths[node] = 1 + max((lengths[parent] for parent in node.parents()), default=0)
    taken: Counter[int] = Counter()
    corners = {}
    for node in sorted(nodes, key=lambda node: -lengths[node]):
        corners[node] = _MARGIN + taken[rows[node]] * _ACROSS, 1 + rows[node] * _DOWN
        taken[rows[node]] += 1
    return corners


def _edge(start: tuple[int, int], end: tuple[int, int], style: str) -> str:
    x1, y1, x2, y2 = start[0] + _MIDDLE, start[1] + _HEIGHT, end[0] + _MIDDLE, end[1]
    if y2 - y1 < _DOWN:
        path = f"M{x1} {y1}C{x1} {y2} {x2} {y1} {x2} {y2}"
    else:  # it passes rows, in the gap beside their boxes
        gap, bend = start[0] + (_WIDTH + _ACROSS) // 2, _DOWN - _HEIGHT
        path = f"M{x1} {y1}Q{gap} {y1} {gap} {y1 + bend}V{y2 - bend}Q{gap} {y2} {x2} {y2}"
    return f'<path class="{style}" d="{path}"/>'


def _shapes(
    corners: Mapping[Node, tuple[int, int]],
    tags: Mapping[Node, list[str]],
    fused: set[tuple[Node, Node]],
) -> Iterator[str]:
    for node, corner in corners.items():
        for data in node.inputs:
            style = "fused" if (data._node, node) in fused else "input"
            yield _edge(corners[data._node], corner, style)
        yield from (_edge(corners[d._node], corner, "argument") for d in node.per_sample.values())
    for node, (x, y) in corners.items():
        name = escape(printable(node.operator.name[-_LONGEST_LABEL:]))
        yield (
            f'<g class="{tags[node][0]}" transform="translate({x} {y})">'
            f'<rect width="{_WIDTH}" height="{_HEIGHT}" rx="6"/>'
            f'<text x="{_MIDDLE}" y="17">{name}</text>'
            f'<text class="tags" x="{_MIDDLE}" y="32">{" · ".join(tags[node])}</text></g>'
        )


def diagram(
    nodes: Sequence[Node], tags: Mapping[Node, list[str]], fused: set[tuple[Node, Node]]
) -> str:
    """A node's first tag is its device."""
    corners = _corners(nodes)
    width = max(x for x, _ in corners.values()) + _ACROSS
    height = max(y for _, y in corners.values()) + _HEIGHT + 1
    shapes = "".join(_shapes(corners, tags, fused))
    return f'<div class="graph"><svg width="{width}" height="{height}">{shapes}</svg></div>'
