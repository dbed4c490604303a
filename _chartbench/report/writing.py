"""Writing `report.html` and the leaderboard files, for run folders and prediction files."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from _chartbench.analysis.wording import tolerance_text
from _chartbench.dataset.outputs import check_outputs
from _chartbench.errors import InputError, option
from _chartbench.io.writing import write_pieces, write_text
from _chartbench.progress import notify
from _chartbench.report.html.page import render_page
from _chartbench.report.leaderboard import (
    Leaderboard,
    leaderboard_csv,
    leaderboard_latex,
    leaderboard_tables,
    rank_models,
)
from _chartbench.report.tables.table import as_markdown, needs_unicode_engine
from _chartbench.runners.saved.runs import FileOptions, run_of_files
from _chartbench.runners.store.archive import archive_earlier_report, note_earlier_report
from _chartbench.runners.store.config import read_config
from _chartbench.runners.store.folder import CONFIG, LEADERBOARD, PAGE, locked
from _chartbench.runners.store.load import Run, open_run
from _chartbench.runners.store.outputs import write_derived

MERGED = Path("output/merged_report")


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportOptions:
    out: Path | None = None  # a folder, or the page's own path
    tolerance: float | None = None  # None: each run's own
    dataset_root: Path | None = None
    models: Sequence[str] = ()  # NAME or NAME=LABEL for each row
    keep_order: bool = False
    figures: Path | None = None  # a folder
    files: FileOptions = field(default_factory=FileOptions)


def write_reports(runs: Sequence[Run], out: Path) -> Leaderboard:
    """Write the page and the leaderboard's three formats. `out` is their folder, or the page's own path."""
    return _write_board(rank_models(runs), _page_at(out))


def report_saved(paths: Sequence[Path], options: ReportOptions) -> Leaderboard:
    """Score run folders and prediction files. Without `out`, a lone run is rebuilt in its own folder."""
    _check_inputs(paths, options)
    folders = [path for path in paths if path.is_dir()]
    page = _page_at(options.out or (paths[0] if len(paths) == 1 and folders else MERGED))
    in_place = [path.resolve() for path in paths] == [page.parent.resolve()]
    if not in_place and (page.parent / CONFIG).exists():
        raise InputError(
            f"{page.parent} is a run folder, whose own report this would replace. "
            f"Choose another {option('out')}."
        )
    check_outputs(written=[page], read=paths)

    with locked(page.parent) if in_place else nullcontext():
        runs = list(_open_runs(paths, options))
        board = rank_models(runs, models=options.models, keep_order=options.keep_order)
        if in_place:
            write_derived(runs[0])
        else:
            for folder in folders:
                note_earlier_report(folder)
        _write_board(board, page)
    if options.figures:
        from _chartbench.report.figures.writing import write_figures  # matplotlib is slow to import

        write_figures(board, options.figures)
    own = read_config(paths[0]).options.tolerance if in_place else None
    if own is not None and options.tolerance not in (None, own):
        notify(f"Without {option('tolerance')}, `report` restores the run's own {tolerance_text(own)}.")
    return board


def _check_inputs(paths: Sequence[Path], options: ReportOptions) -> None:
    for path in paths:
        if path.is_dir():
            read_config(path)
        elif not path.exists():
            raise InputError(
                f"{path} is not a run folder or a prediction file: it does not exist. Check the path."
            )
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("One run folder or file is named twice. Name each once.")
    if options.dataset_root and not options.dataset_root.is_dir():
        raise InputError(
            f"{option('dataset_root', options.dataset_root)}: no such folder. "
            "Name the one that holds images/."
        )
    if options.figures and any(path.is_file() for path in (options.figures, *options.figures.parents)):
        raise InputError(
            f"{option('figures', options.figures)}: a file is in the way. Name a folder for the figures."
        )
    if all(path.is_dir() for path in paths) and options.files != FileOptions():
        raise InputError(
            f"A run folder holds its own task, truth and judgements. {option('data')}, {option('truth')}, "
            f"{option('task')}, {option('judge')} and the like are for prediction files: leave them out."
        )


def _open_runs(paths: Sequence[Path], options: ReportOptions) -> Iterator[Run]:
    """A run for each folder, and one for each stretch of prediction files, in the order given."""
    tolerance, root, files = options.tolerance, options.dataset_root, options.files
    task_options = replace(files.task_options, dataset_root=str(root) if root else None)
    if tolerance is not None:
        task_options = replace(task_options, tolerance=tolerance)
    for are_folders, group in groupby(paths, key=Path.is_dir):
        if are_folders:
            yield from (open_run(folder, tolerance=tolerance, dataset_root=root) for folder in group)
        else:
            yield run_of_files(list(group), replace(files, task_options=task_options))


def _write_board(board: Leaderboard, page: Path) -> Leaderboard:
    tables, latex, pieces = leaderboard_tables(board), leaderboard_latex(board), render_page(board)
    archive_earlier_report(page.parent, page.name)
    write_text(page.with_name(f"{LEADERBOARD}.csv"), leaderboard_csv(board))
    write_text(page.with_name(f"{LEADERBOARD}.md"), "\n".join(map(as_markdown, tables)))
    write_text(page.with_name(f"{LEADERBOARD}.tex"), latex)
    write_pieces(page, pieces)
    if needs_unicode_engine(latex):
        notify(
            f"{LEADERBOARD}.tex has characters that pdfLaTeX cannot set by default. Use XeLaTeX or LuaLaTeX "
            f"with a font that has them, or give `report` other labels: {option('models', 'NAME=LABEL')}."
        )
    notify(f"Report: {page}")
    return board


def _page_at(out: Path) -> Path:
    return out if out.suffix.lower() == ".html" and not out.is_dir() else out / PAGE
