"""Audits every chart of a built folder, on as many processes as asked for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import imagecodecs
import numpy as np

from _chartbench.dataset.folder.layout import locate_image
from _chartbench.dataset.images import check_image, open_image
from _chartbench.dataset.row import Row
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.suites import only_suite, suite_of
from _chartbench.dataset.truth import ALL_SPLITS
from _chartbench.engines import Engine, start_workers
from _chartbench.errors import InputError
from _chartbench.generator.audit.check import ChartCheck, auditor_of, check_chart
from _chartbench.generator.audit.report import Report, make_report
from _chartbench.generator.audit.tracks import Pixels
from _chartbench.progress import progress

_BATCH = 100  # charts: about as long to audit as a worker takes to start


@dataclass(frozen=True, slots=True)
class _Batch:
    start: int
    root: Path
    rows: Sequence[Row]


@dataclass(frozen=True, slots=True)
class _Checked:
    start: int
    checks: list[ChartCheck]
    image_errors: list[str]


def audit_folder(
    path: Path | None, *, data: str | None = None, split: str | None = None, workers: int | None = None
) -> Report:
    """`path` is a built folder in any format, or an index. `data` is as for `open_truth`."""
    source = open_truth(path, data=data, split=split or ALL_SPLITS)
    auditor = auditor_of(only_suite(path or data, source.rows))
    rows = list(filter(auditor.is_auditable, source.rows))
    if not rows:
        raise InputError(
            f"{path or data} holds no chart that can be audited: that takes an `image`, one of our "
            "`chart_type`s and the `geometry` of its axes and colours, which imported charts lack. "
            "Give a folder that `build` wrote."
        )
    batches = [_Batch(at, source.root, rows[at : at + _BATCH]) for at in range(0, len(rows), _BATCH)]
    finished = []
    with (
        start_workers(Engine.LOCAL, workers, jobs=len(batches)) as pool,
        progress("Audit", len(rows)) as advance,
    ):
        for batch in pool.map(_check_batch, batches):
            finished.append(batch)
            advance(len(batch.checks))
    finished.sort(key=lambda batch: batch.start)
    return make_report(
        auditor,
        [check for batch in finished for check in batch.checks],
        skipped=len(source.rows) - len(rows),
        image_errors=[error for batch in finished for error in batch.image_errors],
    )


def _check_batch(batch: _Batch) -> _Checked:
    """An image that cannot be opened is reported, and the others are still checked."""
    auditor, checked = auditor_of(suite_of(batch.rows[0])), _Checked(batch.start, [], [])
    for row in batch.rows:
        try:
            pixels = _decode(locate_image(batch.root, str(row.image)))
        except InputError as error:
            checked.image_errors.append(str(error))
            pixels = None
        checked.checks.append(check_chart(auditor, row, pixels))
    return checked


def _decode(path: Path) -> Pixels:
    """Our own PNGs go straight into an array, which is faster. Pillow opens other or damaged files."""
    if check_image(path) == "image/png":
        with suppress(imagecodecs.PngError):
            pixels: Pixels = imagecodecs.png_decode(path.read_bytes())
            if pixels.dtype == np.uint8 and pixels.shape[2:] == (3,):
                return pixels
    return np.asarray(open_image(path))
