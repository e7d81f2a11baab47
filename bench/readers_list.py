"""The case of bench.readers for a long file_list."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from bench.readers import ReaderCase

FOLDERS, FILES_IN_A_FOLDER = 10_000, 1_000


def _write(folder: Path) -> None:
    """Links to one folder of files. Each name takes 20 bytes, so all of them 191 MiB."""
    (folder / "files").mkdir()
    names = [f"{number:09}.jpg" for number in range(FILES_IN_A_FOLDER)]
    for name in names:
        (folder / "files" / name).write_text(name)
    with (folder / "list.txt").open("w") as listing:
        for label in range(FOLDERS):
            (folder / f"n{label:05}").symlink_to("files")
            start, end = f"n{label:05}/", f" {label}\n"
            listing.write(start + (end + start).join(names) + end)


def _define(package: Any, folder: Path, **arguments: Any) -> Any:
    listing = str(folder / "list.txt")
    return package.fn.readers.file(file_list=listing, random_shuffle=True, **arguments)


CASES = [ReaderCase("file_list, ten million", _write, _define, ())]
