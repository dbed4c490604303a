"""Users' own charts: images, with tables of the same name, as a built folder."""

import io
import unicodedata
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path

import msgspec

from _chartbench.dataset.folder.layout import IMAGES, Format
from _chartbench.dataset.folder.summary import Summary
from _chartbench.dataset.folder.writing import write_folder
from _chartbench.dataset.images import check_image, open_image
from _chartbench.dataset.importing.chart_table import ChartTable, DecimalMark, read_chart_table
from _chartbench.dataset.importing.spreadsheet import read_sheet
from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import Split
from _chartbench.errors import InputError
from _chartbench.progress import progress
from _chartbench.prompts.builder import build_prompt
from _chartbench.prompts.templates import IMPORTED_TEMPLATES

_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")
_TABLE_SUFFIXES = (".csv", ".tsv")
_KEPT_AS_THEY_ARE = {"image/png": ".png", "image/jpeg": ".jpg"}  # every provider takes these two
_PROBLEMS_SHOWN = 10


def import_charts(
    images: Path,
    tables: Path,
    out: Path,
    *,
    decimal_mark: DecimalMark | None = None,
    encoding: str | None = None,
    format: Format = Format.BOTH,
) -> Summary:
    """Write nothing unless every pair is sound, and otherwise say what is wrong with each."""
    image_files, table_files = _by_name(images, _IMAGE_SUFFIXES), _by_name(tables, _TABLE_SUFFIXES)
    problems = [
        f"{files[name]} has no {other} of the same name in {folder}. Add one, or move this file away."
        for files, others, other, folder in (
            (image_files, table_files, "table", tables),
            (table_files, image_files, "image", images),
        )
        for name in sorted(files.keys() - others.keys())
    ]
    names = sorted(image_files.keys() & table_files.keys())
    rows = []
    with progress("Tables", len(names)) as advance:
        for name in names:
            try:
                table = read_chart_table(read_sheet(table_files[name], encoding), decimal_mark)
                rows.append(_row(name, table, image_files[name]))
            except InputError as error:
                problems.append(str(error))
            advance(1)
    if problems:
        raise InputError(_listed(problems))
    sources = {row.image: image_files[row.sample_id] for row in rows}
    return write_folder(out, rows, lambda name: _stored_bytes(sources[name]), format=format)


def _by_name(folder: Path, suffixes: Collection[str]) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. Check the path.")
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        is_hidden = path.name.startswith((".", "~$"))  # left beside real files by macOS and Excel
        if path.suffix.lower() in suffixes and path.is_file() and not is_hidden:
            name = unicodedata.normalize("NFC", path.stem)
            if any(unicodedata.category(character) == "Cs" for character in name):  # an undecodable byte
                raise InputError(f"{folder}: the file name {path.name!r} is not UTF-8 text. Rename the file.")
            if files.setdefault(name, path) != path:
                raise InputError(f"{files[name]} and {path} have the same name. Keep one of the two.")
    if not files:
        raise InputError(f"{folder} holds no file that ends in {', '.join(suffixes)}. Check the path.")
    return files


def _row(name: str, table: ChartTable, image: Path) -> Row:
    open_image(image)  # a damaged image must fail now, and not amid paid requests
    suffix = _KEPT_AS_THEY_ARE.get(check_image(image), ".png")
    return Row(
        sample_id=name,
        fingerprint=sha256(msgspec.json.encode(table) + image.read_bytes()).hexdigest()[:16],
        image=(IMAGES / f"{name}{suffix}").as_posix(),
        prompt=build_prompt(None, table.series_names, table.categories, directory=IMPORTED_TEMPLATES),
        values=table.values,
        series_names=table.series_names,
        categories=table.categories,
        title=table.title,
        split=Split.TEST,
    )


def _stored_bytes(image: Path) -> bytes:
    if check_image(image) in _KEPT_AS_THEY_ARE:
        return image.read_bytes()
    converted = io.BytesIO()
    open_image(image).save(converted, "PNG")
    return converted.getvalue()


def _listed(problems: list[str]) -> str:
    if len(problems) == 1:
        return problems[0]
    shown = "".join(f"\n  {problem}" for problem in problems[:_PROBLEMS_SHOWN])
    rest = f"\n  and {len(problems) - _PROBLEMS_SHOWN} more" if len(problems) > _PROBLEMS_SHOWN else ""
    return f"Nothing was imported, because of {len(problems)} problems:{shown}{rest}"
