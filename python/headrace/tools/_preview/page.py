"""Writes the HTML. It has no script and loads nothing, and all of a user's text is escaped."""

from __future__ import annotations

import base64
import html
import io
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..._files import write_atomically
from ..._graph import Node
from ..._schema import GPU
from ..._text import byte_count, counted, printable
from ...pipeline import Pipeline
from .._statistics import NodeTotals, fusions
from .capture import Sample, capture, placement, samples_of
from .diagram import diagram
from .meaning import Companions, normalisation
from .pictures import Normalisation, Overlay, picture_of

_MOST_SAMPLES, _BATCH_SAMPLES = 64, 8
_LONGEST_TEXT, _MOST_NUMBERS = 400, 16
_WIDEST_PICTURE = 256
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_LEGEND = (
    "Dashed lines carry arguments. Thick lines join steps that are fused, to share their work."
)


class Page(str):
    """HTML that a notebook shows."""

    def _repr_html_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return f"<a preview of {byte_count(len(self))} of HTML>"


def _text(text: str) -> str:
    return html.escape(printable(text))


def _in_words(data: np.ndarray[Any, Any]) -> str:
    if data.dtype == np.uint8 and data.ndim == 1 and data.size:
        text = data[:_LONGEST_TEXT].tobytes().decode(errors="replace")
        is_text = all(letter.isprintable() or letter.isspace() for letter in text)
        if is_text and "\ufffd" not in text[:-1]:  # its last character may have been cut
            return _text(text)
        if data.size > _MOST_NUMBERS:
            return f"{byte_count(data.size)} of data"
    return np.array2string(data, precision=3, suppress_small=True, threshold=_MOST_NUMBERS)


def _figure(sample: Sample, undo: Normalisation | None, overlay: Overlay, is_named: bool) -> str:
    picture = picture_of(sample, undo, overlay)
    name = sample.source if is_named else os.path.basename(sample.source)
    lines = [_text(name)] if name and (is_named or picture) else []
    if picture is None:
        style, content = "", f"<pre>{_in_words(sample.data)}</pre>"
    else:
        file = io.BytesIO()
        picture.save(file, "JPEG", quality=90, subsampling=0)
        address = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
        style = "strip" if picture.width > _WIDEST_PICTURE else ""
        content = f'<img alt="a sample" src="{address}">'
        shape = " &times; ".join(map(str, sample.data.shape))
        lines.insert(0, f"{shape}, values from {sample.data.min():.3g} to {sample.data.max():.3g}")
    caption = f"<figcaption>{'<br>'.join(lines)}</figcaption>" if lines else ""
    return f'<figure class="{style}">{content}{caption}</figure>'


def _row(title: str, samples: list[Sample], figures: Iterable[str]) -> str:
    if not samples:
        return f"<p>{title}: no sample came this way</p>"
    kind = _text(f"{samples[0].type_name} {samples[0].layout}".strip())
    return f'<p>{title}: {kind}</p><div class="samples">{"".join(figures)}</div>'


def _styled(*parts: str) -> str:
    style = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
    return f'<style>{style}</style><div class="headrace">{"".join(parts)}</div>'


def _graph(
    pipeline: Pipeline, totals: list[NodeTotals] | None
) -> tuple[str, dict[Node, list[str]]]:
    """Also gives each node's tags."""
    nodes, outputs, _ = pipeline._whole_graph()
    pairs = {(nodes[one], nodes[other]) for one, other in fusions(nodes, totals or []).items()}
    tags = {}
    for place, node in enumerate(nodes):
        tags[node] = ["gpu" if (totals[place].device == GPU if totals else node.on_gpu) else "cpu"]
        tags[node] += ["fused"] * any(node in pair for pair in pairs)
        tags[node] += [f"output {at}" for at, data in enumerate(outputs) if data._node is node]
    return f"{diagram(nodes, tags, pairs)}<p>{_LEGEND}</p>", tags


def _heading(node: Node, tags: list[str]) -> str:
    name = f' "{node.name}"' if node.name and not node.name.startswith("__") else ""
    badges = "".join(f'<span class="{tag}">{tag}</span>' for tag in tags)
    line = f"<span>{_text(os.path.basename(node.location))}</span>" if node.location else ""
    return f"<h2>{_text(node.operator.name + name)}{badges}{line}</h2>"


def preview(
    pipeline: Pipeline,
    filename: str | os.PathLike[str] | None,
    count: int,
    inputs: Mapping[str, Any],
) -> Page:
    if not 1 <= count <= _MOST_SAMPLES:
        raise ValueError(f"samples must be from 1 to {_MOST_SAMPLES}, not {count}")
    nodes, outputs, _ = pipeline._whole_graph()
    graph, tags = _graph(pipeline, placement(pipeline))
    values = capture(pipeline, count, inputs)
    companions = Companions(nodes, {(data._node, data._output) for data in outputs}, values)
    rows: dict[Node, str] = {}
    for value, samples in values.items():
        node, output = value
        is_named, undo = output == 0 and not node.inputs, normalisation(node)
        figures = (
            _figure(sample, undo, companions.overlay(value, index), is_named)
            for index, sample in enumerate(samples)
        )
        rows[node] = rows.get(node, "") + _row(f"Result {output}", samples, figures)
    sections = (f"<section>{_heading(node, tags[node])}{rows[node]}</section>" for node in rows)
    title = (
        f"<h1>Pipeline preview</h1><p>{counted(len(nodes), 'operator')}, in batches of "
        f"{pipeline.max_batch_size}. Pictures have their normalisation undone.</p>"
    )
    page = Page(
        f'<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>Headrace preview</title>'
        f'<meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"{_styled(title, graph, *sections)}</html>"
    )
    if filename is not None:
        write_atomically(filename, page.encode())
    return page


def of_graph(pipeline: Pipeline) -> str | None:
    """Builds and runs nothing, so only a built pipeline shows what is fused."""
    if not pipeline._graph_outputs:
        return None
    return _styled(_graph(pipeline, placement(pipeline) if pipeline._built else None)[0])


def of_batch(batch: Any) -> str:
    samples = samples_of(batch, _BATCH_SAMPLES)
    figures = (_figure(sample, None, Overlay(), is_named=True) for sample in samples)
    return _styled(_row(f"{type(batch).__name__} of {len(batch)}", samples, figures))
