"""Reading users' JSON and JSON Lines files, with size limits and errors that name the line."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, Protocol, TextIO, TypeVar

import msgspec

from _chartbench.errors import InputError
from _chartbench.io.text import open_unicode

MAX_RECORD_CHARACTERS = 16_000_000  # a row has about 3,000, and a long chain of thought 500,000
MAX_DOCUMENT_CHARACTERS = 1_000_000_000  # an array is read whole; JSON Lines may be any length
MAX_NESTING = 200  # a row has 5 levels

_BLANK = " \t\r\n\ufeff\x1a"  # with the byte order marks and end-of-file marks of joined Windows files
_BLANKS = re.compile(f"[{_BLANK}]*")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_BRACKET = re.compile(r"[][{}]")
_SURROGATE = re.compile("[\ud800-\udfff]")

T = TypeVar("T")
Fix = Callable[[dict[str, Any]], dict[str, Any]]


class _Identified(Protocol):
    @property
    def sample_id(self) -> str: ...


IdentifiedT = TypeVar("IdentifiedT", bound=_Identified)


def read_records(path: Path, record_type: type[T], *, fix: Fix | None = None) -> Iterator[tuple[int, T]]:
    """Yield each record of a JSON Lines file or a JSON array, with the line on which it starts.

    `fix` is called only for records that do not match their type, and may raise ValueError.
    """
    for line, text in record_texts(path):
        yield line, decode_record(path, line, text, record_type, fix)


def record_texts(path: Path) -> Iterator[tuple[int, str]]:
    """Each record's line and text, for a caller that chooses its type and then calls `decode_record`."""
    with _open_json(path) as file:
        for line, text in _split_records(path, file):
            if len(text) > MAX_RECORD_CHARACTERS:
                raise _too_long(path, line)
            yield line, _not_too_deep(path, line, text)


def read_json(path: Path, document_type: type[T]) -> T:
    with _open_json(path) as file:
        return decode_record(path, 1, _not_too_deep(path, 1, _read_rest(path, file)), document_type)


def by_sample_id(path: Path, records: Iterable[tuple[int, IdentifiedT]]) -> dict[str, IdentifiedT]:
    found: dict[str, IdentifiedT] = {}
    lines: dict[str, int] = {}
    for line, record in records:
        if record.sample_id in found:
            raise InputError(
                f"{path}, line {line}: duplicate sample_id {record.sample_id!r}, "
                f"first seen on line {lines[record.sample_id]}. Keep one of the two."
            )
        found[record.sample_id], lines[record.sample_id] = record, line
    return found


def check_version(path: Path, found: int, known: int) -> None:
    if found > known:
        raise InputError(
            f"{path} has format version {found}, and this chartbench-e reads up to {known}. "
            "Upgrade chartbench-e."
        )


def _open_json(path: Path) -> AbstractContextManager[TextIO]:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the JSON file in it.")
    if not path.exists():
        raise InputError(f"{path}: no such file. Check the path.")
    return open_unicode(path)


def _read_rest(path: Path, file: TextIO) -> str:
    blocks: list[str] = []
    while block := file.read(MAX_RECORD_CHARACTERS):
        blocks.append(block)
        if sum(map(len, blocks)) > MAX_DOCUMENT_CHARACTERS:
            raise InputError(
                f"{path}: a JSON document may hold up to {MAX_DOCUMENT_CHARACTERS:,} characters. "
                "Save the records as JSON Lines."
            )
    return "".join(blocks)


def _split_records(path: Path, file: TextIO) -> Iterator[tuple[int, str]]:
    lines = enumerate(iter(lambda: file.readline(MAX_RECORD_CHARACTERS + 1), ""), start=1)
    first = next(((line, text) for line, text in lines if text.strip(_BLANK)), None)
    if first is None:
        return
    opening = first[1].strip(_BLANK)
    if opening.startswith("[") or opening == "{":
        yield from _split_document(path, first[1] + _read_rest(path, file), first[0])
        return
    for line, text in chain([first], lines):
        if len(text) > MAX_RECORD_CHARACTERS and not text.endswith("\n"):
            raise _too_long(path, line)
        if stripped := text.strip(_BLANK):
            yield line, stripped


def _split_document(path: Path, text: str, first_line: int) -> Iterator[tuple[int, str]]:
    """The elements of an array, or indented objects one after another, as `jq` writes them."""

    def skip_blanks(position: int) -> int:
        return blanks.end() if (blanks := _BLANKS.match(text, position)) else position

    start = skip_blanks(0)
    is_array = text.startswith("[", start)
    start = skip_blanks(start + is_array)
    line, counted = first_line, 0
    while start < len(text) and text[start] != "]":
        line, counted = line + text.count("\n", counted, start), start
        try:
            _, end = _TOLERANT.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise _invalid_json(path, first_line, error) from None
        except RecursionError:
            raise _too_deep(path, line) from None
        yield line, text[start:end]
        start = skip_blanks(end)
        if text.startswith(",", start):
            start = skip_blanks(start + 1)
    if text[start:].strip(_BLANK) != ("]" if is_array else ""):
        cause = "Text follows the closing bracket" if start < len(text) else "The array is never closed"
        raise _invalid_json(path, first_line, json.JSONDecodeError(cause, text, skip_blanks(start + 1)))


def decode_record(path: Path, line: int, text: str, record_type: type[T], fix: Fix | None = None) -> T:
    """Decode a text whose size and depth are checked already, as those from `record_texts` are."""
    try:
        return msgspec.json.decode(text, type=record_type)
    except UnicodeEncodeError as error:
        line += text.count("\n", 0, error.start)
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save it as JSON in UTF-8.") from None
    except msgspec.DecodeError:
        pass  # the slower decoder below accepts more, and gives better messages
    try:
        content = _TOLERANT.decode(text)
        if "\\ud" in text.lower():
            content = _replace_lone_surrogates(content)
        if fix and isinstance(content, dict):
            content = fix(content)
        record: T = msgspec.convert(content, record_type, strict=False)
    except json.JSONDecodeError as error:
        raise _invalid_json(path, line, error) from None
    except (ValueError, msgspec.ValidationError) as error:
        cause = str(error).rstrip(".").replace(" - at `$.", " at `")
        raise InputError(f"{path}, line {line}: {cause}. Fix or remove this record.") from None
    return record


def _parse_int(digits: str) -> float:
    """`int` refuses thousands of digits, which a model caught in a loop can write."""
    return int(digits) if len(digits) < 100 else float(digits)


_TOLERANT = json.JSONDecoder(parse_int=_parse_int)  # reads NaN and Infinity, as Python writes them


def _replace_lone_surrogates(content: object) -> Any:
    """A reply cut off inside an emoji ends in half of a surrogate pair, which UTF-8 cannot store."""
    return _TOLERANT.decode(_SURROGATE.sub("\ufffd", json.dumps(content, ensure_ascii=False)))


def _not_too_deep(path: Path, line: int, text: str) -> str:
    if text.count("[") + text.count("{") > MAX_NESTING:
        steps = (1 if bracket[0] in "[{" else -1 for bracket in _BRACKET.finditer(_STRING.sub("", text)))
        if any(depth > MAX_NESTING for depth in accumulate(steps)):
            raise _too_deep(path, line)
    return text


def _invalid_json(path: Path, first_line: int, error: json.JSONDecodeError) -> InputError:
    return InputError(
        f"{path}, line {first_line + error.lineno - 1}: not valid JSON "
        f"({error.msg.removesuffix(' at')} at column {error.colno}). Fix or remove this line."
    )


def _too_long(path: Path, line: int) -> InputError:
    return InputError(
        f"{path}, line {line}: longer than the limit of {MAX_RECORD_CHARACTERS:,} characters. "
        "Write one record per line, without embedded images."
    )


def _too_deep(path: Path, line: int) -> InputError:
    return InputError(
        f"{path}, line {line}: nested deeper than the limit of {MAX_NESTING} levels. "
        "Fix or remove this record."
    )
