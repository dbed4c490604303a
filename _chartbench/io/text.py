"""Decoding users' files into text."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from _chartbench.errors import InputError, option
from _chartbench.progress import notify

_WINDOWS_CODE_PAGES = ["cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gbk", "cp949", "cp950"]


@contextmanager
def open_unicode(path: Path) -> Iterator[TextIO]:
    """Stream a file in UTF-8, UTF-16 or UTF-32, with or without a byte order mark.

    A byte that is not valid UTF-8 becomes a lone surrogate, so that the caller can name its line.
    """
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.peek(4)[:4])
        try:
            yield io.TextIOWrapper(file, encoding, errors="surrogateescape")
        except UnicodeDecodeError:
            raise InputError(f"{path}: the {encoding} text is damaged. Save it again as UTF-8.") from None


def read_text(path: Path, encoding: str | None = None) -> str:
    """A small file in Unicode or, as spreadsheets save it, in a code page: `encoding`, or else a guess."""
    from bs4.dammit import UnicodeDammit

    if not (content := path.read_bytes()):
        return ""  # for which the library would log a warning
    code_pages = [encoding] if encoding else _likely_code_pages(content)
    decoded = UnicodeDammit(content, user_encodings=[json.detect_encoding(content), *code_pages])
    text, used = decoded.unicode_markup or "", str(decoded.original_encoding)
    is_unicode = used.startswith("utf-")
    is_expected = is_unicode or used in map(decoded.find_codec, code_pages)
    if text and (decoded.contains_replacement_characters or not is_expected):
        raise InputError(
            f"{path}: this is not {encoding or 'UTF-8'} text. "
            f"Give {option('encoding')} a name such as cp1250 or gbk, or save the file as UTF-8."
        )
    if not (is_unicode or encoding):
        notify(
            f"{path} is not UTF-8, and is read as {used}. If its names look wrong, give {option('encoding')}."
        )
    return text


def _likely_code_pages(content: bytes) -> list[str]:
    """The code pages that can decode the bytes, likeliest first."""
    from charset_normalizer import from_bytes

    # The library tries a declared charset first. Without one it takes a short table's "Köln" for Chinese.
    sample = b"charset=cp1252\n" + content * 4  # repeated, so that it outweighs the declaration
    matches = from_bytes(sample, threshold=1, cp_isolation=["ascii", "utf_8", *_WINDOWS_CODE_PAGES])
    return [match.encoding for match in matches]
