"""A `realistic` build against the libraries' own drawing of the same figures, in CPU time; and its memory.

python benchmarks/realistic_speed.py [--charts N] [--memory N,N]

The build samples, draws, applies the media, and writes images, index and Parquet. The libraries are handed
finished figures, and only draw and encode them: matplotlib by `savefig(bbox_inches="tight")`, and
Vega-Lite by `vegalite_to_png`. Their side has no media and no geometry.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import matplotlib
import psutil
import vl_convert
from matplotlib.figure import Figure as MplFigure

from _chartbench.dataset.taxonomy import Renderer, Split
from _chartbench.generator.build import build
from _chartbench.generator.realistic.figure import Figure
from _chartbench.generator.realistic.renderers import mpl
from _chartbench.generator.realistic.renderers.mpl_panel import POINTS_PER_INCH, draw_panel
from _chartbench.generator.realistic.renderers.vega_lite import specification
from _chartbench.generator.realistic.specs import Spec, make_figure, sample_spec
from _chartbench.generator.realistic.suite import RealisticRecipe

WARM_UP = 30  # charts, so that neither side pays for imports and fonts


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process and its children, running or ended."""

    def used() -> float:
        processes = [psutil.Process(), *psutil.Process().children()]
        return sum(sum(process.cpu_times()[:4]) for process in processes)

    before = used()
    work()
    return used() - before


def draw_plainly(spec: Spec, figure: Figure) -> None:
    if spec.renderer is Renderer.VEGA:
        vl_convert.vegalite_to_png(specification(figure, spec.styling), scale=spec.zoom, allowed_base_urls=[])
        return
    with matplotlib.rc_context(mpl.settings(spec.styling)):
        sheet = MplFigure((1, 1), POINTS_PER_INCH * spec.zoom)
        for index, panel in enumerate(figure.panels):
            axes = draw_panel(sheet, panel, spec.styling)
            row, column = divmod(index, figure.columns)
            box = axes.get_position()
            axes.set_position(box.translated(1.35 * column * box.width, -1.4 * row * box.height))
        axes.set_title(f"{figure.title}\n{figure.subtitle}")
        sheet.text(0, -0.8, figure.footnote)
        sheet.savefig(BytesIO(), format="png", bbox_inches="tight")


def milliseconds(seed: int, count: int) -> tuple[float, float]:
    """For a chart: of the build, and of the libraries alone."""
    recipe = RealisticRecipe(seed=seed)
    with tempfile.TemporaryDirectory() as scratch:
        ours = cpu_seconds(lambda: build(recipe, Path(scratch), {Split.TEST: count}, workers=1))
    specs = [sample_spec(recipe, Split.TEST, index) for index in range(count)]
    figures = list(map(make_figure, specs))
    theirs = cpu_seconds(lambda: list(map(draw_plainly, specs, figures)))
    return 1000 * ours / count, 1000 * theirs / count


def peak_megabytes(count: int) -> list[float]:
    """Of a build's own process, and of its largest child."""
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--suite", "realistic", "--out", scratch, "--total-samples", str(count), "--workers", "1"]
        process = psutil.Popen(
            [sys.executable, "-m", "_chartbench", "build", *options], stdout=subprocess.DEVNULL
        )
        peaks = [0.0, 0.0]
        while process.poll() is None:
            with suppress(psutil.Error):
                for index, each in enumerate([process, *process.children()][:2]):
                    peaks[index] = max(peaks[index], each.memory_info().rss / 1e6)
            time.sleep(0.05)
        if process.returncode:
            sys.exit("The build failed.")
        return peaks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--charts", type=int, default=240, help="0 to leave out the timing")
    parser.add_argument("--memory", default="360,1440", help="sizes of builds; empty to leave them out")
    arguments = parser.parse_args()
    if arguments.charts:
        milliseconds(0, WARM_UP)
        ours, theirs = milliseconds(42, arguments.charts)
        print(f"CPU for a chart: build {ours:.0f} ms, libraries {theirs:.0f} ms; {ours / theirs:.2f} times")
    for count in map(int, filter(None, arguments.memory.split(","))):
        print(
            "{:,} charts: the build peaks at {:.0f} MB, and its Vega process at {:.0f} MB".format(
                count, *peak_megabytes(count)
            )
        )


if __name__ == "__main__":
    main()
