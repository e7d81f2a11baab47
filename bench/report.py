"""Turns results into Markdown: `python -m bench.report RESULTS.json`."""

from __future__ import annotations

import json
import statistics
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bench.cases import CASES, Result

FORMAT_VERSION = 1
TITLES = {case.name: case.title for case in CASES}
NAMES = {
    "headrace": "Headrace",
    "dali": "DALI",
    "dataloader": "PyTorch DataLoader",
    "torchvision": "torchvision GPU decoder",
    "spdl": "SPDL",
    "host": "plain reads",
}
MESSAGE_LENGTH = 300


def load(path: str) -> Result:
    run: Result = json.loads(Path(path).read_text())
    if run.get("format") != FORMAT_VERSION:
        raise SystemExit(f"{path} does not hold benchmark results of format {FORMAT_VERSION}")
    return run


def label(result: Result) -> str:
    return f"{NAMES[result['system']]} {result.get('version', '').partition('+')[0]}".strip()


def problem(result: Result) -> str:
    if "error" in result:
        return "failed: " + " ".join(result["error"].split())[:MESSAGE_LENGTH]
    return f"skipped: {result['skipped']}" if "skipped" in result else ""


def sound(results: Iterable[Result], case: str) -> list[Result]:
    """A case's results, less those that failed: even their finished figures do not count."""
    return [result for result in results if result["case"] == case and not problem(result)]


def rates(result: Result) -> list[tuple[str, float]]:
    """Each rate in a result, with a name for it."""
    if "first_epoch_rate" not in result:
        return [(label(result), result["rate"])] if "rate" in result else []
    named = [(f"{label(result)}, first epoch", result["first_epoch_rate"])]
    if "rate" in result:
        named.append((f"{label(result)}, later epochs", result["rate"]))
    return named


def dali_rate(results: Iterable[Result], case: str) -> float | None:
    """The rate of the faster DALI."""
    rivals = [result for result in sound(results, case) if result["system"] == "dali"]
    return max((rate for rival in rivals for _, rate in rates(rival)), default=None)


def hardware_line(run: Result) -> str:
    hardware = run["hardware"]
    return (
        f"{hardware['gpu'] or 'No GPU'}, {hardware['cores']} cores ({hardware['cpu']}), "
        f"{hardware['memory_gib']} GiB. Batch {run['batch_size']}."
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _cell(result: Result, key: str, form: str) -> str:
    return format(result[key], form) if key in result else ""


def _rate_rows(results: list[Result]) -> Iterator[list[str]]:
    for result in results:
        if problem(result):
            continue
        baseline = dali_rate(results, result["case"])
        for name, rate in rates(result):
            cores = "first_epoch_busy_cores" if name.endswith("first epoch") else "busy_cores"
            yield [
                TITLES[result["case"]],
                _cell(result, "files", ","),
                name,
                f"{rate:,.0f}",
                f"{rate / baseline:.2f}x" if baseline else "",
                _cell(result, cores, ".1f"),
                _cell(result, "host_mib", ",.0f"),
                _cell(result, "gpu_mib", ",.0f"),
                _cell(result, "first_batch_seconds", ".2f"),
            ]


def _memory_course(epochs: list[Result], key: str, name: str) -> str:
    series = [epoch[key] for epoch in epochs]
    return (
        f"{name} memory {series[0]:,.0f} MiB after epoch 1, {series[1]:,.0f} after epoch 2, "
        f"{series[-1]:,.0f} after epoch {len(series)}, and at most {max(series):,.0f}"
    )


def _remarks(result: Result) -> Iterator[str]:
    if problem(result):
        yield problem(result)
        return
    if "latency_ms" in result:
        yield f"median {result['latency_ms']:.2f} ms"
    if "synthetic_rates" in result:
        before, after = result["synthetic_rates"]
        slowdown = statistics.mean((before, after)) / result["rate"] - 1
        yield (
            f"a step takes {slowdown:+.1%} against synthetic data "
            f"({before:,.0f} images/s before, {after:,.0f} after)"
        )
    if "memory_by_epoch" in result:
        for key, name in (("gpu_mib", "GPU"), ("host_mib", "host")):
            if key in result:
                yield _memory_course(result["memory_by_epoch"], key, name)
    if "storage_mib" in result:
        yield f"{result['storage_mib']:,.0f} MiB came from storage"
    if "file_bytes" in result:
        yield f"{result['rate'] * result['file_bytes'] / 1e9:.2f} GB/s"
    if "pcie_rate" in result:
        gigabytes = result["pcie_bytes_per_second"] / 1e9
        yield f"PCIe carries {gigabytes:.1f} GB/s, or {result['pcie_rate']:,.0f} files/s"
    if result["system"] == "dali":
        yield ", ".join(f"`{name}={value}`" for name, value in sorted(result["settings"].items()))
    if "search_error" in result:
        yield f"the search for settings was cut short ({result['search_error']})"


def summary(result: Result) -> str:
    """One line, to show as a result comes."""
    figures = [] if problem(result) else [f"{rate:,.0f} images/s" for _, rate in rates(result)]
    return f"{result['case']}, {label(result)}: {'; '.join([*figures, *_remarks(result)])}"


def markdown(run: Result) -> str:
    results = run["results"]
    header = ["Case", "Files", "System", "Images/s", "To DALI", "Busy cores"]
    header += ["Host MiB", "GPU MiB", "First batch, s"]
    notes = [
        f"- {TITLES[result['case']]}, {label(result)}: {remarks}"
        for result in results
        if (remarks := "; ".join(_remarks(result)))
    ]
    parts = [hardware_line(run), _table(header, _rate_rows(results)), "\n".join(notes)]
    return "\n\n".join(parts)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    print(markdown(load(sys.argv[1])))
