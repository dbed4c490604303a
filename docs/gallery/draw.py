"""Draw the gallery: a contact sheet of every chart type for each challenge level, and the README's picture.

python docs/gallery/draw.py [--out FOLDER] [--seed N]
"""

import argparse
import math
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from _chartbench.dataset.taxonomy import ChallengeLevel, ChartType, Split, Tier
from _chartbench.generator.core.recipe import CoreRecipe
from _chartbench.generator.core.render import render
from _chartbench.generator.core.sampling.specs import sample_spec
from _chartbench.generator.core.spec import ChartSpec

_COLUMNS = 3
_GUTTER = 8
_SHOWCASE = ("grouped_bar_v", "multi_line", "pie", "heatmap", "stacked_bar_h", "combo")


def contact_sheet(specs: Sequence[ChartSpec], width: int, height: int) -> Image.Image:
    """Each chart in a tile of the given size, padded with its own background."""
    across, down = width + _GUTTER, height + _GUTTER
    sheet = Image.new(
        "RGB", (_COLUMNS * across + _GUTTER, math.ceil(len(specs) / _COLUMNS) * down + _GUTTER), "#d0d4da"
    )
    for index, spec in enumerate(specs):
        chart = Image.open(BytesIO(render(spec)))
        tile = ImageOps.pad(chart, (width, height), Image.Resampling.LANCZOS, spec.style.backdrop.canvas)
        row, column = divmod(index, _COLUMNS)
        sheet.paste(tile, (_GUTTER + column * across, _GUTTER + row * down))
    return sheet


def one_of_each(recipe: CoreRecipe) -> list[ChartSpec]:
    return [sample_spec(recipe, Split.TRAIN, index) for index in range(len(recipe.chart_types))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent)
    parser.add_argument("--seed", type=int, default=42)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for level in ChallengeLevel:
        specs = one_of_each(CoreRecipe(seed=arguments.seed, challenge_level=level))
        contact_sheet(specs, 528, 368).save(arguments.out / f"{level}.webp", quality=80)
    showcase = CoreRecipe(
        seed=arguments.seed, chart_types=tuple(map(ChartType, _SHOWCASE)), tiers=(Tier.L1, Tier.L2)
    )
    contact_sheet(one_of_each(showcase), 440, 304).save(arguments.out / "overview.webp", quality=85)


if __name__ == "__main__":
    main()
