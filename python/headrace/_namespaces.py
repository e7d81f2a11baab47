"""Fills ``fn`` with functions and ``ops`` with classes, one of each for every operator."""

from __future__ import annotations

import functools
import inspect
import itertools
import textwrap
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from . import _features, _names
from ._class_arguments import joined, present
from ._graph import add_node, find_argument, holds_nodes, scopes
from ._modules import LazyTree
from ._notices import located, warn
from ._schema import OPERATORS, Argument, ArgumentFlag, Operator, OperatorFlag

_DOCSTRING_WIDTH = 88
_NODE_ARGUMENTS = ("device", "name")
_FIRST_GROUP_SEED = -(2**32)  # HR_GROUP_SEED(0)
_groups_by_pipeline: weakref.WeakKeyDictionary[Any, Iterator[int]] = weakref.WeakKeyDictionary()
_groups_outside_pipelines = itertools.count(2**31)


def _add_one(operator: Operator, inputs: Sequence[Any], arguments: Mapping[str, Any]) -> Any:
    own = {key: value for key, value in arguments.items() if key not in _NODE_ARGUMENTS}
    keys = None
    if operator.name == _features.OPERATOR:
        with located():
            keys, own = _features.flatten(own)
    outputs = add_node(operator, inputs, arguments.get("device"), arguments.get("name"), own)
    if keys:
        return dict(zip(keys, outputs))
    return outputs[0] if len(outputs) == 1 else outputs


def _seed_for_a_group(own_seed: Any) -> Any:
    if own_seed is not None and own_seed >= 0:
        return own_seed
    if not scopes.stack:
        return _FIRST_GROUP_SEED - next(_groups_outside_pipelines)
    groups = _groups_by_pipeline.setdefault(scopes.stack[-1], itertools.count())
    return _FIRST_GROUP_SEED - next(groups)


def _call(operator: Operator, inputs: Sequence[Any], arguments: Mapping[str, Any]) -> Any:
    """Inputs that are lists of DataNodes give one call for each item, and a list of results.

    The calls draw the same random numbers, so that an image and its mask stay together.
    """
    lengths = {len(value) for value in inputs if holds_nodes(value)}
    if not lengths:
        return _add_one(operator, inputs, arguments)
    if len(lengths) > 1:
        raise ValueError(f"{operator.name}: lists of inputs must be equally long, not {lengths}")
    if OperatorFlag.RANDOM in operator.flags:
        arguments = {**arguments, "seed": _seed_for_a_group(arguments.get("seed"))}
    results = []
    for index in range(lengths.pop()):
        items = [value[index] if holds_nodes(value) else value for value in inputs]
        name = arguments.get("name") and f"{arguments['name']}[{index}]"
        results.append(_add_one(operator, items, {**arguments, "name": name}))
    return results[0] if len(results) == 1 else results


def input_parameters(operator: Operator) -> list[inspect.Parameter]:
    if operator.max_inputs > 1:
        return [inspect.Parameter("inputs", inspect.Parameter.VAR_POSITIONAL)]
    default = inspect.Parameter.empty if operator.min_inputs else None
    parameter = inspect.Parameter("input", inspect.Parameter.POSITIONAL_ONLY, default=default)
    return [parameter] * operator.max_inputs


def _python_arguments(operator: Operator) -> dict[str, Any]:
    """Those that the library does not know, with their defaults."""
    defaults: dict[str, Any] = dict.fromkeys(_NODE_ARGUMENTS)
    if operator.name == _features.OPERATOR:
        defaults[_features.ARGUMENT] = inspect.Parameter.empty
    return defaults


def _shown_arguments(operator: Operator) -> list[tuple[str, Argument]]:
    return sorted(item for item in operator.arguments.items() if item[0] not in _features.LISTS)


def keyword_parameters(operator: Operator) -> list[inspect.Parameter]:
    defaults = _python_arguments(operator)
    for name, argument in _shown_arguments(operator):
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


def _hints(operator: Operator) -> list[str]:
    """The arguments that have no effect. The library ignores ``preserve``, but we act on it."""
    flagged = (each.name for each in operator.arguments.values() if ArgumentFlag.HINT in each.flags)
    return sorted(set(flagged) - {"preserve"})


def _docstring(operator: Operator) -> str:
    arguments = [argument for _, argument in _shown_arguments(operator)]
    hints = _hints(operator)
    gpu = "'mixed'" if OperatorFlag.HOST_INPUT in operator.flags else "'gpu'"
    lines = [
        _wrap(operator.help),
        "\nParameters\n----------",
        f"device : 'cpu' or {gpu}\n    By default, the GPU if an input is there.",
        "name : str\n    Identifies the node in messages and in a pipeline's methods.",
        "preserve : bool\n    Runs the node even if no output needs it.",
        *(_describe_argument(each) for each in arguments if ArgumentFlag.HINT not in each.flags),
    ]
    if hints:
        lines.append("\n" + _wrap(f"Accepted for DALI's sake, with no effect: {', '.join(hints)}."))
    return "\n".join(lines)


def _make_function(operator: Operator, notice: str | None) -> Callable[..., Any]:
    def function(*inputs: Any, **arguments: Any) -> Any:
        if notice:
            warn(notice, DeprecationWarning)
        return _call(operator, inputs, arguments)

    parameters = input_parameters(operator) + keyword_parameters(operator)
    function.__dict__["__signature__"] = inspect.Signature(parameters)
    function.__doc__ = notice or _docstring(operator)
    return function


class OperatorClass:
    """The base of the ``ops`` classes. The constructor and each call both take arguments."""

    _operator: ClassVar[Operator]
    _notice: ClassVar[str | None]

    def __init__(self, **arguments: Any) -> None:
        if self._notice:
            warn(self._notice, DeprecationWarning)
        self._arguments = present(arguments)
        with located():
            for key in self._arguments.keys() - _python_arguments(self._operator):
                find_argument(self._operator, key)

    @property
    def device(self) -> str:
        return str(self._arguments.get("device", "cpu"))

    @property
    def preserve(self) -> bool:
        return bool(self._arguments.get("preserve"))

    def __call__(self, *inputs: Any, **arguments: Any) -> Any:
        given = joined(self._operator.name, self._arguments, arguments)
        return _call(self._operator, inputs, given)


def _make_class(operator: Operator, notice: str | None) -> type:
    def initialize(self: OperatorClass, **arguments: Any) -> None:
        OperatorClass.__init__(self, **arguments)

    receiver = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    parameters = [receiver, *keyword_parameters(operator)]
    initialize.__dict__["__signature__"] = inspect.Signature(parameters)
    members = {"__init__": initialize, "__doc__": notice or _docstring(operator)}
    initialize.__qualname__ = f"{_names.class_path(operator.name)}.__init__"  # for messages
    return type(
        operator.name, (OperatorClass,), members | {"_operator": operator, "_notice": notice}
    )


def _make_early_decoder(operator: Operator, notice: str, device: str) -> type:
    def initialize(self: OperatorClass, **arguments: Any) -> None:
        for hint in _names.EARLY_DECODER_HINTS:
            arguments.pop(hint, None)
        OperatorClass.__init__(self, **{"device": device, **arguments})

    return type(operator.name, (_make_class(operator, notice),), {"__init__": initialize})


def public_operators() -> Iterator[Operator]:
    hidden = OperatorFlag.INTERNAL | OperatorFlag.FED
    return (operator for operator in OPERATORS.values() if not operator.flags & hidden)


def _deprecation(root: str, old_path: str, path: str) -> str:
    return f"{root}.{old_path} is deprecated; use {root}.{path}"


def _fill(
    root: str, make: Callable[[Operator, str | None], Any], spell: Callable[[str], str]
) -> LazyTree:
    tree = LazyTree(root)
    for name in _names.MISSING_OPERATORS:
        tree.add_missing(spell(name))
    for old_name, name in _names.OLD_NAMES.items():
        if name in OPERATORS:
            notice = _deprecation(root, spell(old_name), spell(name))
            tree.add(spell(old_name), functools.partial(make, OPERATORS[name], notice))
        else:
            tree.add_missing(spell(old_name))
    for new_name, name in _names.NEW_NAMES.items():
        if name in OPERATORS:
            tree.add(spell(new_name), functools.partial(make, OPERATORS[name], None))
    for operator in public_operators():
        tree.add(spell(operator.name), functools.partial(make, operator, None))
    return tree


def add_functions(module: str) -> None:
    """Gives the module a function for each operator. A second call adds those that are new."""
    _fill(module, _make_function, str)


def add_classes(module: str) -> None:
    """Gives the module a class for each operator. A second call adds those that are new."""
    tree = _fill(module, _make_class, _names.class_path)
    for prefix, device in _names.EARLY_DECODER_DEVICES.items():
        for suffix, name in _names.EARLY_DECODER_OPERATORS.items():
            notice = _deprecation(module, prefix + suffix, _names.class_path(name))
            if name in OPERATORS:
                make = functools.partial(_make_early_decoder, OPERATORS[name], notice, device)
                tree.add(prefix + suffix, make)
