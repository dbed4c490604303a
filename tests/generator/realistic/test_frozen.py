"""Version 1 generates the same charts for ever. A change to them is a new version, with pins of its own."""

from hashlib import sha256
from importlib.metadata import version
from types import SimpleNamespace

import pytest

from _chartbench.dataset.named_sets import set_name
from _chartbench.generator.realistic.samples import fingerprint, margins_of
from _chartbench.generator.realistic.suite import TEMPLATES

PROMPTS = "62f2016534627932"
FIGURES = "d9b4bb5f3bd4599b"
PIXELS = "ebe4a0f34b31a27a"
DRAWN_WITH = {"matplotlib": "3.11.2", "pillow": "13.0.0", "vl-convert-python": "1.9.0.post1"}


def digest(texts):
    return sha256("".join(texts).encode()).hexdigest()[:16]


def test_the_default_build_has_the_values_and_margins_of_the_named_set(default_build):
    rows = [
        SimpleNamespace(
            suite="realistic",
            fingerprint=fingerprint(spec, figure),
            values=[[cell.value for cell in cells] for cells in figure.cells],
            margins=margins_of(figure),
        )
        for spec, figure in default_build
    ]
    assert set_name(rows) == "realistic"


def test_its_prompts_are_unchanged():
    assert digest(path.read_text("utf-8") for path in sorted(TEMPLATES.glob("*.txt"))) == PROMPTS


def test_its_plot_sizes_and_axis_limits_are_unchanged(default_build):
    panels = [panel for _, figure in default_build for panel in figure.panels]
    assert digest(f"{each.width} {each.height} {each.y.low:g} {each.y.high:g}" for each in panels) == FIGURES


@pytest.mark.skipif(
    any(version(name) != pinned for name, pinned in DRAWN_WITH.items()),
    reason="other libraries, other pixels",
)
def test_the_pixels_of_each_renderer_and_medium_are_unchanged(drawn):
    cases = [("line", "matplotlib", "thumbnail"), ("area", "vega", "scan"), ("donut", "vega", "photo", "zh")]
    assert digest(drawn(*case)[0].image.tobytes().hex() for case in cases) == PIXELS
