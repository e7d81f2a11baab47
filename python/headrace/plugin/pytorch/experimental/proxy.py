"""A pipeline as the transform of a PyTorch dataset.

In a DataLoader's workers, ``DALIServer.proxy`` only notes its arguments and returns a reference.
The references are collated and sent to the main process like any other data. There the server
runs the pipeline on the whole batch, and puts tensors in their places.
"""

from __future__ import annotations

import inspect
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import torch
import torch.utils.data
from torch.utils.data._utils.collate import default_collate_fn_map

from ....pipeline import Pipeline
from ..torch_utils import to_torch_tensor

__all__ = ["DALIServer", "DataLoader"]

_Inputs = dict[str, Any]  # of one sample, by name


@dataclass(eq=False)
class DALIOutputSampleRef:
    """Stands for one output of one sample."""

    server: uuid.UUID
    inputs: _Inputs  # one object for all outputs of the sample, which pickling preserves
    output: int


@dataclass(eq=False)
class DALIOutputBatchRef:
    """Stands for one output of a batch."""

    server: uuid.UUID
    samples: list[_Inputs]
    output: int


def _collate(references: Sequence[DALIOutputSampleRef], **_: object) -> DALIOutputBatchRef:
    first = references[0]
    if any((each.server, each.output) != (first.server, first.output) for each in references):
        raise RuntimeError("a batch cannot mix different outputs, or those of different servers")
    return DALIOutputBatchRef(first.server, [each.inputs for each in references], first.output)


default_collate_fn_map[DALIOutputSampleRef] = _collate


@dataclass
class _Proxy:
    server: uuid.UUID
    signature: inspect.Signature
    output_count: int

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            inputs = dict(self.signature.bind(*args, **kwargs).arguments)
        except TypeError as error:
            raise ValueError(f"the proxy takes {self.signature}: {error}") from None
        outputs = [DALIOutputSampleRef(self.server, inputs, n) for n in range(self.output_count)]
        return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _replace(value: Any, replace: Callable[[DALIOutputBatchRef], Any], seen: set[int]) -> Any:
    """Replaces the references within ``value``: in place, but for tuples."""
    if isinstance(value, DALIOutputBatchRef):
        return replace(value)
    if isinstance(value, tuple):
        items = [_replace(item, replace, seen) for item in value]
        if all(new is old for new, old in zip(items, value)):
            return value
        return getattr(value, "_make", type(value))(items)
    if id(value) in seen or isinstance(value, (torch.Tensor, type, ModuleType)):
        return value
    seen.add(id(value))
    members: Any = value if isinstance(value, (list, dict)) else getattr(value, "__dict__", {})
    for key in range(len(members)) if isinstance(members, list) else list(members):
        members[key] = _replace(members[key], replace, seen)
    return value


@dataclass(eq=False)
class _Run:
    """One batch's passage through the pipeline."""

    result: tuple[Any, ...] | Exception | None = None


_Runs = dict[tuple[int, ...], _Run]


def _run_key(reference: DALIOutputBatchRef) -> tuple[int, ...]:
    return tuple(map(id, reference.samples))


class DALIServer:
    """Runs a pipeline on the batches that calls of ``proxy`` describe. Use it from one thread.

    Batches always run in the order of the loader, so ``deterministic`` has no effect.
    """

    def __init__(self, pipeline: Pipeline, deterministic: bool = False) -> None:
        if not isinstance(pipeline, Pipeline):
            raise TypeError(f"expected a Pipeline, not {pipeline!r}")
        names = pipeline._input_names()
        if not names:
            raise RuntimeError("the pipeline needs an external_source with a name and no source")
        kind = (
            inspect.Parameter.KEYWORD_ONLY if names[1:] else inspect.Parameter.POSITIONAL_OR_KEYWORD
        )
        signature = inspect.Signature([inspect.Parameter(name, kind) for name in names])
        self._pipe = pipeline
        self._proxy = _Proxy(uuid.uuid4(), signature, pipeline.num_outputs)
        self._running: deque[_Run] = deque()
        self._inputs_in_step = True

    @property
    def proxy(self) -> Callable[..., Any]:
        """Takes one sample for each input, by its name, and gives a reference for each output."""
        return self._proxy

    def start_thread(self) -> None:
        """Builds the pipeline, whose own threads do the work. The first batch does so too."""
        self._pipe.build()

    def stop_thread(self) -> None:
        """Waits for the batches that are under way."""
        while self._running:
            self._finish_oldest()

    def __enter__(self) -> DALIServer:
        self.start_thread()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop_thread()

    def produce_data(self, obj: Any) -> Any:
        """Puts tensors in place of the references in a collated batch, however it is nested."""
        return self._collect(obj, self._submit(obj))

    def _feed(self, samples: Sequence[_Inputs]) -> None:
        if not self._inputs_in_step:
            raise RuntimeError("the pipeline took only some inputs of an earlier batch")
        for name in samples[0]:
            self._pipe.feed_input(name, [sample[name] for sample in samples])
            self._inputs_in_step = False
        self._inputs_in_step = True

    def _start(self, samples: Sequence[_Inputs]) -> _Run:
        try:
            self._feed(samples)
        except Exception as error:
            return _Run(error)
        self._pipe.schedule_run()
        self._running.append(_Run())
        return self._running[-1]

    def _finish_oldest(self) -> None:
        try:
            self._running[0].result = self._pipe.share_outputs()
        except Exception as error:
            self._running[0].result = error
        self._running.popleft()

    def _submit(self, batch: Any) -> _Runs:
        runs: _Runs = {}

        def start(reference: DALIOutputBatchRef) -> DALIOutputBatchRef:
            if reference.server == self._proxy.server and _run_key(reference) not in runs:
                runs[_run_key(reference)] = self._start(reference.samples)
            return reference

        _replace(batch, start, set())
        return runs

    def _collect(self, batch: Any, runs: _Runs) -> Any:
        def finish(reference: DALIOutputBatchRef) -> Any:
            if reference.server != self._proxy.server:
                return reference
            run = runs[_run_key(reference)]
            while run.result is None:
                self._finish_oldest()
            if isinstance(run.result, Exception):
                raise run.result
            return to_torch_tensor(run.result[reference.output])

        return _replace(batch, finish, set())


class _Prefetcher:
    """Keeps the pipeline as many batches ahead of the consumer as its prefetch depth."""

    def __init__(self, server: DALIServer, batches: Iterator[Any]) -> None:
        self._server = server
        self._batches = batches
        # What the loader raises waits its turn too, StopIteration included.
        self._ahead: deque[tuple[Any, _Runs] | Exception] = deque()

    def __iter__(self) -> _Prefetcher:
        return self

    def __len__(self) -> int:
        return len(self._batches)  # type: ignore[arg-type]

    def _take(self) -> tuple[Any, _Runs] | Exception:
        try:
            batch = next(self._batches)
        except Exception as error:
            return error
        return batch, self._server._submit(batch)

    def __next__(self) -> Any:
        while len(self._ahead) <= self._server._pipe._batches_ahead:
            self._ahead.append(self._take())
        oldest = self._ahead.popleft()
        if isinstance(oldest, Exception):
            raise oldest
        return self._server._collect(*oldest)


class DataLoader(torch.utils.data.DataLoader):  # type: ignore[misc]
    """PyTorch's DataLoader, with the server that gives tensors in place of references."""

    def __init__(self, dali_server: DALIServer, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.dali_server = dali_server

    def __iter__(self) -> Any:
        return _Prefetcher(self.dali_server, super().__iter__())
