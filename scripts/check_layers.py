"""Checks that each layer includes headers only from itself and the layers beneath it."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

PUBLIC = "include"
# From the bottom up.
LAYERS = [
    PUBLIC,
    "src/base",
    "src/device",
    "src/tensor",
    "src/kernels",
    "src/io",
    "src/codecs",
    "src/operator",
    "src/ops",
    "src/graph",
    "src/exec",
    "src/api",
]
# These see only the public API.
CLIENTS = ["python/extension", "plugins/tensorflow"]
SEARCH_PATH = [PUBLIC, "src"]
SOURCE_ENDINGS = {".c", ".h", ".cpp", ".cu", ".cuh"}
INCLUDE = re.compile(r'\s*#\s*include\s*(?:"(?P<quoted>[^"]+)"|<(?P<bracketed>[^>]+)>)')


def layer_of(root: Path, path: Path) -> str | None:
    return next((name for name in LAYERS + CLIENTS if path.is_relative_to(root / name)), None)


def allowed_in(layer: str) -> list[str]:
    return [PUBLIC, layer] if layer in CLIENTS else LAYERS[: LAYERS.index(layer) + 1]


def own_header(root: Path, source: Path, line: str) -> Path | None:
    """The file of this tree that the line includes, found as the compiler finds it."""
    include = INCLUDE.match(line)
    if not include:
        return None
    folders = [root / name for name in SEARCH_PATH]
    if include["quoted"]:
        folders.insert(0, source.parent)
    candidates = (folder / (include["quoted"] or include["bracketed"]) for folder in folders)
    return next((path.resolve() for path in candidates if path.is_file()), None)


def faults_in(root: Path, source: Path) -> Iterator[str]:
    name = source.relative_to(root)
    layer = layer_of(root, source)
    if layer is None:
        yield f"{name}: it is in none of the layers of scripts/check_layers.py"
        return
    for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), start=1):
        header = own_header(root, source, line)
        if header and layer_of(root, header) not in allowed_in(layer):
            yield f"{name}:{number}: {layer} may not have {line.strip()}"


def faults(root: Path) -> Iterator[str]:
    for folder in [PUBLIC, "src", "python/extension", "plugins"]:
        for source in sorted((root / folder).rglob("*")):
            if source.suffix in SOURCE_ENDINGS:
                yield from faults_in(root, source)


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).resolve().parents[1])) or 0)
