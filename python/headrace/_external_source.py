"""The operator that takes its data from Python."""

from __future__ import annotations

import inspect
from typing import Any

from . import types
from ._class_arguments import joined
from ._feeding import Feed
from ._graph import call_operator
from ._notices import located
from ._sources import Source
from .data_node import DataNode


def _for_each_output(what: str, value: Any, count: int) -> list[Any]:
    if not isinstance(value, (list, tuple)):
        return [value] * count
    if len(value) != count:
        raise ValueError(f"external_source: {what} has {len(value)} items for {count} output(s)")
    return list(value)


def _check_modes(source: Any, num_outputs: int | None, name: str | None, **needs: Any) -> None:
    """``needs`` holds the arguments that mean nothing without a source."""
    if source is None:
        for argument, value in {"num_outputs": num_outputs, **needs}.items():
            if value:
                raise ValueError(f"external_source: {argument} needs a source")
    if num_outputs is not None and num_outputs < 1:
        raise ValueError(f"external_source: num_outputs must be at least 1, not {num_outputs}")
    if num_outputs is not None and name is not None:
        raise ValueError("external_source: a name cannot stand for several outputs")


def _lead(parallel: bool | None, prefetch_queue_depth: int | None) -> int:
    if prefetch_queue_depth is not None and prefetch_queue_depth < 1:
        raise ValueError(
            f"external_source: prefetch_queue_depth must be at least 1, not {prefetch_queue_depth}"
        )
    return (prefetch_queue_depth or 1) if parallel else 0


def _check_parallel(source: Source) -> None:
    if source.is_iterable and not source.gives_batches:
        raise TypeError("external_source: with parallel=True, an iterable must give whole batches")
    if not source.is_iterable and not source.takes_position:
        raise TypeError(
            "external_source: with parallel=True, each worker has its own copy of the callback, "
            "so it must take one argument that says which data to give"
        )


def _add_node(feed: Feed, device: str | None, name: str | None) -> DataNode:
    arguments = {"dtype": feed.dtype, "ndim": feed.ndim, "layout": feed.layout}
    # A worker's data is on the host, from where the pipeline's own threads send it on.
    first_device = "cpu" if device == "gpu" and not feed.on_gpu else device
    output = call_operator("external_source", device=first_device, name=name, **arguments)
    output._node.name = output.name
    output._node.feed = feed
    return output.gpu() if device == "gpu" else output


@located()
def external_source(
    source: Any = None,
    num_outputs: int | None = None,
    *,
    cycle: bool | str | None = None,
    name: str | None = None,
    device: str | None = "cpu",
    layout: Any = None,
    dtype: Any = None,
    ndim: Any = None,
    cuda_stream: Any = None,
    use_copy_kernel: bool | None = None,
    blocking: bool | None = None,
    batch: bool | None = True,
    repeat_last: bool = False,
    parallel: bool | None = None,
    no_copy: bool | None = None,
    prefetch_queue_depth: int | None = None,
    bytes_per_sample_hint: Any = None,
    batch_info: bool | None = None,
) -> Any:
    """Brings data from Python into the graph, from ``source`` or from ``Pipeline.feed_input``.

    A batch is a list of arrays, one array whose first axis counts the samples, or a tensor list.
    It may be shorter than the pipeline's batch size. Arrays may come from NumPy, DLPack or the
    CUDA array interface, with any strides.

    Parameters
    ----------
    source : callable, iterable or generator function
        Asked ahead of the consumer, on the thread that runs the pipeline. StopIteration ends the
        epoch. A callback may take one argument: the iteration, a BatchInfo or a SampleInfo.
    num_outputs : int
        The source gives this many values each time, and the result is a list of nodes.
    cycle : bool or str
        At the end of an iterable, "quiet" or True starts again, and "raise" starts again after
        StopIteration and ``Pipeline.reset``.
    name : str
        Identifies the node for ``feed_input``.
    device : 'cpu' or 'gpu'
        Where the output is. The data may be on either.
    layout, dtype, ndim
        What every batch must have, or a list with an item for each output. By default, what the
        first batch has.
    cuda_stream : stream or int
        GPU data is read after the work that is queued there.
    blocking : bool
        A run that lacks data waits for another thread's ``feed_input``, and does not raise.
    batch : bool
        False makes the source give one sample at a time. An incomplete last batch is dropped.
    repeat_last : bool
        A run that lacks data takes the batch that was fed last, and so do the batches that are
        prefetched behind it: new data then shows up to ``prefetch_queue_depth - 1`` runs late.
        Data that is given to ``run`` as a keyword is never late.
    batch_info : bool
        A callback gets a BatchInfo in place of the iteration.
    no_copy : bool
        Data on the host is read in place. It must stay as it is until its batch has been given.
    parallel : bool
        The source runs in the pipeline's ``py_num_workers`` processes, and gives host data. They
        share a callback's samples or batches among them; an iterable runs in one of them.
    prefetch_queue_depth : int
        How many batches those processes make ahead of the pipeline; 1 by default.

    Accepted for DALI's sake, with no effect: bytes_per_sample_hint, use_copy_kernel.
    """
    whole_batches = not parallel if batch is None else batch
    _check_modes(source, num_outputs, name, cycle=cycle, parallel=parallel)
    if source is not None and repeat_last:
        raise ValueError("external_source: repeat_last is for feed_input, not for a source")
    shared = None
    if source is not None:
        lead = _lead(parallel, prefetch_queue_depth)
        shared = Source(source, cycle, num_outputs, whole_batches, bool(batch_info), lead)
        if parallel:
            _check_parallel(shared)

    count = num_outputs or 1
    dtypes = _for_each_output("dtype", dtype, count)
    ndims = _for_each_output("ndim", ndim, count)
    layouts = _for_each_output("layout", layout, count)
    outputs = []
    for index in range(count):
        feed = Feed(
            source=shared,
            output=index,
            dtype=None if dtypes[index] is None else types.to_dali_type(dtypes[index]),
            ndim=ndims[index],
            layout=layouts[index] or None,
            cuda_stream=cuda_stream,
            blocking=bool(blocking),
            repeat_last=repeat_last,
            on_gpu=device == "gpu" and not parallel,
            no_copy=bool(no_copy),
        )
        outputs.append(_add_node(feed, device, name))
    return outputs[0] if num_outputs is None else outputs


class ExternalSource:
    """``fn.external_source`` as a class. The constructor and each call both take its arguments."""

    def __init__(self, source: Any = None, num_outputs: int | None = None, **arguments: Any):
        inspect.signature(external_source).bind(**arguments)
        self._arguments = {"source": source, "num_outputs": num_outputs, **arguments}

    def __call__(self, **arguments: Any) -> Any:
        given = joined("external_source", self._arguments, arguments)
        given.setdefault("batch", None)
        return external_source(**given)
