"""Fills ``fn`` with functions and ``ops`` with classes, one of each for every operator."""

from __future__ import annotations

import inspect
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any, ClassVar

from ._graph import add_node, holds_nodes
from ._notices import warn
from ._schema import OPERATORS, Argument, ArgumentFlag, Operator, OperatorFlag

# DALI's names from before it had nested modules.
_FLAT_NAMES = {
    "decoders.image": "image_decoder",
    "decoders.image_crop": "image_decoder_crop",
    "decoders.image_random_crop": "image_decoder_random_crop",
    "random.coin_flip": "coin_flip",
    "random.uniform": "uniform",
    "readers.file": "file_reader",
}
_DOCSTRING_WIDTH = 88


def _add_one(operator: Operator, inputs: Sequence[Any], arguments: Mapping[str, Any]) -> Any:
    own = {key: value for key, value in arguments.items() if key not in ("device", "name")}
    outputs = add_node(operator, inputs, arguments.get("device"), arguments.get("name"), own)
    return outputs[0] if len(outputs) == 1 else outputs


def _call(operator: Operator, inputs: Sequence[Any], arguments: Mapping[str, Any]) -> Any:
    """Inputs that are lists of DataNodes give one call for each item, and a list of results."""
    lengths = {len(value) for value in inputs if holds_nodes(value)}
    if not lengths:
        return _add_one(operator, inputs, arguments)
    if len(lengths) > 1:
        raise ValueError(f"{operator.name}: lists of inputs must be equally long, not {lengths}")
    results = []
    for index in range(lengths.pop()):
        items = [value[index] if holds_nodes(value) else value for value in inputs]
        name = arguments.get("name") and f"{arguments['name']}[{index}]"
        results.append(_add_one(operator, items, {**arguments, "name": name}))
    return results[0] if len(results) == 1 else results


def _input_parameters(operator: Operator) -> list[inspect.Parameter]:
    if operator.max_inputs > 1:
        return [inspect.Parameter("inputs", inspect.Parameter.VAR_POSITIONAL)]
    default = inspect.Parameter.empty if operator.min_inputs else None
    parameter = inspect.Parameter("input", inspect.Parameter.POSITIONAL_ONLY, default=default)
    return [parameter] * operator.max_inputs


def _keyword_parameters(operator: Operator) -> list[inspect.Parameter]:
    defaults: dict[str, Any] = {"device": None, "name": None}
    for name, argument in sorted(operator.arguments.items()):
        required = ArgumentFlag.REQUIRED in argument.flags
        defaults[name] = inspect.Parameter.empty if required else argument.default
    return [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in defaults.items()
    ]


def _wrap(text: str, indent: str = "") -> str:
    paragraphs = [
        textwrap.fill(line, _DOCSTRING_WIDTH, initial_indent=indent, subsequent_indent=indent)
        for line in text.splitlines()
    ]
    return "\n".join(paragraphs)


def _describe_argument(argument: Argument) -> str:
    kind = " or ".join(map(repr, argument.choices)) or argument.kind.description
    if ArgumentFlag.PER_SAMPLE in argument.flags:
        kind += ", or a DataNode with each sample's own"
    if ArgumentFlag.DEPRECATED in argument.flags:
        kind += ", deprecated"
    return f"{argument.name} : {kind}\n{_wrap(argument.help, '    ')}"


def _docstring(operator: Operator) -> str:
    arguments = [argument for _, argument in sorted(operator.arguments.items())]
    hints = [argument.name for argument in arguments if ArgumentFlag.HINT in argument.flags]
    gpu = "'mixed'" if OperatorFlag.HOST_INPUT in operator.flags else "'gpu'"
    lines = [
        _wrap(operator.help),
        "\nParameters\n----------",
        f"device : 'cpu' or {gpu}\n    By default, the GPU if an input is there.",
        "name : str\n    Identifies the node in messages and in a pipeline's methods.",
        *(_describe_argument(argument) for argument in arguments if argument.name not in hints),
    ]
    if hints:
        lines.append("\n" + _wrap(f"Accepted for DALI's sake, with no effect: {', '.join(hints)}."))
    return "\n".join(lines)


def _make_function(operator: Operator, notice: str | None) -> Callable[..., Any]:
    def function(*inputs: Any, **arguments: Any) -> Any:
        if notice:
            warn(notice, DeprecationWarning)
        return _call(operator, inputs, arguments)

    parameters = _input_parameters(operator) + _keyword_parameters(operator)
    function.__dict__["__signature__"] = inspect.Signature(parameters)
    return function


class OperatorClass:
    """The base of the ``ops`` classes. The constructor and each call both take arguments."""

    _operator: ClassVar[Operator]
    _notice: ClassVar[str | None]

    def __init__(self, **arguments: Any) -> None:
        if self._notice:
            warn(self._notice, DeprecationWarning)
        self._arguments = {key: value for key, value in arguments.items() if value is not None}

    @property
    def device(self) -> str:
        return str(self._arguments.get("device", "cpu"))

    def __call__(self, *inputs: Any, **arguments: Any) -> Any:
        given = {key: value for key, value in arguments.items() if value is not None}
        if repeated := sorted(given.keys() & self._arguments.keys() - {"name"}):
            raise ValueError(f"{self._operator.name}: the constructor already set {repeated}")
        return _call(self._operator, inputs, {**self._arguments, **given})


def _make_class(operator: Operator, notice: str | None) -> type:
    def initialize(self: OperatorClass, **arguments: Any) -> None:
        OperatorClass.__init__(self, **arguments)

    receiver = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    parameters = [receiver, *_keyword_parameters(operator)]
    initialize.__dict__["__signature__"] = inspect.Signature(parameters)
    members = {"__init__": initialize, "_operator": operator, "_notice": notice}
    return type(operator.name, (OperatorClass,), members)


def _class_path(path: str) -> str:
    module, dot, name = path.rpartition(".")
    return module + dot + name.title().replace("_", "")


def _submodule(parent: ModuleType, name: str) -> ModuleType:
    full_name = f"{parent.__name__}.{name}"
    if not hasattr(parent, name):
        sys.modules[full_name] = ModuleType(full_name)
        setattr(parent, name, sys.modules[full_name])
    return sys.modules[full_name]


def _publish(root: str, path: str, value: Any, docstring: str) -> None:
    module = sys.modules[root]
    *parents, name = path.split(".")
    for parent in parents:
        module = _submodule(module, parent)
    value.__name__ = value.__qualname__ = name
    value.__module__ = module.__name__
    value.__doc__ = docstring
    setattr(module, name, value)


def _public_operators() -> Iterator[Operator]:
    hidden = OperatorFlag.INTERNAL | OperatorFlag.FED
    return (operator for operator in OPERATORS.values() if not operator.flags & hidden)


def _fill(
    root: str, make: Callable[[Operator, str | None], Any], spell: Callable[[str], str]
) -> None:
    for operator in _public_operators():
        path = spell(operator.name)
        _publish(root, path, make(operator, None), _docstring(operator))
        if operator.name in _FLAT_NAMES:
            old_path = spell(_FLAT_NAMES[operator.name])
            notice = f"{root}.{old_path} is deprecated; use {root}.{path}"
            _publish(root, old_path, make(operator, notice), notice)


def add_functions(module: str) -> None:
    _fill(module, _make_function, str)


def add_classes(module: str) -> None:
    _fill(module, _make_class, _class_path)
