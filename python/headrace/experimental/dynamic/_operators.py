"""Makes a function for each operator, and a class for each reader, from their descriptors."""

from __future__ import annotations

import functools
import inspect
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ... import _graph, _names, _namespaces
from ..._modules import LazyTree
from ..._schema import OPERATORS, Argument, ArgumentFlag, Operator, OperatorFlag
from . import _context, _readers, random
from ._calls import as_operand, evaluate
from ._data import Batch, Tensor, is_tensor_list
from ._types import DType

_POSITION_SHIFT = 30  # two draws of 32 bits then fill the 62 that a position has
# As constants these hold a number for each sample, and not the same numbers for all.
_SPREAD_OVER_THE_BATCH = {("permute_batch", "indices")}
_CALL_HELP = """
batch_size : int
    Gives a batch even if no input or argument is one.
rng : random.RNG
    For a random operator; by default, the thread's own."""


def _is_data(value: Any) -> bool:
    on_gpu = hasattr(value, "__cuda_array_interface__")
    return on_gpu or isinstance(value, (Tensor, Batch)) or is_tensor_list(value)


def _constant(operator: Operator, argument: Argument, value: Any) -> tuple[Any, ...]:
    subject = f"{operator.name}: {argument.name}"
    if _is_data(value):
        value = as_operand(value).cpu()
        if isinstance(value, Batch):
            raise TypeError(f"{subject} is the same for all samples, so it cannot be a batch")
    return tuple(argument.convert(value.type_id if isinstance(value, DType) else value, subject))


def _as_array(argument: Argument, value: Any, numbers: Sequence[Any]) -> Any:
    if ArgumentFlag.SHAPED in argument.flags and np.ndim(value) > 0:
        return np.array(numbers, np.float32).reshape(np.shape(value))
    is_scalar = len(numbers) == 1 and not (argument.kind.is_list and np.ndim(value) > 0)
    return np.array(numbers[0] if is_scalar else numbers, argument.kind.stored_as)


def _split(operator: Operator, arguments: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The constants, and what is fed: all that can be, so that new values need no new pipeline."""
    constants, fed = {}, {}
    for name, value in sorted(arguments.items()):
        argument = _graph.find_argument(operator, name)
        can_be_fed = ArgumentFlag.PER_SAMPLE in argument.flags
        if can_be_fed and _is_data(value):
            fed[name] = value
            continue
        numbers = _constant(operator, argument, value)
        if numbers and can_be_fed and (operator.name, name) not in _SPREAD_OVER_THE_BATCH:
            fed[name] = _as_array(argument, value, numbers)
        else:
            constants[name] = numbers
    return constants, fed


def _call(operator: Operator, inputs: Sequence[Any], keywords: dict[str, Any]) -> Any:
    inputs = [value for value in inputs if value is not None]
    arguments = {name: value for name, value in keywords.items() if value is not None}
    batch_size = arguments.pop("batch_size", None)
    device = _context.device(arguments.pop("device")) if "device" in arguments else None
    position = None
    if OperatorFlag.RANDOM in operator.flags:
        rng = arguments.pop("rng", None) or random.get_default_rng()
        position = (rng() << _POSITION_SHIFT) ^ rng()
    constants, fed = _split(operator, arguments)
    device_type = device.device_type if device else None

    def define(*nodes: Any) -> Any:
        given = {**constants, **dict(zip(fed, nodes[len(inputs) :]))}
        return _graph.add_node(operator, nodes[: len(inputs)], device_type, None, given)

    identity = (operator.name, device_type, len(inputs), *fed, *constants.items())
    values = [*inputs, *fed.values()] or [0]  # something must be fed, to count the samples
    return evaluate(identity, define, values, batch_size, device, position)


def _make_function(operator: Operator) -> Callable[..., Any]:
    def function(*inputs: Any, **arguments: Any) -> Any:
        return _call(operator, inputs, arguments)

    added = ["batch_size", "rng"] if OperatorFlag.RANDOM in operator.flags else ["batch_size"]
    parameters = [
        *_namespaces.input_parameters(operator),
        *(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in added),
        *(each for each in _namespaces.keyword_parameters(operator) if each.name != "name"),
    ]
    function.__dict__["__signature__"] = inspect.Signature(parameters)
    function.__doc__ = (
        f"{operator.help}\n\nThe arguments are those of ``fn.{operator.name}``, with tensors and "
        f"batches for DataNodes, and:\n{_CALL_HELP}"
    )
    return function


def _make_reader(operator: Operator) -> type:
    def constants_of(arguments: dict[str, Any]) -> dict[str, Any]:
        return {
            name: _constant(operator, _graph.find_argument(operator, name), value)
            for name, value in arguments.items()
            if value is not None
        }

    members = {"_operator": operator, "_constants_of": staticmethod(constants_of)}
    text = f"{operator.help}\n\nThe keywords are those of ``fn.{operator.name}``."
    return type(operator.name, (_readers.Reader,), {**members, "__doc__": text})


def _is_reader(name: str) -> bool:
    return "readers" in name.split(".")


def add_to(module: str) -> None:
    """Gives the module all operators. A second call adds those that plugins have brought."""
    tree = LazyTree(module)
    for name in _names.MISSING_OPERATORS:
        tree.add_missing(_names.class_path(name) if _is_reader(name) else name)
    operators = {each.name: each for each in _namespaces.public_operators()}
    renamed = {new: operators[old] for new, old in _names.NEW_NAMES.items() if old in operators}
    for name, operator in {**renamed, **operators}.items():
        if _is_reader(name):
            tree.add(_names.class_path(name), functools.partial(_make_reader, operator))
        else:
            tree.add(name, functools.partial(_make_function, operator))


def _read(path: Any) -> bytes:
    if isinstance(path, Tensor):
        path = np.asarray(path.cpu()).tobytes()
    return Path(os.fsdecode(path)).read_bytes()


def imread(filepaths: Any, /, *, device: Any = "cpu", **arguments: Any) -> Any:
    """Reads and decodes images: a tensor for one path, and a batch for a list or a batch of them.

    A path in a tensor is its bytes. The keywords are those of ``decoders.image``.
    """
    is_batch = isinstance(filepaths, (list, tuple, Batch))
    files = Batch(map(_read, filepaths), np.uint8) if is_batch else _read(filepaths)
    return _call(OPERATORS["decoders.image"], [files], {"device": device, **arguments})
