import pytest
from PIL import Image

from _chartbench.dataset.sources import open_truth
from tests.analysis.charts import write_lines
from tests.report.runs import charts_in


@pytest.fixture
def view(cli, tmp_path):
    """Gives what `view` printed, and the charts of its page."""

    def run(*arguments):
        result = cli("view", *arguments, "--out", tmp_path / "page.html")
        assert result.code == 0
        return result, charts_in((tmp_path / "page.html").read_text("utf-8"))

    return run


@pytest.mark.parametrize(
    "options",
    [
        "--suite capacity --rungs 1",
        "--suite realistic",
        "--probe versions",
        "--probe match",
        "--format parquet",
    ],
)
def test_every_kind_of_set_is_shown_whole_with_its_images_and_prompts(cli, view, tmp_path, options):
    built = tmp_path / "set"
    assert cli("build", *options.split(), "--total-samples", 1, "--workers", 1, "--out", built).code == 0
    rows = open_truth(None, data=str(built)).rows
    _, charts = view("--data", built)
    assert [chart["id"] for chart in charts] == [row.sample_id for row in rows]
    for chart, row in zip(charts, rows, strict=True):
        assert len(list(filter(None, chart["pictures"]))) == len(row.image_names)
        texts = [part for part in chart["readings"][0]["question"] if isinstance(part, str)]
        assert (row.question or row.prompt) in "".join(texts)


def test_a_set_past_the_limit_keeps_every_slice_and_says_what_is_left_out(
    view, built_set, monkeypatch, tmp_path
):
    monkeypatch.setattr("_chartbench.report.html.view.MAX_CHARTS", 45)
    result, charts = view(built_set)
    assert len({dict(chart["facets"])["chart_type"] for chart in charts}) == 18
    assert "The other 9 do not fit" in result.stdout
    assert "leaves out 9." in (tmp_path / "page.html").read_text("utf-8")


def test_ids_choose_the_charts(view, built_set):
    assert [chart["id"] for chart in view(built_set, "--ids", "cb_0000009, cb_0000002")[1]] == [
        "cb_0000009",
        "cb_0000002",
    ]


def test_imported_charts_are_shown_with_their_names(cli, view, tmp_path):
    (own := tmp_path / "own").mkdir()
    Image.new("RGB", (60, 40)).save(own / "trade.png")
    (own / "trade.csv").write_text("Year,</script>\n2019,12.5\n")
    assert cli("import", "--images", own, "--tables", own, "--out", tmp_path / "set").code == 0
    _, [chart] = view(tmp_path / "set")
    assert (chart["id"], chart["series"], chart["pictures"][0]["width"]) == ("trade", ["</script>"], 60)


def test_a_users_own_truth_is_shown_although_an_image_is_missing(view, tmp_path):
    records = [
        {"sample_id": "a", "image": "gone.png", "values": [[1, None]]},
        {"sample_id": "b", "values": [2]},
    ]
    result, charts = view(write_lines(tmp_path / "truth.jsonl", records))
    assert [[cell["true"] for cell in chart["readings"][0]["cells"]] for chart in charts] == [[1], [2]]
    assert "1 chart without an image" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--out a.html", "Name one set"),
        ("minni --out a.html", "no set of that name"),
        ("SET --out a.jsonl", "is not an HTML file"),
        ("SET --ids cb_9 --out a.html", "the set has no 'cb_9'"),
        ("SET --split train --out a.html", "has no split"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(
    cli, built_set, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    result = cli("view", *(built_set if word == "SET" else word for word in arguments.split()))
    assert (result.code, list(tmp_path.iterdir())) == (2, [])
    assert message in result.stderr
