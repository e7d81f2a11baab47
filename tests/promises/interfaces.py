"""The public interfaces beside their snapshots. Run as a program, it records what was added."""

import sys

from . import (
    c_interface,
    command_interface,
    framework_interface,
    operator_interface,
    python_interface,
    snapshot,
)

PARTS = {
    "c": c_interface.describe,
    "commands": command_interface.describe,
    "frameworks": framework_interface.describe,
    "operators": operator_interface.describe,
    "python": python_interface.describe,
}


def promised(part):
    return snapshot.from_text((snapshot.FOLDER / f"{part}.txt").read_text())


def _record():
    for part, describe in PARTS.items():
        present = describe()
        if broken := list(snapshot.breaks(promised(part), present)):
            sys.exit("\n".join([f"{part}: only additions are recorded, but", *broken]))
        (snapshot.FOLDER / f"{part}.txt").write_text(snapshot.to_text(present))


if __name__ == "__main__":
    _record()
