"""Writing `report.html` and the leaderboard files for run folders."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from _chartbench.analysis.wording import tolerance_text
from _chartbench.errors import InputError, option
from _chartbench.io.writing import write_text
from _chartbench.progress import notify
from _chartbench.report.html.page import render_page
from _chartbench.report.leaderboard import Leaderboard, leaderboard_csv, leaderboard_tables, rank_models
from _chartbench.report.tables.table import as_latex, as_markdown
from _chartbench.runners.store.config import read_config
from _chartbench.runners.store.folder import CONFIG, locked
from _chartbench.runners.store.load import Run, open_run
from _chartbench.runners.store.outputs import write_derived

PAGE = "report.html"
MERGED = Path("output/merged_report")


def write_reports(runs: Sequence[Run], out: Path) -> Leaderboard:
    """Write the page and the leaderboard's three formats. `out` is their folder, or the page's own path."""
    board, page = rank_models(runs), _page_at(out)
    tables = leaderboard_tables(board)
    write_text(page.with_name("leaderboard.csv"), leaderboard_csv(board))
    write_text(page.with_name("leaderboard.md"), "\n".join(map(as_markdown, tables)))
    write_text(page.with_name("leaderboard.tex"), "\n".join(map(as_latex, tables)))
    write_text(page, render_page(board))
    notify(f"Report: {page}")
    return board


def report_runs(
    folders: Sequence[Path], out: Path | None, *, tolerance: float | None, dataset_root: Path | None
) -> Leaderboard:
    """Score the stored replies again. A lone run is rebuilt in its own folder, unless `out` is another."""
    configs = {folder.resolve(): read_config(folder) for folder in folders}
    if len(configs) < len(folders):
        raise InputError("One run folder is named twice. Name each once.")
    if dataset_root and not dataset_root.is_dir():
        raise InputError(
            f"{option('dataset_root', dataset_root)}: no such folder. Name the one that holds images/."
        )
    out = out or (folders[0] if len(folders) == 1 else MERGED)
    destination = _page_at(out).parent
    in_place = list(configs) == [destination.resolve()]
    if not in_place and (destination / CONFIG).exists():
        raise InputError(
            f"{destination} is a run folder, whose own report this would replace. "
            f"Choose another {option('out')}."
        )

    with locked(destination) if in_place else nullcontext():
        runs = [open_run(folder, tolerance=tolerance, dataset_root=dataset_root) for folder in folders]
        if in_place:
            write_derived(runs[0])
        board = write_reports(runs, out)
    if in_place and tolerance not in (None, own := configs[destination.resolve()].options.tolerance):
        notify(f"Without {option('tolerance')}, `report` restores the run's own {tolerance_text(own)}.")
    return board


def _page_at(out: Path) -> Path:
    return out if out.suffix.lower() == ".html" and not out.is_dir() else out / PAGE
