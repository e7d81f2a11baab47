"""The operators that call a Python function."""

from __future__ import annotations

import importlib.util
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from . import _frameworks, types
from ._class_arguments import joined, present
from ._frameworks import Framework, NumPyOrCuPy
from ._function_runner import Function
from ._graph import add_node, scopes
from ._schema import OPERATORS

_HINTS = {"bytes_per_sample_hint": [0], "preserve": False, "seed": -1}
_PARAMETERS = """
    The function is called on one thread, in the order of the samples and ahead of the consumer,
    even if nothing uses its outputs. It should not change its inputs. What it raises comes out of
    the ``run`` for that batch, and the pipeline goes on with the next.

    Parameters
    ----------
    function : callable
        Takes an array for each input, and returns one for each output: several in a tuple.
    num_outputs : int
        From 0 to 32. Several outputs come as a list of nodes.
    batch_processing : bool
        The function is called once for each batch, with lists of arrays in place of arrays.
    output_layouts : str or list of str
        The layout of all outputs, or of each of the first few.
    device : 'cpu' or 'gpu'
        By default, the GPU if an input is there.
    name : str
        Identifies the node in messages.

    Accepted for DALI's sake, with no effect: {hints}.
"""


def describe_parameters(operator: Callable[..., Any], *more_hints: str) -> None:
    """Completes the docstring, and spells the hints out in the signature."""
    signature = inspect.signature(operator)
    shown = [each for each in signature.parameters.values() if each.name != "hints"]
    for name, default in _HINTS.items():
        shown.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default))
    vars(operator)["__signature__"] = signature.replace(parameters=shown)
    hints = ", ".join([*_HINTS, *more_hints])
    parts = operator.__doc__ or "", _PARAMETERS.format(hints=hints)
    operator.__doc__ = "\n\n".join(map(inspect.cleandoc, parts))


def _layouts(given: str | Sequence[str] | None, count: int) -> list[str]:
    if isinstance(given, str):
        return [given] * count
    layouts = [layout or "" for layout in given or ()]
    if len(layouts) > max(count, 0):
        raise ValueError(f"output_layouts has {len(layouts)} items for {count} output(s)")
    return layouts + [""] * (count - len(layouts))


def add_function(
    inputs: Sequence[Any],
    function: Callable[..., Any],
    framework: Framework,
    *,
    num_outputs: int,
    batch_processing: bool,
    output_layouts: str | Sequence[str] | None = None,
    device: str | None,
    name: str | None,
    hints: Mapping[str, Any],
) -> Any:
    """Adds the node. Gives None, its one output, or a list of them."""
    if not callable(function):
        raise TypeError(f"function must be callable, not {type(function).__name__}")
    if num_outputs == 0 and not scopes.stack:
        raise RuntimeError("a function with no outputs needs a current pipeline to belong to")
    runner = Function(function, framework, batch_processing, _layouts(output_layouts, num_outputs))
    arguments = {**hints, "function_id": runner.number, "num_outputs": num_outputs}
    operator = OPERATORS["python_function"]
    outputs = add_node(operator, inputs, device, name, {**arguments, "preserve": True})
    node = outputs[0]._node if outputs else scopes.stack[-1]._preserved[-1]
    node.function = runner
    if node.on_gpu and isinstance(framework, NumPyOrCuPy) and not importlib.util.find_spec("cupy"):
        raise ImportError("python_function needs CuPy on the GPU: install it, or use device='cpu'")
    return outputs[0] if len(outputs) == 1 else outputs or None


def python_function(
    *inputs: Any,
    function: Callable[..., Any],
    num_outputs: int = 1,
    batch_processing: bool = False,
    output_layouts: str | Sequence[str] | None = None,
    device: str | None = None,
    name: str | None = None,
    **hints: Any,
) -> Any:
    """Calls a Python function on NumPy arrays, or on CuPy arrays if it runs on the GPU."""
    return add_function(
        inputs,
        function,
        NumPyOrCuPy(),
        num_outputs=num_outputs,
        batch_processing=batch_processing,
        output_layouts=output_layouts,
        device=device,
        name=name,
        hints=hints,
    )


def dl_tensor_python_function(
    *inputs: Any,
    function: Callable[..., Any],
    num_outputs: int = 1,
    batch_processing: bool = True,
    output_layouts: str | Sequence[str] | None = None,
    synchronize_stream: bool = True,
    device: str | None = None,
    name: str | None = None,
    **hints: Any,
) -> Any:
    """Calls a Python function on DLPack capsules. It may return capsules, or any arrays.

    On the GPU, the inputs are complete. The function finishes its work before it returns, or
    queues it on ``ops.PythonFunction.current_stream()``.
    """
    return add_function(
        inputs,
        function,
        Framework(),
        num_outputs=num_outputs,
        batch_processing=batch_processing,
        output_layouts=output_layouts,
        device=device,
        name=name,
        hints=hints,
    )


describe_parameters(python_function)
describe_parameters(dl_tensor_python_function, "synchronize_stream")


class FunctionClass:
    """The base of these operators as classes. The constructor and each call take arguments."""

    _add: ClassVar[Any]
    _positional: ClassVar[Sequence[str]] = ("function", "num_outputs", "device", "batch_processing")

    def __init__(self, *values: Any, **arguments: Any) -> None:
        if len(values) > len(self._positional):
            raise TypeError(f"{type(self).__name__} takes only {self._positional} by position")
        given = dict(**dict(zip(self._positional, values)), **arguments)
        self._arguments = present(given)

    @property
    def device(self) -> str:
        return str(self._arguments.get("device", "cpu"))

    def __call__(self, *inputs: Any, **arguments: Any) -> Any:
        return self._add(*inputs, **joined(type(self).__name__, self._arguments, arguments))


class PythonFunction(FunctionClass):
    """``fn.python_function`` as a class."""

    _add = staticmethod(python_function)

    @staticmethod
    def current_stream() -> types.CUDAStream:
        """Inside a function on the GPU: the stream that its outputs are read after."""
        return types.CUDAStream(_frameworks.current.stream)


class DLTensorPythonFunction(FunctionClass):
    """``fn.dl_tensor_python_function`` as a class."""

    _add = staticmethod(dl_tensor_python_function)
    _positional = ("function", "num_outputs", "device", "synchronize_stream", "batch_processing")
