"""A CSV, JSON Lines or JSON file as a table, held in memory."""

from __future__ import annotations

import csv
import io
import math
import os
import re
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .._notices import warn
from . import patterns
from .fields import Field, File, Files, Numbers, Object
from .indexable import flattened, names_media
from .reading import Table, numbered
from .text import decode_file, load_json

Row = Any  # a dict, or the exception that tells why it is a bad sample

JSON_ENDINGS = (".json", ".jsonl", ".ndjson")

_DELIMITERS = ",;\t"
_DELIMITER_LINE = re.compile(r"sep=(.)(\r\n?|\n)")  # which Excel reads, and some tools write
_WHOLE_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})")  # not 007, which is text
_FRACTION = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+][0-9]+)?")
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+")
_SWAPPED_MARKS = str.maketrans(".,", ",.")
_MISSING = ("nan", "na", "n/a", "#n/a", "null")
_ROWS_PROBED = 1000
# Each type holds the integers up to that one exactly.
_WHOLE_TYPES = [("int64", 2**63 - 1)]
_WHOLE_TYPES_WITH_NAN = [("float32", 2**24), ("float64", 2**53)]


def _json_row(value: Any) -> Row:
    return value if isinstance(value, dict) else ValueError("it is no JSON object")


def _json_line(line: str) -> Row:
    try:
        return _json_row(load_json(line))
    except ValueError as error:
        return error


def _json_rows(text: str) -> list[Row]:
    if text.lstrip().startswith("["):
        return list(map(_json_row, load_json(text)))
    return [_json_line(line) for line in re.split("[\r\n]", text) if line.strip()]


def _parse_numbers(rows: Sequence[Row], name: str, has_decimal_commas: bool) -> None:
    """Turns a column into numbers if all of it looks like them, but for missing ones."""
    cells = [row[name].strip() for row in rows]
    cells = ["" if cell.lower() in _MISSING else cell for cell in cells]
    if has_decimal_commas:  # so a point may separate thousands, and is not guessed at
        cells = [cell.translate(_SWAPPED_MARKS) for cell in cells]
    for pattern, kind in ((_WHOLE_NUMBER, int), (_FRACTION, float)):
        others = [
            row[name] for row, cell in zip(rows, cells) if cell and not pattern.fullmatch(cell)
        ]
        if any(cells) and not others:
            for row, cell in zip(rows, cells):
                row[name] = kind(cell) if cell else None
            return
    if 0 < 2 * len(others) < sum(map(bool, cells)):
        warn(
            f"column {name!r} is read as text, as {others[0]!r} is no plain number: correct that, "
            f"or give text=[{name!r}]"
        )


def _csv_row(names: Sequence[str], cells: Sequence[str]) -> Row:
    if any(cells[len(names) :]):
        return ValueError(f"it has {len(cells)} cells, but there are {len(names)} columns")
    padded = [*cells, *[""] * (len(names) - len(cells))]
    return {name: cell for name, cell in zip(names, padded) if name}


def _csv_lines(text: str, is_tsv: bool) -> tuple[list[list[str]], str]:
    """Those that are not blank, and their delimiter."""
    if stated := _DELIMITER_LINE.match(text):
        text = text[stated.end() :]
    heading = re.sub('"[^"]*"', "", text.lstrip().partition("\n")[0].partition("\r")[0])
    likeliest = "\t" if is_tsv else max(_DELIMITERS, key=heading.count)
    delimiter = stated[1] if stated else likeliest
    reader = csv.reader(
        io.StringIO(text, newline=None),
        delimiter=delimiter,
        skipinitialspace=f"{delimiter} " in heading,
        strict=True,
    )
    try:
        return [cells for cells in reader if any(map(str.strip, cells))], delimiter
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}") from None


def _csv_rows(text: str, is_tsv: bool, as_text: Collection[str]) -> list[Row]:
    lines, delimiter = _csv_lines(text, is_tsv)
    names = [name.strip() for name in lines[0]] if lines else []
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise ValueError(f"two columns are named {repeated[0]!r}")
    rows = [_csv_row(names, cells) for cells in lines[1:]]
    sound = [row for row in rows if isinstance(row, dict)]
    # Only the first column may have no name, as the index that pandas writes has none.
    is_unnamed = any(cell and not name for line in lines for name, cell in zip(names[1:], line[1:]))
    if 2 * len(sound) < len(rows) or is_unnamed or any(map(names_media, names)):
        raise ValueError(f"its first row must name all the columns, but is {lines[0]}")
    cells = (cell for line in lines for cell in line)
    has_decimal_commas = delimiter == ";" and any(map(_DECIMAL_COMMA.fullmatch, cells))
    for name in sorted(set(filter(None, names)).difference(as_text)):
        _parse_numbers(sound, name, has_decimal_commas)
    return rows


def _read_rows(path: str, encoding: str | None, as_text: Collection[str]) -> list[Row]:
    if patterns.is_remote(path):
        raise ValueError("a manifest is read from local files only: download it first")
    ending = Path(path).suffix.lower()
    try:
        text = decode_file(Path(path).read_bytes(), encoding)
        if ending in JSON_ENDINGS:
            return _json_rows(text)
        return _csv_rows(text, ending == ".tsv", as_text)
    except UnicodeDecodeError as error:
        raise ValueError(f'{path}: {error}: give its encoding, such as "cp1252"') from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _probed(values: Sequence[Any]) -> Sequence[Any]:
    return values[:: len(values) // _ROWS_PROBED + 1]


def _holds_files(values: Sequence[Any]) -> bool:
    """A URL tells where a file once came from, and is read only on request."""
    names = flattened(_probed(values))
    local_media = sum(names_media(name) and not patterns.is_remote(name) for name in names)
    return 2 * local_media > len(names)


def _field_for(values: Sequence[Any], is_complete: bool, is_file: bool) -> Field:
    kinds = set(map(type, values))
    if is_file:
        return Files() if list in kinds else File()
    shape = (0,) if kinds == {list} else ()
    if shape:
        values = [item for value in values for item in value]
        kinds = set(map(type, values))
    if not kinds or not kinds <= {int, float} or (shape and not is_complete):
        return Object()
    if float in kinds:
        return Numbers(np.dtype(np.float32), shape, is_ragged=bool(shape))
    largest = max(map(abs, values))
    for dtype, most in _WHOLE_TYPES if is_complete else _WHOLE_TYPES_WITH_NAN:
        if largest <= most:
            return Numbers(np.dtype(dtype), shape, is_ragged=bool(shape))
    return Object()


def _warn_of_stray_text(name: str, values: Sequence[Any]) -> None:
    """Such as "n/a" among JSON's numbers."""
    texts = [value for value in values if isinstance(value, str)]
    if 0 < len(texts) < sum(isinstance(value, (int, float)) for value in values):
        warn(
            f"column {name!r} is read as a list, as {texts[0]!r} is no plain number: correct that, "
            f"or give text=[{name!r}]"
        )


class ManifestFile:
    def __init__(
        self,
        path: str,
        root: str | None,
        encoding: str | None,
        columns: Sequence[str] | None,
        files: Collection[str] | None,
        as_text: Collection[str],
    ) -> None:
        self._path = path
        self._root = os.path.join(root or os.path.dirname(os.path.abspath(path)), "")
        self._rows = _read_rows(path, encoding, [*as_text, *(files or ())])
        sound = [row for row in self._rows if isinstance(row, dict)]
        if not sound:
            raise ValueError(f"{path} has no rows that can be read")
        names = list(dict.fromkeys(name for row in sound for name in row))
        if unknown := {*(columns or ()), *(files or ()), *as_text}.difference(names):
            raise ValueError(f"{path} has no column {min(unknown)!r}, only {names}")
        self._fields = {}
        for name in columns or names:
            values = [row[name] for row in sound if row.get(name) is not None]
            is_file = _holds_files(values) if files is None else name in files
            if not is_file and name not in as_text:
                _warn_of_stray_text(name, values)
            self._fields[name] = _field_for(values, len(values) == len(sound), is_file)

    def _located(self, name: Any) -> Any:
        if not isinstance(name, str) or not name or patterns.is_remote(name):
            return name
        name = name.strip().replace("\\", "/")
        return name if name.startswith("/") else self._root + name

    def _value(self, field: Field, value: Any) -> Any:
        if isinstance(field, (File, Files)):
            is_list = isinstance(value, list)
            return list(map(self._located, value)) if is_list else self._located(value)
        return math.nan if value is None and isinstance(field, Numbers) else value

    def _record(self, index: int) -> Row:
        row = self._rows[index]
        if isinstance(row, Exception):
            return row
        return {name: self._value(field, row.get(name)) for name, field in self._fields.items()}

    def _labels(self, column: str) -> list[int]:
        if column not in self._fields:
            raise ValueError(f"balanced sampling needs a column {column!r} in {self._path}")
        labels = (repr(row.get(column)) if isinstance(row, dict) else "" for row in self._rows)
        return numbered(labels)

    def table(self, label_column: str | None) -> Table:
        return Table(
            [(self._path, len(self._rows))],
            "row",
            self._fields,
            lambda indices: map(self._record, indices),
            identity=(list(self._fields), zlib.crc32(ascii(_probed(self._rows)).encode())),
            labels=self._labels(label_column) if label_column else None,
        )
