"""Turns the files that make up a sample, in a tar or in a folder, into its fields."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Union

from .._graph import call_operator
from .._records.fields import FileNode, FilesNode, TextNode, marked
from .._records.reading import parsed
from .._records.text import decode_file, json_field, load_json, plain_lines
from ..data_node import DataNode

# An ending, with any field of its JSON after a colon; or the endings of several files.
Member = Union[str, Sequence[str]]

LABEL_ENDINGS = ("cls", "class", "label", "index")
_TEXT_ENDINGS = ("txt", "text", "caption")


def by_key(members: Member | Sequence[Member] | Mapping[str, Member]) -> dict[Any, Member]:
    if isinstance(members, str):
        return {0: members}
    return dict(members.items() if isinstance(members, Mapping) else enumerate(members))


def endings_of(members: Mapping[Any, Member]) -> list[str]:
    """Each once, so that a JSON file is read once for all its fields."""
    groups = ([each] if isinstance(each, str) else each for each in members.values())
    return list(dict.fromkeys(ending.partition(":")[0] for group in groups for ending in group))


def _kind(ending: str) -> str:
    return ending.partition(";")[0].rpartition(".")[2].lower()


def _json_fields(
    node: DataNode, paths: Mapping[Any, str], encoding: str | None
) -> dict[Any, DataNode]:
    def parse(data: bytes) -> dict[Any, Any]:
        value = load_json(decode_file(data, encoding))
        return {key: json_field(value, path) for key, path in paths.items()}

    return parsed(node, parse, list(paths))


def _text_field(node: DataNode, encoding: str | None) -> DataNode:
    if encoding is None:
        return marked(call_operator("records.text", node), TextNode)
    return parsed(node, lambda data: [plain_lines(data.decode(encoding))], [0])[0]


def _plain_field(member: Member, files: Mapping[str, DataNode], encoding: str | None) -> DataNode:
    if not isinstance(member, str):
        return marked(call_operator("records.bundle", *(files[each] for each in member)), FilesNode)
    if ":" in member:
        raise ValueError(f"{member!r} names a field, but only JSON has fields")
    if _kind(member) in LABEL_ENDINGS:
        return call_operator("records.label", files[member])
    if _kind(member) in _TEXT_ENDINGS:
        return _text_field(files[member], encoding)
    return marked(files[member], FileNode)


def member_fields(
    members: Mapping[Any, Member], files: Mapping[str, DataNode], encoding: str | None
) -> dict[Any, DataNode]:
    """``files`` has the bytes for each of ``endings_of(members)``."""
    parts = {key: each.partition(":") for key, each in members.items() if isinstance(each, str)}
    of_json: dict[Any, DataNode] = {}
    for ending, node in files.items():
        paths = {key: path for key, (own, _, path) in parts.items() if own == ending}
        if paths and _kind(ending) == "json":
            of_json.update(_json_fields(node, paths, encoding))
    return {
        key: of_json[key] if key in of_json else _plain_field(member, files, encoding)
        for key, member in members.items()
    }
