"""From run folders to the files that people read."""

from collections.abc import Sequence
from pathlib import Path

from _chartbench.files import write_text
from _chartbench.report.leaderboard import Leaderboard, leaderboard_csv, leaderboard_table, rank_models
from _chartbench.report.table import as_latex, as_markdown
from _chartbench.runners.stored import Run

PAGE = "report.html"


def write_reports(runs: Sequence[Run], out: Path) -> Leaderboard:
    """Write the leaderboard in three formats into the folder `out`."""
    board = rank_models(runs)
    table = leaderboard_table(board)
    write_text(out / "leaderboard.csv", leaderboard_csv(board))
    write_text(out / "leaderboard.md", as_markdown(table))
    write_text(out / "leaderboard.tex", as_latex(table))
    return board
