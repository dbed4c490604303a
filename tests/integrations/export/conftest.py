import json
from functools import cache

import pytest
from PIL import Image

from _chartbench.cli.main import main
from _chartbench.dataset.suites import SUITES

collect_ignore = ["tools"]  # its conftest would put the whole suite offline

BUILDS = {
    **{suite: ("--suite", suite, "--total-samples", 3, "--train-samples", 2) for suite in SUITES},
    "pairs": ("--probe", "pairs", "--total-samples", 1),
    "versions": ("--probe", "versions", "--total-samples", 1),  # some have no image
    "match": ("--probe", "match", "--total-samples", 1),  # some have five
}


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    assert not stop.value.code


def import_charts(folder):
    """A chart on a transparent background, with a gap in its table."""
    folder.mkdir()
    Image.new("RGBA", (120, 80), (0, 0, 0, 0)).save(folder / "销售 {2020}.png")
    (folder / "销售 {2020}.csv").write_text("Year,销售\n2019,5\n2020,\n2021,7\n", "utf-8")
    run("import", "--images", folder, "--tables", folder, "--out", folder.with_name("charts"))


@pytest.fixture(scope="session")
def charts_of(tmp_path_factory):
    """Gives the folder of a few charts of a suite, of a probe, or `imported`. Tests do not change it."""

    @cache
    def build(kind):
        folder = tmp_path_factory.mktemp(kind)
        if kind == "imported":
            import_charts(folder / "own")
        else:
            run("build", *BUILDS[kind], "--workers", 1, "--out", folder / "charts")
        return folder / "charts"

    return build


@pytest.fixture(params=[*BUILDS, "imported"])
def charts(request, charts_of):
    return charts_of(request.param)


@pytest.fixture
def rows(charts):
    """The test split of `charts`, as its index holds it."""
    lines = (charts / "metadata/index.jsonl").read_text("utf-8").splitlines()
    return [row for row in map(json.loads, lines) if row["split"] == "test"]


@pytest.fixture
def exported(cli, charts, tmp_path):
    """Gives the test split of `charts` in a format, in a folder that was moved after the export."""

    def export(format_name):
        finished = cli(
            "export", "--data", charts, "--split", "test", "--format", format_name, "--out", tmp_path / "a"
        )
        assert finished.code == 0, finished.stderr
        return (tmp_path / "a").rename(tmp_path / "moved here")

    return export
