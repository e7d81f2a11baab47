"""The lists in docs/dali.md, against the package."""

import importlib.util
import re
from pathlib import Path

from headrace import _names
from headrace._namespaces import _hints, public_operators
from headrace._schema import OPERATORS

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "dali.md").read_text(encoding="utf-8")


def listed(title):
    item = re.search(rf"^- {title}: (.*?)\.$", MANUAL, re.MULTILINE | re.DOTALL)
    return set(re.findall("`([^`]+)`", item[1]))


def hints():
    """One that is a true argument of other operators is named with its own operator."""
    pairs = [(each.name, name) for each in public_operators() for name in _hints(each)]
    true = {name for each in public_operators() for name in each.arguments.keys() - _hints(each)}
    true.discard("seed")
    names = {f"{operator}({name})" if name in true else name for operator, name in pairs}
    return names | set(_names.EARLY_DECODER_HINTS)


def test_hints():
    assert listed("Operators") == hints()


def test_missing_operators():
    assert listed("Missing operators") == set(_names.MISSING_OPERATORS)
    assert OPERATORS.keys() & set(_names.MISSING_OPERATORS) == set()


def test_missing_modules():
    assert listed("Missing modules") == set(_names.MISSING_MODULES)
    package = Path(importlib.util.find_spec("headrace").origin).parent
    paths = [package.joinpath(*name.split(".")) for name in _names.MISSING_MODULES]
    assert [path for path in paths if path.exists() or path.with_suffix(".py").exists()] == []


def test_links():
    links = set(re.findall(r"\]\(([^)#]+)", MANUAL))
    assert [link for link in links if not (DOCS / link).exists()] == []
    pages = {f"operators/{page.name}" for page in DOCS.glob("operators/*.md")}
    assert pages - links <= {"operators/writing.md"}
