"""`chartbench-e audit`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from _chartbench.cli.options import DataOption
from _chartbench.dataset.outputs import check_outputs
from _chartbench.io.writing import write_json


def command(
    folder: Annotated[
        Path | None,
        Argument(metavar="[DIR]", help="A folder from `build`, or an index or subset file in it."),
    ] = None,
    data: DataOption = None,
    out: Annotated[
        Path | None, Option(help="Write the result here as JSON, with every misread value.")
    ] = None,
    split: Annotated[str | None, Option(help="The split to audit. Default: all.")] = None,
    workers: Annotated[int | None, Option(help="Worker processes. Default: one for each CPU.")] = None,
) -> None:
    """Check that the true values can be read from the images.

    A program measures each value in the pixels. The exit code is 1 if the audit fails.
    """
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
