"""The named sets, on which papers can be compared: which names exist, and how their rows are recognised."""

import os
from collections.abc import Sequence
from hashlib import sha256

import msgspec

from _chartbench.dataset.row import CORE, Row
from _chartbench.dataset.suites import DEFAULT_SEED, Suite, all_suites, suite_of
from _chartbench.errors import InputError, option

CUSTOM = "custom"


def named_sets() -> dict[str, Suite]:
    """Each name with its suite: a suite's named subsets, and its default build unless it is `core`."""
    return {name: suite for suite in all_suites() for name in (*suite.subsets, suite.name) if name != CORE}


def is_named_set(data: str) -> bool:
    """A path that exists wins over a name."""
    return not os.path.lexists(data) and data in named_sets()


def refuse_other_seed(name: str, seed: object) -> None:
    if seed != DEFAULT_SEED:
        raise InputError(
            f"The set {name} is fixed at the seed {DEFAULT_SEED}, so {option('seed', seed)} does not apply. "
            "For other charts, name a challenge level or a suite in place of the set."
        )


def set_name(rows: Sequence[Row]) -> str:
    """The set's name if these are exactly its charts and values, in any order; else `custom`."""
    known = suite_of(rows[0]).known_sets if rows else {}
    if all(size != len(rows) for size, _ in known):
        return CUSTOM
    return known.get((len(rows), digest(rows)), CUSTOM)


def digest(rows: Sequence[Row]) -> str:
    truths = ((row.fingerprint, row.values, *([row.margins] if row.margins else [])) for row in rows)
    return sha256(b"\n".join(sorted(map(msgspec.json.encode, truths)))).hexdigest()[:16]
