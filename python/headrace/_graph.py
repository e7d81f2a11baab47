"""Records operator calls as nodes, and lists those that a pipeline's outputs need."""

from __future__ import annotations

import itertools
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native, tensors, types
from ._names import suggestion
from ._notices import UnknownName, located, user_line, warn
from ._schema import CPU, GPU, OPERATORS, Argument, ArgumentFlag, Operator, OperatorFlag
from .data_node import DataNode

if TYPE_CHECKING:
    from ._conditionals.branches import Branch
    from ._feeding import Feed
    from ._function_runner import Function
    from .pipeline import Pipeline

_serials = itertools.count()


class _Scopes(threading.local):
    """The pipelines whose graphs a thread is defining, the current one last."""

    def __init__(self) -> None:
        self.stack: list[Pipeline] = []
        self.branch: Branch | None = None  # of a conditional


scopes = _Scopes()


def decoder_device() -> str:
    """Decodes on the current pipeline's GPU, if it names one."""
    return "mixed" if scopes.stack and scopes.stack[-1].device_id is not None else "cpu"


@dataclass(eq=False)
class Node:
    operator: Operator
    name: str | None
    on_gpu: bool
    inputs: list[DataNode]
    constants: list[tuple[str, type | None, Any]] = field(default_factory=list)
    per_sample: dict[str, DataNode] = field(default_factory=dict)
    serial: int = field(default_factory=_serials.__next__)
    feed: Feed | None = None
    function: Function | None = None  # which the library knows only by its number
    location: str | None = field(default_factory=user_line)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self.function is not None:
            self.set_function(self.function)  # which as a copy has a new number

    def set_function(self, function: Function) -> None:
        self.function = function
        others = [each for each in self.constants if each[0] != "function_id"]
        self.constants = [*others, ("function_id", int, [function.number])]

    def move_to_end(self) -> None:
        """A node comes after all that it reads, which may have been made later."""
        self.serial = next(_serials)

    def operands(self) -> list[DataNode]:
        return [*self.inputs, *self.per_sample.values()]

    def parents(self) -> list[Node]:
        return [data._node for data in self.operands()]

    def output(self, number: int) -> DataNode:
        return DataNode(self, number, "gpu" if self.on_gpu else "cpu")

    def count_outputs(self) -> int:
        """The library counts them, and refuses a wrong call."""
        return _native.check_call(self.describe(dict.fromkeys(self.parents(), 0)))

    def describe(self, places: Mapping[Node, int]) -> _native._Call:
        """The call as the extension takes it. ``places`` numbers the nodes."""
        inputs = [edge(data, places) for data in self.inputs]
        per_sample = [(name, None, edge(data, places)) for name, data in self.per_sample.items()]
        device = GPU if self.on_gpu else CPU
        arguments = [*self.constants, *per_sample]
        location = os.fsencode(self.location or "")
        return self.operator.name, self.name, device, inputs, arguments, location


def edge(data: DataNode, places: Mapping[Node, int]) -> tuple[int, int]:
    return places[data._node], data._output


def needed_nodes(outputs: Iterable[DataNode], preserved: Iterable[Node] = ()) -> list[Node]:
    """In the order of their creation, from which random operators take their identity."""
    needed: set[Node] = set()
    waiting = [*(output._node for output in outputs), *preserved]
    while waiting:
        node = waiting.pop()
        if node not in needed:
            needed.add(node)
            waiting.extend(node.parents())
    return sorted(needed, key=lambda node: node.serial)


def holds_nodes(value: Any) -> bool:
    return isinstance(value, (list, tuple)) and any(isinstance(item, DataNode) for item in value)


def _runs_on_gpu(operator: Operator, device: str | None, inputs: Sequence[DataNode]) -> bool:
    if device is None:
        return any(data.device == "gpu" for data in inputs)
    if device == "support":  # early DALI's name for the host, where arguments are computed
        return False
    devices = ["cpu", "gpu"] + (["mixed"] if OperatorFlag.HOST_INPUT in operator.flags else [])
    if device not in devices:
        raise ValueError(f"{operator.name}: device must be one of {devices}, not {device!r}")
    return device != "cpu"


def find_argument(operator: Operator, name: str) -> Argument:
    argument = operator.argument(name)
    if argument is None:
        advice = suggestion(name, ["device", "name", *operator.arguments])
        raise UnknownName(f"{operator.name} has no argument {name!r}{advice}")
    return argument


def _warn_if_deprecated(operator: Operator, argument: Argument, name: str) -> None:
    if name == argument.alias:
        warn(f"{operator.name}: {name} is deprecated; use {argument.name}", DeprecationWarning)
    elif ArgumentFlag.DEPRECATED in argument.flags:
        warn(f"{operator.name}: {name} is deprecated", DeprecationWarning)


def _has_axes(value: Any) -> bool:
    is_array = isinstance(value, (list, tuple)) or hasattr(value, "__array__")
    return is_array and not holds_nodes(value) and np.ndim(value) > 0


def _add_argument(node: Node, name: str, value: Any) -> None:
    argument = find_argument(node.operator, name)
    _warn_if_deprecated(node.operator, argument, name)
    subject = f"{node.operator.name}: {name}"
    if ArgumentFlag.SHAPED in argument.flags and _has_axes(value):
        value = constant(value, types.FLOAT)
        node.move_to_end()
    if isinstance(value, DataNode):
        if ArgumentFlag.PER_SAMPLE not in argument.flags:
            raise TypeError(f"{subject} is the same for all samples, so it cannot be a DataNode")
        node.per_sample[name] = value
    elif holds_nodes(value):
        raise TypeError(f"{subject} cannot be a list of DataNodes; give one that holds all values")
    else:
        node.constants.append((name, argument.kind.stored_as, argument.convert(value, subject)))


def _as_input(operator: Operator, index: int, value: Any) -> DataNode:
    try:
        return as_data_node(value)
    except TypeError as error:
        raise TypeError(f"{operator.name}: input {index}: {error}") from None


def _check_input_count(operator: Operator, count: int) -> None:
    low, high = operator.min_inputs, operator.max_inputs
    if not low <= count <= high:
        expected = f"{low}" if low == high else f"{low} to {high}"
        raise ValueError(
            f"{operator.name} takes {expected} input(s), not {count}; "
            "inputs are given by position, and arguments by name"
        )


@located()
def add_node(
    operator: Operator,
    inputs: Sequence[Any],
    device: str | None,
    name: str | None,
    arguments: Mapping[str, Any],
) -> list[DataNode]:
    """Checks one call and gives its outputs. An argument that is None counts as absent."""
    _check_input_count(operator, len(inputs))
    if name is not None and not isinstance(name, str):
        raise TypeError(f"{operator.name}: name must be str, not {name!r}")
    nodes = [_as_input(operator, index, value) for index, value in enumerate(inputs)]
    node = Node(operator, name, _runs_on_gpu(operator, device, nodes), nodes)
    for key, value in arguments.items():
        if value is not None:
            _add_argument(node, key, value)
    if scopes.branch:
        scopes.branch.admit(node)
    outputs = list(map(node.output, range(node.count_outputs())))
    if scopes.stack:
        scopes.stack[-1]._note_call(node, outputs, bool(arguments.get("preserve")))
    return outputs


def call_operator(
    operator: str,
    /,
    *inputs: Any,
    device: str | None = None,
    name: str | None = None,
    **arguments: Any,
) -> DataNode:
    """Calls an operator that has one output, even an internal one, by its name.

    Inputs that are numbers or arrays become constants. The node runs on the GPU if an input is
    there, unless ``device`` says otherwise.
    """
    (output,) = add_node(OPERATORS[operator], inputs, device, name, arguments)
    return output


def constant(
    value: Any, dtype: types.DALIDataType | None = None, *, shape: Any = None, **arguments: Any
) -> DataNode:
    """A node that gives every sample the same number or array."""
    if isinstance(value, types.ScalarConstant):
        value, dtype = value.value, value.dtype if dtype is None else dtype
    array = np.asarray(value)
    if array.dtype.kind not in "buif":
        raise TypeError(f"expected a DataNode, a number or an array of numbers, not {value!r}")
    arguments["fdata" if array.dtype.kind == "f" else "idata"] = array
    return call_operator(
        "constant",
        dtype=types._narrowed_type(array) if dtype is None else dtype,
        shape=array.shape if shape is None else shape,
        **arguments,
    )


def as_data_node(value: Any) -> DataNode:
    if holds_nodes(value):
        raise TypeError("expected one DataNode, not a list of them; unpack the list with *")
    if isinstance(value, (tensors.TensorListCPU, tensors.TensorListGPU)) and scopes.stack:
        return scopes.stack[-1]._node_for(value)
    return value if isinstance(value, DataNode) else constant(value)
