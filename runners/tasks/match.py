"""The match probe: our own charts and captions, posed as SciFIBench poses its figures."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from _chartbench.analysis.findings import Advice
from _chartbench.analysis.outcome import Outcome
from _chartbench.analysis.read.advice import build_remedy, describe_charts
from _chartbench.analysis.stats.paired import Pair, pair_up, paired_tests
from _chartbench.dataset.folder.layout import locate_image
from _chartbench.dataset.row import Row, RowTask
from _chartbench.dataset.taxonomy import Direction, Distractors, Probe
from _chartbench.dataset.truth import read_all_rows
from _chartbench.errors import InputError
from _chartbench.prompts.choice import MAX_OPTIONS, option_letters
from _chartbench.runners.tasks.catalog import TaskEntry, load_rows
from _chartbench.runners.tasks.choice.task import (
    CHOICE_FORMAT,
    CHOICE_OPTIONS,
    ChoiceItem,
    ChoiceOutcome,
    ChoiceTask,
)
from _chartbench.runners.tasks.options import TaskOptions

_FACETS = ("variant", "direction", "chart_type", "annotation_mode", "axis_scale", "difficulty_tier")
_CONTRASTS = (
    ("variant", Distractors.RANDOM, Distractors.ADVERSARIAL),
    ("direction", Direction.CHART_TO_CAPTION, Direction.CAPTION_TO_CHART),
)


class MatchTask(ChoiceTask):
    presentation = replace(
        ChoiceTask.presentation, advice=Advice(build_remedy(probe=Probe.MATCH), describe_charts)
    )

    def __init__(self, rows: Sequence[Row], options: TaskOptions) -> None:
        root = Path(options.dataset_root or ".")
        super().__init__(RowTask.MATCH.value, [_question(row, root) for row in rows], options)
        self._rows = rows

    @property
    def truth(self) -> Sequence[Row]:
        return self._rows

    def summary(self, outcomes: Sequence[ChoiceOutcome]) -> dict[str, Any]:
        """Adds the paired effects of adversarial distractors and of the direction."""
        contrasts = {
            f"{after} - {before}": pairs
            for dimension, before, after in _CONTRASTS
            if (pairs := _pairs(outcomes, dimension, before, after))
        }
        return super().summary(outcomes) | {"gaps": paired_tests(contrasts)}


ENTRY = TaskEntry(
    accepts=("truth_index", *CHOICE_OPTIONS),
    load=load_rows,
    reopen=read_all_rows,
    create=MatchTask,
    saved=CHOICE_FORMAT,
)


def _pairs(outcomes: Sequence[ChoiceOutcome], dimension: str, before: str, after: str) -> list[Pair]:
    def all_else(outcome: Outcome) -> Hashable:
        return outcome.unit, *(facet for facet in outcome.facets if facet[0] != dimension)

    earlier, later = (
        [each for each in outcomes if (dimension, value) in each.facets] for value in (before, after)
    )
    return pair_up(earlier, later, key=all_else)


def _question(row: Row, root: Path) -> ChoiceItem:
    options, images = row.options or [], row.images or row.image_names
    count = len(options)
    if (
        not 2 <= count <= MAX_OPTIONS
        or len(images) not in (1, count)
        or row.answer not in option_letters(count)
    ):
        raise InputError(
            f"The row {row.sample_id} is not a valid `match` item. Give it 2 to {MAX_OPTIONS} `options`, "
            "one image or an image each, and an option's letter as its `answer`."
        )
    return ChoiceItem(
        sample_id=row.sample_id,
        fingerprint=row.fingerprint,
        unit=row.unit_id,
        question=row.question or row.prompt or "",
        captions=tuple(options) if len(images) == 1 else ("",) * count,
        images=tuple(str(locate_image(root, name)) for name in images),
        answer=str(row.answer),
        facets=tuple((name, value) for name in _FACETS if (value := getattr(row, name))),
    )
