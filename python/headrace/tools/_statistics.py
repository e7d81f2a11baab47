"""Where a pipeline's time and memory went, between two readings of its stopwatch."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from .._graph import Node
from .._schema import GPU
from .._stopwatch import ITER_SETUP, Reading
from .._text import byte_count, counted, printable, table
from ._verdict import Verdict, judge

if TYPE_CHECKING:
    from ..pipeline import Pipeline

_FORMAT_VERSION = 1
_KINDS = ("operator", "storage", "function", "input")  # in the order of hr_work_kind
_SECONDS_PER_NANOSECOND = 1e-9
_MILLISECONDS = 1000
_MOST_ROWS = 25


class RunTotals(NamedTuple):
    threads: int
    batches_under_way: int
    batches: int
    samples: int
    seconds: float
    waiting_seconds: float
    batching_seconds: float
    host_bytes: int
    pinned_bytes: int
    gpu_bytes: int


class NodeTotals(NamedTuple):
    kind: int
    device: int
    stage: int
    partner: int
    rewrites: int
    host_seconds: float
    gpu_seconds_per_batch: float
    output_bytes: int


@dataclass(frozen=True)
class Stage:
    """One operator. Its ``kind`` is "storage", "operator", "function", "callback" or "input"."""

    operator: str
    name: str | None
    location: str | None  # the program's line
    kind: str
    device: str
    seconds: float  # on the host, summed over the threads
    gpu_seconds: float  # from one batch in sixteen
    output_bytes: int  # in one batch
    fused_with: int | None  # the index of the stage that it shares its work with

    def __str__(self) -> str:
        name = f' "{self.name}"' if self.name and not self.name.startswith("__") else ""
        line = f" ({os.path.basename(self.location)})" if self.location else ""
        return printable(self.operator + name + line)


@dataclass(frozen=True)
class Statistics:
    """What ``Pipeline.stats`` gives. ``print`` shows a table that ends in the verdict."""

    batches: int
    samples: int
    seconds: float
    waiting_seconds: float  # of the consumer, for batches
    batching_seconds: float  # of the workers, in gathering batches and launching kernels
    processor_seconds: float  # of the whole process
    threads: int
    batches_under_way: int
    host_bytes: int
    pinned_bytes: int
    gpu_bytes: int
    stages: list[Stage]
    _reading: Reading = field(repr=False, compare=False)

    @property
    def callback_seconds(self) -> float:
        """What the consumer's own thread spent in external sources and ``iter_setup``."""
        return sum(stage.seconds for stage in self.stages if stage.kind == "callback")

    @property
    def verdict(self) -> Verdict:
        return judge(self)

    def as_dict(self) -> dict[str, Any]:
        """All of it, as plain values."""
        values = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        values["stages"] = [dataclasses.asdict(stage) for stage in self.stages]
        return {"format": _FORMAT_VERSION, **values, "verdict": self.verdict._asdict()}

    def _per_batch(self, seconds: float) -> str:
        return f"{seconds * _MILLISECONDS / self.batches:.2f}" if seconds else ""

    def _rows(self) -> Iterator[list[str]]:
        yield ["Stage", "Device", "Host ms", "GPU ms", "Output"]
        by_cost = sorted(self.stages, key=lambda stage: -stage.seconds - stage.gpu_seconds)
        shown = set(map(id, by_cost[:_MOST_ROWS]))
        for stage in self.stages:
            if id(stage) in shown:
                device = stage.device + ("" if stage.fused_with is None else ", fused")
                times = map(self._per_batch, (stage.seconds, stage.gpu_seconds))
                yield [str(stage), device, *times, byte_count(stage.output_bytes)]
        if others := by_cost[_MOST_ROWS:]:
            host = self._per_batch(sum(stage.seconds for stage in others))
            gpu = self._per_batch(sum(stage.gpu_seconds for stage in others))
            yield [counted(len(others), "lighter stage"), "", host, gpu, ""]
        yield ["gathering and launching", "cpu", self._per_batch(self.batching_seconds), "", ""]

    def __str__(self) -> str:
        if not self.batches:
            return str(self.verdict)
        waiting, calling = self.waiting_seconds / self.seconds, self.callback_seconds / self.seconds
        return "\n".join(
            [
                *table(list(self._rows()), text_columns=2),
                "Times are for one batch, and host times are summed over the threads.",
                "",
                f"Rate      {self.samples / self.seconds:,.0f} samples/s, over "
                f"{counted(self.batches, 'batch', 'batches')} in {self.seconds:.1f} s, "
                f"on {counted(self.threads, 'thread')}",
                f"Consumer  {waiting:.0%} waiting for batches, {calling:.0%} in callbacks, "
                f"{max(1 - waiting - calling, 0):.0%} in its own work",
                f"Memory    {byte_count(self.host_bytes)} host, {byte_count(self.pinned_bytes)} "
                f"pinned, {byte_count(self.gpu_bytes)} GPU, for "
                f"{counted(self.batches_under_way, 'batch', 'batches')} under way",
                "",
                str(self.verdict),
            ]
        )

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        printer.text(str(self))


def fusions(nodes: Sequence[Node], totals: Sequence[NodeTotals]) -> dict[int, int]:
    """For each node that shares its work with a later one, that one's place."""
    readers = {parent: place for place, node in enumerate(nodes) for parent in node.parents()}
    fused = {}
    for place, (node, own) in enumerate(zip(nodes, totals)):
        if own.stage < 0 and node in readers:
            fused[place] = readers[node]
        elif own.partner >= 0 and own.rewrites:
            fused[place] = own.partner
    return fused


def _called(name: str, earlier: Reading, later: Reading) -> float:
    nanoseconds = later.callbacks.get(name, 0) - earlier.callbacks.get(name, 0)
    return nanoseconds * _SECONDS_PER_NANOSECOND


def _stages(nodes: Sequence[Node], earlier: Reading, later: Reading) -> Iterator[Stage]:
    batches = RunTotals(*later.run).batches - RunTotals(*earlier.run).batches
    totals = list(map(NodeTotals._make, later.operators))
    fused = fusions(nodes, totals)
    partners = {**{second: first for first, second in fused.items()}, **fused}
    for place, (node, now) in enumerate(zip(nodes, totals)):
        kind = _KINDS[now.kind]
        seconds = now.host_seconds - NodeTotals(*earlier.operators[place]).host_seconds
        if node.feed and node.feed.source:
            kind, seconds = "callback", _called(node.name or "", earlier, later)
        yield Stage(
            node.operator.name,
            node.name,
            node.location,
            kind,
            "gpu" if now.device == GPU else "cpu",
            seconds,
            now.gpu_seconds_per_batch * batches,
            now.output_bytes,
            partners.get(place),
        )


def measure(pipeline: Pipeline, since: Statistics | None) -> Statistics:
    stopwatch = pipeline._scheduler.stopwatch
    later = stopwatch.read()
    earlier = stopwatch.first or later
    if since is not None and RunTotals(*since._reading.run).batches > 0:
        earlier = since._reading
    before, now = RunTotals(*earlier.run), RunTotals(*later.run)
    stages = list(_stages(pipeline._whole_graph().nodes, earlier, later))
    if any(stage.kind == "input" for stage in stages):
        seconds = _called(ITER_SETUP, earlier, later)
        stages.append(Stage(ITER_SETUP, None, None, "callback", "cpu", seconds, 0, 0, None))
    return Statistics(
        batches=now.batches - before.batches,
        samples=now.samples - before.samples,
        seconds=(later.nanoseconds - earlier.nanoseconds) * _SECONDS_PER_NANOSECOND,
        waiting_seconds=now.waiting_seconds - before.waiting_seconds,
        batching_seconds=now.batching_seconds - before.batching_seconds,
        processor_seconds=later.processor_seconds - earlier.processor_seconds,
        threads=now.threads,
        batches_under_way=now.batches_under_way,
        host_bytes=now.host_bytes,
        pinned_bytes=now.pinned_bytes,
        gpu_bytes=now.gpu_bytes,
        stages=stages,
        _reading=later,
    )
