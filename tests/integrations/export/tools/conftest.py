"""Checks with the tools themselves. `make check-tools` runs each file in its tool's environment."""

import os
import re
import shlex

import pytest

os.environ.update(
    HF_HUB_OFFLINE="1",
    USE_HF="1",  # or ms-swift asks ModelScope
    WANDB_MODE="disabled",
    GRADIO_ANALYTICS_ENABLED="False",
    RAY_USAGE_STATS_ENABLED="0",
)


@pytest.fixture(autouse=True)
def _temporary_cache(tmp_path, monkeypatch):
    for variable in ("HF_DATASETS_CACHE", "LMMS_EVAL_DATASETS_CACHE", "MODELSCOPE_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path / "cache"))
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def readme_arguments():
    """Gives the arguments that follow `program` in the README of an export."""

    def arguments(folder, program):
        readme = (folder / "README.md").read_text("utf-8").replace("\\\n", "")
        [line] = re.findall(f"{program} (.*)", readme)
        return [word.replace("$DIR", str(folder)) for word in shlex.split(line)]

    return arguments
