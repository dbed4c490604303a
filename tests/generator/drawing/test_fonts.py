import pytest

from _chartbench.generator.drawing import fonts
from _chartbench.generator.drawing.glyphs import glyph, text_mask


def test_real_ink_fits_the_box_that_was_computed_without_a_font(charts):
    too_wide = set()
    for spec, scene, _ in charts:
        for text in scene.texts:
            font = spec.style.font.bold if text.bold else spec.style.font.regular
            room = text.box.height if text.turned else text.box.width
            if text_mask(text.text, font, text.size).shape[1] > room + 1e-6:
                too_wide.add((text.text, font, text.size))
    assert too_wide == set()


@pytest.mark.parametrize("font", [fonts.SANS, fonts.SERIF, fonts.MONO, fonts.TIMES])
def test_every_sign_that_we_print_has_a_glyph(font):
    missing = glyph("\uffff", font.regular, 20)[0].tolist()
    assert all(glyph(sign, font.regular, 20)[0].tolist() != missing for sign in "−–€£$%³")


def test_type_shrinks_to_fit_but_stays_legible():
    assert fonts.MONO.size_to_fit(["0123456789"], 200, 20) == 20
    assert fonts.MONO.size_to_fit(["0123456789"], 100, 20) == 16  # ten advances of 0.61 em, and two pixels
    assert fonts.MONO.size_to_fit(["0123456789"], 10, 20) == 14
