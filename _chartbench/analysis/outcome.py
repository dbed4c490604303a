"""What any task makes of one reply. Intervals, slices, comparison and stability need no more."""

from dataclasses import dataclass
from typing import Self

from _chartbench.metric.matrix import Status

Facet = tuple[str, str]  # a slice's dimension and value, such as ("chart_type", "pie")


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """A task subclasses this to carry what its own summary needs."""

    sample_id: str
    unit: str  # what was drawn independently: a chart's repeats and variants share it
    status: Status
    score: float  # 0 to 1; the headline is its mean
    answer: object  # what was read from the reply: a matrix, a letter, an expression or None
    facets: tuple[Facet, ...] = ()
    floor: float | None = None  # what a blind guess scores here
    fingerprint: str | None = None
    mock: bool = False
    unjudged: bool = False  # a judgement that the score needs failed: no mean counts this outcome

    @property
    def settled(self) -> bool:
        """Whether the score is the model's own doing, and not that of a request that failed."""
        return self.status.answered and not self.unjudged

    def measures(self) -> dict[str, float | None]:
        """Further figures, to be averaged like the score. None leaves this outcome out of that mean."""
        return {}

    def details(self) -> dict[str, object]:
        """Further keys for this outcome's line in `pred.jsonl` and in `score --details`."""
        return {}

    def agreement_with(self, other: Self) -> float:
        """How far another repeat gave the same answer, from 0 to 1."""
        return float(self.answer == other.answer)
