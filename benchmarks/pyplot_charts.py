"""Our specs drawn the plain way, with pyplot, as the yardstick for benchmarks/render.py."""

from io import BytesIO
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from PIL import Image

from _chartbench.dataset.taxonomy import ChartType, Morphology, Perturbation
from _chartbench.generator.core.charts.catalog import KINDS
from _chartbench.generator.core.charts.page import series_colors
from _chartbench.generator.core.layout.labels import labeled_cells
from _chartbench.generator.core.sampling.styles import Grid
from _chartbench.generator.core.spec import AxisMode, ChartSpec
from _chartbench.generator.drawing.perturb import perturb

_DPI = 100
_SIDEWAYS = (ChartType.BAR_H, ChartType.GROUPED_BAR_H, ChartType.STACKED_BAR_H)


def save_with_pyplot(spec: ChartSpec, path: Path) -> None:
    style, backdrop = spec.style, spec.style.backdrop
    settings = {
        "font.size": style.type_size * 72 / _DPI,
        "figure.facecolor": backdrop.canvas,
        "axes.facecolor": backdrop.plot,
        "axes.axisbelow": True,
        **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), backdrop.ink),
    }
    with plt.rc_context(settings):
        polar = {"projection": "polar"} if spec.chart_type is ChartType.RADAR else {}
        figure, axes = plt.subplots(
            figsize=(style.width / _DPI, style.height / _DPI), dpi=_DPI, subplot_kw=polar
        )
        axes.set_title(spec.subject.title, fontweight="bold")
        {ChartType.PIE: _pie, ChartType.HEATMAP: _heatmap}.get(spec.chart_type, _series)(spec, axes)
        if Perturbation.OCCLUSION in spec.perturbations:
            axes.add_artist(Rectangle((0.4, 0.1), 0.1, 0.08, transform=axes.transAxes, color=backdrop.patch))
        figure.tight_layout()
        if set(spec.perturbations) <= {Perturbation.OCCLUSION}:
            figure.savefig(path)
        else:  # taken as raw pixels, so that it too is encoded only once
            figure.savefig(raw := BytesIO(), format="rgba")
            image = Image.frombytes("RGBA", figure.canvas.get_width_height(), raw.getvalue())
            perturb(
                image.convert("RGB"), spec.perturbations, severity=spec.style.severity, seed=spec.seed
            ).save(path)
        plt.close(figure)


def _pie(spec: ChartSpec, axes: Axes) -> None:
    shares, labeled = spec.values[0], labeled_cells(spec)
    labels = [f"{share:g}%" if (0, column) in labeled else "" for column, share in enumerate(shares)]
    wedges = axes.pie(shares, labels=labels, colors=series_colors(spec, len(shares)))[0]
    axes.legend(wedges, spec.subject.categories, loc="center left", bbox_to_anchor=(1, 0.5))


def _heatmap(spec: ChartSpec, axes: Axes) -> None:
    plt.colorbar(axes.imshow(spec.values, aspect="auto"), label=spec.subject.quantities[0].caption)
    axes.set_xticks(range(spec.shape[1]), spec.subject.categories)
    axes.set_yticks(range(spec.shape[0]), spec.subject.series_names)
    for row, column in labeled_cells(spec):
        axes.text(column, row, f"{spec.values[row][column]:g}", ha="center", va="center")


def _series(spec: ChartSpec, axes: Axes) -> None:
    (rows, columns), sideways = spec.shape, spec.chart_type in _SIDEWAYS
    places = np.arange(columns) * (2 * np.pi / columns if spec.chart_type is ChartType.RADAR else 1)
    targets = [axes, axes.twinx()] if spec.chart_type is ChartType.COMBO else [axes] * rows
    if spec.chart_type is ChartType.BOX:
        names = ("whislo", "q1", "med", "q3", "whishi")
        boxes = [dict(zip(names, column, strict=True)) for column in np.transpose(spec.values)]
        axes.bxp(boxes, positions=places, showfliers=False, patch_artist=True)
    else:
        for row, target in enumerate(targets):
            _one_series(spec, row, target, places)
    for row, column in labeled_cells(spec):
        value = spec.values[row][column]
        targets[row].annotate(f"{value:g}", (value, places[column]) if sideways else (places[column], value))
    (axes.set_yticks if sideways else axes.set_xticks)(places, spec.subject.categories)
    (axes.set_xlabel if sideways else axes.set_ylabel)(spec.subject.quantities[0].caption)
    if spec.axis_mode is AxisMode.LOG:
        (axes.set_xscale if sideways else axes.set_yscale)("log")
    if spec.style.grid is not Grid.NONE:
        axes.grid(axis="x" if sideways else "y", color=spec.style.backdrop.grid)
    if rows > 1 and spec.chart_type is not ChartType.BOX:
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def _one_series(spec: ChartSpec, row: int, axes: Axes, places: np.ndarray) -> None:
    chart_type, morphology, rows = spec.chart_type, KINDS[spec.chart_type].morphology, spec.shape[0]
    values, below = np.array(spec.values[row]), np.sum(spec.values[:row], axis=0)
    styling = {"color": series_colors(spec, rows)[row], "label": spec.subject.series_names[row]}
    bar = axes.barh if chart_type in _SIDEWAYS else axes.bar
    if chart_type in (ChartType.AREA, ChartType.STACKED_AREA):
        axes.fill_between(places, below, below + values, **styling)
    elif chart_type is ChartType.STEP:
        axes.step(places, values, where="mid", **styling)
    elif morphology in (Morphology.LINE, Morphology.RADIAL) or (chart_type is ChartType.COMBO and row):
        axes.plot(places, values, "o" if chart_type is ChartType.SCATTER else "o-", **styling)
    elif chart_type is ChartType.WATERFALL:
        bar(places, values, 0.7, np.cumsum(values) - values, **styling)
    elif morphology is Morphology.STACKED:
        bar(places, values, 0.7, below, **styling)
    else:
        bar(places + 0.8 * (row - (rows - 1) / 2) / rows, values, 0.8 / rows, **styling)
