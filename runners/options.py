"""What a user asks of a run, and the command line that asks it again."""

import math
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any

from _chartbench.engines import Engine
from _chartbench.errors import InputError
from _chartbench.runners.models.hf.options import LocalOptions
from _chartbench.runners.tasks.options import TaskOptions


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    max_workers: int = 4  # requests in flight, over all hosted models together
    max_retries: int = 2  # further attempts after the first
    timeout_seconds: float = 120.0  # for one attempt, from connecting to the reply's last byte
    max_cost: float | None = None  # US dollars, for the whole run

    def __post_init__(self) -> None:
        _require(self.max_workers >= 1, "--max-workers", self.max_workers, "1 or more")
        _require(self.max_retries >= 0, "--max-retries", self.max_retries, "0 or more")
        _require(0 < self.timeout_seconds < math.inf, "--timeout-seconds", self.timeout_seconds, "above 0")
        _require(self.max_cost is None or self.max_cost >= 0, "--max-cost", self.max_cost, "0 or more")


@dataclass(frozen=True, slots=True, kw_only=True)
class RunOptions:
    """Every field, and every field of the nested options, is named as its flag is."""

    task: str = "read"
    task_options: TaskOptions = field(default_factory=TaskOptions)
    models: tuple[str, ...] = ()
    repeats: int = 1
    judge: str | None = None
    registry: Path | None = None
    local: LocalOptions = field(default_factory=LocalOptions)
    engine: Engine = Engine.LOCAL
    limits: Limits = field(default_factory=Limits)
    mock_from_truth: bool = False
    run_eval: bool = False
    out: Path = Path("output/bench_runs")
    run_id: str | None = None

    def __post_init__(self) -> None:
        counts = {
            "--repeats": self.repeats,
            "--max-samples": self.task_options.max_samples,
            "--max-tokens": self.local.max_tokens,
            "--max-pixels": self.local.max_pixels,
            "--batch-size": self.local.batch_size,
        }
        for flag, count in counts.items():
            _require(count is None or count >= 1, flag, count, "1 or more")


def command_line(options: RunOptions, command: Sequence[str] = ("run",)) -> str:
    return shlex.join([*_program(), *command, *_flags(options)])


def _flags(options: Any) -> Iterator[str]:
    defaults = type(options)()
    for name in (each.name for each in fields(options)):
        value, flag = getattr(options, name), f"--{name.replace('_', '-')}"
        if value == getattr(defaults, name) or name == "judged":  # --judge implies it
            continue
        if is_dataclass(value):
            yield from _flags(value)
        elif value is True:
            yield flag
        else:
            yield from (flag, ",".join(value) if isinstance(value, tuple) else str(value))


def _program() -> list[str]:
    """The command as it can be typed here, also in an environment that was never activated."""
    if shutil.which("chartbench-e"):
        return ["chartbench-e"]
    beside_python = shutil.which("chartbench-e", path=Path(sys.executable).parent)
    return [beside_python] if beside_python else [sys.executable, "-m", "_chartbench"]


def _require(holds: bool, flag: str, value: object, wanted: str) -> None:
    if not holds:
        raise InputError(f"{flag} is {value}. Give a number that is {wanted}.")
