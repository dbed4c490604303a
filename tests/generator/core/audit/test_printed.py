from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageFilter

from _chartbench.errors import InputError
from _chartbench.generator.core.audit.printed import read_number
from _chartbench.generator.drawing import fonts
from _chartbench.generator.drawing.glyphs import text_mask

SANS = fonts.SANS.regular
BOX = (10, 10, 110, 30)


def label(text, font=SANS, size=18, ink="#222222", ground="#ffffff"):
    image, mask = Image.new("RGB", (120, 40), ground), text_mask(text, font, size)
    image.paste(ink, (60 - mask.shape[1] // 2, round(20 - len(mask) / 2)), Image.fromarray(mask))
    return image


@pytest.mark.parametrize("font", [fonts.SANS, fonts.SERIF, fonts.MONO, fonts.TIMES])
@pytest.mark.parametrize(
    ("text", "value"),
    [("0", 0), ("17,000", 17000), ("1.250", 1.25), ("−$3.46k", -3460), ("€8.9M", 8_900_000), ("57.1%", 57.1)],
)
def test_every_way_of_writing_a_number_is_read(font, text, value):
    assert read_number(np.asarray(label(text, font.regular)), BOX, font.regular, 18) == value


@pytest.mark.parametrize("digit", range(10))
def test_each_digit_is_told_from_the_others_after_blur_and_jpeg(digit):
    file = BytesIO()
    image = label(f"3{digit}8", size=14, ink="#ffffff", ground="#1f77b4")
    image.filter(ImageFilter.GaussianBlur(1.1)).save(file, "JPEG", quality=35)
    assert read_number(np.asarray(Image.open(file)), BOX, SANS, 14) == 308 + 10 * digit


def test_a_box_that_was_rounded_across_half_a_pixel_is_still_read():
    assert read_number(np.asarray(label("640", size=14)), (10, 10.5, 110, 30.5), SANS, 14) == 640


def test_a_box_without_a_numeral_gives_none():
    blank = np.full((40, 120, 3), 255, np.uint8)
    noise = np.random.default_rng(0).integers(0, 256, blank.shape, np.uint8)
    for pixels in (blank, noise, blank[:20], np.asarray(label("1.2.3"))):
        assert read_number(pixels, BOX, SANS, 18) is None


def test_a_row_cannot_name_any_file_as_its_font():
    with pytest.raises(InputError, match="no label is set in the font"):
        read_number(np.asarray(label("1")), BOX, "../other.ttf", 18)
