"""What a check has found, summed up."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .._files import write_atomically
from .._notices import warn
from .._records.patterns import is_remote, without_query
from .._text import byte_count, counted, printable
from ._datasets import Dataset
from ._scan import Array, Scan

_FORMAT_VERSION = 1
_SIZES = ("width", "height", "channels", "sample_rate", "seconds", "bytes")
_MOST_SHOWN = 8
_EXAMPLES = 3
_TITLE_WIDTH = 12
_NEEDS_QUOTES = re.compile(r'^\s|[\s,;]$|"')


def _tally(values: Array) -> dict[Any, int]:
    """The most frequent first."""
    distinct, counts = np.unique(values, return_counts=True)
    return dict(sorted(zip(distinct.tolist(), counts.tolist()), key=lambda pair: -pair[1]))


def _duplicates(scan: Scan) -> list[list[str]]:
    digests = scan.facts["digest"]
    _, groups, counts = np.unique(digests, return_inverse=True, return_counts=True)
    found: dict[tuple[int, int], list[str]] = {}
    for at in np.flatnonzero(counts[groups] > 1):
        found.setdefault((digests[at], scan.facts["bytes"][at]), []).append(scan.sources[at])
    return [group for group in found.values() if len(group) > 1]


def _class_names(root: str, scan: Scan) -> dict[int, str]:
    labels, firsts = np.unique(scan.labels, return_index=True)
    inside = (scan.sources[first][len(root.rstrip("/")) + 1 :] for first in firsts)
    return {int(label): name.split("/")[0] for label, name in zip(labels, inside) if "/" in name}


def _line(title: str, text: str) -> str:
    return printable(title.ljust(_TITLE_WIDTH) + text)


def _with_examples(title: str, text: str, examples: Sequence[str]) -> Iterator[str]:
    yield _line(title, text if examples else "none")
    yield from (_line("", f"  {example}") for example in examples[:_EXAMPLES])


def _listed(counts: Mapping[Any, int]) -> str:
    items = [f"{name} ({count:,})" for name, count in counts.items()]
    if len(items) > _MOST_SHOWN:
        items[_MOST_SHOWN // 2 : -_MOST_SHOWN // 2] = ["..."]
    return ", ".join(items)


class Report:
    """What ``check`` gives. ``print`` shows a summary. All but ``bad`` is of the good samples.

    Attributes
    ----------
    bad : list of BadSample
        Each with a ``source`` and a ``reason``. A shard that cannot be opened counts as one.
    good, rotated, slow : list of str
        The good samples; those with an EXIF rotation; and those that miss the fast path.
    formats, classes : dict
        How many samples have each format, and each label. ``class_names`` gives a label's folder.
    sizes : dict
        The "least", "median" and "greatest" width, height, seconds, bytes and so on.
    duplicates : list of list of str
        Groups of samples with the same bytes.
    """

    def __init__(self, path: str, dataset: Dataset, scan: Scan, seconds: float) -> None:
        facts = scan.facts
        self.path, self.kind, self.seconds = without_query(path), dataset.kind, seconds
        self.bad, self.good = scan.bad, scan.sources
        self.samples = len(self.good) + len(self.bad)
        self.formats = {name.decode(): n for name, n in _tally(facts["format"]).items() if name}
        self.classes: dict[int, int] = _tally(scan.labels)
        self.class_names = _class_names(path, scan) if dataset.form == "folder" else {}
        self.duplicates = _duplicates(scan)
        self.rotated = [self.good[at] for at in np.flatnonzero(facts["is_rotated"])]
        self.slow = [self.good[at] for at in np.flatnonzero(facts["is_slow"])]
        self.sizes: dict[str, dict[str, float]] = {}
        for name in filter(lambda name: facts[name].any(), _SIZES):
            ends_and_middle = np.sort(facts[name])[[0, len(facts) // 2, -1]].tolist()
            self.sizes[name] = dict(zip(("least", "median", "greatest"), ends_and_middle))
        self._dataset, self._labels = dataset, scan.labels

    @property
    def is_clean(self) -> bool:
        """Whether no sample is bad."""
        return not self.bad

    def as_dict(self) -> dict[str, Any]:
        """All but the names of the good samples, as plain values."""
        values = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        values.update(good=len(self.good), bad=[sample._asdict() for sample in self.bad])
        return {"format": _FORMAT_VERSION, "is_clean": self.is_clean, **values}

    def write_list(self, filename: str | os.PathLike[str]) -> None:
        """Lists the good files and their labels, for a reader's ``file_list`` or for a Loader."""
        if self._dataset.shards:
            raise ValueError("a list cannot name samples in shards: skip them with on_error")
        if os.path.exists(filename):
            target = os.path.realpath(filename)
            data = (self.path, *self.good, *(sample.source for sample in self.bad))
            alike = (name for name in data if name.endswith(os.path.basename(target)))
            if target in map(os.path.realpath, (self.path, *alike)):
                raise ValueError(f"{os.fspath(filename)} is part of the data: choose another name")
        has_labels = self._dataset.form in ("folder", "list")
        labels = self._labels.tolist() if has_labels else [0] * len(self.good)
        lines = []
        for source, label in zip(self.good, labels):
            name = source if is_remote(source) else os.path.join(os.getcwd(), source)
            if "\n" in name or "\r" in name:
                warn(f"a list cannot hold {printable(name)}, whose name has a line break")
            elif _NEEDS_QUOTES.search(name):
                lines.append('"{}" {}\n'.format(name.replace('"', '""'), label))
            else:
                lines.append(f"{name} {label}\n")
        write_atomically(filename, os.fsencode("".join(lines)))

    def _size_lines(self) -> Iterator[str]:
        for name, size in self.sizes.items():
            show = byte_count if name == "bytes" else "{:,g}".format
            least, median, greatest = map(show, size.values())
            text = least if least == greatest else f"{least} to {greatest}, median {median}"
            yield _line(name.replace("_", " ").capitalize(), text)

    def _summary(self) -> Iterator[str]:
        if self.formats:
            yield _line("Formats", _listed(self.formats))
        yield from self._size_lines()
        if self.classes:
            names = self.class_names
            named = {names.get(label, label): count for label, count in self.classes.items()}
            yield _line("Classes", f"{len(named):,}: {_listed(named)}")
        copies = counted(sum(len(group) - 1 for group in self.duplicates), "copy", "copies")
        groups = [" = ".join(group[:_EXAMPLES]) for group in self.duplicates]
        yield from _with_examples("Duplicates", f"{copies} of other samples, such as", groups)
        if self.kind == "image":
            text = "by EXIF, which only experimental.decoders apply; such as"
            yield from _with_examples("Rotated", f"{len(self.rotated):,} {text}", self.rotated)
        if self.kind != "audio":
            text = f"{len(self.slow):,} not on the fast path, such as"
            yield from _with_examples("Slow", text, self.slow)

    def __str__(self) -> str:
        lines = [_line("Data", f"{self.path} ({self._dataset.form}, {self.kind})")]
        if self.good:
            lines += self._summary()
        if self.bad:
            lines += ["", *(printable(f"{source}: {reason}") for source, reason in self.bad)]
        result = f"{len(self.bad):,} bad" if self.bad else "all good"
        lines += [
            "",
            f"Checked {counted(self.samples, 'sample')} in {self.seconds:.1f} s: {result}.",
        ]
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        printer.text(str(self))
