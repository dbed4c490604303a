"""Decoding users' files into text."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
    content = path.read_bytes()
    with suppress(UnicodeDecodeError):
        return content.decode(json.detect_encoding(content))
    used = encoding or _guess_encoding(content)
    try:
        text = content.decode(used)
    except (LookupError, UnicodeError):
        raise InputError(
            f"{path}: this is not {used} text. "
            f"Give {option('encoding')} a name such as cp1250 or gbk, or save the file as UTF-8."
        ) from None
    if not encoding:
        notify(
            f"{path} is not UTF-8, and is read as {used}. If its names look wrong, give {option('encoding')}."
        )
    return text


def _guess_encoding(content: bytes) -> str:
    from charset_normalizer import from_bytes

    # The library tries a declared charset first. Without one it takes a short table's "Köln" for Chinese.
    sample = b"charset=cp1252\n" + content * 4  # repeated, so that it outweighs the declaration
    best = from_bytes(sample, threshold=1, cp_isolation=["ascii", "utf_8", *_WINDOWS_CODE_PAGES]).best()
    return best.encoding if best else "cp1252"
