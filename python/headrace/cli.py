"""The `headrace` command."""

from __future__ import annotations

import argparse
import signal
import sys
import warnings
from collections.abc import Sequence

from headrace import _demo, _doctor, _native, _notices, _shard_index, _switch

# Each module gives HELP, add_arguments(parser) and run(options).
_COMMANDS = {"demo": _demo, "doctor": _doctor, "index": _shard_index, "run": _switch}
_INTERRUPTED = 128 + signal.SIGINT


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="headrace", description="Fast data loading for training.")
    parser.add_argument("--version", action="version", version=f"headrace {_native.version()}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.HELP, description=module.HELP)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def _show_warning(message: Warning | str, *_where: object, **_options: object) -> None:
    print(f"headrace: warning: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command, and gives its exit status."""
    options = _parser().parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            options.run(options)
    except (RuntimeError, ValueError, OSError, MemoryError) as error:
        print(f"headrace: {_notices.without_line(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0
