"""Pipelines: a graph of operators, and the threads that run it ahead of its consumer."""

from __future__ import annotations

import contextlib
import functools
import inspect
import weakref
from collections.abc import Callable, Iterator
from typing import Any, overload

from . import _graph, _native, tensors, types
from ._feeding import Scheduler
from ._notices import warn
from ._schema import CPU, GPU
from ._settings import Settings, refuse
from .data_node import DataNode
from .types import PipelineAPIType

__all__ = ["DataNode", "Pipeline", "pipeline_def"]

_ABSENT = -1  # the library's value for no seed and for no GPU
_API_NAMES = {
    PipelineAPIType.BASIC: "run()",
    PipelineAPIType.SCHEDULED: "schedule_run()",
    PipelineAPIType.ITERATOR: "an iterator",
}


def _for_each_output(what: str, value: Any, count: int) -> list[Any]:
    values = list(value) if isinstance(value, (list, tuple)) else [value] * count
    if len(values) != count:
        raise RuntimeError(f"{what} has {len(values)} items, but there are {count} outputs")
    return values


class Pipeline(Settings):
    """A graph of operators that gives batches.

    Define the graph with ``pipeline_def``, with ``set_outputs``, or in a subclass's
    ``define_graph``. One thread at a time may run a pipeline; any thread may feed it.

    Parameters
    ----------
    batch_size : int
        Samples in a batch. An external source may give fewer.
    num_threads : int
        Worker threads. By default, one for each core that the process may use.
    device_id : int
        The GPU, 0 by default. A graph that has no GPU node needs none.
    seed : int
        Decides every random draw. By default, another one for each build.
    prefetch_queue_depth : int, or a dict with "cpu_size" and "gpu_size"
        Batches that are prepared ahead. It is 1 if ``exec_pipelined`` is False.
    output_dtype, output_ndim, output_layout
        What every output must have, or a list with an item for each.
    disabled_rewrites : iterable of "regions" and "stores"
        Switches off savings of work, none of which changes a result.

    Checkpoints and memory statistics are refused. The other arguments tune DALI's executor, and
    are accepted with no effect.
    """

    _graph_outputs: list[DataNode] | None = None
    _api: PipelineAPIType | None = None
    _checks_api = True
    _built = False
    # Set by build.
    _engine: _native.Pipeline
    _scheduler: Scheduler

    @functools.cached_property
    def _preserved(self) -> list[_graph.Node]:
        """The nodes that run even if no output needs them."""
        return []

    @property
    def num_outputs(self) -> int:
        return len(self._graph_outputs or ())

    def output_dtype(self) -> list[types.DALIDataType | None]:
        """The ``output_dtype`` argument, with an item for each output."""
        return _for_each_output("output_dtype", self._promises[0], self.num_outputs)

    def output_ndim(self) -> list[int | None]:
        """The ``output_ndim`` argument, with an item for each output."""
        return _for_each_output("output_ndim", self._promises[1], self.num_outputs)

    # Defining the graph

    @staticmethod
    def current() -> Pipeline | None:
        """The pipeline whose graph this thread is defining."""
        return _graph.scopes.stack[-1] if _graph.scopes.stack else None

    @staticmethod
    def push_current(pipeline: Pipeline) -> Pipeline | None:
        """Makes a pipeline current, and gives the one that was."""
        previous = Pipeline.current()
        _graph.scopes.stack.append(pipeline)
        return previous

    @staticmethod
    def pop_current() -> None:
        """Undoes the latest ``push_current``."""
        _graph.scopes.stack.pop()

    def __enter__(self) -> Pipeline:
        Pipeline.push_current(self)
        return self

    def __exit__(self, *exception: object) -> None:
        Pipeline.pop_current()

    def set_outputs(self, *output_data_nodes: Any) -> None:
        """Chooses what a run gives. Numbers and arrays become constants."""
        if self._built:
            raise RuntimeError("the pipeline is already built, so its outputs cannot change")
        self._graph_outputs = [_graph.as_data_node(output) for output in output_data_nodes]

    def add_sink(self, edge: DataNode) -> None:
        """Keeps the node that gives ``edge``, as ``preserve=True`` does."""
        self._preserved.append(edge._node)

    def _set_result(self, result: Any) -> None:
        if isinstance(result, tuple) or _graph.holds_nodes(result):
            self.set_outputs(*result)
        elif result is not None:
            self.set_outputs(result)

    def define_graph(self) -> Any:
        """For a subclass: calls operators, and returns the outputs."""
        raise RuntimeError("the pipeline has no graph: call set_outputs, or override define_graph")

    def iter_setup(self) -> None:
        """For a subclass: runs before each batch is scheduled, to call ``feed_input``."""

    # Building

    def build(self) -> None:
        """Lists the files, opens the GPU and starts the threads. The first run does so too."""
        if self._built:
            return
        batch_size = self._max_batch_size
        if batch_size is None or batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {batch_size}")
        if self._graph_outputs is None:
            with self:
                self._set_result(self.define_graph())
        outputs = self._graph_outputs or []
        nodes = _graph.needed_nodes(outputs, self._preserved)
        places = {node: place for place, node in enumerate(nodes)}
        devices = [GPU if output.device == "gpu" else CPU for output in outputs]
        gpu_id = max(self.device_id or 0, 0)
        self._engine = _native.Pipeline(
            [node.describe(places) for node in nodes],
            [(_graph.edge(output, places), device) for output, device in zip(outputs, devices)],
            batch_size,
            max(self._num_threads or 0, 0),
            _ABSENT if self._device_id == types.CPU_ONLY_DEVICE_ID else gpu_id,
            self._depth,
            _ABSENT if self._seed is None else self._seed,
            self._disabled_rewrites,
        )
        # This also runs at exit, so the threads end before the CUDA driver does.
        weakref.finalize(self, self._engine.close)
        feeds = {node.name: node.feed for node in nodes if node.name and node.feed}
        self._scheduler = Scheduler(self._engine, feeds, batch_size, gpu_id)
        self._built = True
        for message in self._engine.warnings():
            warn(message)

    def start_py_workers(self) -> None:
        """Does nothing: sources run on the thread that runs the pipeline."""

    def reader_meta(self, name: str | None = None) -> dict[str, Any]:
        """The size and the sharding of the reader of that name; or of each reader, by name."""
        self.build()
        readers = dict(self._engine.readers())
        if name is None:
            return readers
        if name not in readers:
            raise RuntimeError(f"the pipeline has no reader named {name!r}, only {list(readers)}")
        return readers[name]

    def epoch_size(self, name: str | None = None) -> Any:
        """The samples of a reader, in all shards and with padding; or of each reader, by name."""
        if name is not None:
            return self.reader_meta(name)["epoch_size_padded"]
        return {reader: meta["epoch_size_padded"] for reader, meta in self.reader_meta().items()}

    def save_index(self) -> None:
        """Writes the entry-point index of each decoder that was given a path for one."""
        self.build()
        self._engine.save_index()

    # Running

    def enable_api_check(self, enable: bool) -> None:
        """False lets ``run``, ``schedule_run`` and iterators drive the same pipeline."""
        self._checks_api = enable

    def _use_api(self, api: PipelineAPIType) -> None:
        self.build()
        if self._checks_api:
            self._api = self._api or api
            if self._api is not api:
                raise RuntimeError(
                    f"{_API_NAMES[self._api]} drives this pipeline, so {_API_NAMES[api]} cannot"
                )

    @contextlib.contextmanager
    def _check_api_type_scope(self, api: PipelineAPIType) -> Iterator[None]:
        """Programs that subclass DALI's iterators call the scheduling methods inside this."""
        self._use_api(api)
        checked, self._checks_api = self._checks_api, False
        try:
            yield
        finally:
            self._checks_api = checked

    def _schedule(self, ahead: int = 0) -> None:
        """Schedules batches until the prefetch depth, or ``ahead`` if it is more, are pending."""
        scheduler = self._scheduler
        while len(scheduler.pending) < max(ahead, self._depth) and not scheduler.exhausted:
            scheduler.schedule(self.iter_setup)

    def _check_promises(self, batches: list[_native.Batch]) -> None:
        names = ("output_dtype", "output_ndim", "output_layout")
        for index, batch in enumerate(batches):
            dtype, ndim, layout = batch.spec()
            found = (types.DALIDataType(dtype), ndim, layout)
            for name, promise, actual in zip(names, self._promises, found):
                expected = _for_each_output(name, promise, len(batches))[index]
                if expected is not None and expected != actual:
                    raise RuntimeError(f"{name} of output {index} is {actual!s}, not {expected!s}")

    def _take(self) -> tuple[Any, ...]:
        batches = self._scheduler.take()
        if self._promises != (None, None, None):
            self._check_promises(batches)
        return tuple(map(tensors._wrap, batches))

    def feed_input(
        self,
        data_node: DataNode | str,
        data: Any,
        layout: str | None = None,
        cuda_stream: Any = None,
        use_copy_kernel: bool = False,
    ) -> None:
        """Queues one batch for an ``external_source``, given as a node or by its name."""
        self.build()
        name = data_node if isinstance(data_node, str) else data_node.name
        self._scheduler.feed(name, data, layout, cuda_stream)

    def run(self, cuda_stream: Any = None, /, **pipeline_inputs: Any) -> tuple[Any, ...]:
        """Gives the next batch: a TensorListCPU or a TensorListGPU for each output.

        Keywords feed the external sources of those names. A batch that fails raises, and the next
        call gives the next one. At the end of an external source, this raises StopIteration.
        """
        self._use_api(PipelineAPIType.BASIC)
        for name, data in pipeline_inputs.items():
            self.feed_input(name, data)
        self._schedule()
        return _used_on(cuda_stream, self._take())

    def schedule_run(self) -> None:
        """Starts one more batch, or as many as the prefetch depth lacks, without waiting."""
        self._use_api(PipelineAPIType.SCHEDULED)
        self._schedule(len(self._scheduler.pending) + 1)
        self._engine.prefetch()

    def share_outputs(self, cuda_stream: Any = None) -> tuple[Any, ...]:
        """Waits for the oldest scheduled batch. Raises StopIteration if there is none."""
        self._use_api(PipelineAPIType.SCHEDULED)
        return _used_on(cuda_stream, self._take())

    def outputs(self, cuda_stream: Any = None) -> tuple[Any, ...]:
        """The same as ``share_outputs``."""
        return self.share_outputs(cuda_stream)

    def release_outputs(self) -> None:
        """Does nothing: an output is released when its last holder drops it."""

    def empty(self) -> bool:
        """Whether every scheduled batch has been taken."""
        return not (self._built and self._scheduler.pending)

    def reset(self) -> None:
        """Starts the next epoch if an external source has ended, and does nothing otherwise."""
        if self._built:
            self._scheduler.reset()


def _used_on(stream: Any, outputs: tuple[Any, ...]) -> tuple[Any, ...]:
    if stream is not None:
        for output in outputs:
            if isinstance(output, tensors.TensorListGPU):
                output.use_on_stream(stream)
    return outputs


_Factory = Callable[..., Pipeline]


@overload
def pipeline_def(fn: Callable[..., Any], **pipeline_kwargs: Any) -> _Factory: ...
@overload
def pipeline_def(**pipeline_kwargs: Any) -> Callable[[Callable[..., Any]], _Factory]: ...
def pipeline_def(
    fn: Callable[..., Any] | None = None,
    *,
    enable_conditionals: bool = False,
    **pipeline_kwargs: Any,
) -> Any:
    """Turns a function that returns a graph's outputs into one that returns a Pipeline.

    Both the decorator and the new function take Pipeline's arguments as keywords. A keyword that
    names one of the function's own parameters goes to the function alone.
    """
    refuse(enable_conditionals=enable_conditionals)
    if fn is None:
        return functools.partial(pipeline_def, **pipeline_kwargs)
    setting_names = inspect.signature(Pipeline).parameters.keys() - inspect.signature(fn).parameters

    @functools.wraps(fn)
    def create(*args: Any, enable_conditionals: bool = False, **kwargs: Any) -> Pipeline:
        refuse(enable_conditionals=enable_conditionals)
        settings = {name: kwargs.pop(name) for name in setting_names & kwargs.keys()}
        with Pipeline(**{**pipeline_kwargs, **settings}) as pipeline:
            pipeline._set_result(fn(*args, **kwargs))
        return pipeline

    return create
