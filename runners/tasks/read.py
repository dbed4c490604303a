"""The main task: a model sees a chart and returns its numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from _chartbench.analysis.read.floor import blind_guess
from _chartbench.analysis.read.outcome import ChartOutcome, Prediction, chart_outcome
from _chartbench.analysis.read.presentation import PRESENTATION
from _chartbench.analysis.read.report import read_report
from _chartbench.analysis.read.rule import check_one_rule
from _chartbench.dataset.folder.layout import locate_image
from _chartbench.dataset.row import Row
from _chartbench.dataset.suites import suite_of
from _chartbench.dataset.truth import read_all_rows
from _chartbench.errors import InputError, option
from _chartbench.metric.matrix import Status, shape_of
from _chartbench.metric.tables import table_text
from _chartbench.progress import notify
from _chartbench.prompts.answer import answer_text, matrix_schema, table_token_limit, token_limit
from _chartbench.prompts.builder import table_prompt
from _chartbench.runners.contract import Example, Failure, Finish, Replies, Reply, Request, SavedReply, Script
from _chartbench.runners.saved.records import MatrixRecord
from _chartbench.runners.tasks.catalog import SavedFormat, TaskEntry, Truth, load_rows
from _chartbench.runners.tasks.options import PromptMode, TaskOptions
from _chartbench.runners.tasks.shots import Shot, choose_shots

_STATUS_OF_FINISH = {Finish.STOP: Status.OK, Finish.LENGTH: Status.TRUNCATED, Finish.REFUSAL: Status.REFUSED}
_TABLE_MODE_LIMITS = (
    "are asked only in part, have no names, or cannot be copied as a table from the image alone"
)

_shared_schema = cache(matrix_schema)  # one copy for each shape, since a run keeps all its requests in memory


@dataclass(frozen=True)
class ReadTask:
    truth: Sequence[Row]
    options: TaskOptions

    name = "read"
    headline = "oa"
    presentation = PRESENTATION

    def __post_init__(self) -> None:
        check_one_rule(self.truth, self.options.tolerance)
        if not self._asks_for_tables:
            return
        mode = option("prompt_mode", PromptMode.TABLE)
        if self.options.prompts_dir:
            raise InputError(f"{mode} has one prompt, and takes no {option('prompts_dir')}. Leave one out.")
        if unfit := next((row for row in self.truth if not _has_table(row)), None):
            raise InputError(
                f"{mode} does not apply to {unfit.sample_id}, or to other charts that {_TABLE_MODE_LIMITS}. "
                "Leave it out, or give other charts."
            )

    @property
    def _asks_for_tables(self) -> bool:
        return self.options.prompt_mode is PromptMode.TABLE

    def items(self, repeat: int) -> Sequence[Row]:
        return self.truth

    def request(self, item: Row) -> Request:
        if item.image is None and item.probe is None:
            raise InputError(
                f'The row {item.sample_id} names no image. Give it an "image" path in the index.'
            )
        shape = shape_of(item.values)
        image = item.image and locate_image(Path(self.options.dataset_root or "."), item.image)
        parts = tuple(part for part in (image, self._prompt(item)) if part)
        if self._asks_for_tables:
            limit = table_token_limit(item.series_names or (), item.categories or ())
            return Request(item.sample_id, parts, max_tokens=limit, is_table=True)
        return Request(item.sample_id, parts, max_tokens=token_limit(shape), schema=_shared_schema(shape))

    def scripted_reply(self, item: Row, script: Script) -> str:
        values = item.values if script is Script.TRUTH else blind_guess(item)
        if not values:
            return "This chart has no known axis to guess from."
        if self._asks_for_tables:
            return table_text(values, item.series_names or (), item.categories or ())
        return answer_text(values)

    def judge_requests(self, item: Row, replies: Replies) -> Sequence[Request]:
        return ()

    def outcome(self, item: Row, replies: Replies) -> ChartOutcome:
        answer = replies.answer
        prediction = _prediction(item.sample_id, answer)
        if self._asks_for_tables or prediction.is_table:
            return chart_outcome(item, replace(prediction, is_table=True), self.options.tolerance)
        if isinstance(answer, Reply) and answer.finish_reason is Finish.LENGTH and answer.reasoning:
            # The reasoning has a field of its own, so a complete matrix in the text is the answer.
            whole = chart_outcome(item, replace(prediction, status=None), self.options.tolerance)
            if whole.status is Status.OK:
                return whole
        return chart_outcome(item, prediction, self.options.tolerance)

    def summary(self, outcomes: Sequence[ChartOutcome]) -> dict[str, Any]:
        return read_report(outcomes)

    def _prompt(self, row: Row) -> str:
        if self._asks_for_tables:
            is_imported = row.chart_type is None and row.prompt is not None
            # A user's own numbers are on the chart's scale, whoever drew them.
            return table_prompt(imported=is_imported or bool(getattr(row, "source_table", None)))
        templates = Path(self.options.prompts_dir) if self.options.prompts_dir else None
        return suite_of(row).prompt(row, self.options.prompt_mode is PromptMode.UNIFIED, templates)


def askable_rows(rows: list[Row], mode: PromptMode | None) -> list[Row]:
    """The rows that a prompt mode can ask for. If it can ask for none, all stay for `ReadTask` to refuse."""
    kept = list(filter(_has_table, rows)) if mode is PromptMode.TABLE else rows
    if 0 < len(kept) < len(rows):
        notify(
            f"{option('prompt_mode', mode)} leaves out {len(rows) - len(kept):,} of {len(rows):,} charts, "
            f"which {_TABLE_MODE_LIMITS}."
        )
    return kept or rows


def _has_table(row: Row) -> bool:
    return bool(row.series_names and row.categories and suite_of(row).has_table(row))


def _load(options: TaskOptions, images: bool) -> Truth[Row]:
    return load_rows(options, images, partial(askable_rows, mode=options.prompt_mode))


def _examples(task: ReadTask, options: TaskOptions, count: int) -> dict[str, tuple[Example, ...]]:
    """They are asked as the charts under test are, and answered with the truth."""

    @cache
    def solved(shot: Shot) -> Example:
        own = ReadTask([shot.row], replace(options, dataset_root=str(shot.root)))
        return Example(own.request(shot.row).parts, own.scripted_reply(shot.row, Script.TRUTH))

    in_tables = options.prompt_mode is PromptMode.TABLE
    chosen = choose_shots(task.truth, options, count, can_ask=lambda row: not in_tables or _has_table(row))
    return {sample_id: tuple(map(solved, shots)) for sample_id, shots in chosen.items()}


ENTRY = TaskEntry(
    accepts=("truth_index", "prompts_dir", "tolerance"),
    prompt_modes=(PromptMode.TYPE_SPECIFIC, PromptMode.UNIFIED, PromptMode.TABLE),
    load=_load,
    reopen=read_all_rows,
    create=ReadTask,
    examples=_examples,
    saved=SavedFormat(record=MatrixRecord, answer_key="values"),
)


def _prediction(sample_id: str, answer: Reply | Failure | None) -> Prediction:
    if answer is None:
        return Prediction(sample_id=sample_id, status=Status.MISSING)
    if isinstance(answer, Failure):
        return Prediction(sample_id=sample_id, status=Status.REQUEST_FAILED)
    values: object = None
    status: Status | None = _STATUS_OF_FINISH[answer.finish_reason]
    if isinstance(answer, SavedReply):
        values, status = answer.values, answer.status if status is Status.OK else status
    return Prediction(
        sample_id=sample_id,
        values=values,
        response=answer.text,
        is_table=answer.is_table,
        status=status,
        mock=answer.mock,
    )
