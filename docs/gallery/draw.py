"""Draw the gallery: a contact sheet for each challenge level and each other suite, and the README's picture.

python docs/gallery/draw.py [--out FOLDER] [--seed N]
"""

import argparse
import math
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from _chartbench.dataset.taxonomy import ChallengeLevel, ChartType, Ladder, Split, Tier
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.core.render import render
from _chartbench.generator.core.sampling.specs import sample_spec
from _chartbench.generator.options import make_recipe
from _chartbench.generator.samples import make_samples

_COLUMNS = 3
_GUTTER = 8
_SHOWCASE = ("grouped_bar_v", "multi_line", "pie", "heatmap", "stacked_bar_h", "combo")


def contact_sheet(pngs: Sequence[bytes], width: int, height: int) -> Image.Image:
    """Each chart in a tile of the given size, padded with its own background."""
    across, down = width + _GUTTER, height + _GUTTER
    sheet = Image.new(
        "RGB", (_COLUMNS * across + _GUTTER, math.ceil(len(pngs) / _COLUMNS) * down + _GUTTER), "#d0d4da"
    )
    for index, png in enumerate(pngs):
        chart = Image.open(BytesIO(png))
        tile = ImageOps.pad(chart, (width, height), Image.Resampling.LANCZOS, chart.getpixel((0, 0)))
        row, column = divmod(index, _COLUMNS)
        sheet.paste(tile, (_GUTTER + column * across, _GUTTER + row * down))
    return sheet


def one_of_each(recipe: CoreRecipe) -> list[bytes]:
    return [render(sample_spec(recipe, Split.TRAIN, index)) for index in range(len(recipe.chart_types))]


def ladder_rungs(seed: int) -> list[bytes]:
    """The first, a middle and the last rung of each ladder."""
    recipes = [
        make_recipe("capacity", seed=seed, ladders=name, rungs=n) for name in Ladder for n in (1, 7, 12)
    ]
    samples = [sample for recipe in recipes for sample in make_samples(recipe, Split.TRAIN, 0)]
    return [png for sample in samples for png in sample.images.values()]


def realistic_figures(seed: int) -> list[bytes]:
    """One of each figure, with the renderers, languages and media in turn."""
    pngs = []
    for turn, figure in enumerate(make_recipe("realistic").chart_types):
        factors = {
            "renderers": ("matplotlib", "matplotlib", "vega", "vega")[turn % 4],
            "languages": ("en", "en", "zh")[turn % 3],
            "media": ("digital", "scan", "digital", "photo")[turn % 4],
        }
        [sample] = make_samples(
            make_recipe("realistic", seed=seed, chart_types=figure, **factors), Split.TRAIN, 0
        )
        pngs += sample.images.values()
    return pngs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent)
    parser.add_argument("--seed", type=int, default=42)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for level in ChallengeLevel:
        charts = one_of_each(CoreRecipe(seed=arguments.seed, challenge_level=level))
        contact_sheet(charts, 528, 368).save(arguments.out / f"{level}.webp", quality=80)
    contact_sheet(ladder_rungs(arguments.seed), 464, 464).save(arguments.out / "capacity.webp", quality=80)
    contact_sheet(realistic_figures(arguments.seed), 528, 400).save(
        arguments.out / "realistic.webp", quality=80
    )
    showcase = CoreRecipe(
        seed=arguments.seed, chart_types=tuple(map(ChartType, _SHOWCASE)), tiers=(Tier.L1, Tier.L2)
    )
    contact_sheet(one_of_each(showcase), 440, 304).save(arguments.out / "overview.webp", quality=85)


if __name__ == "__main__":
    main()
