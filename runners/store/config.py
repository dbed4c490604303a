"""`run_config.json`: a run's settings, for reviewers and for scoring it again."""

import platform
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from _chartbench.dataset.suites import LATEST_FORMAT
from _chartbench.errors import InputError
from _chartbench.io.records import check_version, read_json
from _chartbench.io.writing import write_json
from _chartbench.runners.contract import Prices
from _chartbench.runners.store.folder import CONFIG, model_key
from _chartbench.runners.tasks.options import TaskOptions

BACKEND_VERSION = 2  # raised when the same settings can give a model another input, or other room to reply


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelConfig:
    name: str
    repeats: int = 1
    mock: bool = False
    settings: dict[str, Any]  # what may not change once the model has replied
    max_tokens: int | None = None
    prices: Prices | None = None
    details: dict[str, Any] = field(default_factory=dict)  # what the backend reported when it was opened
    backend_version: int = 1  # when it first replied; release 1 stored none
    stopped: str | None = None  # why the last command stopped asking it

    @property
    def key(self) -> str:
        return model_key(self.name)


@dataclass(frozen=True, slots=True, kw_only=True)
class Invocation:
    command: str
    date: str
    versions: dict[str, str]


@dataclass(frozen=True, slots=True, kw_only=True)
class RunConfig(Invocation):
    """The command, date and versions are those of the latest invocation."""

    format_version: int = 1  # that of the charts' suite
    run_id: str
    task: str
    set_name: str | None = None  # official, mini or custom; None where the items are not our charts
    options: TaskOptions
    scored: bool = False
    hashes: dict[str, str] = field(default_factory=dict)  # of the truth, the prompts and the images
    models: list[ModelConfig]
    judge: ModelConfig | None = None
    earlier: list[Invocation] = field(default_factory=list)

    @property
    def invocations(self) -> list[Invocation]:
        return [*self.earlier, Invocation(command=self.command, date=self.date, versions=self.versions)]


@dataclass(frozen=True, slots=True)
class _Versioned:
    format_version: int = 1


def read_config(folder: Path) -> RunConfig:
    path = folder / CONFIG
    if not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {CONFIG}. Name the folder of one run.")
    check_version(path, read_json(path, _Versioned).format_version, LATEST_FORMAT)
    return read_json(path, RunConfig)


def write_config(folder: Path, config: RunConfig) -> None:
    write_json(folder / CONFIG, config)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def installed_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in ("chartbench-e", "openai", "pillow"):
        with suppress(PackageNotFoundError):  # a clone on PYTHONPATH has no metadata
            versions[package] = version(package)
    return versions
