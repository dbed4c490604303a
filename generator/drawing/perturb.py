"""What a scanner, a camera or a chat app does to an image. Occlusion is part of the scene instead."""

from collections.abc import Collection
from io import BytesIO

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from _chartbench.dataset.taxonomy import Perturbation

# The grain repeats at this width, which the eye does not notice and which keeps a PNG four times smaller.
_GRAIN_PERIOD = 192


def perturb(
    image: Image.Image, kinds: Collection[Perturbation], *, severity: float, seed: int
) -> Image.Image:
    """`severity` runs from 0 to 1, and `seed` places the noise."""
    if Perturbation.BLUR in kinds:
        image = image.filter(ImageFilter.GaussianBlur(0.8 + 0.5 * severity))
    if Perturbation.NOISE in kinds:
        image = _add_grain(image, 6 + 10 * severity, seed)
    if Perturbation.JPEG in kinds:
        compressed = BytesIO()
        image.save(compressed, "JPEG", quality=round(45 - 23 * severity))
        image = Image.open(compressed)
    return image


def _add_grain(image: Image.Image, deviation: float, seed: int) -> Image.Image:
    # RandomState, because numpy promises that its stream will never change.
    strip = np.random.RandomState(seed).normal(128.5, deviation, (image.height, _GRAIN_PERIOD))
    grain = np.tile(strip.astype(np.uint8), image.width // _GRAIN_PERIOD + 1)[:, : image.width]
    return ImageChops.add(image, Image.fromarray(grain).convert("RGB"), offset=-128)
