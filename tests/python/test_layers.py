"""scripts/check_layers.py, on small trees that break the layers in each way that compiles."""

import runpy
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/check_layers.py"
HEADERS = ["include/headrace/core.h", "src/base/low.h", "src/exec/high.h", "tests/helper.h"]


def faults_of(root, source, text):
    for name in [*HEADERS, source]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text if name == source else "")
    return list(runpy.run_path(str(SCRIPT))["faults"](root.resolve()))


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("src/io/new.c", '"base/low.h"'),
        ("src/io/new.c", "<sys/stat.h>"),
        ("src/exec/new.c", '"high.h"'),
        ("python/extension/new.c", '"headrace/core.h"'),
    ],
)
def test_a_header_from_beneath_passes(tmp_path, source, header):
    assert faults_of(tmp_path, source, f"#include {header}") == []


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("src/io/new.c", '"exec/high.h"'),
        ("src/io/new.c", "<exec/high.h>"),
        ("src/io/new.c", '"base/../exec/high.h"'),
        ("src/io/deep/new.cuh", '"../../exec/high.h"'),
        ("src/api/new.c", '"../../tests/helper.h"'),
        ("include/headrace/new.h", '"base/low.h"'),
        ("python/extension/new.c", '"../../src/base/low.h"'),
        ("plugins/tensorflow/new.c", '"base/low.h"'),
    ],
)
def test_any_other_header_is_a_fault(tmp_path, source, header):
    (fault,) = faults_of(tmp_path, source, f"\n#include {header}")
    assert fault.startswith(f"{source}:2: ")


@pytest.mark.parametrize("source", ["src/new.c", "src/new/new.c", "plugins/new/new.c"])
def test_a_file_outside_the_layers_is_a_fault(tmp_path, source):
    (fault,) = faults_of(tmp_path, source, "")
    assert "none of the layers" in fault
