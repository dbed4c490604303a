"""What a release stored must open in every later one. `version_1/` is never written again."""

import json
import re
import shutil
from dataclasses import fields
from pathlib import Path

import pytest

from _chartbench.dataset.geometry import Axis, Geometry, PrintedLabel
from _chartbench.dataset.layout import INDEX, SUMMARY
from _chartbench.dataset.predictions import Prediction
from _chartbench.dataset.row import Row
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.summary import Origin, Summary, read_summary
from _chartbench.errors import InputError

VERSION_1 = Path(__file__).with_name("version_1")
MANUAL = Path(__file__).parents[2] / "docs" / "formats.md"


def test_a_folder_of_version_1_opens_and_can_be_published(cli, tmp_path):
    (row,) = open_truth(VERSION_1).rows
    assert row.values == json.loads((VERSION_1 / INDEX).read_text())["values"]
    assert cli("publish", VERSION_1, "--repo", "org/name", "--dry-run", tmp_path).code == 0
    assert open_truth(tmp_path, images=False).rows == [row]


def test_a_later_version_asks_for_an_upgrade(tmp_path):
    folder = shutil.copytree(VERSION_1, tmp_path / "charts")
    (folder / SUMMARY).write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="Upgrade chartbench-e"):
        read_summary(folder / SUMMARY)
    with pytest.raises(InputError, match="Upgrade chartbench-e"):
        open_truth(folder)


@pytest.mark.parametrize("record", [Row, Geometry, Axis, PrintedLabel, Prediction, Summary, Origin])
def test_the_manual_names_every_key(record):
    named = set(re.findall(r"`(\w+)`", MANUAL.read_text(encoding="utf-8")))
    assert {field.name for field in fields(record)} - {"line"} <= named
