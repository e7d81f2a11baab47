"""What a shell script relies on: commands, flags, variables, make targets and CMake options."""

import argparse
import re

from headrace import cli

from .python_interface import show
from .snapshot import NEEDS, REPOSITORY

_VARIABLE = r'"((?:HEADRACE|DALI|AWS)_[A-Z0-9_]+)"'


def _describe_parser(parser):
    facts = {"takes": [], "choices": [], NEEDS: []}
    position = 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from _describe_parser(command)
            continue
        position += not action.option_strings
        names = action.option_strings or [f"{position}"]
        values = "" if action.nargs == 0 else f" <{action.nargs or 1}>"
        default = f"={show(action.default)}" if values and action.default is not None else ""
        facts["takes"] += [name + values + default for name in names]
        facts["choices"] += [f"{names[-1]}={choice}" for choice in action.choices or ()]
        is_needed = action.required if action.option_strings else action.nargs in (None, "+")
        facts[NEEDS] += names[-1:] if is_needed else []
    yield parser.prog, facts


def _found(pattern, *globs):
    paths = (path for glob in globs for path in REPOSITORY.glob(glob))
    return sorted({name for path in paths for name in re.findall(pattern, path.read_text(), re.M)})


def describe():
    return {
        **dict(_describe_parser(cli._parser())),
        "environment": {"has": _found(_VARIABLE, "src/**/*.[ch]", "python/headrace/**/*.py")},
        "make": {
            "targets": _found(r"^([a-z-]+):.*## ", "Makefile"),
            "variables": _found(r"^(\w+) \?=", "Makefile"),
        },
        "cmake": {
            "options": _found(
                r"^(?:(?:option|set)\(HEADRACE_|optional_feature\()(\w+)", "CMakeLists.txt"
            )
        },
    }
