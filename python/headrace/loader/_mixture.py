"""A source that takes its samples from several others."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .. import fn
from .._graph import call_operator
from .._records.fields import FileNode, FilesNode, ObjectNode, RaggedNode, TextNode, marked
from .._records.reading import parsed
from .._records.text import decode_text
from ..data_node import DataNode
from ._batches import fields_of
from ._recognition import as_source
from ._sources import Fields, Source

_OF_THE_MIXTURE = ("shard_id", "num_shards", "last_batch", "epoch_size")


def _in_order_of(first: Fields, fields: Fields) -> list[DataNode]:
    """A tuple goes with a dict by place, and two dicts go together by name."""
    if fields.keys() == first.keys():
        return [fields[key] for key in first]
    if len(fields) == len(first) and (0 in first or 0 in fields):
        return list(fields.values())
    raise ValueError(f"a mixture's sets have different fields: {list(first)} and {list(fields)}")


def _in_one_form(parts: Sequence[DataNode]) -> Sequence[DataNode]:
    """Of one field in each set. A text file goes with objects, and a file with lists of them."""
    kinds = set(map(type, parts))

    def converted(node: DataNode) -> DataNode:
        if isinstance(node, TextNode) and ObjectNode in kinds:
            return parsed(node, lambda data: [decode_text(data)], [0])[0]
        if isinstance(node, FileNode) and FilesNode in kinds:
            return marked(call_operator("records.bundle", node), FilesNode)
        return node

    return list(map(converted, parts))


def _marked_like(node: DataNode, key: Any, parts: Sequence[DataNode]) -> DataNode:
    kinds = set(map(type, parts))
    if kinds & {ObjectNode, TextNode, FilesNode} and len(kinds) > 1:
        raise ValueError(f"field {key!r} is text or an object in only some of a mixture's sets")
    known = ObjectNode, TextNode, FilesNode, FileNode, RaggedNode
    shared = (kind for kind in known if kind in kinds)
    return marked(node, next(shared, DataNode))


@dataclass(frozen=True)
class Mixture(Source):
    """Takes each sample from one of several sources, whose samples have the same fields.

    ``weights`` gives each one's share of an epoch, whatever its size.
    """

    sources: Sequence[Any]
    weights: Sequence[float]

    def read(self, **arguments: Any) -> Fields:
        if not self.sources or len(self.sources) != len(self.weights):
            raise ValueError("a mixture needs some sources, and one weight for each")
        if any(isinstance(source, Mixture) for source in self.sources):
            raise ValueError("a mixture cannot hold another: list all the sources in one")
        if arguments["last_batch"] == "exact" or "sample_weights" in arguments:
            raise ValueError("a mixture goes with neither train=False nor sample_weights")
        own = {name: arguments.pop(name) for name in _OF_THE_MIXTURE if name in arguments}
        seed = arguments.pop("sampling_seed")
        sets = [
            as_source(source).read(sampling_seed=seed + number, **arguments)
            for number, source in enumerate(self.sources)
        ]
        columns = zip(*(_in_order_of(sets[0], fields) for fields in sets))
        aligned = list(zip(*map(_in_one_form, columns)))
        turns = "sequential" if arguments["sampling"] == "sequential" else "shuffled"
        mixed = fn.readers.mix(
            *itertools.chain(*aligned),
            weights=self.weights,
            sampling=turns,
            sampling_seed=seed,
            **own,
        )
        outputs = fields_of(mixed, "the mixture").values()
        return dict(zip(sets[0], map(_marked_like, outputs, sets[0], zip(*aligned))))
