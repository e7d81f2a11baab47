"""Writes the type stubs of ``fn`` from the operators' descriptors. Run it as `make stubs`.

They are kept in the repository, so that no build has to run the library that it has just made.
"""

import shutil
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

from headrace import _features, _names, _namespaces, fn
from headrace._schema import _KINDS, ArgumentFlag, ArgumentType

FOLDER = Path(__file__).parents[2] / "python" / "headrace" / "fn"
WIDTH = 100
INDENT = "    "
HEADER = """\
# Written by `make stubs` from the operators' descriptors. Do not edit.
import typing as _t

import headrace.fn as _fn
from headrace import _argument_types as _a
"""
ANNOTATIONS = {
    _KINDS[ArgumentType.BOOL]: "_a.Bool",
    _KINDS[ArgumentType.INT]: "_a.Int",
    _KINDS[ArgumentType.FLOAT]: "_a.Float",
    _KINDS[ArgumentType.STRING]: "_a.Text",
    _KINDS[ArgumentType.INTS]: "_a.Ints",
    _KINDS[ArgumentType.FLOATS]: "_a.Floats",
    _KINDS[ArgumentType.STRINGS]: "_a.Texts",
    _KINDS[ArgumentType.DTYPE]: "_a.DataType",
    _KINDS[ArgumentType.INTERP]: "_a.InterpType",
    _KINDS[ArgumentType.COLOR]: "_a.ImageType",
}


def annotation(argument):
    if ArgumentFlag.HINT in argument.flags:
        return "_t.Any"
    options = [ANNOTATIONS[argument.kind]]
    if argument.choices:
        options.insert(0, f"_t.Literal{argument.choices}")
    if argument.choices[:1] == ["none"]:
        options.append("bool")
    if ArgumentFlag.PER_SAMPLE in argument.flags:
        options.append("_a.Node")
    return " | ".join(options)


def parameters(operator):
    if operator.max_inputs > 1:
        yield "*inputs: _t.Any"
    elif operator.max_inputs:
        yield f"input: _t.Any{'' if operator.min_inputs else ' = ...'}, /, *"
    else:
        yield "*"
    yield "device: _a.Text = ..., name: _a.Text = ..."
    if operator.name == _features.OPERATOR:
        yield f"{_features.ARGUMENT}: _t.Mapping[str, _t.Any]"
    for name, argument in _namespaces._shown_arguments(operator):
        # An argument that has a second spelling may be given by either.
        is_required = ArgumentFlag.REQUIRED in argument.flags and not argument.alias
        for spelling in filter(None, (name, argument.alias)):
            yield f"{spelling}: {annotation(argument)}{'' if is_required else ' = ...'}"


def definition(name, operator):
    """Arguments and lists of inputs change the number of results, so those are not typed."""
    text = operator.help.replace("\\", "\\\\").replace('"', '\\"')
    paragraphs = (textwrap.fill(line, WIDTH - len(INDENT)) for line in f'"""{text}"""'.split("\n"))
    signature = "".join(f"{INDENT}{parameter},\n" for parameter in parameters(operator))
    docstring = textwrap.indent("\n".join(paragraphs), INDENT)
    return f"\ndef {name}(\n{signature}) -> _t.Any:\n{docstring}"


def python_functions():
    """The members of ``fn`` that have no descriptor, by their paths."""
    return {
        f"{name}.{member}".removeprefix(f"{fn.__name__}."): function
        for name, module in sorted(sys.modules.items())
        if f"{name}.".startswith(f"{fn.__name__}.")
        for member, function in vars(module).items()
        if callable(function) and not member.startswith("_") and function.__module__ != name
    }


def members():
    """Each member's path, with its declaration."""
    operators = {operator.name: operator for operator in _namespaces.public_operators()}
    for path, function in python_functions().items():
        yield path, f"from {function.__module__} import {function.__name__} as {function.__name__}"
    for path, operator in sorted(operators.items()):
        yield path, definition(path.rpartition(".")[2], operator)
    for path, target in sorted({**_names.OLD_NAMES, **_names.NEW_NAMES}.items()):
        if target in operators and path not in operators:
            yield path, f"\n{path.rpartition('.')[2]} = _fn.{target}"


def stubs():
    """The text of each file, by its path from the folder."""
    declarations, children = defaultdict(list), defaultdict(set)
    for path, declaration in members():
        module = tuple(path.split(".")[:-1])
        declarations[module].append(declaration)
        for depth, child in enumerate(module):
            children[module[:depth]].add(child)
    files = {}
    for module in {*declarations, *children}:
        below = sorted(children.get(module, ()))
        imports = [f"from . import {child} as {child}" for child in below]
        path = Path(*module, "__init__") if below else Path(*module)
        files[path.with_suffix(".pyi")] = "\n".join([HEADER, *imports, *declarations[module], ""])
    return files


def write(folder):
    shutil.rmtree(folder, ignore_errors=True)
    for path, text in stubs().items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write(FOLDER)
