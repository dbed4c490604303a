"""`chartbench-e view`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from _chartbench.analysis.wording import counted
from _chartbench.cli.options import DATA_HELP
from _chartbench.errors import InputError, option
from _chartbench.runners.tasks.catalog import DEFAULT_TASK, TASKS
from _chartbench.runners.tasks.options import TaskOptions


def command(
    out: Annotated[Path, Option(help="The HTML file to write.")],
    charts: Annotated[str | None, Argument(metavar="SET", help=DATA_HELP)] = None,
    data: Annotated[str | None, Option(help="The same as SET.")] = None,
    split: Annotated[
        str | None, Option(help="The split to use. Default: test, or the set's only split.")
    ] = None,
    ids: Annotated[str, Option(help="Show only these sample ids, separated by commas.")] = "",
    max_samples: Annotated[
        int | None, Option(help="Use at most this many charts, balanced over the chart types.")
    ] = None,
    dataset_root: Annotated[
        str | None, Option(help="The folder of the images, if they are elsewhere.")
    ] = None,
    task: Annotated[str, Option(help=f"One of {', '.join(TASKS)}.")] = DEFAULT_TASK,
) -> None:
    """Write an HTML page for browsing a set.

    It shows each chart's image, true values, prompt and tags. Example:

    \b
    chartbench-e view mini --out charts.html
    """
    from _chartbench.report.html.view import write_view

    if (charts is None) == (data is None):
        raise InputError(f"Name one set, as SET or with {option('data')}: view mini --out charts.html")
    options = TaskOptions(
        data=charts or data, split=split, max_samples=max_samples, dataset_root=dataset_root
    )
    view = write_view(task, options, out, ids=[name.strip() for name in ids.split(",") if name.strip()])
    print(f"Wrote {counted(view.shown, view.noun)} to {out}.")
    if view.shown < view.total:
        print(f"The other {view.total - view.shown:,} do not fit. To see any of them, give {option('ids')}.")
