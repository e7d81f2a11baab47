"""Parquet files as a table. pyarrow reads them, a row group at a time."""

from __future__ import annotations

import bisect
import functools
import itertools
import json
import os
from collections import OrderedDict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from .._notices import located, warn
from ..data_node import DataNode
from . import patterns
from .fields import Field, File, Files, Numbers, as_tensor
from .reading import Table, attempt, is_outage, numbered

_CACHE_BYTES = 1 << 30
_FEWEST_CACHED = 3  # a block of the shuffle lies in two groups
_MOST_BLOCKS_MIXED = 64
_SHUFFLES_BY_ROW = ("random_shuffle", "shuffle_after_epoch")


@functools.cache
def _pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise ImportError("reading Parquet needs pyarrow: pip install pyarrow") from error
    return pyarrow


class _Group(NamedTuple):
    path: str
    number: int
    rows: int
    size: int  # of the chosen columns, in bytes, without compression


class _Text(Field):
    """UTF-8, and JSON for what is nested. A null is empty."""

    def tensors(self, value: Any) -> Sequence[Any]:
        if not (value is None or isinstance(value, str)):
            value = json.dumps(value, ensure_ascii=False, default=str)
        return [as_tensor((value or "").encode())]


def _is_binary(kind: Any) -> bool:
    return bool(kind == _pyarrow().binary() or kind == _pyarrow().large_binary())


def _is_file(kind: Any) -> bool:
    kind = getattr(kind, "storage_type", kind)
    is_struct = _pyarrow().types.is_struct(kind)
    return _is_binary(kind) or (is_struct and {each.name for each in kind} == {"bytes", "path"})


def _is_list(kind: Any) -> bool:
    return bool(_pyarrow().types.is_list(kind) or _pyarrow().types.is_large_list(kind))


def _field_for(kind: Any, other: Field, holds_paths: bool) -> Field:
    types = _pyarrow().types
    kind = getattr(kind, "storage_type", kind)
    if _is_list(kind) and (holds_paths or _is_file(kind.value_type)):
        return Files()
    if holds_paths or _is_file(kind):
        return File()
    shape: list[int] = []
    while _is_list(kind) or types.is_fixed_size_list(kind):
        shape.append(getattr(kind, "list_size", 0))
        kind = kind.value_type
    if not (types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind)):
        return other
    # to_pandas_dtype needs pandas in pyarrow 21.
    dtype = _pyarrow().array([], kind).to_numpy(zero_copy_only=False).dtype
    return Numbers(dtype, (0, *shape[1:]) if shape else (), is_ragged=0 in shape)


def _open(path: str) -> Any:
    if patterns.is_remote(path):
        raise ValueError("Parquet is read from local files only: download them first")
    try:
        return _pyarrow().parquet.ParquetFile(path)
    except (ValueError, OSError) as error:
        if is_outage(error):
            raise
        raise RuntimeError(f"{path} cannot be read as Parquet: {error}") from None


def _groups_of(path: str, metadata: Any, columns: Collection[str]) -> list[_Group]:
    prefixes = tuple(f"{name}." for name in columns)
    groups = []
    for number in range(metadata.num_row_groups):
        group = metadata.row_group(number)
        chunks = map(group.column, range(group.num_columns))
        chosen = (chunk for chunk in chunks if f"{chunk.path_in_schema}.".startswith(prefixes))
        size = sum(chunk.total_uncompressed_size for chunk in chosen)
        groups.append(_Group(path, number, group.num_rows, size))
    return groups


class ParquetFiles:
    """``other`` is the field for the columns that hold neither files nor numbers."""

    def __init__(
        self,
        paths: patterns.Paths,
        columns: Sequence[str] | None,
        files: Collection[str] | None,
        other: Field,
    ) -> None:
        self._paths = patterns.expand(paths, ".parquet")
        self._fields = self._choose_fields(columns, files or (), other)
        self._parts: list[tuple[str, int]] = []
        self._groups: list[_Group] = []
        for path in self._paths:
            self._add_file(path)
        self._starts = list(itertools.accumulate((g.rows for g in self._groups), initial=0))
        # The columns of each group, or why it cannot be read; the least recently used first.
        self._cache: OrderedDict[int, tuple[Any, int]] = OrderedDict()
        self._cached_bytes = 0

    def _choose_fields(
        self, columns: Sequence[str] | None, files: Collection[str], other: Field
    ) -> dict[str, Field]:
        with _open(self._paths[0]) as file:
            schema = file.schema_arrow
        names = schema.names if columns is None else columns
        if unknown := [name for name in (*names, *files) if name not in schema.names]:
            raise ValueError(f"{self._paths[0]} has no column {unknown[0]!r}, only {schema.names}")
        return {name: _field_for(schema.field(name).type, other, name in files) for name in names}

    def _add_file(self, path: str) -> None:
        with _open(path) as file:
            if missing := self._fields.keys() - file.schema_arrow.names:
                raise ValueError(f"{path} has no column {min(missing)!r}")
            groups = _groups_of(os.path.abspath(path), file.metadata, self._fields)
        self._groups += [group for group in groups if group.rows]
        self._parts.append((path, sum(group.rows for group in groups)))

    def _read_group(self, group: _Group) -> Any:
        with _open(group.path) as file:
            return file.read_row_group(group.number, list(self._fields), use_threads=False)

    def _columns_of(self, number: int) -> Any:
        if number not in self._cache:
            table = attempt(self._read_group, self._groups[number])
            if not isinstance(table, Exception):
                self._keep(number, dict(zip(table.column_names, table.columns)), table.nbytes)
            elif is_outage(table):
                return table
            else:
                self._keep(number, table, self._groups[number].size)
        self._cache.move_to_end(number)
        return self._cache[number][0]

    def _keep(self, number: int, columns: Any, size: int) -> None:
        self._cache[number] = columns, size
        self._cached_bytes += size
        while self._cached_bytes > _CACHE_BYTES and len(self._cache) > _FEWEST_CACHED:
            self._cached_bytes -= self._cache.popitem(last=False)[1][1]

    def _row(self, index: int) -> Any:
        number = bisect.bisect_right(self._starts, index) - 1
        columns = self._columns_of(number)
        if isinstance(columns, Exception):
            return columns
        path, row = self._groups[number].path, index - self._starts[number]
        cells = ((name, field, columns[name][row]) for name, field in self._fields.items())
        return {
            name: _file_in(cell, path) if isinstance(field, (File, Files)) else cell.as_py()
            for name, field, cell in cells
        }

    def _fetch(self, indices: list[int]) -> list[Any]:
        """Goes through them in order, so that a batch reads no group twice."""
        rows = {index: attempt(self._row, index) for index in sorted(indices)}
        return [rows[index] for index in indices]

    def _labels(self, column: str) -> Any:
        parts = []
        for path in self._paths:
            with _open(path) as file:
                if column not in file.schema_arrow.names:
                    raise ValueError(f"balanced sampling needs a column {column!r} in {path}")
                parts += file.read([column])[column].to_pylist()
        return numbered(parts)

    def _shuffle_in_blocks(self, arguments: Mapping[str, Any]) -> dict[str, int]:
        """Mixes as many groups at a time as stay in the cache; or all rows, if they all do."""
        if sum(group.size for group in self._groups) <= _CACHE_BYTES:
            return {}
        sampling = arguments.get("sampling")
        has_buckets = "bucket_by" in arguments
        is_by_row = has_buckets or any(map(arguments.get, _SHUFFLES_BY_ROW))
        if is_by_row or sampling in ("weighted", "balanced"):
            warn(
                "this order reads a whole row group for most samples, as the Parquet files do not "
                'fit in the cache: sampling="shuffled", without buckets, is much faster'
            )
        if sampling != "shuffled" or has_buckets or arguments.get("shuffle_block"):
            return {}
        by_rows = sorted(self._groups, key=lambda group: group.rows)
        _, _, rows, size = by_rows[len(by_rows) // 2]
        blocks = min(max(_CACHE_BYTES // (_FEWEST_CACHED * max(size, 1)), 1), _MOST_BLOCKS_MIXED)
        buffer = arguments.get("shuffle_buffer") or blocks * rows
        return {"shuffle_block": rows, "shuffle_buffer": buffer}

    def read(self, label_column: str, **arguments: Any) -> dict[str, DataNode]:
        is_balanced = arguments.get("sampling") == "balanced"
        labels = self._labels(label_column) if is_balanced else None
        layout = [(os.path.basename(group.path), group.rows, group.size) for group in self._groups]
        identity = list(self._fields), layout
        table = Table(self._parts, "row", self._fields, self._fetch, identity, labels)
        return table.read(**{**arguments, **self._shuffle_in_blocks(arguments)})


def _file_in(cell: Any, parquet_path: str) -> Any:
    """Bytes, with no copy; or a path. That starts from the Parquet file's folder if it is there."""
    types = _pyarrow().types
    if cell.is_valid and _is_list(cell.type):
        return [_file_in(item, parquet_path) for item in cell]
    if cell.is_valid and types.is_struct(cell.type):
        contents = cell["bytes"]
        cell = contents if contents.is_valid else cell["path"]
    if cell.is_valid and _is_binary(cell.type):
        return memoryview(cell.as_buffer())
    value = cell.as_py()
    if not isinstance(value, str) or not value or patterns.is_remote(value):
        return value
    path = os.path.join(os.path.dirname(parquet_path), value)
    return path if os.path.exists(path) else value


def as_names(names: str | Sequence[str] | None) -> Sequence[str] | None:
    return [names] if isinstance(names, str) else names


@located()
def parquet(
    *,
    paths: patterns.Paths,
    columns: str | Sequence[str] | None = None,
    files: str | Sequence[str] | None = None,
    label_column: str = "label",
    **arguments: Any,
) -> dict[str, DataNode]:
    """Reads the rows of Parquet files through pyarrow, and gives a dict of their columns.

    A binary column, or a struct of ``bytes`` and ``path`` as Hugging Face stores images and sounds,
    gives a file's bytes. Numbers and lists of them keep their type. Text gives UTF-8, and anything
    else JSON.

    Parameters
    ----------
    paths : str or list of str
        Files, folders, globs, or patterns such as ``train-{000..123}.parquet``.
    columns : list of str
        By default, all.
    files : list of str
        Columns of text that hold paths, whose files are read.
    label_column : str
        For ``sampling="balanced"``.

    It also takes the arguments that all readers share, such as ``sampling`` and ``num_shards``.
    """
    found = ParquetFiles(paths, as_names(columns), as_names(files), _Text())
    return found.read(label_column, **arguments)
