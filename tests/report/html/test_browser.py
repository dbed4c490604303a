"""The browser of charts, in the pages of `report` and `view`, in Chromium."""

import io
import json
import os
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import ChartType
from _chartbench.dataset.truth import read_rows
from _chartbench.report.writing import ReportOptions, report_saved
from _chartbench.runners.saved.runs import FileOptions
from _chartbench.runners.tasks.options import TaskOptions
from tests.report.html.pages import MARKUP, choose, opened, reported, shown_id
from tests.report.runs import exact, off_by, tagged_rows, write_run
from tests.runners.loopback import Loopback, completion
from tests.runners.tasks.published_sets import write_mathverse

pytestmark = pytest.mark.browser


def test_the_filters_combine_and_the_raw_reply_is_that_of_the_chart(chromium, report, rows):
    areas = [row for row in rows if row.chart_type == "stacked_area"]
    with opened(chromium, report) as page:
        choose(page, model="tenfold", verdict="scale")
        assert page.inner_text("#position") == "Chart 1 of 9"
        choose(page, slice="chart_type: stacked_area")
        page.click("#next")
        page.keyboard.press("ArrowRight")
        assert page.inner_text("#position") == "Chart 3 of 3"
        assert json.loads(page.inner_text("#reply")) == {"values": off_by(10)(areas[2])}
        choose(page, slice="chart_type: pie")
        assert page.inner_text("#position") == "No charts"


def test_a_chart_survives_a_reload_and_back_retraces_the_steps(chromium, report, rows):
    with opened(chromium, report, "#browser?model=low") as page:
        page.click("#next")
        page.click("#next")
        page.click("nav >> text=Slices")
        page.reload()
        assert (shown_id(page), page.input_value("[name=model]")) == (rows[2].sample_id, "low")
        page.go_back()
        page.go_back()
        assert shown_id(page) == rows[1].sample_id


def test_search_finds_an_id_whatever_the_filters_and_says_when_there_is_none(chromium, report, rows):
    with opened(chromium, report, "#browser?model=exact&verdict=scale") as page:
        page.fill("[name=search]", f" {rows[40].sample_id}")
        assert shown_id(page) == rows[40].sample_id
        page.goto(page.url.replace(rows[40].sample_id, "elsewhere"))
        assert page.inner_text("#reading") == "“elsewhere” is not on this page."


def test_another_model_keeps_the_chart_and_all_readings_stand_together(chromium, report):
    with opened(chromium, report, "#browser?model=tenfold&verdict=scale") as page:
        page.click("#next")
        chart = shown_id(page)
        choose(page, model="exact")
        assert shown_id(page) == chart
        cells = page.locator(".values [data-cell='0,0']").all_inner_texts()
        truth, *readings = (float(cell.replace(",", "")) for cell in cells)
        assert readings == pytest.approx([truth, 10 * truth, 0.9 * truth])


def test_the_charts_on_which_two_models_differ_show_both_readings(chromium, report):
    with opened(chromium, report) as page:
        choose(page, model="exact", versus="tenfold")
        assert page.inner_text("#position") == "Chart 1 of 9"
        assert page.locator(".picture").count() == 2
        assert page.inner_text("#reply") != page.inner_text("#versus-reply")


def test_examples_open_on_a_wrong_reply_and_say_how_many_are_left_out(chromium, tmp_path, monkeypatch):
    monkeypatch.setattr("_chartbench.report.html.selection.MAX_CHARTS", 25)
    rows = tagged_rows(240)
    wrong = [row for row in rows if row.chart_type == "pie"][10:]
    reported(tmp_path, rows, {"a": off_by(1.3, wrong.__contains__)})
    with opened(chromium, tmp_path) as page:
        page.click("text=See examples")
        assert shown_id(page) in {row.sample_id for row in wrong}
        note = "The run has 40 matching replies. This page leaves out 15, 5 of them wrong."
        assert page.inner_text("#left-out") == note


def test_arrow_keys_keep_the_focus_and_act_only_in_the_browser(chromium, report):
    with opened(chromium, report, "#browser?model=low&slice=chart_type:+pie") as page:
        for control in ("#next", "#strip [aria-current]", ".readings [aria-current]"):
            page.focus(control)
            for key, position in [("Right", 2), ("Right", 3), ("Right", 3), ("Left", 2), ("Left", 1)]:
                page.keyboard.press(f"Arrow{key}")
                assert page.inner_text("#position") == f"Chart {position} of 3"
            assert page.locator(f"{control}:focus").count() == 1
        for elsewhere in ("[name=search]", "#diagnosis a"):
            page.focus(elsewhere)
            page.keyboard.press("ArrowRight")
            assert page.inner_text("#position") == "Chart 1 of 3"


def test_a_cell_of_the_heat_map_or_the_diagnosis_leads_to_its_charts(chromium, report):
    with opened(chromium, report) as page:
        page.click('#slices [href$="model=low&slice=chart_type%3A+pie"]')
        assert (page.input_value("[name=model]"), page.inner_text("#position")) == ("low", "Chart 1 of 3")
        page.click('#diagnosis [href$="model=tenfold&verdict=scale"]')
        assert (page.input_value("[name=slice]"), page.inner_text("#position")) == ("", "Chart 1 of 9")


def centres_in_image(page, selector):
    """Where the page draws these shapes, in the pixels of the image under them."""
    return page.locator(f".picture {selector}").evaluate_all(
        """shapes => shapes.flatMap(shape => {
            const image = document.querySelector(".picture image");
            const [box, frame] = [shape.getBoundingClientRect(), image.getBoundingClientRect()];
            const scale = image.width.baseVal.value / frame.width;
            return [(box.x + box.width / 2 - frame.x) * scale, (box.y + box.height / 2 - frame.y) * scale];
        })"""
    )


def test_an_exact_reading_lies_on_the_marks_of_every_chart_type(chromium, report, rows):
    with opened(chromium, report) as page:
        for chart_type in ChartType:
            choose(page, model="exact", slice=f"chart_type: {chart_type}")
            row = next(row for row in rows if row.chart_type == chart_type)
            anchors = [place for series in row.geometry.anchors for point in series for place in point]
            drawn = centres_in_image(page, ".right > .rim" if chart_type == "heatmap" else ".right > .read")
            assert drawn == pytest.approx(anchors, abs=0.5), chart_type


def test_a_low_reading_lies_as_far_under_its_bar_as_the_resolution_says(chromium, report, rows):
    row = next(row for row in rows if row.chart_type == "bar_v" and row.axis_scale == "linear")
    cells = zip(row.geometry.anchors[0], row.values[0], row.geometry.resolution[0], strict=True)
    expected = [place for (x, y), value, per_pixel in cells for place in (x, y + 0.1 * value / per_pixel)]
    with opened(chromium, report) as page:
        choose(page, model="low", slice="chart_type: bar_v")
        page.locator("#strip button", has_text=row.sample_id).click()
        assert centres_in_image(page, ".wrong > .read") == pytest.approx(expected, abs=0.5)
        page.hover(".values td")
        assert page.locator(".picture .number:visible").count() == 1
        page.uncheck(".show-marks")
        assert page.locator(".picture .mark:visible").count() == 0


def test_text_from_models_and_from_the_truth_stays_text_in_the_page_and_its_address(chromium, tmp_path):
    names = {"title": MARKUP, "theme_domain": MARKUP, "series_names": [MARKUP], "categories": [MARKUP] * 4}
    rows = [replace(row, **names, sample_id=MARKUP + row.sample_id) for row in tagged_rows(2)]
    with opened(chromium, reported(tmp_path, rows, {MARKUP: lambda row: MARKUP})) as page:
        page.click("#slices [href*=theme_domain]")
        page.click("#next")
        page.reload()
        assert (shown_id(page), page.inner_text("#position")) == (rows[1].sample_id, "Chart 2 of 2")
        assert page.text_content("#reply") == MARKUP
        assert page.text_content("#reading h3") == MARKUP
        assert page.text_content("#leaderboard .model") == MARKUP
        page.goto(f"{page.url.split('#')[0]}#{quote(MARKUP)}?chart={quote(MARKUP)}&slice={quote(MARKUP)}%")
        assert page.text_content("#reading") == f"“{MARKUP}” is not on this page."
        assert page.locator("#injected").count() == 0


def test_a_chart_with_no_image_or_geometry_shows_its_values_and_its_gap(chromium, tmp_path):
    rows = [Row(sample_id="own", image="gone.png", values=[[10, None], [30, 40]])]
    folder = reported(tmp_path, rows, {"a": lambda row: [[10, 5], [None, 50]]}, dataset_root=str(tmp_path))
    with opened(chromium, folder) as page:
        assert "The image is gone" in page.inner_text("#reading")
        lines = [line.split("\t")[1:] for line in page.locator(".values tbody tr").all_inner_texts()]
        assert lines == [["10", "not scored"], ["10", ""], ["30", "40"], ["–", "50"]]
        assert "1 of 3 values right" in page.inner_text("#reading")


def test_a_failed_request_shows_its_error_and_no_value_as_wrong(chromium, tmp_path):
    folder = reported(tmp_path, tagged_rows(1), {"a": lambda row: {"response": None, "error": "HTTP 500"}})
    with opened(chromium, folder) as page:
        assert page.inner_text("#failure") == "HTTP 500"
        assert (page.locator(".values .muted").count(), page.locator("#reading .wrong").count()) == (4, 0)


def test_a_multiple_choice_run_shows_each_image_and_the_answers(chromium, tmp_path):
    images = []
    for shade in range(3):
        Image.new("L", (60, 40), 80 * shade).save(content := io.BytesIO(), "PNG")
        images.append({"bytes": content.getvalue(), "path": None})
    question = {"ID": 1, "Question": "Which one is black?", "Options": [], "Answer": "A", "Images": images}
    pq.write_table(pa.Table.from_pylist([question]), data := tmp_path / "CS_Caption2Figure.parquet")
    task = ["--task", "scifibench", "--data", data, "--dataset-root", tmp_path / "images"]
    mock = ["--models", "gpt-5.2", "--mock-from-truth", "--run-eval"]
    # In a process of its own, since Playwright occupies this one's event loop.
    command = [sys.executable, "-m", "_chartbench", "run", *task, *mock, "--out", tmp_path, "--run-id", "run"]
    subprocess.run(command, check=True)
    with opened(chromium, tmp_path / "run") as page:
        assert page.locator("#reading .picture").count() == 3
        assert "Which one is black?" in page.inner_text("#reading")
        assert page.inner_text("#answer") == "A"
        assert page.inner_text("#leaderboard .model") == "gpt-5.2 mock"


def test_a_crowded_chart_is_faded_around_its_asked_marks_and_shows_margins(chromium, cli, tmp_path):
    charts = tmp_path / "charts"
    cli(
        "build",
        "--suite",
        "capacity",
        "--ladders",
        "series",
        "--total-samples",
        1,
        "--workers",
        1,
        "--out",
        charts,
    )
    [row] = read_rows(charts / "metadata/index.jsonl")
    report = reported(tmp_path / "run", [row], {"exact": exact}, dataset_root=str(charts))
    with opened(chromium, report) as page:
        assert page.locator(".veil circle").count() == len(row.values[0])
        assert page.inner_text("table.values").count("±") == len(row.values[0])
        assert page.locator(".veil > rect").is_visible()
        page.uncheck(".show-marks")
        assert not page.locator(".veil > rect").is_visible()


def test_the_lower_bound_notice_leads_to_the_undecided_replies(chromium, tmp_path):
    def respond(request):
        return completion("One side is 10. So x is 20." if "Problem 2" in request.text else "Answer: B")

    data = write_mathverse(tmp_path / "hub", problems=3)
    flags = "--task mathverse --split testmini_text_only --models openai:reader --run-eval --run-id run"
    command = [sys.executable, "-m", "_chartbench", "run", *flags.split(), "--data", data, "--out", tmp_path]
    with Loopback(respond) as server:
        subprocess.run(
            command, check=True, env=os.environ | {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "sk-test"}
        )
    with opened(chromium, tmp_path / "run") as page:
        page.click("header .warning a")
        assert page.inner_text("#position") == "Question 1 of 1"
        assert page.inner_text("#reply") == "One side is 10. So x is 20."
        page.click(".undecided summary")
        assert "2:Text Only." in page.inner_text(".undecided")


def test_view_shows_the_picture_truth_prompt_and_tags_of_the_charts_that_match(
    chromium, cli, built_set, rows, tmp_path
):
    assert cli("view", built_set, "--out", tmp_path / "set.html").code == 0
    [row] = [row for row in rows if (row.chart_type, row.annotation_mode) == ("pie", "unlabeled")]
    with opened(chromium, tmp_path, name="set.html") as page:
        choose(page, slice="chart_type: pie", slice2="annotation_mode: unlabeled")
        assert (shown_id(page), page.inner_text("#position")) == (row.sample_id, "Chart 1 of 1")
        assert page.text_content("#prompt") == row.prompt
        assert list(map(float, page.locator(".values td").all_inner_texts())) == row.values[0]
        image = page.get_attribute(".picture image", "href")
        assert b64decode(image.split(",")[1]) == (built_set / row.image).read_bytes()
        assert page.locator(".picture .mark:visible").count() == 0


def test_a_prediction_file_without_raw_replies_shows_the_values_that_it_gives(chromium, tmp_path):
    [row] = tagged_rows(1)
    write_run(tmp_path / "run", [row], {"a": exact})
    (file := tmp_path / "b.jsonl").write_text(json.dumps({"sample_id": row.sample_id, "values": [[1, 2]]}))
    truth = TaskOptions(truth_index=str(tmp_path / "run/truth_subset.jsonl"))
    report_saved([file], ReportOptions(out=tmp_path, files=FileOptions(task_options=truth)))
    with opened(chromium, tmp_path) as page:
        assert (page.inner_text("#given"), page.locator("#reply").count()) == ("[[1, 2]]", 0)


def test_the_arrow_keys_still_turn_the_pages_after_a_reload(chromium, report):
    with opened(chromium, report, "#browser?model=low&slice=chart_type:+pie") as page:
        page.keyboard.press("ArrowRight")
        page.reload()
        page.wait_for_function("scrollY > 0")
        page.keyboard.press("ArrowRight")
        assert page.inner_text("#position") == "Chart 3 of 3"


def test_the_checkboxes_under_an_image_hold_for_the_next_chart(chromium, report):
    with opened(chromium, report, "#browser") as page:
        page.check(".enlarge")
        page.uncheck(".show-marks")
        page.click("#next")
        assert (page.is_checked(".enlarge"), page.is_checked(".show-marks")) == (True, False)


def test_an_unknown_id_does_not_hide_how_many_charts_match(chromium, report):
    with opened(chromium, report, "#browser?chart=elsewhere&slice=chart_type:+pie") as page:
        assert page.inner_text("#position") == "Not among the 3 that match"
