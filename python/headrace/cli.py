"""The `headrace` command."""

from __future__ import annotations

import argparse
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from headrace import _native, _notices
from headrace._commands import check, demo, doctor, index, preview, profile, run
from headrace._text import printable

# Each module gives HELP, add_arguments(parser) and run(options), which may give an exit status.
_COMMANDS = {
    "check": (check, "data/train --write-list good.txt"),
    "preview": (preview, "train.py:make_pipeline -o preview.html"),
    "profile": (profile, "train.py:make_pipeline --step-ms 80 --trace trace.json"),
    "demo": (demo, "--data data/train"),
    "doctor": (doctor, "--json"),
    "index": (index, "'train-{000..127}.tar'"),
    "run": (run, "train.py --epochs 90"),
}
_WRONG_CALL = 2
_INTERRUPTED = 128 + signal.SIGINT


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        line = f"{self.prog}: {message} (for its usage: {self.prog} --help)"
        self.exit(_WRONG_CALL, printable(line) + "\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="headrace",
        description="Fast data loading for training.",
        epilog="example: headrace check data/train",
    )
    parser.add_argument("--version", action="version", version=f"headrace {_native.version()}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (module, example) in _COMMANDS.items():
        command = commands.add_parser(
            name,
            help=module.HELP,
            description=module.HELP,
            epilog=f"example:\n  headrace {name} {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def _show_warning(message: Warning | str, *_where: object, **_options: object) -> None:
    print(printable(f"headrace: warning: {message}"), file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command, and gives its exit status."""
    options = _parser().parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return options.run(options) or 0
    except (RuntimeError, ValueError, OSError, MemoryError, ImportError) as error:
        print(printable(f"headrace: {_notices.without_line(error)}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
