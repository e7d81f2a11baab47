"""The library's operators and their arguments, read from its descriptors."""

from __future__ import annotations

import enum
import functools
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _native, types
from ._notices import warn

# The values of hr_device.
CPU = 0
GPU = 1


class ArgumentType(enum.IntEnum):
    BOOL = 0
    INT = 1
    FLOAT = 2
    STRING = 3
    INTS = 4
    FLOATS = 5
    STRINGS = 6
    CHOICE = 7
    DTYPE = 8
    INTERP = 9
    COLOR = 10


class ArgumentFlag(enum.IntFlag):
    REQUIRED = 1 << 0
    PER_SAMPLE = 1 << 1
    HINT = 1 << 2
    DEPRECATED = 1 << 3
    SHAPED = 1 << 5


class OperatorFlag(enum.IntFlag):
    RANDOM = 1 << 0
    HOST_INPUT = 1 << 1
    SHAPE_INPUT = 1 << 2
    FED = 1 << 3
    INTERNAL = 1 << 4


def _encode(text: Any) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a null character")
    return encoded


def _boolean(number: Any) -> bool:
    return float(number) != 0


def _integer(number: Any) -> int:
    integer = int(number)
    if not -(2**63) <= integer < 2**63:
        raise ValueError(f"{number} does not fit in 64 bits")
    return integer


@dataclass(frozen=True)
class ValueKind:
    """How the values of one argument type look in Python, and how they reach the library."""

    description: str
    stored_as: type
    convert: Callable[[Any], Any]
    is_list: bool = False

    def convert_given(self, item: Any) -> Any:
        """One item of what a program gave."""
        if self.stored_as is not bytes and isinstance(item, (str, bytes)):
            raise TypeError(f"{item!r} is text")
        if callable(item) and not isinstance(item, type):
            raise TypeError(f"{getattr(item, '__name__', type(item).__name__)} was not called")
        return self.convert(item)


_KINDS = {
    ArgumentType.BOOL: ValueKind("bool", int, _boolean),
    ArgumentType.INT: ValueKind("int", int, _integer),
    ArgumentType.FLOAT: ValueKind("float", float, float),
    ArgumentType.STRING: ValueKind("str", bytes, _encode),
    ArgumentType.INTS: ValueKind("int or list of int", int, _integer, is_list=True),
    ArgumentType.FLOATS: ValueKind("float or list of float", float, float, is_list=True),
    ArgumentType.STRINGS: ValueKind("str or list of str", bytes, _encode, is_list=True),
    ArgumentType.CHOICE: ValueKind("str", bytes, _encode),
    ArgumentType.DTYPE: ValueKind("DALIDataType", int, types.to_dali_type),
    ArgumentType.INTERP: ValueKind("DALIInterpType", int, types.DALIInterpType),
    ArgumentType.COLOR: ValueKind("DALIImageType", int, types.DALIImageType),
}


def _flatten(value: Any) -> Iterator[Any]:
    if isinstance(value, (str, bytes, int, float, type)):
        yield value
    elif isinstance(value, types.ScalarConstant):
        yield value.value
    elif hasattr(value, "__array__"):
        yield from np.asarray(value).ravel().tolist()
    elif isinstance(value, Iterable):
        for item in value:
            yield from _flatten(item)
    else:
        yield value


def _changes_meaning(given: Any, converted: int) -> bool:
    """Whether a fraction is lost, or a member of one enumeration stands for one of another."""
    if isinstance(given, enum.Enum) and isinstance(converted, enum.Enum):
        return given is not converted
    return isinstance(given, float) and given != converted


@dataclass(frozen=True)
class Argument:
    name: str
    kind: ValueKind
    flags: ArgumentFlag
    help: str
    alias: str | None
    default: Any
    choices: list[str]

    def convert(self, value: Any, subject: str) -> list[Any]:
        """The value as a flat list of ``kind.stored_as``. Arrays give all their elements.

        ``subject`` names the operator and the argument in messages.
        """
        if isinstance(value, bool) and self.choices[:1] == ["none"]:
            value = self.choices[value]  # a switch, which a later DALI gave more settings
        try:
            items = list(_flatten(value))
            converted = [self.kind.convert_given(item) for item in items]
        except (TypeError, ValueError, OverflowError) as error:
            raise TypeError(f"{subject} must be {self.kind.description}: {error}") from None
        if self.kind.stored_as is int:
            # DALI takes these too, so they cannot be errors.
            for item, result in zip(items, converted):
                if _changes_meaning(item, result):
                    warn(f"{subject} is given {item!s}, which counts as {result!s}")
                    break
        return converted


@dataclass(frozen=True)
class Operator:
    name: str
    help: str
    min_inputs: int
    max_inputs: int
    outputs: int
    flags: OperatorFlag
    rows: list[tuple[Any, ...]] = field(repr=False)

    @functools.cached_property
    def arguments(self) -> dict[str, Argument]:
        """Read on first use, as a program calls few of the operators."""
        return {argument.name: argument for argument in map(_read_argument, self.rows)}

    def argument(self, name: str) -> Argument | None:
        """The argument with that name, or with that deprecated spelling."""
        by_alias = (argument for argument in self.arguments.values() if argument.alias == name)
        return self.arguments.get(name) or next(by_alias, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return _operator_named, (self.name,)


def _operator_named(name: str) -> Operator:
    if name not in OPERATORS:
        raise RuntimeError(f"this process has no operator {name!r}: load its plugin first")
    return OPERATORS[name]


def _read_argument(row: tuple[Any, ...]) -> Argument:
    name, arg_type, flags, help_text, alias, numbers, default_text, choices = row
    kind = _KINDS[arg_type]
    default = choices[0] if choices and default_text is None else default_text
    if numbers:
        values = [kind.convert(kind.stored_as(number)) for number in numbers]
        default = values if kind.is_list else values[0]
    elif arg_type == ArgumentType.BOOL and ArgumentFlag.HINT not in ArgumentFlag(flags):
        default = False
    return Argument(name, kind, ArgumentFlag(flags), help_text or "", alias, default, choices)


def _read_operator(row: tuple[Any, ...]) -> Operator:
    name, help_text, min_inputs, max_inputs, outputs, flags, rows = row
    return Operator(
        name, help_text or "", min_inputs, max_inputs, outputs, OperatorFlag(flags), rows
    )


OPERATORS: dict[str, Operator] = {}


def read_new_operators() -> None:
    """Adds those that plugins have brought since the last call."""
    for operator in map(_read_operator, _native.operators()):
        OPERATORS.setdefault(operator.name, operator)


read_new_operators()
