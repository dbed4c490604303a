"""Importing users' own charts, with their tables and tags, as a built folder."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from _chartbench.dataset.folder.layout import IMAGES, Format
from _chartbench.dataset.folder.summary import Summary
from _chartbench.dataset.folder.writing import write_folder
from _chartbench.dataset.images import check_image, open_image
from _chartbench.dataset.importing.columns import Columns, Record, read_dataset
from _chartbench.dataset.importing.tables import (
    ChartTable,
    Problems,
    files_by_name,
    find_tables,
    read_chart_table,
)
from _chartbench.dataset.importing.tags import Tags, check_tag_values, read_tags
from _chartbench.dataset.importing.values import DecimalMark
from _chartbench.dataset.row import Row, TaggedRow, UserTag
from _chartbench.dataset.taxonomy import Split
from _chartbench.errors import InputError, option
from _chartbench.progress import notify, progress
from _chartbench.prompts.builder import build_prompt
from _chartbench.prompts.templates import IMPORTED_TEMPLATES

_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")
_NOT_CONVERTED = {"image/png": ".png", "image/jpeg": ".jpg"}  # every provider takes these two


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportOptions:
    tags: Path | None = None
    decimal_mark: DecimalMark | None = None
    encoding: str | None = None
    format: Format = Format.BOTH


@dataclass(frozen=True, slots=True)
class _Chart:
    row: Row
    image: Path
    tags: Tags = field(default_factory=dict)


def import_files(images: Path, tables: Path, out: Path, options: ImportOptions) -> Summary:
    """Import a folder of images, with tables of the same names. If any is bad, nothing is written."""
    image_files = files_by_name(images, _IMAGE_SUFFIXES)
    if not image_files:
        raise InputError(f"{images} holds no file that ends in {', '.join(_IMAGE_SUFFIXES)}. Check the path.")
    sources = find_tables(tables, options.encoding, image_files, skip=options.tags)
    charts, problems = {}, Problems()
    for name in sorted(image_files.keys() - sources.keys()):
        cause = f"{image_files[name]} has no table of the same name in {tables}."
        problems.messages.append(f"{cause} Add one, or move this file away.")
    for name in sorted(sources.keys() - image_files.keys()):
        cause = f"{sources[name].place} has no image of the same name in {images}."
        problems.messages.append(f"{cause} Add one, or move this table away.")
    names = sorted(image_files.keys() & sources.keys())
    with progress("Tables", len(names)) as advance:
        for name in names:
            with problems.collect():
                table = read_chart_table(sources[name].read(), options.decimal_mark)
                charts[name] = _Chart(_row(name, table, image_files[name]), image_files[name])
            advance(1)
    problems.raise_any()
    return _write(charts, out, options)


def import_dataset(
    data: str, split: str | None, columns: Columns, out: Path, options: ImportOptions
) -> Summary:
    """Import a Parquet file or a dataset. A row that repeats an earlier chart is left out."""
    charts: dict[str, _Chart] = {}
    fingerprints, repeats, problems = set(), 0, Problems()
    with TemporaryDirectory(prefix="chartbench-e-") as scratch:
        for number, record in enumerate(read_dataset(data, split, columns), start=1):
            with problems.collect():
                chart = _unpack(record, Path(scratch, f"{number:06}"), options.decimal_mark)
                if chart.row.fingerprint in fingerprints:
                    repeats += 1
                elif record.id == "" or charts.setdefault(chart.row.sample_id, chart) is not chart:
                    raise InputError(
                        f"{record.place}: the id {record.id!r} is empty, or belongs to another chart. "
                        f"Fix it, or give another {option('id_column')}."
                    )
                fingerprints.add(chart.row.fingerprint)
        problems.raise_any()
        if not charts:
            raise InputError(f"{data} has no rows. Check the path and {option('split')}.")
        if repeats:
            notify(f"Leaving out {repeats:,} rows that repeat the image and table of an earlier row.")
        return _write(charts, out, options)


def _unpack(record: Record, image: Path, decimal_mark: DecimalMark | None) -> _Chart:
    """Write the record's image to `image`. Its id may be any text, so it does not name the file."""
    table = read_chart_table(record.sheet(), decimal_mark)
    image.write_bytes(record.image_bytes())
    try:
        return _Chart(_row(record.id or image.name, table, image, stem=image.name), image, record.tags)
    except InputError as error:
        raise InputError(str(error).replace(str(image), f"the image of {record.place}")) from None


def _row(name: str, table: ChartTable, image: Path, *, stem: str | None = None) -> Row:
    open_image(image)  # a damaged image must fail now, and not during paid requests
    suffix = _NOT_CONVERTED.get(check_image(image), ".png")
    return Row(
        sample_id=name,
        fingerprint=sha256(msgspec.json.encode(table) + image.read_bytes()).hexdigest()[:16],
        image=(IMAGES / f"{stem or name}{suffix}").as_posix(),
        prompt=build_prompt(None, table.series_names, table.categories, directory=IMPORTED_TEMPLATES),
        values=table.values,
        series_names=table.series_names,
        categories=table.categories,
        title=table.title,
        split=Split.TEST,
    )


def _write(charts: Mapping[str, _Chart], out: Path, options: ImportOptions) -> Summary:
    listed = read_tags(options.tags, charts, options.encoding) if options.tags else {}
    tags = {name: chart.tags | listed.get(name, {}) for name, chart in charts.items()}
    check_tag_values(tags.values())
    rows = [chart.row for chart in charts.values()]
    if any(tags.values()):
        rows = [_tagged(row, tags[row.sample_id]) for row in rows]
    images = {chart.row.image: chart.image for chart in charts.values()}
    return write_folder(out, rows, lambda name: _stored_bytes(images[name]), format=options.format)


def _tagged(row: Row, tags: Tags) -> Row:
    plain = {each.name: getattr(row, each.name) for each in fields(Row)}
    return TaggedRow(**plain, user_tags=[UserTag(*tag) for tag in tags.items()])


def _stored_bytes(image: Path) -> bytes:
    if check_image(image) in _NOT_CONVERTED:
        return image.read_bytes()
    converted = io.BytesIO()
    open_image(image).save(converted, "PNG")
    return converted.getvalue()
