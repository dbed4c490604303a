"""A reader for each kind of mark. It gives where on the axis the marks lie, as fractions of its length."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter, uniform_filter1d
from scipy.signal import fftconvolve

from _chartbench.dataset.geometry import Point
from _chartbench.generator.audit.marks import best_cuts
from _chartbench.generator.audit.tracks import Floats
from _chartbench.generator.realistic.audit.sheet import Sheet
from _chartbench.generator.realistic.clues import Ink, MarkKind, Track
from _chartbench.generator.realistic.figure import CAP_SIZE, MARKER_SIZE
from _chartbench.generator.realistic.styles.styling import BLACK, ERROR_BAR_WIDTH, MARKER_RIM, MARKERS, WHITE

_PITCH = 0.75  # page units between samples
_HATCH_PERIOD = 6
_HATCH_COVER = {
    None: 0,
    "diagonal": 0.24,
    "antidiagonal": 0.24,
    "cross": 0.41,
    "dots": 0.18,
    "horizontal": 0.17,
}
_FURTHEST_FILL = 70  # a colour further from a fill than this says no more against it
_MOST_MISFIT = 0.8  # of a mark's template, relative to that of the bare background
_FAINTEST_OUTLINE = 55  # levels darker than its surroundings, which no grid line is
_LONGEST_LABEL = 110  # samples
_STEP_REACH = 8  # along a flat stretch
_LINE_WIDTH = 1.8
_FRAME = 7.5
_SOFTENING = 1.2  # a blur under which a line's ink counts, and not its sharpness


@dataclass(frozen=True, slots=True)
class Site:
    """A track with the axes of its cells, each as the points of its two ends on the page."""

    sheet: Sheet
    track: Track
    axes: list[tuple[Point, Point]]
    zero: float  # where the value 0 lies on the first axis
    background: Floats

    @property
    def length(self) -> float:
        return math.dist(*self.axes[0])

    def strip(self, reach: float, overrun: float = 0) -> tuple[Floats, Floats]:
        """[along, across, RGB], and the fraction of the axis at each step along. A legend is blanked out."""
        (x0, y0), (x1, y1) = self.axes[0]
        fractions = (np.arange(-overrun, self.length + overrun, _PITCH) + _PITCH / 2) / self.length
        across = self.track.position + _offsets(reach)
        if abs(x1 - x0) > abs(y1 - y0):
            return self.patch(x0 + (x1 - x0) * fractions[:, None], across), fractions
        return self.patch(across, y0 + (y1 - y0) * fractions[:, None]), fractions

    def is_frame(self, fractions: Floats) -> NDArray[np.bool_]:
        """Where the plot's frame and its inward ticks may lie."""
        return np.minimum(fractions, 1 - fractions) * self.length < _FRAME

    def patch(self, xs: Floats, ys: Floats) -> Floats:
        return np.where(self.sheet.is_covered(xs, ys)[..., None], self.background, self.sheet.sample(xs, ys))


Reader = Callable[[Site], list[float] | None]  # None: the marks are not there


def _read_fill(site: Site) -> list[float] | None:
    """The far edge of each segment. A single bar may point either way from zero."""
    strip, fractions = site.strip(0.4 * site.track.breadth)
    for side in (1, -1) if len(site.track.inks) == 1 else (1,):
        outwards = np.flatnonzero(side * (fractions - site.zero) > 0)[::side]
        if len(outwards) > 8 and (cuts := _segments(site, strip[outwards], [site.background])):
            return [site.zero + side * cut * _PITCH / site.length for cut in cuts]
    return None


def _read_ring(site: Site) -> list[float] | None:
    (x, y), radius = site.axes[0][0], site.track.position
    count = round(math.tau * radius / _PITCH)
    angles = math.tau * (np.arange(count)[:, None] + 0.5) / count
    radii = radius + _offsets(0.35 * site.track.breadth)
    cuts = _segments(site, site.patch(x + radii * np.sin(angles), y - radii * np.cos(angles)), [])
    return None if cuts is None else [cut / count for cut in (*cuts, count)]


def _segments(site: Site, strip: Floats, beyond: list[Floats]) -> list[int] | None:
    """Where each of the track's fills gives way to the next, and the last to what lies beyond."""
    inks = site.track.inks
    fills = np.array([_mean_tone(site.sheet, ink) for ink in inks] + beyond)
    if is_hatched := any(ink.hatch for ink in inks):  # a hatch is known by its mean tone
        colors = uniform_filter1d(strip.mean(axis=1), round(_HATCH_PERIOD / _PITCH), axis=0)
    else:  # the median ignores a line or a label that crosses the strip
        colors = np.median(strip, axis=1)
    furthest = _FURTHEST_FILL * (3 if is_hatched else 1)
    distances = np.linalg.norm(colors - fills[:, None], axis=2).clip(0, furthest)
    cuts = best_cuts(-distances)
    contrasts = np.linalg.norm(fills - site.background, axis=1).clip(0, furthest)
    for index, (start, end) in zip(range(len(inks)), pairwise([0, *cuts, len(colors)]), strict=False):
        is_thin = (end - start) * _PITCH < 4
        if is_thin or np.median(distances[index, start:end]) > _MOST_MISFIT * contrasts[index]:
            return None
    return _snapped(cuts, strip) if is_hatched and beyond and site.track.breadth > _HATCH_PERIOD else cuts


def _mean_tone(sheet: Sheet, ink: Ink) -> Floats:
    cover = _HATCH_COVER[ink.hatch]
    return (1 - cover) * sheet.color(ink.color) + cover * sheet.color(BLACK)


def _snapped(cuts: list[int], strip: Floats) -> list[int]:
    """Each cut at the outline near it. A printed value beyond a bar has the same tone as a hatch."""
    lightest = np.pad(strip[..., 0].max(axis=1), 3, mode="edge")
    ridges = np.minimum(lightest[:-6], lightest[6:]) - lightest[3:-3]
    snapped = []
    for start, cut in pairwise([0, *cuts]):
        first = max(start + 10, cut - (_LONGEST_LABEL if cut == cuts[-1] else 8))
        near = ridges[first : cut + 8]
        snapped.append(first + int(near.argmax()) if near.max(initial=0) > _FAINTEST_OUTLINE else cut)
    return snapped


def _read_marker(site: Site) -> list[float] | None:
    template = _marker_template(site)
    reach = len(template.cover) // 2
    strip, fractions = site.strip(reach * _PITCH, overrun=(reach + 4) * _PITCH)
    if site.axes[0][1][1] < site.axes[0][0][1]:  # the template is drawn from the top down
        strip, fractions = strip[::-1], fractions[::-1]
    misfits = _misfits(strip, template, site.background)[:, 0]
    return [float(fractions[reach + misfits.argmin()])] if misfits.min() < _MOST_MISFIT else None


def _read_cloud(site: Site) -> list[float] | None:
    """Searches the whole plot, and takes as many of the best matches as are asked for."""
    ((left, _), (right, _)), ((_, low), (_, high)) = site.axes
    xs, ys = np.arange(left, right, _PITCH), np.arange(min(low, high) - 3, max(low, high) + 3, _PITCH)
    template = _marker_template(site)
    misfits, reach = (
        _misfits(site.patch(xs, ys[:, None]), template, site.background),
        len(template.cover) // 2,
    )
    points = []
    for _ in range(len(site.track.cells) // 2):
        row, column = np.unravel_index(misfits.argmin(), misfits.shape)
        if misfits[row, column] >= _MOST_MISFIT:
            return None
        points.append(((xs[column + reach] - left) / (right - left), (ys[row + reach] - low) / (high - low)))
        misfits[max(row - reach, 0) : row + reach, max(column - reach, 0) : column + reach] = np.inf
    return [float(point[axis]) for axis in (0, 1) for point in sorted(points)]


def _read_line(site: Site) -> list[float] | None:
    """The middle of the stretch that is most like the line's colour."""
    strip, fractions = site.strip(0, overrun=3)
    change, full = strip[:, 0] - site.background, site.sheet.color(site.track.inks[0].color) - site.background
    cover = change @ full / (full @ full)
    off_color = np.linalg.norm(change - cover[:, None] * full, axis=1) / np.linalg.norm(full)
    likeness = np.minimum(cover, 2 - cover) - 2.5 * off_color
    likeness[site.is_frame(fractions)] = -1
    peak = int(uniform_filter1d(likeness, 3).argmax())
    if likeness[peak] < 0.05 or cover[peak] < 0.35:
        return None
    faint = np.flatnonzero(likeness < likeness[peak] - 0.3 * cover[peak])
    return [float(fractions[faint[faint < peak].max()] + fractions[faint[faint > peak].min()]) / 2]


def _read_step(site: Site) -> list[float] | None:
    """A dashed line is known by the share of its length that is inked."""
    ink, offsets = site.track.inks[0], _offsets(6)
    inked = sum(ink.dash[::2]) / sum(ink.dash) if ink.dash else 1
    line = np.clip((_LINE_WIDTH / 2 - np.abs(offsets)) / _PITCH + 0.5, 0, 1)[:, None]
    cover = inked * gaussian_filter(line, (math.hypot(_blur(site), _SOFTENING) / _PITCH, 0))
    template = _Template(cover, cover[..., None] * site.sheet.color(ink.color), np.ones_like(cover))
    strip, fractions = site.strip(_STEP_REACH)
    softened = gaussian_filter(strip.mean(axis=1, keepdims=True), (_SOFTENING / _PITCH, 0, 0))
    misfits, reach = _misfits(softened, template, site.background)[:, 0], len(offsets) // 2
    misfits[site.is_frame(fractions[reach:-reach])] = np.inf
    return [float(fractions[reach + misfits.argmin()])] if misfits.min() < _MOST_MISFIT else None


def _read_error_bar(site: Site) -> list[float] | None:
    """The ends of the longest stretch in which the middle of the strip is darker than its sides."""
    strip, fractions = site.strip(CAP_SIZE / 2 + 4)
    ink, middle = site.sheet.color(site.track.inks[0].color), strip.shape[1] // 2
    sides = strip[:, [0, 1, -2, -1]].mean(axis=1)
    contrast = ink - sides
    covers = ((strip[:, middle - 3 : middle + 4] - sides[:, None]) * contrast[:, None]).sum(axis=(1, 2))
    widths = _PITCH * covers / np.maximum((contrast**2).sum(axis=1), 900)
    inked = np.clip(widths / ERROR_BAR_WIDTH, 0, 1) - 0.4
    start, end = best_cuts(np.array([-inked, inked, -inked]))
    if (end - start) * _PITCH < 2 * CAP_SIZE:
        return None
    return [float(fractions[start + 1]), float(fractions[end - 2])]


@dataclass(frozen=True, slots=True)
class _Template:
    cover: Floats  # [y, x]: the share of the background that the mark hides
    paint: Floats  # [y, x, RGB]: what it adds
    weight: Floats


def _marker_template(site: Site) -> _Template:
    ink, blur = site.track.inks[0], _blur(site) / _PITCH
    outer, inner = (_outline(str(ink.marker), side * MARKER_RIM / 2) for side in (1, -1))
    cover, hole = gaussian_filter(outer, blur), gaussian_filter(inner, blur) * ink.hollow
    color, white = site.sheet.color(ink.color), site.sheet.color(WHITE)
    paint = (cover - hole)[..., None] * color + hole[..., None] * white
    # Lines run into a marker, so its surroundings count for less.
    near = _outline(str(ink.marker), 3)
    return _Template(cover, paint, outer + 0.5 * (near - outer))


@cache
def _outline(marker: str, growth: float) -> Floats:
    """The share of each sample that a marker covers, with its outline moved outwards by `growth`."""
    size, fine = len(_offsets(MARKER_SIZE / 2 + 3)), 8
    scale = fine / _PITCH
    points = [
        (size * fine / 2 + x * scale * MARKER_SIZE / 2, size * fine / 2 - y * scale * MARKER_SIZE / 2)
        for x, y in MARKERS[marker]
    ]
    image = Image.new("L", (size * fine, size * fine))
    draw = ImageDraw.Draw(image)
    draw.polygon(points, fill=255)
    draw.line(
        [*points, *points[:2]], fill=255 * (growth > 0), width=round(2 * abs(growth) * scale), joint="curve"
    )
    return np.asarray(np.asarray(image.reduce(fine)) / 255)


def _misfits(colors: Floats, template: _Template, background: Floats) -> Floats:
    """The weighted squared error of the template at each place, over whatever even background fits best.

    It is relative to the error of the template on the bare plot, so 1 means that nothing is there.
    """
    weight, paint, shown = template.weight[..., None], template.paint, (1 - template.cover)[..., None]

    def correlate(image: Floats, kernel: Floats) -> Floats:
        return np.asarray(fftconvolve(image, kernel[::-1, ::-1], "valid", axes=(0, 1)))

    def errors(image: Floats) -> Floats:
        squares = correlate((image**2).sum(axis=2, keepdims=True), weight)[..., 0]
        squares += (weight * paint**2).sum() - 2 * correlate(image, weight * paint).sum(axis=2)
        explained = correlate(image, weight * shown) - (weight * shown * paint).sum(axis=(0, 1))
        return np.asarray(squares - (explained**2).sum(axis=2) / (weight * shown**2).sum())

    return np.asarray(errors(colors) / errors(np.broadcast_to(background, paint.shape)))


def _blur(site: Site) -> float:
    """In page units: that of the pixels themselves, and of a scanner or a lens."""
    return site.sheet.pixel_size * (0.95 if site.sheet.is_blurred else 0.5)


def _offsets(reach: float) -> Floats:
    count = round(reach / _PITCH)
    return np.arange(-count, count + 1, dtype=float) * _PITCH


READERS: dict[MarkKind, Reader] = {
    MarkKind.FILL: _read_fill,
    MarkKind.RING: _read_ring,
    MarkKind.MARKER: _read_marker,
    MarkKind.CLOUD: _read_cloud,
    MarkKind.LINE: _read_line,
    MarkKind.STEP: _read_step,
    MarkKind.ERROR_BAR: _read_error_bar,
}
