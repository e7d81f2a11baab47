"""Pipelines: a graph of operators, and the threads that run it ahead of its consumer."""

from __future__ import annotations

import contextlib
import functools
import inspect
import itertools
import os
import pickle
import weakref
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union, overload

from . import _bad_samples, _checkpoints, _description, _feeding, _graph, _native, tensors, types
from ._bad_samples import BadSample
from ._checkpoints import Notes, Progress
from ._conditionals import convert, do_not_convert
from ._feeding import Scheduler
from ._files import write_atomically
from ._interruptible import call_interruptibly
from ._log import logger
from ._notices import located, warn
from ._settings import (
    OperatorConcurrency,
    Settings,
    StreamPolicy,
    check_setting_names,
    settings_from,
)
from .data_node import DataNode
from .types import PipelineAPIType

if TYPE_CHECKING:
    from .tools import Statistics

__all__ = [
    "BadSample",
    "DataNode",
    "OperatorConcurrency",
    "Pipeline",
    "Progress",
    "StreamPolicy",
    "do_not_convert",
    "pipeline_def",
]

_Path = Union[str, os.PathLike[str]]
_API_NAMES = {
    PipelineAPIType.BASIC: "run()",
    PipelineAPIType.SCHEDULED: "schedule_run()",
    PipelineAPIType.ITERATOR: "an iterator",
}
# What running adds to a pipeline, and a copy makes for itself.
_OF_THE_RUN = ("_engine", "_scheduler", "_bad_sample_warner", "_parallel", "_built", "_driving_api")
# The first release lacked these, and gave them to a graph function's **kwargs.
_LATER_SETTINGS = {"on_error", "max_bad_samples"}
_processes_on_gpu: set[int] = set()
_build_watchers: list[Callable[[Pipeline], None]] = []  # for `headrace profile SCRIPT`


def _check_no_fork_from_gpu() -> None:
    if _processes_on_gpu - {os.getpid()}:
        raise RuntimeError(
            "this process was forked from one that had used the GPU, which CUDA does not allow: "
            "start it with the 'spawn' method, or fork before the first pipeline is built"
        )
    _processes_on_gpu.add(os.getpid())


def _for_each_output(what: str, value: Any, count: int) -> list[Any]:
    values = list(value) if isinstance(value, (list, tuple)) else [value] * count
    if len(values) != count:
        raise RuntimeError(f"{what} has {len(values)} items, but there are {count} outputs")
    return values


@located()
def _as_output(index: int, value: Any) -> DataNode:
    try:
        return _graph.as_data_node(value)
    except TypeError as error:
        raise TypeError(f"the pipeline's output {index}: {error}") from None


class Pipeline(Settings):
    """A graph of operators that gives batches.

    Define the graph with ``pipeline_def``, with ``set_outputs``, or in a subclass's
    ``define_graph``. One thread at a time may run a pipeline; any thread may feed it.

    Parameters
    ----------
    batch_size : int
        Samples in a batch. An external source may give fewer.
    num_threads : int
        Worker threads. By default, this rank's share of the cores that the process may use.
    device_id : int
        By default, the GPU that is current when the pipeline is built.
    seed : int
        Decides every random draw. By default, another one for each build.
    prefetch_queue_depth : int, or a dict with "cpu_size" and "gpu_size"
        Batches that are prepared ahead. It is 1 if ``exec_pipelined`` is False.
    py_num_workers : int
        Processes for the external sources that have ``parallel=True``. With 0, there are none.
    py_start_method : "fork" or "spawn"
        How they start. "spawn" pickles the sources, lambdas and closures too.
    py_callback_pickler : module, or a tuple of it and the keywords for ``dumps`` and ``loads``
        Pickles the sources in place of Headrace.
    output_dtype, output_ndim, output_layout
        What every output must have, or a list with an item for each.
    disabled_rewrites : iterable of "regions", "stores" and "expressions"
        Switches off savings of work, none of which changes a result.
    on_error : "raise" or "replace"
        By default a bad sample costs its batch. With "replace", another takes its slot.
    max_bad_samples : int
        Replacing stops past this many distinct ones. By default, when most recent samples are bad.
    checkpoint : bytes
        What ``checkpoint()`` gave. The first batch is the one that would have come next.

    Checkpoints need no ``enable_checkpointing``. The other arguments tune DALI's executor, and
    have no effect.
    """

    _graph_outputs: list[DataNode] | None = None
    _driving_api: PipelineAPIType | None = None
    _checks_api = True
    _built = False
    _took_current_gpu = False
    _restored_notes: Notes | None = None
    # Set by build.
    _engine: _native.Pipeline
    _scheduler: Scheduler
    _bad_sample_warner: _bad_samples.Warner
    _parallel: _feeding.ParallelSources | None = None

    @functools.cached_property
    def _preserved(self) -> list[_graph.Node]:
        """The nodes that run even if no output needs them."""
        return []

    @property
    def num_outputs(self) -> int:
        return len(self._outputs_of_graph())

    def output_dtype(self) -> list[types.DALIDataType | None]:
        """The ``output_dtype`` argument, with an item for each output."""
        return _for_each_output("output_dtype", self._output_promises[0], self.num_outputs)

    def output_ndim(self) -> list[int | None]:
        """The ``output_ndim`` argument, with an item for each output."""
        return _for_each_output("output_ndim", self._output_promises[1], self.num_outputs)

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
        self._graph_outputs = list(itertools.starmap(_as_output, enumerate(output_data_nodes)))

    def add_sink(self, edge: DataNode) -> None:
        """Keeps the node that gives ``edge``, as ``preserve=True`` does."""
        self._preserved.append(edge._node)

    def _note_call(self, node: _graph.Node, outputs: list[DataNode], preserve: bool) -> None:
        if preserve:
            self._preserved.append(node)

    def _node_for(self, batch: Any) -> DataNode:
        raise TypeError("a tensor list enters a graph through external_source")

    def _set_result(self, result: Any) -> None:
        if isinstance(result, tuple) or _graph.holds_nodes(result):
            self.set_outputs(*result)
        elif result is not None:
            self.set_outputs(result)

    def define_graph(self) -> Any:
        """For a subclass: calls operators, and returns the outputs."""
        raise RuntimeError(
            "the pipeline has no graph: return the outputs from its function, "
            "call set_outputs, or override define_graph"
        )

    def iter_setup(self) -> None:
        """For a subclass: runs before each batch is scheduled, to call ``feed_input``."""

    def _outputs_of_graph(self, define_graph: Callable[[], Any] | None = None) -> list[DataNode]:
        if define_graph is not None and not callable(define_graph):
            raise TypeError(f"define_graph must be a function, not {define_graph!r}")
        if self._graph_outputs is None:
            with self:
                self._set_result((define_graph or self.define_graph)())
        return self._graph_outputs or []

    def _whole_graph(self, define_graph: Callable[[], Any] | None = None) -> _description.Graph:
        outputs = self._outputs_of_graph(define_graph)
        layouts = _for_each_output("output_layout", self._output_promises[2], len(outputs))
        expected = map(_description.Expectation, self.output_dtype(), self.output_ndim(), layouts)
        return _description.Graph(
            _graph.needed_nodes(outputs, self._preserved), outputs, list(expected)
        )

    def _input_names(self) -> list[str]:
        """Of the external sources that ``feed_input`` serves."""
        return [name for name, feed in self._whole_graph().feeds().items() if not feed.source]

    # Storing the graph

    def serialize(
        self, define_graph: Callable[[], Any] | None = None, filename: _Path | None = None
    ) -> bytes:
        """Gives the graph and the settings as bytes, and also writes them if a file is named.

        No Python code is stored: an external source loses its ``source``, and is fed by name.
        """
        serialized = _description.serialize(self._whole_graph(define_graph), self._native_options())
        if filename is not None:
            write_atomically(filename, serialized)
        return serialized

    @classmethod
    def deserialize(
        cls, serialized_pipeline: bytes | None = None, filename: _Path | None = None, **kwargs: Any
    ) -> Pipeline:
        """Builds a pipeline from bytes or from a file. Keywords replace its stored settings."""
        if (serialized_pipeline is None) == (filename is None):
            raise ValueError("give either serialized_pipeline or filename")
        serialized = serialized_pipeline or (Path(filename).read_bytes() if filename else b"")
        graph, options = _description.deserialize(serialized)
        given = {name: value for name, value in kwargs.items() if value is not None}
        stored = settings_from(options)
        if given.get("on_error") == "raise":
            del stored["max_bad_samples"]
        pipeline = cls(**{**stored, **given})
        pipeline._build_stored(graph)
        return pipeline

    def deserialize_and_build(self, serialized_pipeline: bytes) -> None:
        """Builds from a stored graph. Settings that the constructor was given replace its own."""
        graph, options = _description.deserialize(serialized_pipeline)
        self._fill_in(settings_from(options))
        self._build_stored(graph)

    def _build_stored(self, graph: _description.Graph) -> None:
        self.set_outputs(*graph.outputs)
        self._preserved[:] = graph.nodes
        stored = ([each[field] for each in graph.expectations] for field in range(3))
        dtype, ndim, layout = (
            theirs if ours is None else ours for ours, theirs in zip(self._output_promises, stored)
        )
        self._output_promises = (dtype, ndim, layout)
        self.build()

    def save_graph_to_dot_file(
        self,
        filename: _Path,
        *,
        show_tensors: bool = False,
        show_ids: bool | None = None,
        use_colors: bool = False,
    ) -> None:
        """Draws the graph for Graphviz, perhaps with named edges and a colour for each device."""
        if show_ids is not None:
            warn("show_ids is deprecated, and has no effect", DeprecationWarning)
        text = _description.to_dot(self._whole_graph(), show_tensors, use_colors)
        write_atomically(filename, text.encode())

    # Building

    def build(self, define_graph: Callable[[], Any] | None = None) -> None:
        """Lists the files, opens the GPU and starts the threads. The first run does so too."""
        if self._built:
            return
        batch_size = self._native_options()[0]
        graph = self._whole_graph(define_graph)
        self.start_py_workers()
        if graph.uses_gpu():
            _check_no_fork_from_gpu()
            if self._device_id is None:
                self._device_id, self._took_current_gpu = _native.current_gpu(), True
        feeds, gpu_id = graph.feeds(), max(self.device_id or 0, 0)
        self._engine = call_interruptibly(
            _native.Pipeline, *graph.describe(), self._native_options()
        )
        self._scheduler = Scheduler(self._engine, feeds, batch_size, gpu_id, self._parallel or {})
        # This also runs at exit, so the threads end before the CUDA driver does.
        weakref.finalize(self, _feeding.close, self._engine, self._scheduler.lenders)
        self._bad_sample_warner = _bad_samples.Warner(self._engine)
        if self._checkpoint_to_restore is not None:
            self._restore_checkpoint(self._checkpoint_to_restore, strict=True)
        self._built = True
        for message in self._engine.warnings():
            warn(message)
        self._announce_build(graph)

    def _announce_build(self, graph: _description.Graph) -> None:
        logger.info(
            "built a pipeline of %d operators on the %s, with batches of %d and %d threads",
            len(graph.nodes),
            "GPU" if graph.uses_gpu() else "CPU",
            self.max_batch_size,
            self._native_options()[1] or _native.default_threads(),
        )
        for name, meta in self._engine.readers():
            shard = meta["shard_id"], meta["number_of_shards"]
            logger.info(
                "reader %r has %d samples; shard %d of %d", name, meta["epoch_size"], *shard
            )
        for watcher in _build_watchers:
            watcher(self)

    def start_py_workers(self) -> None:
        """Starts the processes of the parallel external sources, as ``build`` would.

        It touches no GPU, so several pipelines can all fork before any of them is built.
        """
        feeds = [node.feed for node in self._whole_graph().nodes if node.feed]
        if self._parallel is None:
            self._parallel = _feeding.start_workers(
                feeds, self._py_num_workers, self._py_start_method, self._py_callback_pickler
            )

    def external_source_shm_statistics(self) -> dict[str, list[int]]:
        """The bytes in each slot of the workers' shared memory, whole and for one sample."""
        sources = list((self._parallel or {}).values())
        slots = sources[0].slots() if sources else []
        return {
            "capacities": [size for size, _ in slots],
            "per_sample_capacities": [size // max(samples, 1) for size, samples in slots],
        }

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

    def executor_statistics(self) -> dict[str, Any]:
        """Empty, as under DALI's default executor: no operator owns the memory of its outputs."""
        self.build()
        return {}

    def output_stream(self) -> None:
        """None: an output is complete when it is given, so there is no stream to wait for."""

    def input_feed_count(self, input_name: str) -> int:
        """How many batches to feed before the first run, to keep the pipeline busy."""
        if input_name not in (names := self._input_names()):
            raise KeyError(f"the pipeline has no input named {input_name!r}, only {names}")
        return self._batches_ahead

    # Running

    def enable_api_check(self, enable: bool) -> None:
        """False lets ``run``, ``schedule_run`` and iterators drive the same pipeline."""
        self._checks_api = enable

    def _use_api(self, api: PipelineAPIType) -> None:
        self.build()
        if self._checks_api:
            self._driving_api = self._driving_api or api
            if self._driving_api is not api:
                driver = _API_NAMES[self._driving_api]
                raise RuntimeError(f"{driver} drives this pipeline, so {_API_NAMES[api]} cannot")

    @contextlib.contextmanager
    def _check_api_type_scope(self, api: PipelineAPIType) -> Iterator[None]:
        """Programs that subclass DALI's iterators call the scheduling methods inside this."""
        self._use_api(api)
        checked, self._checks_api = self._checks_api, False
        try:
            yield
        finally:
            self._checks_api = checked

    def _schedule_ahead(self, ahead: int = 0) -> None:
        """Schedules batches until the prefetch depth, or ``ahead`` if it is more, are pending."""
        scheduler = self._scheduler
        while len(scheduler.pending) < max(ahead, self._batches_ahead) and not scheduler.exhausted:
            scheduler.schedule(self.iter_setup)

    def _take_outputs(self) -> tuple[Any, ...]:
        outputs = tuple(map(tensors._wrap, self._scheduler.take()))
        if self._given_on_error == "replace":
            self._bad_sample_warner.look()
        return outputs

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
        if pipeline_inputs:
            self._scheduler.feed_next_run(pipeline_inputs)
        self._schedule_ahead()
        return _used_on(cuda_stream, self._take_outputs())

    def schedule_run(self) -> None:
        """Starts one more batch, or as many as the prefetch depth lacks, without waiting."""
        self._use_api(PipelineAPIType.SCHEDULED)
        self._schedule_ahead(len(self._scheduler.pending) + 1)
        self._engine.prefetch()

    def share_outputs(self, cuda_stream: Any = None) -> tuple[Any, ...]:
        """Waits for the oldest scheduled batch. Raises StopIteration if there is none."""
        self._use_api(PipelineAPIType.SCHEDULED)
        return _used_on(cuda_stream, self._take_outputs())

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

    def bad_samples(self) -> list[BadSample]:
        """The distinct bad samples of the batches so far, each with a source and a reason."""
        return _bad_samples.listed(self._engine) if self._built else []

    # Looking inside. The tools are imported on first use, which keeps the package's import quick.

    def stats(self, since: Statistics | None = None) -> Statistics:
        """Time, waiting and memory for each stage, and what bounds the rate. ``print`` shows it.

        It covers the batches after the first one, or those ``since`` an earlier result.
        """
        from .tools import _statistics

        self.build()
        return _statistics.measure(self, since)

    def trace(self, filename: _Path) -> contextlib.AbstractContextManager[None]:
        """Records each thread's work during a ``with`` block, in a file that Perfetto opens."""
        from .tools import _trace

        self.build()
        return _trace.tracing(self, filename)

    def preview(
        self,
        filename: _Path | None = None,
        *,
        samples: int = 4,
        inputs: Mapping[str, Any] | None = None,
    ) -> str:
        """Gives an HTML page of the graph, and of a few samples after each stage.

        It is written to a file if one is named, and a notebook shows it. A copy of the pipeline
        does the work, so this one's batches stay as they would be. ``inputs`` has a batch for each
        external source that ``feed_input`` serves.
        """
        from .tools._preview import page

        return page.preview(self, filename, samples, inputs or {})

    def _repr_html_(self) -> str | None:
        from .tools._preview import page

        return page.of_graph(self)

    # Resuming. All of it speaks of the batches that were given, whatever is prefetched.

    def progress(self) -> Progress:
        """The step and the epoch of the next batch."""
        return self._current_progress()

    def _current_progress(self) -> Progress:
        """For our own use, as a subclass may have a ``progress`` of its own."""
        self.build()
        numbers = self._engine.progress()
        if min(numbers) >= 0:  # iterators ask for each batch
            return Progress._make(numbers)
        return Progress._make([None if number < 0 else number for number in numbers])

    def checkpoint(self, filename: _Path | None = None) -> bytes:
        """Gives what a new pipeline needs to go on from here; also writes it if a file is named."""
        checkpoint = self._get_checkpoint()
        if filename is not None:
            write_atomically(filename, checkpoint)
        return checkpoint

    def restore(self, checkpoint: bytes, strict: bool = True) -> None:
        """Goes on from a checkpoint, with its seed. What was fed or prefetched is dropped.

        One from other data or another graph is refused. Without ``strict``, only the readers must
        be the same, so the augmentation may have changed.
        """
        self.build()
        self._restore_checkpoint(_checkpoints.as_bytes(checkpoint), strict)

    def seek(self, step: int) -> None:
        """Makes the next batch the one that comes after ``step`` others, with no replay.

        The callback of an external source gets ``step`` as its iteration, in epoch 0.
        """
        self.build()
        self._check_resumable()
        self._engine.seek(step)
        self._scheduler.restart(step, 0)

    def seek_epoch(self, epoch: int) -> None:
        """Makes the next batch the first of an epoch. It needs a reader that has ``sampling``."""
        self.build()
        self._check_resumable()
        self._engine.seek_epoch(epoch)
        self._scheduler.restart(self._current_progress().step, 0)

    @property
    def is_restored_from_checkpoint(self) -> bool:
        return self._restored_notes is not None

    def _check_resumable(self) -> None:
        if obstacle := self._scheduler.why_not_resumable():
            raise RuntimeError(obstacle)

    def _get_checkpoint(self, iterator_data: Any = None) -> bytes:
        self.build()
        self._check_resumable()
        sources = self._scheduler.position() if self._scheduler.is_fed else None
        return self._engine.checkpoint(Notes(sources, iterator_data).encode())

    def _restore_checkpoint(self, checkpoint: bytes, strict: bool) -> None:
        self._check_resumable()
        notes = Notes.of(checkpoint)
        self._engine.restore(checkpoint, strict)
        self._scheduler.restart(*notes.sources or (self._engine.progress()[0], 0))
        self._restored_notes = notes
        logger.info("restored a checkpoint; the next step is %d", self._engine.progress()[0])

    # Pickling

    def __getstate__(self) -> tuple[list[_graph.Node], dict[str, Any]]:
        """A copy is not built. The nodes come first, so that no depth of graph is too deep."""
        state = {name: value for name, value in vars(self).items() if name not in _OF_THE_RUN}
        if self._built:
            state["_checkpoint_to_restore"] = self._place_for_copy()
        if self._took_current_gpu:
            state["_device_id"] = None
        return _graph.needed_nodes(self._graph_outputs or [], self._preserved), state

    def __setstate__(self, pickled: tuple[list[_graph.Node], dict[str, Any]]) -> None:
        nodes, state = pickled
        vars(self).update(state)
        for node in nodes:
            if node.function is not None:
                node.function.adopt(self)

    def _place_for_copy(self) -> bytes | None:
        scheduler = self._scheduler
        obstacle = scheduler.why_not_resumable()
        if names := scheduler.queued_inputs():
            obstacle = f"data that was fed to {names} is still queued"
        elif obstacle is None:
            return self._get_checkpoint()
        elif not (scheduler.pending or any(scheduler.position())):
            return None  # no source has been asked for anything yet
        raise pickle.PicklingError(f"this pipeline can be pickled only before it runs: {obstacle}")

    # Iterators that were copied from early versions of DALI call these.
    _run = _run_once = _prefetch = schedule_run
    _share_outputs = _outputs = share_outputs
    _release_outputs = release_outputs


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
    names one of the function's own parameters goes to the function alone. So do ``on_error`` and
    ``max_bad_samples`` if it takes ``**kwargs``; the decorator can still set them.

    With ``enable_conditionals``, a DataNode may decide an ``if``, for each sample on its own.
    """
    if fn is None:
        return functools.partial(
            pipeline_def, enable_conditionals=enable_conditionals, **pipeline_kwargs
        )
    check_setting_names(pipeline_kwargs)
    parameters = inspect.signature(fn).parameters
    own_names = set(parameters)
    if any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        own_names |= _LATER_SETTINGS
    setting_names = inspect.signature(Pipeline).parameters.keys() - own_names

    @functools.wraps(fn)
    def create(
        *args: Any, enable_conditionals: bool = enable_conditionals, **kwargs: Any
    ) -> Pipeline:
        if "debug" not in own_names and kwargs.pop("debug", False):
            warn("debug has an effect only with pipeline.experimental.pipeline_def")
        define = convert(fn) if enable_conditionals else fn
        settings = {name: kwargs.pop(name) for name in setting_names & kwargs.keys()}
        with Pipeline(**{**pipeline_kwargs, **settings}) as pipeline:
            pipeline._set_result(define(*args, **kwargs))
        return pipeline

    vars(create)["_is_pipeline_def"] = True
    return create
