"""`Outcome`: one scored reply, of any task. The general analysis needs nothing else."""

from dataclasses import dataclass
from typing import Any, Self

from _chartbench.metric.matrix import Status

Facet = tuple[str, str]  # names a slice by its dimension and value, such as ("chart_type", "pie")

# The verdicts that are neither a status nor one of a task's named mistakes.
RIGHT = "right"
WRONG = "wrong"  # in a task without a diagnosis
UNEXPLAINED = "unexplained"  # in a task with one
UNJUDGED = "unjudged"
UNDECIDED = "undecided"


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """One scored reply. A task may subclass it to carry what its own summary needs."""

    sample_id: str
    unit: str  # the independent sampling unit, which a chart's repeats and variants share
    status: Status
    score: float  # 0 to 1; the headline score is its mean
    answer: object  # what was parsed from the reply: a matrix, a letter, an expression or None
    facets: tuple[Facet, ...] = ()
    floor: float | None = None  # the score of a blind guess
    diagnosis: str | None = None  # the mistake behind a wrong answer, if the task names mistakes
    fingerprint: str | None = None
    mock: bool = False
    unjudged: bool = False  # the score needs a judge's verdict that is missing, so means leave it out

    @property
    def scored(self) -> bool:
        """Whether the score reflects the model's reply, and not a failed or missing request."""
        return self.status.answered and not self.unjudged

    @property
    def complete(self) -> bool:
        """Whether every request succeeded, including any that only a secondary measure needs."""
        return self.scored

    @property
    def undecided(self) -> bool:
        """Whether it scores 0 only because no rule could grade it, and there was no judge."""
        return False

    @property
    def truth(self) -> object:
        """The true answer, if the task gives it. It tells apart questions that have no fingerprint."""
        return None

    @property
    def verdict(self) -> str:
        """The result in one word: `right`, `wrong`, `undecided`, `unjudged`, a mistake, or a status."""
        if self.undecided:
            return UNDECIDED
        if self.diagnosis and (self.status is Status.OK or self.diagnosis != UNEXPLAINED):
            return str(self.diagnosis)
        if self.status is not Status.OK:
            return self.status.value
        return UNJUDGED if self.unjudged else RIGHT if self.score == 1 else WRONG

    def measures(self) -> dict[str, float | None]:
        """Secondary measures, which are averaged like the score. None is left out of the mean."""
        return {}

    def rule_keys(self) -> dict[str, Any]:
        """Keys that name the scoring rule in every score file, if the task has more than one."""
        return {}

    def details(self) -> dict[str, object]:
        """Extra keys for this outcome's line in `pred.jsonl` and in the details file of `score`."""
        return {}

    def details_line(self) -> dict[str, object]:
        """This outcome's line in the details file of `score`."""
        return {
            "sample_id": self.sample_id,
            "status": self.status,
            "score": None if self.unjudged else self.score,
            "diagnosis": self.diagnosis,
            **self.details(),
        }

    def agreement_with(self, other: Self) -> float:
        """The agreement with another repeat's answer, from 0 to 1."""
        return float(self.answer == other.answer)
