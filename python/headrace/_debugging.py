"""Debug mode: the graph function runs for every batch, and may look at the data as it goes."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import itertools
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

from . import _modules, tensors
from . import pipeline as pipeline_module
from ._external_source import external_source
from ._graph import Node
from .data_node import DataNode
from .pipeline import Pipeline, pipeline_def

_Call = tuple[Node, list[DataNode]]  # with its outputs
_Batch = Any  # a tensor list
_SEED_LIMIT = 2**63


class _Stage:
    """A pipeline that runs one call, and keeps its state from batch to batch.

    The outputs of one external source are several nodes, and make one stage.
    """

    def __init__(self, calls: Sequence[_Call], settings: dict[str, Any]) -> None:
        self.first = calls[0][0]
        with Pipeline(**settings) as self.pipeline:
            self.pipeline.set_outputs(*itertools.chain.from_iterable(map(self._copy, calls)))

    @staticmethod
    def _copy(call: _Call) -> Iterator[DataNode]:
        node, outputs = call
        fed = [
            external_source(name=f"input_{index}", device=data.device)
            for index, data in enumerate(node.operands())
        ]
        count = len(node.inputs)
        copy = dataclasses.replace(
            node, inputs=fed[:count], per_sample=dict(zip(node.per_sample, fed[count:]))
        )
        copy.move_to_end()
        return (DataNode(copy, output._output, output.device) for output in outputs)

    def run(self, node: Node, inputs: Sequence[_Batch]) -> tuple[_Batch, ...]:
        if node.function and self.first.function:
            self.first.function.imitate(node.function)
        elif (node.constants, len(node.inputs)) != (self.first.constants, len(self.first.inputs)):
            raise RuntimeError(
                f"{node.operator.name}: a constant or a number of inputs differs from the last "
                f"batch's; give what varies as a tensor list\n  at {node.location}"
            )
        return self.pipeline.run(**{f"input_{index}": data for index, data in enumerate(inputs)})


class DebugPipeline(Pipeline):
    """A call is known from batch to batch by its line, and by its count among that line's calls."""

    def __init__(self, function: Callable[[], Any], **settings: Any) -> None:
        super().__init__(**settings)
        if self._checkpoint_to_restore is not None or self.on_error != "raise":
            raise NotImplementedError("debug mode can neither resume nor replace bad samples")
        self._function = function
        self._stage_settings = {
            "batch_size": self.max_batch_size,
            "num_threads": 1,
            "device_id": self._device_id,
            "prefetch_queue_depth": 1,
        }
        self._stages: dict[object, _Stage] = {}
        self._fed: dict[str | None, deque[tuple[Any, ...]]] = defaultdict(deque)
        # Of the batch that is being made.
        self._waiting: list[_Call] = []
        self._results: dict[tuple[Node, int], _Batch] = {}
        self._seen: Counter[object] = Counter()

    def _note_call(self, node: Node, outputs: list[DataNode], preserve: bool) -> None:
        self._waiting.append((node, outputs))

    def _node_for(self, batch: _Batch) -> DataNode:
        output: DataNode = external_source(device="gpu" if batch._on_gpu else "cpu")
        self._waiting.pop()
        self._results[output._node, 0] = batch
        return output

    def _value_of(self, data: DataNode) -> _Batch:
        waiting, self._waiting = self._waiting, []
        for _, calls in itertools.groupby(waiting, _source_or_node):
            self._run_stage(list(calls))
        batch = self._results[data._node, data._output]
        if data.device == "cpu":
            return batch.as_cpu()
        return batch if batch._on_gpu else tensors.TensorListGPU(batch, None, self.device_id or 0)

    def _stage_for(self, calls: Sequence[_Call]) -> _Stage:
        site = (calls[0][0].location, calls[0][0].operator.name)
        self._seen[site] += 1
        key = (site, self._seen[site])
        if key not in self._stages:
            seed = None
            if self._seed is not None and self._seed >= 0:
                seed = hash((self._seed, len(self._stages))) % _SEED_LIMIT
            self._stages[key] = _Stage(calls, {**self._stage_settings, "seed": seed})
        return self._stages[key]

    def _run_stage(self, calls: Sequence[_Call]) -> None:
        node, stage = calls[0][0], self._stage_for(calls)
        if node.feed and self._fed.get(node.name):
            stage.pipeline.feed_input(str(node.name), *self._fed[node.name].popleft())
        batches = stage.run(node, [self._value_of(data) for data in node.operands()])
        keys = [(node, output._output) for node, outputs in calls for output in outputs]
        self._results.update(zip(keys, batches))

    def build(self, define_graph: Callable[[], Any] | None = None) -> None:
        """Does nothing: each operator is built when it is first called."""

    def feed_input(self, data_node: DataNode | str, *data: Any, **keywords: Any) -> None:
        name = data_node if isinstance(data_node, str) else data_node.name
        given = inspect.signature(super().feed_input).bind(name, *data, **keywords)
        given.apply_defaults()
        self._fed[name].append(given.args[1:])

    def run(self, cuda_stream: Any = None, /, **pipeline_inputs: Any) -> tuple[Any, ...]:
        for name, data in pipeline_inputs.items():
            self.feed_input(name, data)
        self._waiting, self._results, self._seen = [], {}, Counter()
        with self:
            self._set_result(self._function())
            outputs = [self._value_of(output) for output in self._graph_outputs or ()]
        return pipeline_module._used_on(cuda_stream, tuple(outputs))

    def reset(self) -> None:
        for stage in self._stages.values():
            stage.pipeline.reset()

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise NotImplementedError("a pipeline in debug mode has only run, feed_input and reset")

    _use_api = _whole_graph = reader_meta = save_index = _refuse
    checkpoint = restore = progress = seek = seek_epoch = _refuse


def _source_or_node(call: _Call) -> object:
    node = call[0]
    return (node.feed and node.feed.source) or node


def experimental_pipeline_def(
    fn: Callable[..., Any] | None = None, *, debug: bool = False, **pipeline_kwargs: Any
) -> Any:
    """``pipeline_def`` with one more keyword, ``debug``.

    With ``debug=True`` the function runs anew for each batch, one operator at a time. A node's
    ``get()`` then gives its tensor list, and an operator takes a tensor list as an input.
    """
    if fn is None:
        return functools.partial(experimental_pipeline_def, debug=debug, **pipeline_kwargs)
    own_names = inspect.signature(fn).parameters.keys()
    setting_names = {"enable_conditionals", *inspect.signature(Pipeline).parameters} - own_names

    @functools.wraps(fn)
    def create(*args: Any, **kwargs: Any) -> Pipeline:
        if not (debug if "debug" in own_names else kwargs.pop("debug", debug)):
            return pipeline_def(fn, **pipeline_kwargs)(*args, **kwargs)
        settings = {name: kwargs.pop(name) for name in setting_names & kwargs.keys()}
        settings = {**pipeline_kwargs, **settings}
        if settings.pop("enable_conditionals", False):
            raise NotImplementedError("debug mode has no conditionals: branch on get() instead")
        return DebugPipeline(functools.partial(fn, *args, **kwargs), **settings)

    return create


vars(_modules.submodule(pipeline_module, "experimental")).update(
    pipeline_def=experimental_pipeline_def
)
