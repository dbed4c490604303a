"""The audit's report: the share of values recovered, overall and by group, and whether it passes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial

from _chartbench.dataset.taxonomy import ChartType
from _chartbench.generator.audit.check import Auditor, Cause, ChartCheck, Miss

FORMAT_VERSION = 1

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
    by_chart_type: dict[str, Tally]
    by_group: dict[str, dict[str, Tally]]  # the suite's own groups: "ladder/size" -> "trace/16" -> tally
    image_errors: list[str]
    misses: list[Miss]


def make_report(
    auditor: Auditor, checks: Sequence[ChartCheck], *, skipped: int, image_errors: Sequence[str]
) -> Report:
    whole, misses = _tally(checks), [miss for check in checks for miss in check.misses]
    by_type = _tally_by(checks, lambda check: check.chart_type)
    failures = list(_failing_misses(misses))
    if whole.readable < auditor.least_readable:
        failures.append(f"{_too_few(auditor.least_readable)}.")
    by_group = {}
    for columns, least in auditor.least_by_group.items():
        name = "/".join(columns)
        by_group[name] = _tally_by(checks, partial(_group_of, columns))
        if below := [group for group, tally in by_group[name].items() if tally.readable < least]:
            failures.append(f"{_too_few(least)} where {name} is {', '.join(below)}.")
    return Report(
        **asdict(whole),
        passed=not failures,
        failures=failures,
        skipped=skipped,
        by_chart_type={name: by_type[name] for name in (*ChartType, *by_type) if name in by_type},
        by_group=by_group,
        image_errors=list(image_errors),
        misses=misses,
    )


def _group_of(columns: tuple[str, ...], check: ChartCheck) -> str:
    return check.groups[columns]


def _tally_by(checks: Sequence[ChartCheck], key: Callable[[ChartCheck], str]) -> dict[str, Tally]:
    groups = defaultdict(list)
    for check in checks:
        groups[key(check)].append(check)
    return {name: _tally(group) for name, group in groups.items()}


def _tally(checks: Sequence[ChartCheck]) -> Tally:
    values, missed = sum(check.values for check in checks), sum(len(check.misses) for check in checks)
    return Tally(
        readable=(values - missed) / values,
        charts=len(checks),
        values=values,
        labels_read=sum(check.labels_read for check in checks),
        missed=missed,
    )


def _failing_misses(misses: Sequence[Miss]) -> Iterator[str]:
    for cause, meaning in _FAILING_CAUSES.items():
        if charts := list(dict.fromkeys(miss.sample_id for miss in misses if miss.cause is cause)):
            others = f" and {len(charts) - 1:,} more" if len(charts) > 1 else ""
            yield f"In {charts[0]}{others}, {meaning}."


def _too_few(least: float) -> str:
    return f"Fewer than {100 * least:g}% of the values are readable"
