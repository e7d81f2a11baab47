"""docs/c.md, against DALI's headers and ours."""

import re
from pathlib import Path

import nvidia.dali as dali

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "c.md").read_text(encoding="utf-8")


def names_in(headers, pattern):
    code = re.sub(r"/\*.*?\*/|//[^\n]*", "", "".join(h.read_text() for h in headers), flags=re.S)
    return set(re.findall(pattern, code))


def test_each_of_dalis_functions_is_mapped():
    folder = Path(dali.__file__).parent / "include" / "dali"
    functions = names_in([folder / "dali.h", folder / "c_api.h"], r"\b(dali[A-Z]\w+)\s*\(")
    listed = set(re.findall(r"`(dali\w+)`", MANUAL))
    for ending in re.findall(r"`…(\w+)`", MANUAL):
        listed |= {f"daliTensor{ending}", f"daliTensorList{ending}"}
    assert len(functions) > 100 and functions - listed == set()


def test_our_names_exist():
    ours = names_in((ROOT / "include" / "headrace").glob("*.h"), r"\b(?:hr|HR)_\w+")
    assert set(re.findall(r"\b(?:hr|HR)_\w+", MANUAL)) - ours == set()
