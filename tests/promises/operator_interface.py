"""The operators' inputs, outputs and arguments. Serialized pipelines name the internal ones too."""

from pathlib import Path

from headrace._schema import OPERATORS, ArgumentFlag, ArgumentType

from .probe import printed_lines
from .python_interface import show
from .snapshot import NEEDS

_PER_FRAME = 1 << 4  # HR_ARG_PER_FRAME


def _ranges():
    lines = printed_lines(Path(__file__).with_name("argument_ranges.c").read_text())
    return {(operator, argument): f"@{span}" for operator, argument, span in map(str.split, lines)}


def _describe(operator, ranges):
    types = {name: ArgumentType(number).name.lower() for name, number, *_ in operator.rows}
    arguments = sorted(operator.arguments.values(), key=lambda argument: argument.name)
    hints = [each for each in arguments if ArgumentFlag.HINT in each.flags]
    effective = [each for each in arguments if each not in hints]
    facts = {
        "inputs": [f"@{operator.min_inputs}..{operator.max_inputs}"],
        "outputs": [f"{operator.outputs}"],
        "accepts": [each.name for each in hints] + [each.alias for each in arguments if each.alias],
        "choices": [f"{each.name}={choice}" for each in effective for choice in each.choices],
        "per-sample": [each.name for each in arguments if ArgumentFlag.PER_SAMPLE in each.flags],
        "per-frame": [each.name for each in arguments if each.flags & _PER_FRAME],
        NEEDS: [each.name for each in arguments if ArgumentFlag.REQUIRED in each.flags],
    }
    for each in effective:
        default = "" if each.default is None else f"={show(each.default)}"
        span = ranges.get((operator.name, each.name), "")
        facts.setdefault(types[each.name], []).append(each.name + default + span)
    return facts


def describe():
    ranges = _ranges()
    return {name: _describe(operator, ranges) for name, operator in OPERATORS.items()}
