"""Text as coverage masks, put together from glyphs that are each rasterised once."""

from functools import cache, lru_cache
from pathlib import Path

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from _chartbench.generator.drawing.fonts import line_height

Mask = NDArray[np.uint8]

BLEED = 3  # pixels by which a glyph may reach beyond its advance


@lru_cache(maxsize=2048)
def text_mask(text: str, font_file: str, size: int) -> Mask:
    """The text's mask: one line high, capitals centred, as wide as its ink. Do not modify it."""
    glyphs = [glyph(character, font_file, size) for character in text]
    width = round(sum(advance for _, advance in glyphs)) + 2 * BLEED + 2
    mask = np.zeros((line_height(size), width), np.uint8)
    pen = 0.0
    for ink, advance in glyphs:
        cell = mask[:, round(pen) : round(pen) + ink.shape[1]]
        np.maximum(cell, ink, out=cell)
        pen += advance
    inked = np.flatnonzero(mask.any(axis=0))
    return mask[:, inked[0] : inked[-1] + 1]


@cache  # bounded: four fonts, twenty sizes and a hundred characters
def glyph(character: str, font_file: str, size: int) -> tuple[Mask, float]:
    """A character's coverage, with `BLEED` pixels to spare on each side, and its advance."""
    font = _font(font_file, size)
    # Hinting rounds advances to whole pixels, which would add up; a large size gives the true one.
    advance = _font(font_file, 1000).getlength(character) * size / 1000
    image = Image.new("L", (round(advance) + 2 * BLEED, line_height(size)))
    baseline = round(line_height(size) / 2 + 0.35 * size)
    ImageDraw.Draw(image).text((BLEED, baseline), character, fill=255, font=font, anchor="ls")
    return np.asarray(image), advance


@cache
def _font(font_file: str, size: int) -> ImageFont.FreeTypeFont:
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", font_file)
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
