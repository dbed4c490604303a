"""`realistic` as users meet it."""

import json
import subprocess
import sys
from itertools import islice

import pytest

import chartbench_e
from _chartbench.cli.main import main
from _chartbench.dataset.folder.layout import INDEX
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.truth import read_rows
from tests.dataset.charts import contents

BUILD = ("build", "--suite", "realistic", "--out")
SMALL = ("--total-samples", "4", "--train-samples", "2", "--renderers", "vega")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("realistic") / "charts"
    with pytest.raises(SystemExit) as stop:
        main([*BUILD, str(folder), *SMALL, "--workers", "1"])
    assert not stop.value.code
    return folder


def test_workers_forked_after_vega_has_drawn_give_the_same_bytes(built, cli, tmp_path):
    assert cli(*BUILD, tmp_path / "charts", *SMALL, "--workers", 2).code == 0
    assert contents(tmp_path / "charts") == contents(built)


def test_a_built_set_passes_its_audit_by_figure_renderer_and_medium(built, cli, tmp_path):
    assert cli("audit", built, "--workers", 1, "--out", tmp_path / "audit.json").code == 0
    report = json.loads((tmp_path / "audit.json").read_text())
    assert (report["charts"], report["readable"]) == (6, 1)
    assert report["by_group"].keys() == {"chart_type", "renderer", "medium"}


def test_it_is_published_as_the_config_realistic(built, cli, tmp_path):
    assert cli("publish", built, "--repo", "me/charts", "--dry-run", tmp_path / "hub").code == 0
    published = open_truth(None, data=f"{tmp_path / 'hub'}:realistic", images=False)
    assert published.rows == read_rows(built / INDEX)


def test_each_factor_has_a_filter(cli, tmp_path):
    filters = "--chart-types line --renderers matplotlib --styles excel --languages zh --media photo"
    done = cli(*BUILD, tmp_path, *filters.split(), "--require-tag", "reversed_axis", "--total-samples", 1)
    assert done.code == 0
    [row] = read_rows(tmp_path / INDEX)
    factors = row.chart_type, row.renderer, row.style, row.language, row.medium
    assert factors == ("line", "matplotlib", "excel", "zh", "photo")
    assert "reversed_axis" in row.semantic_risk_tags


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ("--chart-types panels --media thumbnail", "have no thumbnail"),
        ("--styles journal_bw --media thumbnail", "have no thumbnail"),
        ("--chart-types donut --require-tag axis_offset", "scatter, curves, time_series"),
        ("--probe pairs --renderers vega --languages en --media scan", "nothing to vary"),
        (
            "--probe pairs --renderers vega --languages en --media digital,thumbnail --chart-types panels",
            "to vary",
        ),
        ("--media fax", "digital, thumbnail, scan, photo"),
    ],
)
def test_filters_that_leave_no_chart_are_refused(cli, tmp_path, filters, message):
    done = cli(*BUILD, tmp_path / "charts", *filters.split())
    assert done.code == 2
    assert message in " ".join(done.stderr.split())


def test_the_report_of_a_probe_gives_the_effect_of_each_renderer_language_and_medium(cli, tmp_path):
    charts = tmp_path / "charts"
    assert cli(*BUILD, charts, "--probe", "pairs", "--total-samples", 2, "--workers", 1).code == 0
    replies = [
        {
            "sample_id": row.sample_id,
            "values": [[v * (row.medium != "photo") for v in series] for series in row.values],
        }
        for row in read_rows(charts / INDEX)
    ]
    (tmp_path / "pred.jsonl").write_text("\n".join(map(json.dumps, replies)))
    done = cli(
        "score",
        "--truth",
        charts / INDEX,
        "--pred",
        tmp_path / "pred.jsonl",
        "--out",
        tmp_path / "report.json",
    )
    assert done.code == 0, done.stderr
    effects = json.loads((tmp_path / "report.json").read_text())["effects"]
    differences = {variant: effect["difference"] for variant, effect in effects.items()}
    assert differences == {"vega": 0, "zh": 0, "thumbnail": 0, "scan": 0, "photo": -1}


def test_the_training_stream_gives_images_with_their_factors():
    [example] = islice(chartbench_e.load("realistic", split="train", streaming=True, media="scan"), 1)
    assert (example["suite"], example["medium"], example["image"].mode) == ("realistic", "scan", "RGB")


def test_scoring_needs_no_drawing_library():
    program = "import sys, _chartbench.generator.realistic.suite;"
    program += "print({'matplotlib', 'vl_convert'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
