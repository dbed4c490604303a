"""The media: what happens to a figure between its file and the model."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageFilter

from _chartbench.dataset.taxonomy import Medium

Matrix3 = NDArray[np.float64]

SMALLEST_THUMBNAIL, LARGEST_THUMBNAIL = 400, 520  # pixels on the longer side
SMALLEST_TYPE = 8.5  # pixels: a thumbnail is not reduced beyond this size of its tick labels

_DESKS = ("#6b5138", "#8a8578", "#3d4148", "#a58b68", "#56606b")
_LAMPS = ((1, 0.97, 0.9), (1, 0.99, 0.96), (0.95, 0.98, 1))


@dataclass(frozen=True, slots=True)
class Copy:
    image: Image.Image
    transform: Matrix3  # a homography from the pixels of the original


@dataclass(frozen=True, slots=True)
class Original:
    image: Image.Image
    paper: str
    type_size: float  # pixels


def reproduce(original: Original, medium: Medium, rng: Random) -> Copy:
    return _MEDIA[medium](original, rng)


def project(transform: Matrix3, x: float, y: float) -> tuple[float, float]:
    across, down, depth = transform @ (x, y, 1)
    return float(across / depth), float(down / depth)


def _digital(original: Original, rng: Random) -> Copy:
    return Copy(original.image, np.eye(3))


def _thumbnail(original: Original, rng: Random) -> Copy:
    image = original.image
    side = max(SMALLEST_THUMBNAIL, rng.randint(SMALLEST_THUMBNAIL - 40, LARGEST_THUMBNAIL))
    scale = max(side / max(image.size), SMALLEST_TYPE / original.type_size)
    small = image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.LANCZOS)
    return Copy(small, np.diag([small.width / image.width, small.height / image.height, 1]))


def _scan(original: Original, rng: Random) -> Copy:
    grey = original.image.convert("L")
    angle = math.radians(rng.choice((-1, 1)) * rng.uniform(0.5, 2.2))
    cos, sin = math.cos(angle), math.sin(angle)
    corners = _corners(grey) @ np.array([[cos, sin], [-sin, cos]])
    page, transform = _warp(grey, corners, border=10, surround=original.paper)
    page = page.filter(ImageFilter.GaussianBlur(rng.uniform(0.45, 0.75)))
    # Toner is never quite black, and a scanner clips white paper, grain and all.
    black, white = rng.uniform(12, 30), rng.uniform(256, 264)
    levels = np.asarray(page, np.float32) * ((white - black) / 255) + black
    levels += _grain(rng, page.size, rng.uniform(3, 6))
    for _ in range(rng.randint(15, 50)):  # dust
        x, y = rng.randrange(page.width), rng.randrange(page.height)
        levels[y : y + rng.randint(1, 2), x : x + rng.randint(1, 2)] *= rng.uniform(0.65, 0.85)
    scanned = Image.fromarray(levels.clip(0, 255).astype(np.uint8))
    return Copy(_jpeg(scanned, rng.randint(55, 75)).convert("RGB"), transform)


def _photo(original: Original, rng: Random) -> Copy:
    image = original.image
    size = max(image.size)
    yaw, pitch = (rng.choice((-1, 1)) * rng.uniform(0.05, 0.16) / size for _ in range(2))
    roll = math.radians(rng.uniform(-3.5, 3.5))
    cos, sin = math.cos(roll), math.sin(roll)
    centred = _corners(image) - np.array(image.size) / 2
    corners = (centred / (1 + centred @ (yaw, pitch))[:, None]) @ np.array([[cos, sin], [-sin, cos]])
    page, transform = _warp(image, corners, border=rng.randint(6, 24), surround=rng.choice(_DESKS))
    page = page.filter(ImageFilter.GaussianBlur(rng.uniform(0.5, 0.85)))
    lit = ImageChops.multiply(page, _light(page.size, rng))
    grain = Image.fromarray((_grain(rng, page.size, rng.uniform(1.5, 3)) + 128).astype(np.uint8))
    return Copy(_jpeg(ImageChops.add(lit, grain.convert("RGB"), offset=-128), rng.randint(72, 88)), transform)


def _light(size: tuple[int, int], rng: Random) -> Image.Image:
    """A tinted lamp, brightest at one spot and fading away from it."""
    spot_x, spot_y = rng.uniform(0.1, 0.9), rng.uniform(0.1, 0.9)
    ys, xs = np.mgrid[0:1:48j, 0:1:48j]
    distance = (xs - spot_x) ** 2 + (ys - spot_y) ** 2
    brightness = rng.uniform(0.9, 0.98) - rng.uniform(0.22, 0.38) * distance / distance.max()
    light = Image.fromarray((255 * brightness[..., None] * rng.choice(_LAMPS)).astype(np.uint8))
    return light.resize(size, Image.Resampling.BILINEAR)


def _corners(image: Image.Image) -> NDArray[np.float64]:
    return np.array([(0, 0), (image.width, 0), image.size, (0, image.height)], float)


def _warp(
    image: Image.Image, corners: NDArray[np.float64], *, border: int, surround: str
) -> tuple[Image.Image, Matrix3]:
    """The image with its corners moved, on a canvas that holds all of it."""
    corners = corners - corners.min(axis=0) + border
    width, height = np.ceil(corners.max(axis=0) + border).astype(int).tolist()
    equations = []
    for (x, y), (u, v) in zip(corners, _corners(image), strict=True):
        equations += [(x, y, 1, 0, 0, 0, -u * x, -u * y), (0, 0, 0, x, y, 1, -v * x, -v * y)]
    inverse = np.linalg.solve(equations, _corners(image).ravel()).round(12)
    warped = image.transform(
        (width, height),
        Image.Transform.PERSPECTIVE,
        inverse.tolist(),
        Image.Resampling.BILINEAR,
        fillcolor=surround,
    )
    return warped, np.linalg.inv(np.append(inverse, 1).reshape(3, 3)).astype(np.float64)


def _grain(rng: Random, size: tuple[int, int], deviation: float) -> NDArray[np.float32]:
    """Gaussian noise. One tile is repeated, which the eye does not notice."""
    # RandomState, because numpy promises that its stream will never change.
    tile = np.random.RandomState(rng.getrandbits(32)).normal(0, deviation, (251, 251)).astype(np.float32)
    width, height = size
    return np.tile(tile, (height // 251 + 1, width // 251 + 1))[:height, :width]


def _jpeg(image: Image.Image, quality: int) -> Image.Image:
    compressed = BytesIO()
    image.save(compressed, "JPEG", quality=quality)
    return Image.open(compressed)


_MEDIA: dict[Medium, Callable[[Original, Random], Copy]] = {
    Medium.DIGITAL: _digital,
    Medium.THUMBNAIL: _thumbnail,
    Medium.SCAN: _scan,
    Medium.PHOTO: _photo,
}
