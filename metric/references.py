"""Checks what a caller gives `score`, `reward` or the evaluate module."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .cells import as_rows, read_cells, read_truth
from .matrix import Matrix, Names, fits, shape_of
from .parse import checked_names, read_prediction

SUITES_WITH_MARGINS = ("capacity", "realistic")
_GENERATED_KEYS = ("margins", "generator_version", "fingerprint")  # tell our `suite` from a user's own
_RECORD_KEYS = frozenset(
    ("sample_id", "response", "prediction", "content", "text", "generated_text", "choices")
)

PerChart = Iterable[object] | None  # an entry for each chart


class Reference(NamedTuple):
    """One chart's truth, with what decides how its reply is read and scored."""

    values: Matrix
    margins: Matrix | None = None
    names: Names | None = None

    def read(self, prediction: object) -> Matrix | None:
        _refuse_record(prediction)
        return read_prediction(prediction, shape_of(self.values), names=self.names).values


def _refuse_record(prediction: object) -> None:
    """A record or a message holds a reply, and would score 0. Records may also be in another order."""
    record = prediction[-1] if isinstance(prediction, list | tuple) and prediction else prediction
    if not isinstance(record, Mapping) or record.get("values") is not None:
        return
    is_unanswered = "values" in record and record.get("response") is None
    if _RECORD_KEYS.intersection(record) and not is_unanswered:
        raise ValueError(
            f"A prediction must be a reply's text, a matrix or None, not the record {record!r:.60}. "
            "Pass its text, or give records with a sample_id to chartbench_e.analyze."
        )


def paired(
    predictions: Iterable[object],
    references: Iterable[object],
    *,
    margins: PerChart = None,
    series_names: PerChart = None,
    categories: PerChart = None,
    suites: PerChart = None,
) -> list[tuple[object, Reference]]:
    """Each prediction with its checked reference. A chart of a suite that has margins must be given them."""
    suites = _suites_beside(references) if suites is None else suites
    predictions, references = _listed("predictions", predictions), _listed("references", references)
    if len(predictions) != len(references):
        raise ValueError(
            f"There are {len(predictions)} predictions for {len(references)} references. "
            "Give None for a chart without an answer."
        )
    optional = {"margins": margins, "series_names": series_names, "categories": categories, "suite": suites}
    columns = [_one_each(name, given, len(references)) for name, given in optional.items()]
    checked = []
    for index, chart in enumerate(zip(references, *columns, strict=True)):
        try:
            checked.append(_reference(*chart))
        except ValueError as error:
            raise ValueError(f"references[{index}]: {error}") from None
    return list(zip(predictions, checked, strict=True))


def _suites_beside(references: object) -> PerChart:
    """`charts["values"]` is a column that knows its `datasets.Dataset`, and so the charts' suite."""
    charts = getattr(references, "source", None)
    columns = set(getattr(charts, "column_names", None) or ())
    is_own = "sample_id" in columns and columns.isdisjoint(_GENERATED_KEYS)  # as in a user's truth file
    return charts["suite"] if charts is not None and "suite" in columns and not is_own else None


def _listed(name: str, given: object) -> list[object]:
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise ValueError(f"{name} must be a list with an entry for each chart, not {given!r:.40}")
    return list(given)


def _one_each(name: str, given: PerChart, charts: int) -> list[object]:
    entries: list[object] = [None] * charts if given is None else _listed(name, given)
    if len(entries) != charts:
        raise ValueError(f"{name} has {len(entries)} entries for {charts} charts. Give one for each chart.")
    return entries


def _reference(
    values: object, margins: object, series: object, categories: object, suite: object
) -> Reference:
    truth = read_truth(values)
    if margins is None and suite in SUITES_WITH_MARGINS:
        raise ValueError(
            f"a chart of the {suite} suite is scored by its margins. "
            'Pass margins=charts["margins"], or use chartbench_e.analyze.'
        )
    return Reference(
        truth,
        None if margins is None else read_margins(margins, truth),
        checked_names(series, categories, shape_of(truth)),
    )


def read_margins(margins: object, truth: Matrix) -> Matrix:
    """A matrix with a positive margin for each true value."""
    rows = as_rows(margins)
    if rows is None or not fits(cells := read_cells(rows), shape_of(truth)):
        raise ValueError(f"the margins must have the shape of the values, {shape_of(truth)}")
    for margin_row, true_row in zip(cells, truth, strict=True):
        if any(
            true is not None and not (margin or 0) > 0
            for margin, true in zip(margin_row, true_row, strict=True)
        ):
            raise ValueError("each true value needs a margin above 0")
    return cells
