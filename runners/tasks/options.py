"""The options of a task. A run stores them, so that its replies can be scored again."""

from dataclasses import dataclass
from enum import StrEnum, auto

from _chartbench.errors import InputError, option
from _chartbench.metric.scoring import UNSTATED_TOLERANCE, check_tolerance


class PromptMode(StrEnum):
    TYPE_SPECIFIC = auto()
    UNIFIED = auto()
    TABLE = auto()
    DIRECT = auto()
    COT = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskOptions:
    """The options of all tasks. Each task's entry in the catalog lists those that it accepts."""

    truth_index: str | None = None
    dataset_root: str | None = None
    data: str | None = None  # a file, a folder or a Hub repository
    split: str | None = None
    max_samples: int | None = None
    prompt_mode: PromptMode | None = None  # None: the task's default
    prompts_dir: str | None = None
    tolerance: float | None = None  # None: the rows' margins, or else the default
    blind: bool = False
    shuffle_options: bool = False
    judged: bool = False  # whether a judge model is available
    cot_score: bool = False
    alpha: float = 0.7

    def __post_init__(self) -> None:
        try:
            check_tolerance(0 if self.tolerance is None else self.tolerance)
        except ValueError as error:
            raise InputError(f"{option('tolerance')}: {error}") from None
        if not 0 <= self.alpha <= 1:
            raise InputError(f"{option('alpha')} is {self.alpha}. Give the steps' weight, from 0 to 1.")


def stated_tolerance(tolerance: float) -> float | None:
    """The option for the argument of a public function, whose default equals 0.05."""
    return None if tolerance is UNSTATED_TOLERANCE else tolerance
