"""`metadata/summary.json`: how a folder was made, and what it holds."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import msgspec

from _chartbench.dataset.folder.layout import Format, check_format
from _chartbench.dataset.row import CORE, Row, stored_fields
from _chartbench.dataset.suites import Suite, find_suite
from _chartbench.io.records import read_json

_LIBRARIES = ("chartbench-e", "imagecodecs", "matplotlib", "numpy", "pillow", "pyarrow")
_COUNTED = (
    "chart_type",
    "morphology",
    "pattern",
    "pattern_family",
    "theme_domain",
    "annotation_mode",
    "difficulty_tier",
    "axis_scale",
    "event_tags",
    "perceptual_tags",
    "semantic_risk_tags",
    "variant",
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Origin:
    """All that decides a folder's rows. Two folders of equal origin hold the same charts."""

    name: str  # of the folder's `datasets` config
    suite: str = CORE
    command: str | None  # makes the charts again; None for imported ones
    options: dict[str, Any]
    format: Format


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    format_version: int = 1
    origin: Origin
    splits: dict[str, int]  # rows
    truth_fingerprint: str
    fields: tuple[str, ...]
    distributions: dict[str, dict[str, dict[str, int]]]  # split -> field -> value -> rows
    libraries: dict[str, str]


def read_summary(path: Path) -> Summary:
    check_format(path)
    return read_json(path, Summary)


def summarize(origin: Origin, rows: Iterable[Row]) -> Summary:
    """Summarize the rows in one pass, in constant memory."""
    suite = find_suite(origin.suite)
    counted = tuple(dict.fromkeys([*_COUNTED, *suite.slices]))
    splits: Counter[str] = Counter()
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    truth, fields = sha256(), set()
    for row in rows:
        split = row.split_name
        splits[split] += 1
        truth.update(msgspec.json.encode((row.sample_id, row.fingerprint, row.values, row.answer)))
        if row.margins:
            truth.update(msgspec.json.encode(row.margins))
        fields.add(stored_fields(row))
        for field in counted:
            if (value := getattr(row, field)) not in (None, "", []):
                counts[split][field].update(map(str, value if isinstance(value, list) else [value]))
    return Summary(
        format_version=suite.format_version,
        origin=origin,
        splits=dict(splits),
        truth_fingerprint=truth.hexdigest()[:16],
        fields=max(fields, key=len, default=()),
        distributions={split: _sorted_counts(counts[split], counted) for split in splits},
        libraries=library_versions(suite),
    )


def library_versions(suite: Suite) -> dict[str, str]:
    return {name: _version(name) for name in (*_LIBRARIES, *suite.libraries)}


def _version(name: str) -> str:
    try:
        return version(name)
    except PackageNotFoundError:  # a clone on PYTHONPATH
        return "not installed"


def _sorted_counts(counts: dict[str, Counter[str]], order: Iterable[str]) -> dict[str, dict[str, int]]:
    return {field: dict(sorted(counts[field].items())) for field in order if field in counts}
