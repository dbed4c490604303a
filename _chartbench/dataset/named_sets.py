"""The sets that papers can be compared on, known by the fingerprints of their charts."""

from collections.abc import Sequence
from hashlib import sha256

import msgspec

from _chartbench.dataset.row import Row

CUSTOM = "custom"

# By number of charts, then by `digest`. A new version of a suite adds entries and removes none.
_NAMED: dict[int, dict[str, str]] = {
    7200: {"6a4bb0f6f9399975": "official"},
    360: {"915050350b9b0853": "mini"},
}


def set_name(rows: Sequence[Row]) -> str:
    """`official` or `mini` if these are exactly that set's charts and values, in any order; else `custom`."""
    candidates = _NAMED.get(len(rows))
    return candidates.get(digest(rows), CUSTOM) if candidates else CUSTOM


def digest(rows: Sequence[Row]) -> str:
    charts = sorted(msgspec.json.encode((row.fingerprint, row.values)) for row in rows)
    return sha256(b"\n".join(charts)).hexdigest()[:16]
