"""`chartbench-e import`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from _chartbench.dataset.folder.layout import Format
from _chartbench.dataset.importing.values import DecimalMark
from _chartbench.errors import InputError


def command(
    out: Annotated[Path, Option(help="The built folder to write.")],
    images: Annotated[Path | None, Option(help="A folder of chart images.")] = None,
    tables: Annotated[
        Path | None,
        Option(help="A folder of CSV or Excel files, or a workbook: a file or sheet named as each image."),
    ] = None,
    data: Annotated[
        str | None,
        Option(
            help="In place of --images and --tables: a Parquet file, a dataset's folder or a Hub dataset."
        ),
    ] = None,
    split: Annotated[str | None, Option(help="The split of --data. Default: its only one, or test.")] = None,
    image_column: Annotated[str, Option(help="The column of --data with the images.")] = "image",
    table_column: Annotated[str, Option(help="The column of --data with the tables.")] = "table",
    id_column: Annotated[
        str | None, Option(help="The column of --data with the ids. Default: sample_id, id, or row numbers.")
    ] = None,
    tag_columns: Annotated[str, Option(help="Columns of --data to slice reports by, as A,B.")] = "",
    tags: Annotated[
        Path | None, Option(help="A table with a line for each chart, and columns to slice reports by.")
    ] = None,
    decimal: Annotated[
        DecimalMark | None, Option(help="The decimal mark of tables that do not show it, as with 1,234.")
    ] = None,
    encoding: Annotated[
        str | None, Option(help="The encoding of tables that are not Unicode. Default: a guess.")
    ] = None,
    format: Annotated[Format, Option(help="Image files with an index, Parquet, or both.")] = Format.BOTH,
) -> None:
    """Turn your own charts and their tables into a set that run, score and load_dataset accept."""
    from _chartbench.dataset.importing.charts import ImportOptions, import_dataset, import_files
    from _chartbench.dataset.importing.columns import Columns

    options = ImportOptions(tags=tags, decimal_mark=decimal, encoding=encoding, format=format)
    sliced = tuple(name.strip() for name in tag_columns.split(",") if name.strip())
    columns = Columns(image=image_column, table=table_column, id=id_column, tags=sliced)
    if data and not (images or tables):
        summary = import_dataset(data, split, columns, out, options)
    elif images and tables and not (data or split) and columns == Columns():
        summary = import_files(images, tables, out, options)
    else:
        raise InputError("Give either --images and --tables, or --data with its --split and columns.")
    print(f"Imported {sum(summary.splits.values()):,} charts into {out}.")
