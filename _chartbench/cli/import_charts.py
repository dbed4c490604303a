"""`chartbench-e import`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from _chartbench.analysis.wording import counted
from _chartbench.dataset.folder.layout import Format
from _chartbench.dataset.importing.values import DecimalMark
from _chartbench.errors import InputError


def command(
    out: Annotated[Path, Option(help="The folder to write the new set to.")],
    images: Annotated[Path | None, Option(help="A folder of chart images.")] = None,
    tables: Annotated[
        Path | None,
        Option(
            help="A folder of CSV or Excel files, or a workbook. Name each file or sheet after its image."
        ),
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
    tag_columns: Annotated[str, Option(help="Columns of --data to use as tags, separated by commas.")] = "",
    tags: Annotated[
        Path | None, Option(help="A table of tags, with a line for each chart. Reports score each tag.")
    ] = None,
    decimal: Annotated[
        DecimalMark | None, Option(help="The decimal mark, for tables with ambiguous numbers such as 1,234.")
    ] = None,
    encoding: Annotated[
        str | None, Option(help="The encoding of tables that are not Unicode. Default: detected.")
    ] = None,
    format: Annotated[Format, Option(help="Image files with an index, Parquet, or both.")] = Format.BOTH,
) -> None:
    """Make a set from your own chart images and their tables.

    The set works with `run`, `score` and datasets.load_dataset. Example:

    \b
    chartbench-e import --images my/images --tables my/tables --out output/mine
    """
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
    print(f"Imported {counted(sum(summary.splits.values()), 'chart')} into {out}.")
