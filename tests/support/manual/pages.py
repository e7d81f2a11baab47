"""Finds the manual's snippets, and the test environment that each page needs."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parents[3]
FENCED = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
# The folder of tests whose environment has a framework, and the words that show its use.
ENVIRONMENTS = {
    "tf": r"\btensorflow\b",
    "other_frameworks": r"\b(jax|paddle)\b",
    "frameworks": r"torch(?!run)",
}


class Snippet(NamedTuple):
    language: str
    text: str
    line: int


def snippets(page):
    text = page.read_text(encoding="utf-8")
    return [
        Snippet(found[2], textwrap.dedent(found[3]), text.count("\n", 0, found.start(3)) + 1)
        for found in FENCED.finditer(text)
        if found[2] != "text"
    ]


def environment(page):
    code = "".join(each.text for each in snippets(page) if each.language == "python")
    return next((name for name, words in ENVIRONMENTS.items() if re.search(words, code)), "manual")


def pages_for(folder):
    """Parametrises a test with the pages that run in that folder of tests."""
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
    chosen = sorted(page for page in pages if snippets(page) and environment(page) == folder)
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.stem)
