"""Draws results as a bar chart: `python -m bench.chart RESULTS.json CHART.svg`."""

from __future__ import annotations

import sys

from matplotlib import rc_context
from matplotlib.figure import Figure

from bench import report
from bench.cases import CASES, Result

OURS, OTHERS = "#1565c0", "#9e9e9e"
INCHES_PER_BAR = 0.24
INCHES_PER_TITLE = 0.4
WIDTH_INCHES = 8.5
ROOM_FOR_FIGURES = 1.25  # of the longest bar


def _bars(results: list[Result], case: str) -> list[tuple[str, float, str]]:
    return [
        (name, rate, OURS if result["system"] == "headrace" else OTHERS)
        for result in report.sound(results, case)
        for name, rate in report.rates(result)
    ]


def draw(run: Result, path: str) -> None:
    """One panel for each case that compares rates. Each has its own scale, from zero."""
    results = run["results"]
    compared = [case for case in CASES if case.measure == "throughput" and len(case.systems) > 1]
    panels = [(case, bars) for case in compared if (bars := _bars(results, case.name))]
    if not panels:
        raise SystemExit("These results hold no rates to draw.")
    counts = [len(bars) for _, bars in panels]
    height = sum(counts) * INCHES_PER_BAR + (len(panels) + 1) * INCHES_PER_TITLE
    figure = Figure(figsize=(WIDTH_INCHES, height), layout="constrained")
    figure.suptitle(f"Images/s. {report.hardware_line(run)}", fontsize="small")
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=counts)

    for axes, (case, bars) in zip(grid[:, 0], panels):
        names, rates, colors = zip(*bars)
        baseline = report.dali_rate(results, case.name)
        figures = [
            f"{rate:,.0f}" + (f" ({rate / baseline:.1f}x)" if baseline and color == OURS else "")
            for rate, color in zip(rates, colors)
        ]
        drawn = axes.barh(range(len(bars)), rates, color=colors, tick_label=names)
        axes.bar_label(drawn, figures, padding=4)
        axes.set_title(case.title, loc="left", fontsize="medium", fontweight="bold")
        axes.set(xlim=(0, max(rates) * ROOM_FOR_FIGURES), xticks=[], frame_on=False)
        axes.tick_params(left=False)
        axes.invert_yaxis()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "bench"}):
        figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    draw(report.load(sys.argv[1]), sys.argv[2])
