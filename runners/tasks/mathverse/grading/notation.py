"""Brings LaTeX, Unicode and plain text to one notation, such as `4+4√3 cm^2`."""

import re
import unicodedata
from typing import NamedTuple

_GREEK_NAMES = "alpha beta gamma delta epsilon theta lambda mu rho sigma tau phi psi omega"
_GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεθλμρστφψω", strict=True))

# Replaced in one pass, and told apart by their group's number. So no pattern may have a group of its own.
_SYMBOLS = {
    r"\\[dtc]?frac": "⁄",  # a prefix operator with two operands
    r"\\sqrt\s*\[3\]|\bcbrt": "∛",
    r"\\sqrt\s*\[\w+\]": " root of ",  # beyond the grammar, and so left to a judge
    r"\\sqrt|(?<![a-z])sqrt|\bsquare root of": "√",
    r"\\pi|(?<![A-Za-z])[Pp]i\b": "π",
    r"\\infty|\b[Ii]nf(?:inity)?\b": "∞",
    r"(?<=\d )L\b": "litres",
    **{rf"\\(?:var)?{name}(?![a-z])": letter for name, letter in _GREEK.items()},
    r"\\cup|(?<=[)\]]) ?U ?(?=[(\[])": "∪",
    r"\\in\b|∈": " in ",
    r"\\times|\\cdot|[×·⋅]|(?<=\d )times(?= (?:\d|π|pi\b))": "*",
    r"(?<=\d )plus\b": "+",
    r"(?<=\d) squared\b": "^2",
    r"(?<=\d) thousand\b": "*10^3",
    r"(?<=\d) million\b": "*10^6",
    r"\\div|[÷⁄]|(?<=\d )(?:over|divided by)(?= \d)": "/",
    r"\\approx|[≈≃]": "≈",
    r"\\neq?\b|!=|≠": " not ",
    r"\\pm\b|\+/-": "±",
    r"\\le(?:q|qslant)?(?![a-z])|<=|⩽": "≤",
    r"\\ge(?:q|qslant)?(?![a-z])|>=|⩾": "≥",
    r"\\colon|∶": ":",
    r"\\lt\b": "<",
    r"\\gt\b": ">",
    r"\\[lr]?vert": "|",
    r"\\%| ?\bper ?cent\b": "%",
    r" ?(?:\^ ?\{ ?\\circ ?\}|\^? ?\\circ|\*?\\degree|º|˚|(?<=[\d ])deg(?:rees?)?\b(?! of))": "°",
    r"[−–]|\b(?:minus|negative) (?=\d)": "-",
    r"\\(?:Rightarrow|implies|therefore)|[=-]>|[⇒→∴]": ", so ",
    r"\\\\": "\n",
}
_SYMBOL = re.compile("|".join(f"({pattern})" for pattern in _SYMBOLS))
_REPLACEMENTS = list(_SYMBOLS.values())

_WRAPPER = re.compile(r"\\(?:text\w*|math\w+|operatorname|overline|mbox|boldsymbol)\s*\{([^{}]*)\}")
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{")
_SPACING = re.compile(
    r"\\(?:left|right|[Bb]igg?[lr]?|displaystyle|q?quad)(?![a-z])|\\[,;:! ()\[\]$]|"
    r"\\(?:begin|end)\{\w+\*?\}|</answer>|[$~&`]|(?<![\w)])\*\*|\*\*(?![\w(])|(?<=[a-z]{2})\*\*"
)
_SUPERSCRIPTS = re.compile("[⁻⁰¹²³⁴-⁹]+")
_VULGAR_FRACTION = re.compile(r"(\d*) ?([¼-¾⅐-⅞])")
_MIXED_NUMBER = re.compile(r"(?<![\d.^/√])(\d+) (\d+/\d+)\b")  # 2 1/2
_MIXED_LATEX = re.compile(r"(?<![\d.^/√∛_])(\d+) ?⁄ ?\{(\d+)\} ?\{(\d+)\}")  # 2\frac{1}{2}
_BARE_FRACTION = re.compile(r"⁄ ?(\d) ?(\d)")  # \frac12
_DEGREES_AND_MINUTES = re.compile(r"(?<![\d.])(\d+)° ?(\d\d?) ?(?:\^\{? ?prime ?\}?|['′])(?! ?\d)")
_THIN_SPACE_IN_NUMBER = re.compile(r"(?<=\d)(?:\\,|\u202f|\u2009)(?=\d{3}\b)")
_POINT_BEFORE_UNIT = re.compile(r"(?<=\d)\.(?= ?[cmk]?m\b)")  # in "216. cm" no sentence ends
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!\d)")
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER_WORD = re.compile(  # only where it is the whole of what is asserted
    rf"(?:^|(?<=\bis )|(?<=\bare )|(?<=: ))(?:{'|'.join(_NUMBER_WORDS)})(?=[.,]|$| (?:solution|unit|degree))",
    re.IGNORECASE | re.MULTILINE | re.ASCII,  # or Turkish's two further i's would match
)
_DEGREES_IN_FUNCTION = re.compile(r"(sin|cos|tan|cot|sec|csc) ?(?:\( ?([\d.]+)° ?\)|([\d.]+)°)")
_PAIR = re.compile(r"[(\[]-?\d+,\d+[)\]]")
_COMPASS = re.compile(r"\b([NS])(?:orth|outh)? *(\d{1,2}(?:\.\d+)?)°? *([EW])(?:ast|est)?\b")
_COMPASS_IN_WORDS = re.compile(r"\b(\d{1,2}(?:\.\d+)?)° *(east|west) of (north|south)\b", re.IGNORECASE)


class Box(NamedTuple):
    start: int
    end: int
    content: str


def plain(text: str) -> str:
    return _plain_angles(_plain_numbers(_plain_symbols(_without_markup(text))))


def boxes(text: str) -> list[Box]:
    """Each outermost \\boxed{...}."""
    found, position = [], 0
    while box := _BOX.search(text, position):
        depth, position = 1, box.end()
        while depth and position < len(text):
            depth += {"{": 1, "}": -1}.get(text[position], 0)
            position += 1
        if not depth:
            found.append(Box(box.start(), position, text[box.end() : position - 1]))
    return found


def _without_markup(text: str) -> str:
    text = text.replace("{,}", ",").replace("’", "'").replace("。", ". ")
    text = re.sub(r"\n *[-*•] ", "\n", text)  # a list's bullet is no minus sign
    text = _SUPERSCRIPTS.sub(lambda found: f"^{{{unicodedata.normalize('NFKC', found[0])}}}", text)
    text = _VULGAR_FRACTION.sub(lambda found: f" {found[1]} {unicodedata.normalize('NFKC', found[2])}", text)
    text = _THIN_SPACE_IN_NUMBER.sub("", text)
    for _ in range(2):  # \mathbf{5 \text{ cm}}
        text = _WRAPPER.sub(r" \1 ", text)
    return _tight(_SPACING.sub(" ", _without_boxes(text)))


def _plain_symbols(text: str) -> str:
    text = _SYMBOL.sub(lambda found: _REPLACEMENTS[(found.lastindex or 1) - 1], text)
    return _tight(unicodedata.normalize("NFKC", text).replace("**", "^").replace("\\", " "))


def _plain_numbers(text: str) -> str:
    text = _NUMBER_WORD.sub(lambda word: str(_NUMBER_WORDS.index(word[0].lower())), text)
    text = _POINT_BEFORE_UNIT.sub("", text)
    text = _THOUSANDS.sub(_without_separators, _BARE_FRACTION.sub(r"⁄{\1}{\2}", text))
    return _MIXED_LATEX.sub(r"(\1+\2/\3)", _MIXED_NUMBER.sub(r"(\1+\2)", text))


def _plain_angles(text: str) -> str:
    text = _DEGREES_AND_MINUTES.sub(r"(\1+\2/60)°", text)
    text = _DEGREES_IN_FUNCTION.sub(r"\1(\2\3π/180)", text)
    text = _COMPASS.sub(lambda found: _true_bearing(found[1], found[2], found[3]), text)
    return _COMPASS_IN_WORDS.sub(lambda found: _true_bearing(found[3], found[1], found[2]), text)


def _tight(text: str) -> str:
    """One space or line break at a time, so that no pattern backtracks through a run of them."""
    return re.sub(r"\s+", lambda gap: "\n" if "\n" in gap[0] else " ", text).strip()


def _without_boxes(text: str) -> str:
    for start, end, content in reversed(boxes(text)):
        text = f"{text[:start]} {content} {text[end:]}"
    return text


def _without_separators(number: re.Match[str]) -> str:
    """1,250 is a number, but (1,250) is a point."""
    is_point = number.start() and _PAIR.search(number.string, max(0, number.start() - 2), number.end() + 1)
    return number[0] if is_point else number[0].replace(",", "")


def _true_bearing(pole: str, angle: str, side: str) -> str:
    turn = {"NE": (0, 1), "SE": (180, -1), "SW": (180, 1), "NW": (360, -1)}
    start, sign = turn[(pole[0] + side[0]).upper()]
    return f"{start + sign * float(angle):g}°"
