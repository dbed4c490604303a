"""Recipe, split and index -> a chart of a user's table; and which tables have no fair chart."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

from _chartbench.dataset.importing.tables import ChartTable, read_tables
from _chartbench.dataset.importing.values import DecimalMark
from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import Medium, Renderer, Split, Version
from _chartbench.errors import InputError, option
from _chartbench.generator.realistic.figure import Figure, UnfairError
from _chartbench.generator.realistic.figures.catalog import FIGURES, figure_type
from _chartbench.generator.realistic.figures.layout import require
from _chartbench.generator.realistic.specs import Spec, paired_variants, styles_for
from _chartbench.generator.realistic.styles.catalog import Family
from _chartbench.generator.realistic.suite import NAME, TEMPLATES, VERSION, RealisticRecipe, RealisticRow
from _chartbench.generator.realistic.tables.plotting import plot_table
from _chartbench.generator.realistic.tables.source import TableSet
from _chartbench.generator.realistic.tables.suitable import check_table, language_of, possible_figures
from _chartbench.generator.samples import fingerprint_of, seeded_random
from _chartbench.progress import notify
from _chartbench.prompts.builder import build_prompt

Variants = dict[str, tuple[Spec, Figure]]  # by name; outside a probe, only the base

_TRIES = 60  # of a style, a size and a layout, for each figure
_PROMPT = "own_table"  # the figures' own prompts would turn 12 "in millions" into 12,000,000


def choose_tables(recipe: RealisticRecipe) -> TableSet:
    """Read the recipe's tables, and name each that cannot be drawn fairly."""
    _check_options(recipe)
    decimal_mark = DecimalMark(recipe.decimal) if recipe.decimal else None
    tables = read_tables(Path(str(recipe.tables)), decimal_mark=decimal_mark, encoding=recipe.encoding)
    left_out = {}
    for name, table in tables.items():
        try:
            _first_fair(recipe, table)
        except UnfairError as error:
            left_out[name] = str(error)
    lines = "".join(f"\n  {name}: {reason}." for name, reason in left_out.items())
    if len(left_out) == len(tables):
        raise InputError(f"No table in {recipe.tables} can be drawn fairly:{lines}")
    if left_out:
        notify(
            f"Leaving out {len(left_out):,} of {len(tables):,} tables, which cannot be drawn fairly:{lines}"
        )
    return TableSet.of(tables, left_out)


def table_at(recipe: RealisticRecipe, split: Split, index: int) -> tuple[str, ChartTable]:
    """The split's tables take turns, in the order of their names."""
    recipe.check_splits([split])
    assert recipe.table_contents is not None
    tables = recipe.table_contents.divided(recipe.table_splits)[split]
    return tables[index % len(tables)]


def sample_variants(recipe: RealisticRecipe, table: ChartTable, split: Split, index: int) -> Variants:
    """Renderers and media take turns. A table that is unfair in its turn's is drawn in any that it allows."""
    key, factors = (recipe.seed, split, recipe.probe), _factors(recipe)
    round_, place = divmod(index, len(factors))
    turn = seeded_random(NAME, VERSION, *key, "tables", round_).sample(factors, len(factors))[place]
    for allowed in ([turn], factors):
        with suppress(UnfairError):
            return _search(recipe, table, allowed, (*key, index))
    return _first_fair(recipe, table)


def with_table(row: Row, name: str, table: ChartTable) -> RealisticRow:
    """The row with the user's own truth, gaps included."""
    assert isinstance(row, RealisticRow)
    prompt = build_prompt(_PROMPT, table.series_names, table.categories, directory=TEMPLATES)
    return replace(
        row,
        values=table.values,
        title=table.title,
        prompt=prompt,
        unit=None,
        theme_domain=None,
        source_table=name,
    )


def _first_fair(recipe: RealisticRecipe, table: ChartTable) -> Variants:
    """It ignores the seed, so every seed draws the same tables."""
    check_table(table)
    language = language_of(table)
    require(language in recipe.languages, f"its language is {language}, which {option('languages')} excludes")
    return _search(recipe, table, _factors(recipe), ())


def _search(
    recipe: RealisticRecipe,
    table: ChartTable,
    factors: list[tuple[Renderer, Medium]],
    key: tuple[object, ...],
) -> Variants:
    rng = seeded_random(NAME, VERSION, fingerprint_of(repr(table).encode()), *key)
    figures, language = _figures(recipe, table), language_of(table)
    reasons: dict[str, Counter[str]] = {figure: Counter() for figure in figures}
    for figure in rng.sample(figures, len(figures)):
        for _ in range(_TRIES):
            renderer, medium = rng.choice(factors)
            try:
                styles = styles_for(recipe, figure, medium)
                require(bool(styles), f"no style that is named has a {medium}")
                base = Spec(
                    chart_type=figure,
                    renderer=renderer,
                    style=rng.choice(styles),
                    language=language,
                    medium=medium,
                    care=None,
                    seed=rng.getrandbits(63),
                )
                return {
                    name: (spec, plot_table(table, spec)) for name, spec in _variants(recipe, base).items()
                }
            except UnfairError as error:
                reasons[figure][str(error)] += 1
    raise UnfairError(
        _explanation({figure: max(each, key=each.__getitem__) for figure, each in reasons.items()})
    )


def _explanation(reasons: dict[str, str]) -> str:
    first, *others = dict.fromkeys(reasons.values())
    return "; ".join(f"as {figure}, {reason}" for figure, reason in reasons.items()) if others else first


def _figures(recipe: RealisticRecipe, table: ChartTable) -> list[str]:
    """Those that suit the table or, where the user names figures, any of them that can show it."""
    possible = possible_figures(table)
    if recipe.chart_types == tuple(FIGURES):
        return [figure for figure, suits in possible.items() if suits]
    named = [figure for figure in possible if figure in recipe.chart_types]
    require(bool(named), f"{option('chart_types')} has none of its figures: {', '.join(possible)}")
    return named


def _factors(recipe: RealisticRecipe) -> list[tuple[Renderer, Medium]]:
    """A probe's bases have the first of each."""
    count = 1 if recipe.probe else None
    return list(product(recipe.renderers[:count], recipe.media[:count]))


def _variants(recipe: RealisticRecipe, base: Spec) -> dict[str, Spec]:
    """A user's text is not translated, so the language does not vary."""
    if not recipe.probe:
        return {str(Version.BASE): base}
    factors = RealisticRecipe(renderers=recipe.renderers, languages=(base.language,), media=recipe.media)
    return paired_variants(factors, base)


def _check_options(recipe: RealisticRecipe) -> None:
    if recipe.require_tag:
        raise InputError(f"Your own tables are drawn on plain axes. Leave out {option('require_tag')}.")
    business = [name for name in FIGURES if figure_type(name).family is Family.BUSINESS]
    if set(business).isdisjoint(recipe.chart_types):
        raise InputError(
            f"Only these figures can show a table: {', '.join(business)}. Add one to {option('chart_types')}."
        )
    if recipe.probe and not (recipe.renderers[1:] or recipe.media[1:]):
        raise InputError(
            f"{option('probe', recipe.probe)} has nothing to vary, as your tables are not translated. "
            f"Name two or more in {option('renderers')} or {option('media')}."
        )
