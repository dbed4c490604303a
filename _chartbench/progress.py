"""Progress and notices on stderr. Stdout is kept for results."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

Advance = Callable[[int], None]

_SECONDS_BETWEEN_LOG_LINES = 10


def notify(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress(title: str, total: int, *, done: int = 0) -> Iterator[Advance]:
    """Show a progress bar, or log lines outside a terminal. Yields a function that adds finished work."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _log_lines(title, total, done)
        return
    _, *columns = Progress.get_default_columns()
    with Progress(
        TextColumn("{task.description}", markup=False), *columns, MofNCompleteColumn(), console=console
    ) as bar:
        task = bar.add_task(title, total=total, completed=done)
        yield lambda amount: bar.advance(task, amount)


def _log_lines(title: str, total: int, done: int) -> Advance:
    notify(f"{title}: {done:,}/{total:,}")
    last_line = monotonic()

    def advance(amount: int) -> None:
        nonlocal done, last_line
        done += amount
        if done >= total or monotonic() - last_line >= _SECONDS_BETWEEN_LOG_LINES:
            notify(f"{title}: {done:,}/{total:,}")
            last_line = monotonic()

    return advance
