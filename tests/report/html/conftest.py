import shutil

import pytest
from playwright.sync_api import sync_playwright

from _chartbench.dataset.truth import read_rows
from tests.report.html.pages import reported
from tests.report.runs import exact, off_by


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("No Chromium is on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def rows(built_set):
    return read_rows(built_set / "metadata/index.jsonl")


@pytest.fixture(scope="module")
def report(tmp_path_factory, built_set, rows):
    readers = {
        "exact": exact,
        "tenfold": off_by(10, lambda row: row.morphology == "stacked"),
        "low": off_by(0.9),
    }
    return reported(tmp_path_factory.mktemp("run"), rows, readers, dataset_root=str(built_set))
