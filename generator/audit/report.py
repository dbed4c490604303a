"""What an audit found, and whether that is good enough."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from _chartbench.dataset.taxonomy import ChartType
from _chartbench.generator.audit.verdict import Cause, ChartCheck, Miss

FORMAT_VERSION = 1
LEAST_READABLE = 0.98

_FAILING_CAUSES = {
    Cause.NO_IMAGE: "the image is missing or damaged",
    Cause.WRONG_IMAGE: "most values are missed, so the image is not of this row",
    Cause.WRONG_TRUTH: "the truth is not the value that was drawn",
    Cause.UNPERTURBED: "a value is missed although the image is not perturbed",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Tally:
    readable: float  # the share of the values that were recovered
    charts: int
    values: int
    labels_read: int  # values too small to measure, which were checked against their printed text
    missed: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Report(Tally):
    format_version: int = FORMAT_VERSION
    passed: bool
    failures: list[str]  # why it did not pass
    skipped: int  # rows without one image and its geometry, such as a probe's text-only rows
    by_chart_type: dict[ChartType, Tally]
    image_errors: list[str]
    misses: list[Miss]


def make_report(checks: Sequence[ChartCheck], *, skipped: int, image_errors: Sequence[str]) -> Report:
    whole, misses = _tally(checks), [miss for check in checks for miss in check.misses]
    failures = _failures(whole.readable, misses)
    of_type = {name: [check for check in checks if check.chart_type is name] for name in ChartType}
    return Report(
        **asdict(whole),
        passed=not failures,
        failures=failures,
        skipped=skipped,
        by_chart_type={name: _tally(some) for name, some in of_type.items() if some},
        image_errors=list(image_errors),
        misses=misses,
    )


def _tally(checks: Sequence[ChartCheck]) -> Tally:
    values, missed = sum(check.values for check in checks), sum(len(check.misses) for check in checks)
    return Tally(
        readable=(values - missed) / values,
        charts=len(checks),
        values=values,
        labels_read=sum(check.labels_read for check in checks),
        missed=missed,
    )


def _failures(readable: float, misses: Sequence[Miss]) -> list[str]:
    failures = []
    for cause, meaning in _FAILING_CAUSES.items():
        if charts := list(dict.fromkeys(miss.sample_id for miss in misses if miss.cause is cause)):
            others = f" and {len(charts) - 1:,} more" if len(charts) > 1 else ""
            failures.append(f"In {charts[0]}{others}, {meaning}.")
    if readable < LEAST_READABLE:
        failures.append(f"Fewer than {LEAST_READABLE:.0%} of the values are readable.")
    return failures
