"""Checks that each folder of src/ includes headers only from itself and the layers before it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    "base",
    "device",
    "tensor",
    "kernels",
    "io",
    "codecs",
    "operator",
    "ops",
    "graph",
    "exec",
    "api",
]
INCLUDE = re.compile(r'\s*#\s*include "([^"/]+)/')


def faults(root: Path) -> Iterator[str]:
    for path in sorted(root.glob("*/**/*.*")):
        layer = path.relative_to(root).parts[0]
        if layer not in LAYERS:
            yield f"{path}: {layer} is not among the layers in {__file__}"
            continue
        allowed = ["headrace", *LAYERS[: LAYERS.index(layer) + 1]]
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
            include = INCLUDE.match(line)
            if include and include[1] not in allowed:
                yield f"{path}:{number}: {layer} may not include from {include[1]}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).parents[1] / "src")) or 0)
