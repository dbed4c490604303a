"""Recipe, split and index -> spec -> figure. Nothing is drawn here."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from random import Random

from _chartbench.dataset.taxonomy import AxisCare, Language, Medium, Renderer, Split, Version
from _chartbench.errors import InputError, option
from _chartbench.generator.realistic.figure import Figure, UnfairError
from _chartbench.generator.realistic.figures.catalog import FIGURES, figure_type
from _chartbench.generator.realistic.figures.context import Context
from _chartbench.generator.realistic.styles.catalog import STYLES, Family
from _chartbench.generator.realistic.styles.fonts import STIX, main_font
from _chartbench.generator.realistic.styles.styling import Styling
from _chartbench.generator.realistic.subjects.locale import load_locale
from _chartbench.generator.realistic.suite import NAME, VERSION, RealisticRecipe
from _chartbench.generator.samples import seeded_random

_CARE_SHARE = 0.22  # of a figure's charts, for each kind of care that its axis can need
_MOST_TRIES = 2_000
_ZOOMS = (1.25, 1.5)  # whole numbers of dots per inch, without which matplotlib's hatches have seams
_TYPE_SIZES = {Family.BUSINESS: (13, 14, 15), Family.SCIENTIFIC: (14, 15, 16, 17)}
_PLOT_SIZES = {  # the ranges of the width and the height
    Family.BUSINESS: ((440, 640), (270, 350)),
    Family.SCIENTIFIC: ((370, 500), (290, 410)),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Spec:
    """Everything that decides a chart. A paired variant is its base with one field replaced."""

    chart_type: str
    renderer: Renderer
    style: str
    language: Language
    medium: Medium
    care: AxisCare | None
    seed: int  # of the data, the sizes and the medium's damage

    @property
    def styling(self) -> Styling:
        style = STYLES[self.style].printed() if self.medium is Medium.SCAN else STYLES[self.style]
        size = self.random("type").choice(_TYPE_SIZES[figure_type(self.chart_type).family])
        sample = load_locale(self.language).shaded
        font, title_font = main_font(sample, style.font), main_font(sample, style.title_font)
        return Styling(
            style=replace(style, font=font, title_font=title_font),
            font_size=size + (font == STIX),  # which runs small
            reduced=self.medium is Medium.THUMBNAIL,
        )

    @property
    def zoom(self) -> float:
        return self.random("zoom").choice(_ZOOMS)

    def random(self, purpose: str) -> Random:
        return seeded_random(self.seed, purpose)

    def context(self, rng: Random) -> Context:
        width, height = (rng.randint(*sizes) for sizes in _PLOT_SIZES[figure_type(self.chart_type).family])
        locale = load_locale(self.language)
        return Context(
            rng=rng, styling=self.styling, locale=locale, care=self.care, width=width, height=height
        )


def make_figure(spec: Spec) -> Figure:
    """Samples data until they can be drawn fairly."""
    rng, make = spec.random("data"), figure_type(spec.chart_type).make
    for _ in range(_MOST_TRIES):
        with suppress(UnfairError):
            return make(spec.context(rng))
    raise RuntimeError(f"No fair figure was found for {spec}.")


def sample_spec(recipe: RealisticRecipe, split: Split, index: int) -> Spec:
    """Figures take turns, and each goes through all renderers, languages and media before any repeats."""
    figures = _figures(recipe)
    ordinal, turn = divmod(index, len(figures))
    figure = figures[turn]
    key = NAME, VERSION, recipe.seed, split, recipe.probe, figure
    factors = _factors(recipe, figure)
    round_, place = divmod(ordinal, len(factors))
    renderer, language, medium = seeded_random(*key, "round", round_).sample(factors, len(factors))[place]
    rng, cares = seeded_random(*key, ordinal), figure_type(figure).cares
    seed = rng.getrandbits(63)
    # A base has a plain axis, so that models which only write tables can read it.
    care = rng.choice(cares) if rng.random() < _CARE_SHARE * len(cares) and not recipe.probe else None
    return Spec(
        chart_type=figure,
        renderer=renderer,
        style=rng.choice(styles_for(recipe, figure, medium)),
        language=language,
        medium=medium,
        care=recipe.require_tag or care,
        seed=seed,
    )


def paired_variants(recipe: RealisticRecipe, base: Spec) -> dict[str, Spec]:
    """The base, and a variant for each other renderer, language and medium, named after it."""
    media = [medium for medium in recipe.media[1:] if _suits(base.chart_type, base.style, medium)]
    return {
        str(Version.BASE): base,
        **{str(renderer): replace(base, renderer=renderer) for renderer in recipe.renderers[1:]},
        **{str(language): replace(base, language=language) for language in recipe.languages[1:]},
        **{str(medium): replace(base, medium=medium) for medium in media},
    }


def check_filters(recipe: RealisticRecipe) -> None:
    other_media = any(
        styles_for(recipe, name, each) for name in recipe.chart_types for each in recipe.media[1:]
    )
    if recipe.probe and not (recipe.renderers[1:] or recipe.languages[1:] or other_media):
        raise InputError(
            f"{option('probe', recipe.probe)} has nothing to vary. "
            f"Name two or more in {option('renderers')}, {option('languages')} or {option('media')}."
        )
    if not _figures(recipe):
        tag = recipe.require_tag
        if tag and not any(tag in figure_type(name).cares for name in recipe.chart_types):
            able = ", ".join(name for name in FIGURES if tag in figure_type(name).cares)
            raise InputError(
                f"Only these figures can have the tag {tag}: {able}. Add one to {option('chart_types')}."
            )
        crowded = ", ".join(name for name in FIGURES if not figure_type(name).has_thumbnail)
        raise InputError(
            "No chart meets all the filters: "
            f"black-and-white styles and the figures {crowded} have no thumbnail. "
            f"Change {option('media')}, {option('styles')} or {option('chart_types')}."
        )


@cache
def _figures(recipe: RealisticRecipe) -> list[str]:
    tagged = (name for name in recipe.chart_types if recipe.require_tag in (None, *figure_type(name).cares))
    return [name for name in tagged if _factors(recipe, name)]


def _factors(recipe: RealisticRecipe, figure: str) -> list[tuple[Renderer, Language, Medium]]:
    """A probe's bases have the first of each."""
    count = 1 if recipe.probe else None
    media = [medium for medium in recipe.media[:count] if styles_for(recipe, figure, medium)]
    return list(product(recipe.renderers[:count], recipe.languages[:count], media))


def styles_for(recipe: RealisticRecipe, figure: str, medium: Medium) -> list[str]:
    """Those made for the figure's family, unless the recipe names none of them."""
    possible = [style for style in recipe.styles if _suits(figure, style, medium)]
    return [style for style in possible if figure_type(figure).family in STYLES[style].families] or possible


def _suits(figure: str, style: str, medium: Medium) -> bool:
    """In a thumbnail, hatches and the shapes of markers are too small to tell series apart."""
    return medium is not Medium.THUMBNAIL or (
        figure_type(figure).has_thumbnail and bool(STYLES[style].colors)
    )
