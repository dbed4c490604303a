"""`chartbench-e audit`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from _chartbench.cli.options import DataOption
from _chartbench.dataset.outputs import check_outputs
from _chartbench.io.writing import write_json


def command(
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="A built folder, or an index or subset in one.")
    ] = None,
    data: DataOption = None,
    out: Annotated[Path | None, Option(help="Write the report, with every miss, here as JSON.")] = None,
    split: Annotated[str | None, Option(help="Default: every split.")] = None,
    workers: Annotated[int | None, Option(help="Processes. Default: one for each CPU.")] = None,
) -> None:
    """Read every value back from the images' pixels, and exit with 1 if they do not match the truth."""
    from _chartbench.generator.audit.folder import audit_folder
    from _chartbench.report.tables.audit import audit_table
    from _chartbench.report.tables.terminal import print_table

    check_outputs(written=[out], read=[folder, data])
    report = audit_folder(folder, data=data, split=split, workers=workers)
    if out:
        write_json(out, report)
    print_table(audit_table(report))
    if not report.passed:
        raise Exit(1)
