"""What is decided before anything is drawn: the factors, the values and their margins."""

import math
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from random import Random
from statistics import fmean

import msgspec
import pytest

from _chartbench.dataset.taxonomy import AxisCare, Language, Medium, Split
from _chartbench.errors import InputError
from _chartbench.generator.options import make_recipe
from _chartbench.generator.realistic.figure import ErrorBars, Slice, UnfairError
from _chartbench.generator.realistic.figures.catalog import FIGURES, figure_type
from _chartbench.generator.realistic.samples import margins_of
from _chartbench.generator.realistic.specs import make_figure, paired_variants, sample_spec
from _chartbench.generator.realistic.styles.catalog import STYLES, Family
from _chartbench.generator.realistic.styles.fonts import FONTS, font_runs
from _chartbench.generator.realistic.subjects.business import Table, TableSampler
from _chartbench.generator.realistic.subjects.locale import Quantity, load_locale
from _chartbench.generator.realistic.suite import FLOOR_FILE, SUITE


def truth(figure):
    return [[cell.value for cell in cells] for cells in figure.cells], margins_of(figure)


def test_the_default_build_is_balanced_over_figures_renderers_and_languages(default_build):
    assert SUITE.default_size(make_recipe("realistic")) == 720
    counts = Counter((spec.chart_type, spec.renderer, spec.language) for spec, _ in default_build)
    assert list(counts.values()) == [12] * 60


def test_the_default_build_has_every_style_in_both_renderers_and_every_kind_of_care(default_build):
    assert len({(spec.style, spec.renderer) for spec, _ in default_build}) == 2 * len(STYLES) >= 24
    cares = Counter(spec.care for spec, _ in default_build)
    assert min(cares[care] for care in AxisCare) >= 20


def test_crowded_figures_have_no_thumbnail(default_build):
    reduced = {spec.chart_type for spec, _ in default_build if spec.medium is Medium.THUMBNAIL}
    assert FIGURES.keys() - reduced == {"log_log", "panels"}


def test_neither_language_nor_medium_nor_style_changes_a_value_or_a_margin(default_build):
    rng = Random(0)
    for spec, figure in default_build[:360]:
        language = Language.EN if spec.language is Language.ZH else Language.ZH
        other = replace(
            spec, language=language, medium=rng.choice(list(Medium)), style=rng.choice(list(STYLES))
        )
        assert truth(make_figure(other)) == truth(figure), spec


def test_a_margin_is_two_percent_of_its_axis(default_build):
    for spec, figure in default_build:
        for series, cells, margins in zip(figure.series, figure.cells, margins_of(figure), strict=True):
            axis = figure.value_axis(series)
            if spec.chart_type == "log_log":
                expected = [
                    cell.value * (1 - 10 ** (-0.02 * math.log10(axis.high / axis.low))) for cell in cells
                ]
            else:
                expected = [2 if spec.chart_type == "donut" else 0.02 * (axis.high - axis.low)] * len(cells)
            assert margins == pytest.approx(expected, rel=1e-5)


def test_values_keep_five_digits_unless_they_are_printed(default_build):
    values = [
        cell.value
        for _, figure in default_build
        if not figure.prints_values
        for row in figure.cells
        for cell in row
    ]
    assert fmean(float(f"{value:.3g}") == value for value in values) < 0.01


def test_every_tick_label_gives_its_value_through_the_multiplier_and_the_offset(default_build):
    for _, figure in default_build:
        for axis in map(figure.value_axis, figure.series):
            for tick, label in zip(axis.ticks, axis.labels, strict=True):
                if label and axis.scale == "linear":
                    printed = float(label.strip("$€%").replace(",", "").replace("−", "-"))
                    assert printed * axis.multiplier + axis.offset == pytest.approx(tick, rel=1e-9, abs=1e-12)


def test_an_axis_states_its_multiplier_and_its_offset(default_build):
    words = {1e3: "thousands", 1e6: "millions", 1e9: "billions", 1e4: "万", 1e8: "亿"}
    for spec, figure in default_build:
        axis = figure.value_axis(figure.series[-1 if spec.chart_type == "scatter" else 0])
        needs = (axis.multiplier != 1, axis.offset != 0, axis.reversed)
        assert needs == tuple(spec.care is care for care in AxisCare), spec
        if axis.corner_text:
            assert float(axis.corner_text) == (axis.offset or axis.multiplier)
        elif axis.multiplier != 1:
            power = "10" + "⁰¹²³⁴⁵⁶⁷⁸⁹"[round(math.log10(axis.multiplier))] if axis.multiplier < 1e10 else "?"
            assert any(
                sign in axis.title + figure.subtitle for sign in (power, words.get(axis.multiplier, "?"))
            )


def test_a_business_figure_asks_for_every_mark(default_build):
    for spec, figure in default_build:
        if figure_type(spec.chart_type).family is Family.BUSINESS:
            layers = [layer for layer in figure.panels[0].layers if hasattr(layer, "ink")]
            marks = sum(
                1 if isinstance(layer, Slice) else len(getattr(layer, "xs", None) or layer.ends)
                for layer in layers
            )
            assert marks == len(figure.series) * len(figure.categories)


def test_in_a_scan_series_differ_in_dash_marker_or_hatch(default_build):
    for spec, figure in default_build:
        if spec.medium is Medium.SCAN:
            inks = [entry.ink for entry in figure.panels[0].legend_entries]
            assert len({(ink.dash, ink.marker, ink.hatch) for ink in inks}) == len(inks)


def test_a_blind_guess_scores_little(default_build):
    fractions, scores = msgspec.json.decode(FLOOR_FILE.read_bytes()), {name: [] for name in FIGURES}
    for spec, figure in default_build:
        axes = [replace(figure.value_axis(series), reversed=False) for series in figure.series]
        hits = [
            abs(axis.value_at(fractions[spec.chart_type]) - cell.value) <= axis.margin_at(cell.value)
            for axis, cells in zip(axes, figure.cells, strict=True)
            for cell in cells
        ]
        scores[spec.chart_type].append(fmean(hits))
    assert 0.04 < fmean(map(fmean, scores.values())) <= 0.15
    assert max(map(fmean, scores.values())) <= 0.3


def test_installed_capacity_is_yearly_and_does_not_swing():
    sampler = TableSampler(Random(0), load_locale(Language.EN), None)
    for _ in range(50):
        table = sampler.over_time(2, 12, lambda topic: topic.quantity == "capacity")
        assert all(name.isdigit() for name in table.categories)
        assert all(0.98 < after / before < 1.3 for row in table.values for before, after in pairwise(row))


def test_only_registers_count_their_records_in_thousands(default_build):
    counted = {
        figure.domain
        for spec, figure in default_build
        if spec.chart_type == "histogram" and max(cell.value for cell in figure.cells[0]) > 1000
    }
    assert counted == {"earth", "medicine"}


def test_censoring_marks_keep_clear_of_the_asked_times(default_build):
    gaps = [
        panel.width * abs(panel.x.fraction_of(time) - panel.x.fraction_of(cell.x))
        for spec, figure in default_build
        if spec.chart_type == "survival"
        for panel in figure.panels
        for layer in panel.layers
        if isinstance(layer, ErrorBars)
        for time in layer.xs
        for cell in figure.cells[0]
    ]
    assert min(gaps) > 8


def test_each_variant_differs_from_its_base_in_one_field():
    recipe = make_recipe("realistic", probe="pairs")
    base = sample_spec(recipe, Split.TEST, 0)
    changes = {
        name: {field for field in base.__slots__ if getattr(spec, field) != getattr(base, field)}
        for name, spec in paired_variants(recipe, base).items()
    }
    media = {name: {"medium"} for name in ("thumbnail", "scan", "photo")}
    assert changes == {"base": set(), "vega": {"renderer"}, "zh": {"language"}, **media}


def test_the_locales_have_the_same_keys_and_lengths():
    def shape(locale):
        groups = {key: len(group.members) for key, group in locale.groups.items()}
        percentages = {key: quantity.unit == "%" for key, quantity in locale.quantities.items()}
        return groups, percentages, len(locale.footnotes), len(locale.error_bars), len(locale.months)

    assert shape(load_locale(Language.EN)) == shape(load_locale(Language.ZH))


@pytest.mark.parametrize("font", FONTS, ids=lambda font: font.path.stem)
def test_no_glyph_is_missing_in_any_font(font):
    text = "".join(sorted(set(msgspec.json.encode(list(map(load_locale, Language))).decode())))
    assert "".join(run for _, run in font_runs(text, font)) == text
    with pytest.raises(UnfairError, match="U\\+10FFFD"):
        font_runs("\U0010fffd", font)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("stacked_bar", ((5, 6, 7), (1, -1, 2)), "zero or less"),
        ("stacked_bar", ((500, 600, 700), (1, 1, 2)), "too thin"),
        ("line", ((5, 6, 7), (1, 6, 2)), "two lines meet"),
        ("donut", ((5, 6, 7), (1, 6, 2)), "adds up to 100"),
    ],
)
def test_a_table_that_cannot_be_drawn_fairly_is_refused_with_the_reason(spec_of, name, values, reason):
    names = {"series": ("A", "B"), "categories": ("x", "y", "z"), "quantities": (Quantity("Sales"),)}
    table = Table(title="Sales", domain="retail", values=values, is_sequence=True, **names)
    with pytest.raises(UnfairError, match=reason):
        figure_type(name).plot(table, spec_of(name).context(Random(0)))


def test_a_filter_that_is_not_a_name_is_refused():
    with pytest.raises(InputError, match=r"Unknown .* '3'"):
        make_recipe("realistic", media=3)
