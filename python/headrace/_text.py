"""Numbers and users' text, as people read them."""

from __future__ import annotations

from collections.abc import Sequence

_UNITS = ("B", "kB", "MB", "GB", "TB")
_UNIT_STEP = 1000


def printable(text: str) -> str:
    """Spells out what a terminal would obey, and the bytes of a name that are no UTF-8."""
    return text if text.isprintable() else "".join(map(_spelled, text))


def _spelled(character: str) -> str:
    if character.isprintable():
        return character
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) & 0xFF:02x}"
    return character.encode("unicode_escape").decode()


def byte_count(count: float) -> str:
    power = sum(count >= _UNIT_STEP**step for step in range(1, len(_UNITS)))
    return f"{count / _UNIT_STEP**power:.{1 if power else 0}f} {_UNITS[power]}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def table(rows: Sequence[Sequence[str]], text_columns: int) -> list[str]:
    """The first columns are set to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return [
        "  ".join(
            cell.ljust(width) if place < text_columns else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths))
        ).rstrip()
        for row in rows
    ]
