"""`chartbench-e subset`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from _chartbench.cli.options import DataOption
from _chartbench.dataset.folder.layout import root_of
from _chartbench.dataset.named_sets import set_name
from _chartbench.dataset.subset import OFFICIAL_PER_TASK, write_subset
from _chartbench.dataset.suites import DEFAULT_SEED
from _chartbench.progress import notify


def command(
    out: Annotated[Path, Option(help="The JSON Lines file to write. Keep it in the build's metadata/.")],
    data: DataOption = None,
    index: Annotated[Path | None, Option(help="A folder from `build`, or its metadata/index.jsonl.")] = None,
    per_task: Annotated[
        int, Option(help="Charts of each type. In other suites than core, of each group, such as a rung.")
    ] = OFFICIAL_PER_TASK,
    require_risk_tag: Annotated[
        str | None, Option(help="Take only charts with this tag, such as compositional_reasoning.")
    ] = None,
    seed: Annotated[int, Option(help="The same seed gives the same subset.")] = DEFAULT_SEED,
    split: Annotated[
        str | None, Option(help="The split to use. Default: test, or the set's only split.")
    ] = None,
) -> None:
    """Select the same number of charts of each type from a set.

    The difficulty tiers keep their proportions.
    """
    subset = write_subset(index, data, out, per_task, seed=seed, risk_tag=require_risk_tag, split=split)
    print(f"Wrote {len(subset.rows):,} charts to {out} (set: {set_name(subset.rows)}).")
    if fewer := [f"{name} ({count:,})" for name, count in subset.counts.items() if count < per_task]:
        print(f"These had fewer than {per_task:,}: {', '.join(fewer)}.")
    path = index or Path(str(data)).expanduser()
    root = path if path.is_dir() else root_of(path)
    if not path.exists() or root_of(out).resolve() != root.resolve():
        images = data or (path if path.suffix == ".parquet" else root)
        notify(f"The subset is not beside its images: give `run` the option --data {images}")
