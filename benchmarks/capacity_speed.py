"""Building `capacity` on one core against plain pyplot on the same charts: CPU time and peak memory.

python benchmarks/capacity_speed.py [--charts-per-rung N]

Our time for a ladder is that of a whole build: sampling, rows, images, index and Parquet. Pyplot is handed
the sampled charts, and only draws and saves. "Growth" is the largest ratio, over neighbouring rungs, of the
rise in our time per chart to the rise in marks: at most 1 if time grows no faster than the marks.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial, singledispatch
from itertools import pairwise
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from _chartbench.dataset.taxonomy import Ladder, Split
from _chartbench.generator.build import build
from _chartbench.generator.capacity.canvas import WIDTH
from _chartbench.generator.capacity.chart import Chart
from _chartbench.generator.capacity.ladders import LADDERS, heatmap, panels, search, series, stack, trace
from _chartbench.generator.capacity.samples import sample_chart
from _chartbench.generator.capacity.suite import CapacityRecipe
from _chartbench.generator.samples import make_samples

_DPI = 100
_RUNGS = 12
_SYMBOLS = {"circle": "o", "square": "s", "triangle": "^", "cross": "x"}


@singledispatch
def plot(chart: Chart, figure: Figure) -> None:
    raise NotImplementedError(type(chart))


@plot.register
def _series(chart: series.Series, figure: Figure) -> None:
    figure.subplots().bar(np.arange(len(chart.values)) + 1, chart.values, color=chart.style.color)


@plot.register
def _heatmap(chart: heatmap.Heatmap, figure: Figure) -> None:
    cells = figure.subplots().pcolormesh(chart.values, edgecolors=chart.style.canvas, linewidth=0.7)
    figure.colorbar(cells, label=chart.subject.measure.caption)


@plot.register
def _stack(chart: stack.Stack, figure: Figure) -> None:
    axes, bottoms = figure.subplots(), chart.values.cumsum(axis=1) - chart.values
    for number, (sizes, bottom, color) in enumerate(
        zip(chart.values.T, bottoms.T, chart.colors, strict=True), 1
    ):
        label = f"{chart.subject.item} {number}"
        axes.bar(np.arange(len(sizes)) + 1, sizes, bottom=bottom, color=color, label=label)
    figure.legend(loc="upper right", reverse=True)


@plot.register
def _panels(chart: panels.Panels, figure: Figure) -> None:
    rows, columns, bars = chart.values.shape
    grid = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False)
    for number, (axes, values) in enumerate(zip(grid.flat, chart.values.reshape(-1, bars), strict=True), 1):
        axes.bar(np.arange(bars) + 1, values, color=chart.style.color)
        axes.set_title(f"{chart.subject.item} {number}")


@plot.register
def _search(chart: search.Search, figure: Figure) -> None:
    axes, (colors, symbols) = figure.subplots(), chart.kinds
    area = (search.marker_size(len(colors)) * 72 / _DPI) ** 2
    for color, symbol in np.ndindex(4, 4):
        xs, ys = chart.values[(colors == color) & (symbols == symbol)].T
        axes.scatter(xs, ys, area, chart.colors[color], marker=_SYMBOLS[chart.symbols[symbol]])


@plot.register
def _trace(chart: trace.Trace, figure: Figure) -> None:
    axes = figure.subplots()
    axes.plot(chart.values.T, color=chart.style.color, marker="o", markersize=4, linewidth=1)
    for number, start in enumerate(chart.values[:, 0], 1):
        axes.text(-0.1, start, f"{chart.subject.item} {number}", ha="right", va="center")


def save_with_pyplot(chart: Chart, path: Path) -> None:
    figure = plt.figure(figsize=(WIDTH / _DPI, chart.height / _DPI), dpi=_DPI)
    plot(chart, figure)
    figure.suptitle(chart.title, fontweight="bold")
    figure.supxlabel(chart.subject.step)
    figure.supylabel(chart.subject.measure.caption)
    figure.savefig(path)
    plt.close(figure)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def compare(ladder: Ladder, count: int) -> tuple[float, float]:
    """Our seconds and pyplot's, for the first charts of a ladder."""
    recipe = CapacityRecipe(ladders=(ladder,))
    charts = [sample_chart(recipe, Split.TEST, index)[1] for index in range(count)]
    with tempfile.TemporaryDirectory() as scratch:
        ours = cpu_seconds(lambda: build(recipe, Path(scratch, "ours"), {Split.TEST: count}, workers=1))
        return ours, cpu_seconds(
            lambda: [save_with_pyplot(chart, Path(scratch, "a.png")) for chart in charts]
        )


def growth(ladder: Ladder) -> float:
    """Each rung's time is the median of nine charts, since one takes only milliseconds."""
    times = {}
    for size in LADDERS[ladder].sizes():
        make = partial(make_samples, CapacityRecipe(ladders=(ladder,), sizes=(size, size)), Split.TEST)
        times[size] = float(np.median([cpu_seconds(partial(make, index)) for index in range(9)]))
    return max((times[high] / times[low]) / (high / low) for low, high in pairwise(times))


def peak_megabytes() -> float:
    """Of the default build, in a process of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        command = ["-m", "_chartbench", "build", "--suite", "capacity", "--workers", "1", "--out", scratch]
        subprocess.run([sys.executable, *command], check=True, capture_output=True)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--charts-per-rung", type=int, default=2)
    count = _RUNGS * parser.parse_args().charts_per_rung
    matplotlib.use("agg")
    print(f"Peak memory of the default build: {peak_megabytes():.0f} MB")
    print("ladder   ours (ms)  pyplot (ms)  times as fast  growth")
    for ladder in Ladder:
        compare(ladder, 1)  # so that neither side pays for its imports
        ours, plain = (1000 * seconds / count for seconds in compare(ladder, count))
        print(f"{ladder:8}{ours:10.1f}{plain:13.1f}{plain / ours:15.1f}{growth(ladder):8.2f}", flush=True)


if __name__ == "__main__":
    main()
