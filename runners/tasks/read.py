"""The main task: a model sees a chart and returns its numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from _chartbench.analysis.read.floor import blind_guess
from _chartbench.analysis.read.outcome import ChartOutcome, Prediction, chart_outcome
from _chartbench.analysis.read.presentation import PRESENTATION
from _chartbench.analysis.read.report import read_report
from _chartbench.analysis.read.rule import check_one_rule
from _chartbench.dataset.images import locate_image
from _chartbench.dataset.row import Row
from _chartbench.dataset.suites import suite_of
from _chartbench.dataset.truth import read_all_rows
from _chartbench.errors import InputError
from _chartbench.metric.matrix import Status, shape_of
from _chartbench.prompts.answer import answer_text, matrix_schema, token_limit
from _chartbench.runners.contract import Failure, Finish, Replies, Reply, Request, SavedReply, Script
from _chartbench.runners.saved.records import MatrixRecord
from _chartbench.runners.tasks.catalog import SavedFormat, TaskEntry, load_rows
from _chartbench.runners.tasks.options import PromptMode, TaskOptions

_STATUS_OF_FINISH = {Finish.STOP: Status.OK, Finish.LENGTH: Status.TRUNCATED, Finish.REFUSAL: Status.REFUSED}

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
        return Request(item.sample_id, parts, max_tokens=token_limit(shape), schema=_shared_schema(shape))

    def scripted_reply(self, item: Row, script: Script) -> str:
        values = item.values if script is Script.TRUTH else blind_guess(item)
        return answer_text(values) if values else "This chart has no known axis to guess from."

    def judge_requests(self, item: Row, replies: Replies) -> Sequence[Request]:
        return ()

    def outcome(self, item: Row, replies: Replies) -> ChartOutcome:
        answer = replies.answer
        if answer is None:
            return chart_outcome(item, None, self.options.tolerance)
        prediction = _prediction(item.sample_id, answer)
        if isinstance(answer, Reply) and answer.finish_reason is Finish.LENGTH and answer.reasoning:
            # The reasoning has a field of its own, so a complete matrix in the text is the answer.
            whole = chart_outcome(item, replace(prediction, status=None), self.options.tolerance)
            if whole.status is Status.OK:
                return whole
        return chart_outcome(item, prediction, self.options.tolerance)

    def summary(self, outcomes: Sequence[ChartOutcome]) -> dict[str, Any]:
        return read_report(outcomes)

    def _prompt(self, row: Row) -> str:
        templates = Path(self.options.prompts_dir) if self.options.prompts_dir else None
        return suite_of(row).prompt(row, self.options.prompt_mode is PromptMode.UNIFIED, templates)


ENTRY = TaskEntry(
    accepts=("truth_index", "prompts_dir", "tolerance"),
    prompt_modes=(PromptMode.TYPE_SPECIFIC, PromptMode.UNIFIED),
    load=load_rows,
    reopen=read_all_rows,
    create=ReadTask,
    saved=SavedFormat(record=MatrixRecord, answer_key="values"),
)


def _prediction(sample_id: str, answer: Reply | Failure) -> Prediction:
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
