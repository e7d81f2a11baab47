"""The operator reference: an index, and a page for each operator, from its descriptor."""

import enum
import html
import inspect
import itertools
import re

import pictures
from write_stubs import python_functions

from headrace import _features, _names, _namespaces
from headrace._schema import ArgumentFlag, OperatorFlag

FOLDER = "reference"
INDEX = f"{FOLDER}/index.md"
INTRODUCTION = """\
# Operator reference

Each operator is a function of `fn` and a class of `ops`. All take these arguments too:

| Argument | Meaning |
| --- | --- |
| `device` | `"cpu"`, `"gpu"` or a decoder's `"mixed"`. By default, the GPU if an input is there |
| `name` | Identifies the node in messages and in a pipeline's methods |
| `preserve` | Runs the node even if no output needs it |

An argument that is marked *per sample* also takes another operator's output.
"""


def prose(text):
    """Help is plain text, but for its `code`."""
    parts = re.split(r"(`+[^`]*`+)", text)
    parts[::2] = [re.sub(r"([*|\[\\])", r"\\\1", html.escape(part, False)) for part in parts[::2]]
    return "".join(parts)


def first_sentence(text):
    return prose(" ".join(re.split(r"(?<=\.)\s", text)[0].split()))


def shown_default(argument):
    if ArgumentFlag.REQUIRED in argument.flags:
        return "required"
    if isinstance(argument.default, enum.Enum):
        return f"`types.{argument.default.name}`"
    return "" if argument.default is None else f"`{argument.default!r}`"


def argument_row(name, argument):
    kind = ", ".join(f'`"{choice}"`' for choice in argument.choices) or argument.kind.description
    if ArgumentFlag.PER_SAMPLE in argument.flags:
        kind += "; *per sample*"
    if ArgumentFlag.DEPRECATED in argument.flags:
        kind += "; deprecated"
    meaning = prose(" ".join(argument.help.split()))
    return f"| `{name}` | {kind} | {shown_default(argument)} | {meaning} |"


def argument_table(operator):
    rows = [
        argument_row(name, argument)
        for name, argument in _namespaces._shown_arguments(operator)
        if ArgumentFlag.HINT not in argument.flags
    ]
    if operator.name == _features.OPERATOR:
        meaning = "[The features to read](../containers.md#tfrecord)."
        rows.insert(0, f"| `{_features.ARGUMENT}` | dict | required | {meaning} |")
    head = ["| Argument | Takes | Default | Meaning |", "| --- | --- | --- | --- |"]
    return "\n".join(head + rows) if rows else ""


def summary_table(operator):
    inputs = " to ".join(map(str, sorted({operator.min_inputs, operator.max_inputs})))
    gpu = "mixed" if OperatorFlag.HOST_INPUT in operator.flags else "gpu"
    return (
        "| Class | Inputs | Outputs, by default | GPU |\n| --- | --- | --- | --- |\n"
        f"| `ops.{_names.class_path(operator.name)}` | {inputs} | {operator.outputs} "
        f'| `device="{gpu}"` |'
    )


def example(name):
    return (
        f"```python\n{pictures.EXAMPLES[name]}\n```\n\n| Before | After |\n| --- | --- |\n"
        f"| ![The input]({name}-before.png) | ![The output]({name}-after.png) |"
    )


def operator_page(operator):
    hints = ", ".join(f"`{hint}`" for hint in _namespaces._hints(operator))
    parts = [
        f"# `fn.{operator.name}`",
        prose(operator.help),
        operator.name in pictures.EXAMPLES and example(operator.name),
        summary_table(operator),
        argument_table(operator),
        hints and f"Accepted for DALI's sake, with no effect: {hints}.",
    ]
    return "\n\n".join(filter(None, parts))


def function_page(name, function):
    parameters = inspect.signature(function).parameters.values()
    lines = "".join(f"    {each.replace(annotation=each.empty)},\n" for each in parameters)
    return (
        f"# `fn.{name}`\n\n```python\nfn.{name}(\n{lines})\n```\n\n"
        f"```text\n{inspect.getdoc(function)}\n```"
    )


def index_page(helps):
    def module(name):
        return f"fn.{name}".rpartition(".")[0]

    lines = [INTRODUCTION]
    for title, names in itertools.groupby(sorted(sorted(helps), key=module), module):
        lines += [f"\n## `{title}`\n", "| Operator | Does |", "| --- | --- |"]
        for name in names:
            link = f"[`{name.rpartition('.')[2]}`]({name}.md)"
            lines.append(f"| {link} | {first_sentence(helps[name])} |")
    return "\n".join(lines)


def files():
    """Each file's place in the site, with its text or bytes."""
    helps = {}
    for operator in _namespaces.public_operators():
        helps[operator.name] = operator.help
        yield f"{FOLDER}/{operator.name}.md", operator_page(operator)
    for name, function in python_functions().items():
        helps[name] = inspect.getdoc(function)
        yield f"{FOLDER}/{name}.md", function_page(name, function)
    for name in pictures.EXAMPLES:
        for moment, picture in zip(("before", "after"), pictures.before_and_after(name)):
            yield f"{FOLDER}/{name}-{moment}.png", picture
    yield INDEX, index_page(helps)
