"""What the stubs of ``fn`` take for each type of argument. None always means absent."""

from collections.abc import Iterable
from os import PathLike
from typing import Any, SupportsFloat, SupportsInt

from numpy.typing import DTypeLike
from typing_extensions import TypeAlias

from . import types
from .data_node import DataNode

_Name: TypeAlias = str | bytes | PathLike[Any]

Node: TypeAlias = DataNode
Bool: TypeAlias = bool | SupportsFloat | None
Int: TypeAlias = SupportsInt | None
Float: TypeAlias = SupportsFloat | None
Text: TypeAlias = _Name | None
Ints: TypeAlias = SupportsInt | Iterable[SupportsInt | Iterable[SupportsInt]] | None
Floats: TypeAlias = SupportsFloat | Iterable[SupportsFloat | Iterable[SupportsFloat]] | None
Texts: TypeAlias = _Name | Iterable[_Name] | None
DataType: TypeAlias = types.DALIDataType | DTypeLike | None
InterpType: TypeAlias = types.DALIInterpType | None
ImageType: TypeAlias = types.DALIImageType | None
