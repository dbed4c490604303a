"""`ChartOutcome`: the parsed, scored and diagnosed prediction for one chart."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from _chartbench.analysis.outcome import Facet, Outcome
from _chartbench.analysis.read.diagnosis import diagnose, diagnose_shape
from _chartbench.analysis.read.floor import blind_guess
from _chartbench.analysis.read.mistakes import Mistake
from _chartbench.analysis.read.rule import Rule, rule_of
from _chartbench.dataset.row import Row, TaggedRow
from _chartbench.dataset.suites import suite_of
from _chartbench.metric.alignment import read_labelled_table, table_f1
from _chartbench.metric.matrix import Matrix, Names, Status, shape_of
from _chartbench.metric.parse import Reading, read_prediction
from _chartbench.metric.scoring import ChartScore, score_chart, score_errors

_SLICED_FIELDS = (
    "chart_type",
    "morphology",
    "annotation_mode",
    "difficulty_tier",
    "pattern_family",
    "theme_domain",
    "axis_scale",
    "variant",
)
_TAG_FIELDS = ("event_tags", "perceptual_tags", "semantic_risk_tags")


@dataclass(frozen=True, slots=True, kw_only=True)
class Prediction:
    """A matrix or a raw reply for one chart."""

    sample_id: str
    values: object = None  # of any type: the metric decides whether it is a matrix
    response: str | None = None
    is_table: bool = False  # the response is a table with the model's own labels
    status: Status | None = None  # None: unknown, so the text must show whether it was cut off
    mock: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class ChartOutcome(Outcome):
    answer: Matrix | None
    row: Row
    rule: Rule
    chart_score: ChartScore
    errors: list[float]  # of the scored cells, in the rule's unit: NaN where unread, none without an answer
    diagnosis: Mistake | None  # None if the chart is right, or if the reply holds no matrix
    rms_f1: float | None  # only for a table with the model's own labels
    ignored_format: bool

    @property
    def truth(self) -> object:
        return self.row.values, self.row.margins

    def rule_keys(self) -> dict[str, Any]:
        return {"rule": self.rule.name, "tolerance": None if self.row.margins else self.rule.limit}

    def details(self) -> dict[str, object]:
        return {"rule": self.rule.name} if self.row.margins else {}

    def measures(self) -> dict[str, float | None]:
        chart = self.chart_score
        measures = {
            "spr": float(chart.parsed),
            "nra": chart.score if chart.parsed else None,
            "are": chart.error,
            "are_uncapped": chart.uncapped_error,
            "chart_accuracy": float(chart.score == 1),
        }
        return measures if self.rms_f1 is None else measures | {"rms_f1": self.rms_f1}

    def agreement_with(self, other: Self) -> float:
        """The share of cells on which two readings lie within the rule's limit of each other."""
        if self.answer is None or other.answer is None:
            return float(self.answer is other.answer)
        agreed = [
            mine is theirs
            if mine is None or theirs is None
            else self.rule.is_right(self.rule.distance(mine, theirs, row, column))
            for row, series in enumerate(zip(self.answer, other.answer, self.row.values, strict=True))
            for column, (mine, theirs, true) in enumerate(zip(*series, strict=True))
            if true is not None
        ]
        return sum(agreed) / len(agreed)


def chart_outcome(row: Row, prediction: Prediction | None, tolerance: float | None = None) -> ChartOutcome:
    """Score and diagnose one chart. None stands for a prediction that is missing."""
    rule = rule_of(row, tolerance)
    prediction = prediction or Prediction(sample_id=row.sample_id, status=Status.MISSING)
    reading = _read(row, prediction)
    # Without a matrix, the stored status says why: the text cannot show a timeout or a token limit.
    overruled = reading.values is None and prediction.status is not Status.OK
    status = (overruled and prediction.status) or reading.status
    errors = [] if reading.values is None else rule.errors(reading.values, row.values)
    if errors and not row.margins:  # the errors are relative already
        chart = score_errors(errors, rule.limit)
    else:
        chart = score_chart(reading.values, row.values, rule.limit, row.margins)
    diagnosis = None
    if status is Status.WRONG_SHAPE:
        diagnosis = diagnose_shape(row, reading.misfit, rule)
    elif reading.values is not None and chart.score < 1:
        diagnosis = diagnose(row, reading.values, errors, rule)
    guess = blind_guess(row)
    return ChartOutcome(
        sample_id=row.sample_id,
        unit=row.cluster_id,
        status=status,
        score=chart.score,
        answer=reading.values,
        facets=tuple(row_facets(row)),
        floor=None if guess is None else score_chart(guess, row.values, rule.limit, row.margins).score,
        fingerprint=row.fingerprint,
        mock=prediction.mock,
        row=row,
        rule=rule,
        chart_score=chart,
        errors=errors,
        diagnosis=diagnosis,
        rms_f1=_table_similarity(row, prediction),
        ignored_format=reading.ignored_format,
    )


def row_facets(row: Row) -> Iterator[Facet]:
    """The slices that a row belongs to. A field that is None gives no slice."""
    for name in (*suite_of(row).slices, *_SLICED_FIELDS):
        if (value := getattr(row, name)) is not None:
            yield name, str(value)
    if row.y_axis_truncated is not None:
        yield "y_axis_truncated", "true" if row.y_axis_truncated else "false"
    for name in _TAG_FIELDS:
        for tag in dict.fromkeys(getattr(row, name) or ()):
            yield name, tag
    if isinstance(row, TaggedRow):
        yield from dict.fromkeys((tag.name, tag.value) for tag in row.user_tags)


def _read(row: Row, prediction: Prediction) -> Reading:
    cut_off = None if prediction.status is None else prediction.status is Status.TRUNCATED
    shape, names = shape_of(row.values), _names(row)
    if prediction.values is not None:
        return read_prediction(prediction.values, shape, cut_off=cut_off, names=names)
    if prediction.is_table and prediction.response and names:
        return read_labelled_table(prediction.response, *names, cut_off=cut_off, title=row.title)
    return read_prediction(prediction.response, shape, cut_off=cut_off, names=names)


def _names(row: Row) -> Names | None:
    names = Names(row.series_names or (), row.categories or ())
    return names if tuple(map(len, names)) == shape_of(row.values) else None


def _table_similarity(row: Row, prediction: Prediction) -> float | None:
    """Like the score, it is 0 without a reply. It is unknown where only an extracted matrix was saved."""
    names = _names(row)
    if not (prediction.is_table and names) or (prediction.values is not None and not prediction.response):
        return None
    return table_f1(prediction.response or "", row.values, names, row.title)
