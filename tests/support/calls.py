"""A call of an operator, described once so that either package can run it on either device."""

import enum
import functools
import inspect
from dataclasses import dataclass

import numpy as np

import headrace

from . import PerSample, to_arrays
from .agreement import CLOSE, SAME_INTEGERS
from .pixels import type_of


class Input(list):
    """A batch of arrays. With `on_host` it stays there when the operator runs on the GPU."""

    def __init__(self, samples, layout="", *, on_host=False):
        super().__init__(samples)
        self.layout = layout
        self.on_host = on_host

    def __repr__(self):
        return f"Input({self[0].dtype}, {self.layout!r}, {[sample.shape for sample in self]})"


class PerFrame(PerSample):
    """An argument that has, for each sample, a value for each frame."""


@dataclass
class Output:
    samples: list
    layout: str


def _constant_in(package, value):
    """Our enumerations and NumPy's types, as the package's own constants."""
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        value = type_of(value)
    if isinstance(value, enum.Enum):
        return getattr(package.types, type(value).__name__)(value.value)
    return value


def _source(package, samples, layout=None):
    return package.fn.external_source(lambda: list(samples), layout=layout or None)


def _argument_in(package, value):
    if isinstance(value, PerFrame):
        return _source(package, value.arrays(), "F" + "*" * (value.arrays()[0].ndim - 1))
    if isinstance(value, PerSample):
        return _source(package, value.arrays())
    if isinstance(value, Input):
        return _source(package, value, value.layout)
    return _constant_in(package, value)


class Call:
    """An operator with its inputs and arguments.

    operator: a name in `fn`, or a function(package, *inputs, **arguments) that gives one DataNode
        or several. Its inputs are on the device, and a parameter named `device` is told which.
    inputs: each an Input, or a list of arrays.
    arguments: constants, PerSample, PerFrame or Input. NumPy's types and our enumerations are
        translated for each package.
    batch_size: for an operator without inputs.
    tolerance, gpu_tolerance: how far we may be from DALI, and our GPU from our CPU.
    expected: what a NumPy model gives, as a list of arrays, or a tuple of lists.
    statistics: for random cases, a function of one sample's outputs that gives numbers to compare
        in distribution. By default: the extents, mean, deviation, extremes and first values.
    """

    def __init__(
        self,
        operator,
        *inputs,
        batch_size=None,
        tolerance=CLOSE,
        gpu_tolerance=SAME_INTEGERS,
        expected=None,
        statistics=None,
        **arguments,
    ):
        self.operator = operator
        self.inputs = [each if isinstance(each, Input) else Input(each) for each in inputs]
        self.arguments = {name: value for name, value in arguments.items() if value is not None}
        batches = [each for each in (*inputs, *arguments.values()) if isinstance(each, PerSample)]
        self.batch_size = batch_size or len([*self.inputs, *batches, range(4)][0])
        self.tolerance = tolerance
        self.gpu_tolerance = gpu_tolerance
        self.expected = expected
        self.statistics = statistics

    def __repr__(self):
        name = getattr(self.operator, "__name__", self.operator)
        arguments = [f"{key}={value!r:.300}" for key, value in self.arguments.items()]
        return f"{name}({', '.join([*map(repr, self.inputs), *arguments])})"

    def _add_nodes(self, package, device):
        by_name = isinstance(self.operator, str)
        is_mixed = by_name and device == "gpu" and "decoders.image" in self.operator
        inputs = [_source(package, each, each.layout) for each in self.inputs]
        if device == "gpu" and not is_mixed:
            inputs = [n if each.on_host else n.gpu() for n, each in zip(inputs, self.inputs)]
        arguments = {key: _argument_in(package, value) for key, value in self.arguments.items()}
        if by_name:
            function = functools.reduce(getattr, self.operator.split("."), package.fn)
            return function(*inputs, device="mixed" if is_mixed else device, **arguments)
        if "device" in inspect.signature(self.operator).parameters:
            arguments["device"] = device
        return self.operator(package, *inputs, **arguments)

    def _define(self, package, device):
        settings = {"num_threads": 2, "seed": 1, "prefetch_queue_depth": 1}
        device_id = 0 if device == "gpu" else None
        with package.Pipeline(self.batch_size, device_id=device_id, **settings) as pipeline:
            nodes = self._add_nodes(package, device)
            nodes = nodes if isinstance(nodes, (list, tuple)) else [nodes]
            pipeline.set_outputs(*nodes)
        return pipeline, nodes

    def operator_names(self):
        """Of all our operators that the call reaches."""
        _, outputs = self._define(headrace, "cpu")
        nodes = [output._node for output in outputs if hasattr(output, "_node")]
        for node in nodes:
            nodes.extend(parent for parent in node.parents() if parent not in nodes)
        return {node.operator.name for node in nodes}

    def run(self, package, device, batches=1):
        """An Output for each of the operator's, with the samples of that many batches."""
        pipeline, _ = self._define(package, device)
        outputs = [Output(to_arrays(batch), batch.layout()) for batch in pipeline.run()]
        for _ in range(batches - 1):
            for output, batch in zip(outputs, pipeline.run()):
                output.samples += to_arrays(batch)
        return outputs
