"""docs/reference/formats.md names every key that is stored."""

import re
from pathlib import Path

import pytest
from msgspec.inspect import type_info

from _chartbench.dataset.folder.summary import Origin, Summary
from _chartbench.dataset.geometry import Axis, Geometry, PrintedLabel
from _chartbench.dataset.row import TaggedRow
from _chartbench.generator.capacity.suite import CapacityRow
from _chartbench.generator.realistic.suite import RealisticRow
from _chartbench.runners.saved.records import MatrixRecord
from _chartbench.runners.store.config import ModelConfig, RunConfig
from _chartbench.runners.store.journal import Entry
from _chartbench.runners.tasks.options import TaskOptions

MANUAL = Path(__file__).parents[1] / "docs/reference/formats.md"


@pytest.mark.parametrize(
    "record",
    [
        CapacityRow,
        RealisticRow,
        TaggedRow,
        Geometry,
        Axis,
        PrintedLabel,
        MatrixRecord,
        Summary,
        Origin,
        RunConfig,
        ModelConfig,
        TaskOptions,
        Entry,
    ],
)
def test_the_manual_names_every_stored_key(record):
    named = set(re.findall(r"`(\w+)`", MANUAL.read_text(encoding="utf-8")))
    assert {field.name for field in type_info(record).fields} <= named
