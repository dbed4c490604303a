"""`chartbench-e import`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from _chartbench.dataset.folder.layout import Format
from _chartbench.dataset.importing.chart_table import DecimalMark


def command(
    images: Annotated[Path, Option(help="A folder of chart images.")],
    tables: Annotated[Path, Option(help="A folder with a CSV table of the same name for each image.")],
    out: Annotated[Path, Option(help="The built folder to write.")],
    decimal: Annotated[
        DecimalMark | None, Option(help="The decimal mark of tables that do not show it, as with 1,234.")
    ] = None,
    encoding: Annotated[
        str | None, Option(help="The encoding of tables that are not Unicode. Default: a guess.")
    ] = None,
    format: Annotated[Format, Option(help="Image files with an index, Parquet, or both.")] = Format.BOTH,
) -> None:
    """Turn your own charts and their tables into a set that run, score and load_dataset accept."""
    from _chartbench.dataset.importing.charts import import_charts

    summary = import_charts(images, tables, out, decimal_mark=decimal, encoding=encoding, format=format)
    print(f"Imported {sum(summary.splits.values()):,} charts into {out}.")
