"""The entry of `realistic` in the table of suites: its options, its rows and its floor."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import msgspec

from _chartbench.dataset.row import SuiteRow
from _chartbench.dataset.suites import Option, Recipe, Suite
from _chartbench.dataset.taxonomy import AxisCare, Language, Medium, Probe, Renderer, Split
from _chartbench.errors import InputError, option, require_extra
from _chartbench.generator.options import choice, name_filter
from _chartbench.generator.realistic.clues import AuditClues
from _chartbench.generator.realistic.figures.catalog import FIGURES
from _chartbench.generator.realistic.styles.catalog import STYLES
from _chartbench.generator.realistic.tables.source import TableSet, table_path
from _chartbench.metric.matrix import Matrix
from _chartbench.prompts.templates import OUR_TEMPLATES

NAME = "realistic"
VERSION = 1
ID_PREFIX = "real"
TEMPLATES = OUR_TEMPLATES / NAME
FLOOR_FILE = Path(__file__).with_name("floor_fractions.json")  # written by benchmarks/realistic_floor.py

# The suite's own lists, so that a new member of an enum changes no chart.
RENDERERS = (Renderer.MATPLOTLIB, Renderer.VEGA)
LANGUAGES = (Language.EN, Language.ZH)
MEDIA = (Medium.DIGITAL, Medium.THUMBNAIL, Medium.SCAN, Medium.PHOTO)
_TAGS = (AxisCare.AXIS_MULTIPLIER, AxisCare.AXIS_OFFSET, AxisCare.REVERSED_AXIS)

_CHARTS, _PROBE_BASES = 720, 120


@dataclass(frozen=True, slots=True, kw_only=True)
class RealisticRow(SuiteRow):
    suite: str = NAME
    renderer: str
    style: str
    language: str
    medium: str
    asked_in_full: bool  # `values` holds every mark of the figure
    # For each of `geometry.axes`: a value is what the axis prints, times its multiplier, plus its offset.
    axis_multipliers: list[float]
    axis_offsets: list[float]
    audit_clues: AuditClues
    source_table: str | None = None  # the name of the user's table that it shows

    @property
    def cluster_id(self) -> str:
        return self.source_table or self.unit_id


@dataclass(frozen=True, slots=True, kw_only=True)
class RealisticRecipe(Recipe):
    suite = NAME

    chart_types: tuple[str, ...] = tuple(FIGURES)
    renderers: tuple[Renderer, ...] = RENDERERS
    styles: tuple[str, ...] = tuple(STYLES)
    languages: tuple[Language, ...] = LANGUAGES
    media: tuple[Medium, ...] = MEDIA
    require_tag: AxisCare | None = None

    tables: str | None = None  # a folder or a workbook
    decimal: str | None = None
    encoding: str | None = None
    table_splits: tuple[Split, ...] | None = None  # None: those of a build, and else only `test`
    table_contents: TableSet | None = None  # no option: it is read from `tables`

    def __post_init__(self) -> None:
        if self.tables and self.table_contents is None:
            require_extra(NAME, *SUITE.extra_modules, needed_for=f"The suite {NAME}")  # it measures text
            from _chartbench.generator.realistic.tables.charts import choose_tables

            object.__setattr__(self, "table_contents", choose_tables(self))
        for name in ("decimal", "encoding", "table_splits"):
            if getattr(self, name) and not self.tables:
                raise InputError(f"{option(name)} applies only to your own tables. Give {option('tables')}.")

    def default_sizes(self) -> dict[Split, int]:
        return (
            self.table_contents.sizes(self.table_splits)
            if self.table_contents
            else Recipe.default_sizes(self)
        )

    def check_splits(self, splits: Iterable[str]) -> None:
        if self.table_contents:
            self.table_contents.check_splits(splits, self.table_splits)

    def for_build(self, counts: Mapping[Split, int]) -> Self:
        if not self.table_contents:
            return self
        asked = tuple(split for split in Split if counts.get(split))
        recipe = self if self.table_splits or asked == (Split.TEST,) else replace(self, table_splits=asked)
        recipe.check_splits(asked)
        self.table_contents.announce(counts, recipe.table_splits)
        return recipe

    def check(self) -> None:
        from _chartbench.generator.realistic.specs import check_filters  # it loads every figure type

        check_filters(self)


def blind_guess(row: RealisticRow) -> Matrix | None:
    """One fraction of the axis for every value, fitted for each figure."""
    if row.geometry is None:
        return None
    fraction, axes = _floor_fractions().get(str(row.chart_type), 0.5), row.geometry.axes
    return [[axes[axis].value_at(fraction)] * len(row.values[0]) for axis in row.geometry.axis_of]


@cache
def _floor_fractions() -> dict[str, float]:
    return msgspec.json.decode(FLOOR_FILE.read_bytes(), type=dict[str, float])


_TAG = choice(_TAGS, "tag", help="Only charts with this kind of value axis.")

SUITE = Suite(
    name=NAME,
    version=VERSION,
    recipe=RealisticRecipe,
    options={
        "chart_types": name_filter(tuple(FIGURES), "chart type", column="chart_type"),
        "renderers": name_filter(RENDERERS, "renderer", column="renderer"),
        "styles": name_filter(tuple(STYLES), "style", column="style"),
        "languages": name_filter(LANGUAGES, "language", column="language"),
        "media": name_filter(MEDIA, "medium", column="medium"),
        "require_tag": replace(_TAG, keeps=lambda tag, row: tag in (row.semantic_risk_tags or ())),
        "probe": choice((Probe.PAIRS,), "probe", help="Vary only the renderer, the language or the medium."),
        "tables": Option(
            help="Draw your own tables, from a folder or a workbook that `import` can read.",
            parse=table_path,
        ),
        "decimal": choice(("point", "comma"), "decimal mark", help="The decimal mark of ambiguous tables."),
        "encoding": Option(help="The encoding of tables that are not Unicode.", parse=str),
        "table_splits": replace(
            name_filter(tuple(Split), "split", column="split"),
            help="The splits to divide the tables among, separated by commas. Default: those built.",
            keeps=None,
        ),
    },
    default_size=lambda recipe: _PROBE_BASES if recipe.probe else _CHARTS,
    row=RealisticRow,
    slices=("renderer", "style", "language", "medium"),
    strata=("chart_type", "medium", "renderer", "language"),
    id_prefix=ID_PREFIX,
    floor=blind_guess,
    has_table=lambda row: row.asked_in_full and set(_TAGS).isdisjoint(row.semantic_risk_tags or ()),
    known_sets={(_CHARTS, "856263632f3396f4"): NAME},
    sampler="_chartbench.generator.realistic.samples:draft_samples",
    auditor="_chartbench.generator.realistic.audit.auditor:AUDITOR",
    extra=NAME,
    extra_modules=("vl_convert", "mplfonts", "fontpkg_arimo", "fontpkg_lato"),
    libraries=("vl-convert-python", "mplfonts", "fontpkg-arimo", "fontpkg-lato"),
)
