"""Names what bounds a pipeline's rate, and the setting to change."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, NamedTuple

from .. import _native

if TYPE_CHECKING:
    from ._statistics import Stage, Statistics

_TOLERATED_STALL = 0.1  # of the consumer's time
_HARDLY_BUSY = 0.5
_LINE_WIDTH = 100
# Their time is mostly decoding, unless the processors stand idle.
_DECODING_READERS = ("nemo_asr", "video", "video_resize", "sequence", "fits")


class Verdict(NamedTuple):
    """``bound_by`` is "storage", "operator", "callback" or "model"; None before two batches."""

    bound_by: str | None
    stage: int | None  # the index in ``Statistics.stages``
    finding: str
    advice: str

    def __str__(self) -> str:
        return "\n".join(textwrap.fill(text, _LINE_WIDTH) for text in (self.finding, self.advice))


def _heaviest(stats: Statistics, *kinds: str) -> tuple[int, float]:
    """The costliest stage of these kinds, and the seconds of them all."""
    costs = {at: stage.seconds for at, stage in enumerate(stats.stages) if stage.kind in kinds}
    return max(costs, key=costs.__getitem__, default=0), sum(costs.values())


def _by_callback(stats: Statistics) -> Verdict:
    place, _ = _heaviest(stats, "callback")
    stage = stats.stages[place]
    return Verdict(
        "callback",
        place,
        f"Bound by a Python callback: {stage} takes {stage.seconds / stats.seconds:.0%} of the "
        f"consumer's time.",
        "Give external_source a source with parallel=True, and raise py_num_workers; or let a "
        "reader and operators do its work.",
    )


def _by_function(stats: Statistics) -> Verdict:
    place, _ = _heaviest(stats, "function")
    stage = stats.stages[place]
    return Verdict(
        "callback",
        place,
        f"Bound by a Python callback: {stage} runs for {stage.seconds / stats.seconds:.0%} of the "
        f"time, on one thread.",
        "Set batch_processing=True and work on whole batches, use operators in its place, or move "
        "its work into an external_source with parallel=True.",
    )


def _by_gpu(stats: Statistics) -> Verdict:
    place, stage = max(enumerate(stats.stages), key=lambda pair: pair[1].gpu_seconds)
    share = stage.gpu_seconds / sum(each.gpu_seconds for each in stats.stages)
    return Verdict(
        "operator",
        place,
        f"Bound by an operator: {stage} takes {share:.0%} of the pipeline's time on the GPU.",
        'Give it less to do, as by cropping or resizing before it; or set device="cpu" on it if '
        "cores are idle.",
    )


def _remedy_for_host_work(stats: Statistics, stage: Stage) -> str:
    cores = _native.default_threads()
    if stats.threads < cores:
        return f"Raise num_threads from {stats.threads} to {cores}, this process's share of cores."
    if stage.device == "gpu":
        return (
            "This is its work on the host, and num_threads covers all cores: give the process "
            "more. For a decoder, `headrace check` lists the files that miss the fast path."
        )
    setting = 'device="mixed"' if "decoders." in stage.operator else 'device="gpu"'
    return (
        f"num_threads covers all of this process's cores. Give it more of them, or give the "
        f"operator less to do, or move it to a GPU with {setting}."
    )


def _by_workers(stats: Statistics, busy_seconds: float) -> Verdict:
    reader, reading = _heaviest(stats, "storage")
    operator, _ = _heaviest(stats, "operator", "storage")
    decodes = stats.stages[reader].operator.rpartition(".")[2] in _DECODING_READERS
    is_computing = decodes and stats.processor_seconds > _HARDLY_BUSY * busy_seconds
    if reading >= stats.stages[operator].seconds > 0 and not is_computing:
        return Verdict(
            "storage",
            reader,
            f"Bound by storage: reading takes {reading / busy_seconds:.0%} of the workers' time, "
            f"in {stats.stages[reader]}.",
            f"Raise num_threads above {stats.threads}, as a thread that waits needs no core. For "
            f"remote data, raise remote_connections or set cache_dir. Many small files read "
            f"faster as tar shards, or from a local disk.",
        )
    stage = stats.stages[operator]
    return Verdict(
        "operator",
        operator,
        f"Bound by an operator: {stage} takes {stage.seconds / busy_seconds:.0%} of the workers' "
        f"time.",
        _remedy_for_host_work(stats, stage),
    )


def _by_busiest(stats: Statistics) -> Verdict:
    """The workers, the thread for Python functions and the GPU all work side by side."""
    working = _heaviest(stats, "operator", "storage", "input")[1] + stats.batching_seconds
    calling = _heaviest(stats, "function")[1]
    on_gpu = sum(stage.gpu_seconds for stage in stats.stages)
    busiest = max(working / stats.threads, calling, on_gpu)
    if busiest == calling:
        verdict = _by_function(stats)
    else:
        verdict = _by_gpu(stats) if busiest == on_gpu else _by_workers(stats, working)
    if busiest >= _HARDLY_BUSY * stats.seconds:
        return verdict
    idle = "The pipeline is often idle, so first raise prefetch_queue_depth or batch_size."
    return verdict._replace(advice=f"{idle} {verdict.advice}")


def judge(stats: Statistics) -> Verdict:
    if stats.batches == 0 or stats.seconds <= 0:
        return Verdict(None, None, "No verdict yet.", "Take some batches first.")
    stall = (stats.waiting_seconds + stats.callback_seconds) / stats.seconds
    if stall < _TOLERATED_STALL:
        return Verdict(
            "model",
            None,
            f"Bound by the model: it waits for data {stall:.0%} of the time.",
            "No setting of the pipeline would speed it up. If the model is short of cores, lower "
            "num_threads.",
        )
    is_calling = stats.callback_seconds > stats.waiting_seconds
    return _by_callback(stats) if is_calling else _by_busiest(stats)
