"""What a scanner, a camera or a chat app does to an image. Occlusion is part of the scene instead."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from _chartbench.dataset.taxonomy import Perturbation
from _chartbench.generator.core.spec import ChartSpec

# The grain repeats at this width, which the eye does not notice and which keeps a PNG four times smaller.
_GRAIN_PERIOD = 192


def perturb(image: Image.Image, spec: ChartSpec) -> Image.Image:
    severity = spec.style.severity
    if Perturbation.BLUR in spec.perturbations:
        image = image.filter(ImageFilter.GaussianBlur(0.8 + 0.5 * severity))
    if Perturbation.NOISE in spec.perturbations:
        image = _add_grain(image, 6 + 10 * severity, spec.seed)
    if Perturbation.JPEG in spec.perturbations:
        compressed = BytesIO()
        image.save(compressed, "JPEG", quality=round(45 - 23 * severity))
        image = Image.open(compressed)
    return image


def _add_grain(image: Image.Image, deviation: float, seed: int) -> Image.Image:
    # RandomState, because numpy promises that its stream will never change.
    strip = np.random.RandomState(seed).normal(128.5, deviation, (image.height, _GRAIN_PERIOD))
    grain = np.tile(strip.astype(np.uint8), image.width // _GRAIN_PERIOD + 1)[:, : image.width]
    return ImageChops.add(image, Image.fromarray(grain).convert("RGB"), offset=-128)
