"""`chartbench-e publish`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from _chartbench.errors import InputError


def command(
    repo: Annotated[
        str, Option(help="The Hub repository, as OWNER/NAME. It is created if it does not exist.")
    ],
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="A folder from `build` or `import`.")
    ] = None,
    data: Annotated[str | None, Option(help="A named set or a folder, in place of DIR.")] = None,
    metric: Annotated[
        bool, Option("--metric", help="Upload the metric as a Space, in place of DIR.")
    ] = False,
    config: Annotated[
        str | None, Option(help="The name of the dataset config. Default: the level, suite or set.")
    ] = None,
    public: Annotated[bool, Option("--public", help="Let anyone see the repository.")] = False,
    dry_run: Annotated[
        Path | None, Option(help="Write the files to this folder, and upload nothing.")
    ] = None,
) -> None:
    """Upload a set or the metric to the Hugging Face Hub."""
    if [folder is not None, data is not None, metric].count(True) != 1 or (metric and config):
        raise InputError("Give either a built folder (as DIR or --data, perhaps with --config), or --metric.")

    from _chartbench.dataset.hub.publish import publish_dataset, publish_metric
    from _chartbench.dataset.sources import resolve_data

    if data is not None:
        folder = Path(resolve_data(data)).expanduser()
    if folder is None:
        address = publish_metric(repo, public=public, dry_run=dry_run)
    else:
        address = publish_dataset(folder, repo, config=config, public=public, dry_run=dry_run)
    visibility = "public" if public else "private"
    if dry_run:
        print(f"Nothing was uploaded. {address} holds what {repo} ({visibility}) would get.")
    else:
        print(f"Published {address} ({visibility}).")
