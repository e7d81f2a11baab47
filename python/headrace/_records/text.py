"""Text and JSON as editors and spreadsheets save them."""

from __future__ import annotations

import json
from typing import Any


def decode_file(data: bytes, encoding: str | None = None, errors: str = "strict") -> str:
    """By default UTF-8, or what its byte-order mark says."""
    return data.decode(encoding or json.detect_encoding(data), errors)


def plain_lines(text: str) -> str:
    """They end in LF, but for the last, which ends in nothing."""
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")


def decode_text(data: bytes) -> str:
    """Of a TextNode, whose bytes have been checked."""
    return plain_lines(data.decode() if data.isascii() else decode_file(data, errors="replace"))


def load_json(text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError("the JSON is nested past the limit of Python's recursion") from None


def json_field(value: Any, path: str) -> Any:
    """``path`` is a key, or keys with dots between them. An empty one gives the whole value."""
    if not path:
        return value
    if isinstance(value, dict) and path in value:
        return value[path]
    for key in path.split("."):
        if not isinstance(value, dict) or key not in value:
            raise ValueError(f"its JSON has no field {path!r}")
        value = value[key]
    return value
