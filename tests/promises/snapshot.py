"""An interface as text: an entry for each name, with its facts under labels.

    headrace.Pipeline.feed_input: takes 1:data_node, 2:data, 3:layout=None; needs 1, 2
    flip: inputs @1..1; outputs 1; int horizontal=1@0..1

A later interface keeps an earlier one if it has all of its facts, and `needs` nothing more.
A fact may gain a default, after "=", and its range, after "@", may widen.
"""

import math
import re
import textwrap
from pathlib import Path

FOLDER = Path(__file__).with_name("interface")
REPOSITORY = Path(__file__).parents[2]
NEEDS = "needs"
_INDENT = "    "
_WITH_RANGE = re.compile(r"(.*)@(\S+)\.\.(\S+)")


def _as_line(name, labelled):
    parts = [f"{label} {', '.join(facts)}" for label, facts in labelled.items() if facts]
    return f"{name}: {'; '.join(parts)}"


def to_text(interface):
    wrapper = textwrap.TextWrapper(
        100, subsequent_indent=_INDENT, break_long_words=False, break_on_hyphens=False
    )
    return "".join(wrapper.fill(_as_line(*entry)) + "\n" for entry in sorted(interface.items()))


def from_text(text):
    interface = {}
    for line in text.replace("\n" + _INDENT, " ").splitlines():
        name, _, rest = f"{line} ".partition(": ")
        parts = (part.strip().partition(" ") for part in rest.split("; "))
        interface[name] = {label: facts.split(", ") for label, _, facts in parts if label}
    return interface


def compact(text):
    """Makes any text fit to be one fact."""
    return " ".join(text.split()).replace(", ", ",").replace("; ", ";")


def _split_range(fact):
    match = _WITH_RANGE.fullmatch(fact)
    return (match[1], float(match[2]), float(match[3])) if match else (fact, -math.inf, math.inf)


def _keeps(present, promised):
    text, low, high = _split_range(present)
    promised_text, promised_low, promised_high = _split_range(promised)
    is_same = promised_text in (text, text.partition("=")[0])
    return is_same and low <= promised_low and high >= promised_high


def _lost(promised, present):
    changed = (fact for fact in promised if fact not in present)
    return [fact for fact in changed if not any(_keeps(other, fact) for other in present)]


def breaks(promised, present):
    """A line for each way in which a program could now fail."""
    for name, labelled in promised.items():
        if name not in present:
            yield f"{name} is gone"
            continue
        for label, facts in labelled.items():
            if label != NEEDS:
                for fact in _lost(facts, present[name].get(label, [])):
                    yield f"{name} has lost: {label} {fact}"
        for need in present[name].get(NEEDS, []):
            if need not in labelled.get(NEEDS, []):
                yield f"{name} now needs {need}"
