"""Draws a figure with Vega-Lite, and reads its layout back from the SVG."""

import cmath
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from io import BytesIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import vl_convert
from PIL import Image

from _chartbench.dataset.geometry import Rectangle
from _chartbench.generator.realistic.clues import Ink
from _chartbench.generator.realistic.figure import Area, Bars, Figure, Slice
from _chartbench.generator.realistic.renderers.page import Page, Role, TextBox
from _chartbench.generator.realistic.renderers.vega_lite import pattern_id, specification
from _chartbench.generator.realistic.renderers.vega_process import to_svg
from _chartbench.generator.realistic.styles.fonts import FONTS, Font, font_runs, split_exponents, text_width
from _chartbench.generator.realistic.styles.styling import Styling

_NAMESPACE = "http://www.w3.org/2000/svg"
_TILE = 6
_DIAGONAL, _ANTIDIAGONAL = "M-1,1L1,-1M0,6L6,0M5,7L7,5", "M-1,5L1,7M0,0L6,6M5,-1L7,1"
_HATCHES = {
    "diagonal": _DIAGONAL,
    "antidiagonal": _ANTIDIAGONAL,
    "cross": _DIAGONAL + _ANTIDIAGONAL,
    "dots": "M1,1h1v1h-1zM4,4h1v1h-1z",
    "horizontal": "M0,3H6",
}
_ROLES = {"role-axis-label": Role.TICK, "role-legend-label": Role.LEGEND}
_EXPONENT_SIZE = 0.76
_ANCHORS = {"start": 0, "middle": 0.5, "end": 1}
_ASCENT, _DESCENT = 0.85, 0.2  # ems
_NUMBER = r"-?[\d.]+(?:e[-+]?\d+)?"


@dataclass(frozen=True, slots=True)
class _Placed:
    """An SVG element with its coordinate system. Points are complex numbers."""

    element: Element
    origin: complex
    turn: complex
    group: str  # the class of the nearest group that has one


@dataclass(frozen=True, slots=True)
class _Run:
    text: str
    font: Font
    size: float
    raised: bool

    @property
    def width(self) -> float:
        return text_width(self.text, self.font, self.size)


@dataclass(frozen=True, slots=True)
class _Line:
    element: Element
    text: str
    font: Font
    runs: list[_Run]
    left: float  # of the text's anchor
    place: _Placed


def render(figure: Figure, styling: Styling, zoom: float) -> Page:
    source = to_svg(specification(figure, styling), _font_folders())
    svg = ElementTree.fromstring(source.replace(f' xmlns="{_NAMESPACE}"', "", 1))
    placed = list(_walk(svg, 0, 1, ""))
    lines = [line for item in placed if item.element.tag == "text" for line in _lines(item)]
    for line in lines:
        _set_runs(line)
    for layer in (layer for panel in figure.panels for layer in panel.layers):
        if isinstance(layer, Bars | Area | Slice) and layer.ink.hatch:
            _add_pattern(svg, layer.ink)
    svg.attrib |= {"xmlns": _NAMESPACE, "xml:space": "preserve"}
    png = vl_convert.svg_to_png(ElementTree.tostring(svg, encoding="unicode"), scale=zoom)
    backgrounds = [item for item in placed if item.element.get("class") == "background"]
    plots = [_rectangle(item) for item in backgrounds if re.search(r"\bpanel\d+_group", item.group)]
    if max((bottom for *_, bottom in plots), default=math.inf) > float(svg.attrib["height"]):
        # vl-convert only logs an error at run time, and returns what was drawn until then.
        raise RuntimeError(f"Vega did not finish the figure {figure.title!r}. Its message is above.")
    return Page(
        image=_flatten(Image.open(BytesIO(png)), styling.style.paper),
        zoom=zoom,
        plots=plots,
        legends=[_rectangle(item) for item in backgrounds if item.group.endswith("role-legend")],
        texts=partial(_text_boxes, lines),
    )


@cache
def _font_folders() -> tuple[str, ...]:
    folders = tuple(dict.fromkeys(str(font.path.parent) for font in FONTS))
    for folder in folders:
        vl_convert.register_font_directory(folder)
    return folders


def _flatten(image: Image.Image, paper: str) -> Image.Image:
    """At a fractional zoom, the last row and column are partly transparent."""
    flat = Image.new("RGB", image.size, paper)
    flat.paste(image, mask=image.getchannel("A"))
    return flat


def _walk(element: Element, origin: complex, turn: complex, group: str) -> Iterator[_Placed]:
    for name, arguments in re.findall(r"(\w+)\(([^)]*)\)", element.get("transform", "")):
        numbers = [float(number) for number in re.findall(_NUMBER, arguments)]
        if name == "rotate":
            turn *= cmath.rect(1, math.radians(numbers[0]))
        else:
            origin += turn * complex(*numbers)
    yield _Placed(element, origin, turn, group)
    for child in element:
        yield from _walk(child, origin, turn, element.get("class", group))


def _rectangle(background: _Placed) -> Rectangle:
    x, y, width, height = map(float, re.findall(_NUMBER, background.element.attrib["d"])[:4])
    left, top = background.origin.real + x, background.origin.imag + y
    return left, top, left + width, top + height


def _lines(text: _Placed) -> Iterator[_Line]:
    attributes, origin = text.element.attrib, text.origin
    name = attributes["font-family"], attributes.get("font-weight") == "bold"
    font = next(font for font in FONTS if (font.family, font.bold) == name)
    size = float(attributes["font-size"].removesuffix("px"))
    for element in list(text.element) or [text.element]:
        origin += text.turn * complex(0, float(element.get("dy", 0)))
        runs = [
            _Run(run, used, size * (_EXPONENT_SIZE if index % 2 else 1), raised=bool(index % 2))
            for index, part in enumerate(split_exponents(element.text or ""))
            for used, run in font_runs(part, font)
        ]
        if runs:
            left = -sum(run.width for run in runs) * _ANCHORS[attributes["text-anchor"]]
            yield _Line(element, str(element.text), font, runs, left, replace(text, origin=origin))


def _set_runs(line: _Line) -> None:
    """Raise exponents, and place each run of one font by itself.

    Given a line that needs two fonts, the rasterizer would redraw all of it in some font of the system's.
    """
    if len(line.runs) == 1 and line.runs[0].font == line.font:
        return
    line.element.text, x = None, line.left
    for run in line.runs:
        attributes = {
            "x": f"{x:.2f}",
            "text-anchor": "start",
            "baseline-shift": "42%" if run.raised else "baseline",
            "font-family": run.font.family,
            "font-weight": "bold" if run.font.bold else "normal",
            "font-size": f"{run.size:.2f}",
        }
        SubElement(line.element, "tspan", attributes).text = run.text
        x += run.width


def _add_pattern(svg: Element, ink: Ink) -> None:
    tile = {"width": str(_TILE), "height": str(_TILE)}
    pattern = SubElement(svg, "pattern", tile, id=pattern_id(ink), patternUnits="userSpaceOnUse")
    SubElement(pattern, "rect", tile, fill=ink.color)
    SubElement(pattern, "path", d=_HATCHES[str(ink.hatch)], stroke="black")


def _text_boxes(lines: list[_Line]) -> list[TextBox]:
    boxes = []
    for line in lines:
        left, right, place = line.left, line.left + sum(run.width for run in line.runs), line.place
        top, bottom = -_ASCENT * line.runs[0].size, _DESCENT * line.runs[0].size
        corners = ((left, top), (right, top), (right, bottom), (left, bottom))
        points = (place.origin + place.turn * complex(*corner) for corner in corners)
        role = next((role for name, role in _ROLES.items() if name in place.group), Role.OTHER)
        boxes.append(TextBox(line.text, role, tuple((point.real, point.imag) for point in points)))
    return boxes
