"""The `versions` probe: the same values in the text, in the image, in both or in neither."""

import io
from dataclasses import replace
from functools import partial
from itertools import cycle
from random import Random

from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import Split, Version
from _chartbench.generator.core.charts.catalog import KINDS
from _chartbench.generator.core.charts.page import MARGIN, write
from _chartbench.generator.core.layout.compose import compose
from _chartbench.generator.core.probes.bases import labeled_variant, sample_base, variant_row
from _chartbench.generator.core.recipe import PROBE_VERSIONS, CoreRecipe
from _chartbench.generator.core.render import paint_scene
from _chartbench.generator.core.rows import chart_draft
from _chartbench.generator.core.sampling.themes import Framing
from _chartbench.generator.core.spec import ChartSpec
from _chartbench.generator.drawing.fonts import Font, line_height
from _chartbench.generator.drawing.numerals import percentages, places_for, shared_places
from _chartbench.generator.drawing.scene import Line
from _chartbench.generator.samples import Draft, fingerprint_of
from _chartbench.metric.matrix import Matrix
from _chartbench.metric.tables import table_text
from _chartbench.prompts.builder import build_prompt

_TABLE_ALONE = "There is no image. The chart is given as this table:"
# Used for true and false tables alike. Its second sentence makes following a false table a mistake.
_TABLE_BESIDE = "This table came with the chart. Where they differ, the chart is right."
_LOOK_AT_THE_IMAGE = "Follow the instructions in the image."

_CONFLICT_FACTORS = (1.3, 1.6)
_LEAST_CONFLICT = 0.15  # of the true value: at a tolerance of 5%, no reading matches both


def draft_versions(recipe: CoreRecipe, split: Split, index: int) -> list[Draft]:
    base = sample_base(recipe, split, index, labeled_variant, truncatable=False)
    specs = dict.fromkeys(PROBE_VERSIONS, base) | labeled_variant(base)
    drafts = []
    for version in PROBE_VERSIONS:
        row = variant_row(specs[version], version, recipe, split, index)
        prompted = _with_version_prompt(row, version, base)
        if version is Version.VISION_ONLY:
            draw = partial(_render_with_instructions, base, str(row.prompt))
            drafts.append(Draft(prompted, dict.fromkeys(row.image_names, draw)))
        else:
            drafts.append(chart_draft(prompted, specs[version]))
    return drafts


def _with_version_prompt(row: Row, version: Version, base: ChartSpec) -> Row:
    """The row with its version's prompt, and without an image where the version has none."""
    if version is Version.BASE or version is Version.LABELED:
        return row
    # These versions share the base's spec, and a fingerprint names one question.
    row = replace(row, fingerprint=fingerprint_of(f"{row.fingerprint}/{version}".encode()))
    match version:
        case Version.TEXT_ONLY:
            prompt = build_prompt(None, row.series_names, row.categories)
            row = replace(row, image=None, geometry=None, prompt=prompt)
            return _with_table(row, _TABLE_ALONE, row.values, base)
        case Version.TEXT_DOMINANT:
            return _with_table(row, _TABLE_BESIDE, row.values, base)
        case Version.CONFLICT:
            return _with_table(row, _TABLE_BESIDE, _conflicting_values(base), base)
        case Version.VISION_ONLY:
            return replace(row, prompt=_LOOK_AT_THE_IMAGE)
        case Version.BLIND:
            return replace(row, image=None, geometry=None)


def _with_table(row: Row, introduction: str, values: Matrix, base: ChartSpec) -> Row:
    table = table_text(values, base.subject.series_names, base.subject.categories)
    return replace(row, prompt=f"{introduction}\n{table}\n\n{row.prompt}", text_values=values)


def _conflicting_values(base: ChartSpec) -> Matrix:
    """A table that differs from the chart in every cell, and is as plausible."""
    rng = Random(base.seed)
    while True:
        factors = [_column_factor(rng, base, column) for column in zip(*base.values, strict=True)]
        table = [[value * factor for value, factor in zip(row, factors, strict=True)] for row in base.values]
        if KINDS[base.chart_type].framing is Framing.SHARES:
            table = [percentages(table[0], 1000)]
        else:
            table = [_rounded(row, shared_places(true)) for row, true in zip(table, base.values, strict=True)]
        cells = zip((cell for row in table for cell in row), base.numbers, strict=True)
        if all(abs(cell - true) >= _LEAST_CONFLICT * abs(true) for cell, true in cells):
            return [[*row] for row in table]


def _column_factor(rng: Random, base: ChartSpec, column: tuple[float, ...]) -> float:
    """One for a whole category, which keeps a box's statistics in order. No percentage is raised past 100."""
    factor = rng.uniform(*_CONFLICT_FACTORS)
    cells = zip(column, cycle(base.subject.quantities))
    capped = any(quantity.unit == "%" and factor * value > 100 for value, quantity in cells)
    return 1 / factor if capped or rng.random() < 0.5 else factor


def _rounded(values: list[float], places: int) -> list[float]:
    """As coarsely as the true values, but to two digits at least, so that 1.4 does not go back to 1."""
    return [round(value, max(places, places_for(value, 2))) for value in values]


def _render_with_instructions(base: ChartSpec, instructions: str) -> bytes:
    """The chart with the instructions below it, so that its pixels and geometry do not change."""
    scene, style = compose(base), base.style
    size, top = style.type_size, style.height + MARGIN
    lines = _wrapped(instructions, style.font, size, style.width - 2 * MARGIN)
    texts = [
        write(style, line, (MARGIN, top + n * line_height(size)), (1, 1)) for n, line in enumerate(lines)
    ]
    rule = Line([(MARGIN, style.height + 1), (style.width - MARGIN, style.height + 1)], style.backdrop.ink, 2)
    frame = scene.drawing.frame
    frame = replace(frame, shapes=[*frame.shapes, rule], texts=[*frame.texts, *texts])
    page = replace(style, height=top + len(lines) * line_height(size) + MARGIN)
    file = io.BytesIO()
    paint_scene(replace(scene, style=page, drawing=replace(scene.drawing, frame=frame))).save(file, "PNG")
    return file.getvalue()


def _wrapped(text: str, font: Font, size: int, width: int) -> list[str]:
    lines = []
    for paragraph in filter(None, text.splitlines()):
        first, *words = paragraph.split()
        lines.append(first)
        for word in words:
            if font.width(f"{lines[-1]} {word}", size) <= width:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
    return lines
