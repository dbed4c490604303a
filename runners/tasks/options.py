"""What a user can ask of a task. A run stores it, so that its replies can be scored again."""

from dataclasses import dataclass
from enum import StrEnum, auto

from _chartbench.errors import InputError
from _chartbench.metric.scoring import DEFAULT_TOLERANCE


class PromptMode(StrEnum):
    TYPE_SPECIFIC = auto()
    UNIFIED = auto()
    DIRECT = auto()
    COT = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskOptions:
    """Each task reads the options that concern it."""

    truth_index: str | None = None
    dataset_root: str | None = None
    data: str | None = None  # a file, a folder or a Hub repository
    split: str | None = None
    max_samples: int | None = None
    prompt_mode: PromptMode | None = None  # None: the task's default
    prompts_dir: str | None = None
    tolerance: float = DEFAULT_TOLERANCE
    blind: bool = False
    shuffle_options: bool = False
    judged: bool = False  # whether a judge is at hand
    cot_score: bool = False
    alpha: float = 0.7


def refuse_options(options: TaskOptions, task: str, *names: str) -> None:
    """An option that a task would ignore is a mistake, and may be an expensive one."""
    for name in names:
        if getattr(options, name) != getattr(TaskOptions(), name):
            raise InputError(f"--{name.replace('_', '-')} does not apply to the task {task}. Leave it out.")
