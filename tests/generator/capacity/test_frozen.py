"""Version 1 generates the same charts for ever. A change to them is a new version, with pins of its own."""

from hashlib import sha256
from importlib.metadata import version

import pytest
from PIL import Image

from _chartbench.dataset.named_sets import set_name

PROMPTS = "413e0f73481deb5b"
PIXELS = "aeac1f3365838e17"
DRAWN_WITH = {"matplotlib": "3.11.2", "pillow": "13.0.0"}


def test_the_default_build_has_the_values_and_margins_of_the_named_set(default_rows):
    assert set_name(default_rows) == "capacity"


def test_its_prompts_are_unchanged(default_rows):
    assert sha256("".join(row.prompt for row in default_rows).encode()).hexdigest()[:16] == PROMPTS


@pytest.mark.skipif(
    any(version(name) != pinned for name, pinned in DRAWN_WITH.items()),
    reason="other libraries, other pixels",
)
def test_the_pixels_of_every_rung_are_unchanged(every_rung):
    digest = sha256()
    for path in sorted((every_rung / "images").iterdir()):
        digest.update(Image.open(path).tobytes())
    assert digest.hexdigest()[:16] == PIXELS
