"""report.html in Chromium."""

import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import ChartType
from _chartbench.dataset.truth import read_rows
from _chartbench.report.writing import write_reports
from tests.analysis.read.ladders import ladder_rows, up_to
from tests.report.runs import exact, off_by, tagged_rows, write_run
from tests.runners.loopback import Loopback, completion
from tests.runners.tasks.published_sets import write_mathverse

pytestmark = pytest.mark.browser

MARKUP = '</script><!--<script><b id="injected">{{ 7 * 7 }}</b> &amp; "\u2028'


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("No Chromium is on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def opened(chromium, folder):
    """Fails if the page raises an error, or asks for anything but itself."""
    address, faults = (folder / "report.html").as_uri(), []
    with chromium.new_page(offline=True, permissions=["clipboard-read", "clipboard-write"]) as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.goto(address)
        yield page
    assert faults == []


def reported(folder, rows, readers, **options):
    write_reports([write_run(folder, rows, readers, **options)], folder)
    return folder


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


def choose(page, **filters):
    for name, value in filters.items():
        page.select_option(f"[name={name}]", value)


def test_it_opens_with_findings_whose_commands_can_be_copied(chromium, report):
    with opened(chromium, report) as page:
        page.select_option("#findings-model", "tenfold")
        findings = page.locator(".finding:visible")
        assert "Gets the power of ten wrong" in findings.first.inner_text()
        findings.first.get_by_role("button").click()
        findings.first.get_by_text("Copied").wait_for()
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied.startswith("chartbench-e build --chart-types stacked_bar_v,stacked_bar_h,stacked_area ")


def test_the_filters_combine_and_the_raw_reply_is_that_of_the_chart(chromium, report, rows):
    areas = [row for row in rows if row.chart_type == "stacked_area"]
    with opened(chromium, report) as page:
        choose(page, model="tenfold", verdict="scale")
        assert page.inner_text("#position") == "Reply 1 of 9"
        choose(page, slice="chart_type: stacked_area")
        page.click("#next")
        page.keyboard.press("ArrowRight")
        assert page.inner_text("#position") == "Reply 3 of 3"
        assert json.loads(page.inner_text("#reply")) == {"values": off_by(10)(areas[2])}
        choose(page, model="exact")
        assert page.inner_text("#position") == "No replies"


def test_a_cell_of_the_heat_map_or_the_diagnosis_leads_to_its_charts(chromium, report):
    with opened(chromium, report) as page:
        page.click('#slices [data-model="low"][data-slice="chart_type: pie"]')
        assert (page.input_value("[name=model]"), page.inner_text("#position")) == ("low", "Reply 1 of 3")
        page.click('#diagnosis [data-model="tenfold"][data-verdict="scale"]')
        assert (page.input_value("[name=slice]"), page.inner_text("#position")) == ("", "Reply 1 of 9")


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
        page.uncheck(".legend input")
        assert page.locator(".picture .mark:visible").count() == 0


def test_nothing_reaches_past_the_edge_of_a_phone(chromium, report):
    with opened(chromium, report) as page:
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_text_from_models_and_from_the_truth_stays_text(chromium, tmp_path):
    names = {"title": MARKUP, "theme_domain": MARKUP, "series_names": [MARKUP], "categories": [MARKUP] * 4}
    rows = [replace(row, **names) for row in tagged_rows(2)]
    with opened(chromium, reported(tmp_path, rows, {MARKUP: lambda row: MARKUP})) as page:
        assert page.text_content("#reply") == MARKUP
        assert page.text_content("#reading h3") == MARKUP
        assert page.text_content("#leaderboard .model") == MARKUP
        assert page.locator("#injected").count() == 0


def test_a_chart_with_no_image_or_geometry_shows_its_values_and_its_gap(chromium, tmp_path):
    rows = [Row(sample_id="own", image="gone.png", values=[[10, None], [30, 40]])]
    folder = reported(tmp_path, rows, {"a": lambda row: [[10, 5], [None, 50]]}, dataset_root=str(tmp_path))
    with opened(chromium, folder) as page:
        assert "The image is gone" in page.inner_text("#reading")
        assert page.locator(".values td").all_inner_texts() == ["10\n10", "not scored", "–\n30", "50\n40"]
        assert "1 of 3 values right" in page.inner_text("#reading")


def test_a_failed_request_shows_its_error_and_no_value_as_wrong(chromium, tmp_path):
    folder = reported(tmp_path, tagged_rows(1), {"a": lambda row: {"response": None, "error": "HTTP 500"}})
    with opened(chromium, folder) as page:
        assert page.inner_text("#failure") == "HTTP 500"
        assert (page.locator(".values td").count(), page.locator("#reading .wrong").count()) == (4, 0)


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


def test_a_capacity_report_opens_with_a_plot_and_a_sentence_for_each_ladder(chromium, tmp_path):
    readers = {MARKUP: up_to(heatmap=16, trace=0), "exact": exact, "down": lambda row: None}
    with opened(chromium, reported(tmp_path, ladder_rows("heatmap", "trace"), readers)) as page:
        heatmap, trace = page.locator("section").first.locator(".ladder").all()
        assert (
            f"exact reads heatmaps of 256 cells, the most that were tried; next best: {MARKUP}, 32 (16–64)."
            in heatmap.text_content()
        )
        assert (heatmap.locator("polyline").count(), trace.locator(".crossing").count()) == (3, 0)
        frame, dot = (heatmap.locator(part).bounding_box() for part in ("svg", ".crossing"))
        assert (dot["x"] + dot["width"] / 2 - frame["x"]) / frame["width"] == pytest.approx(0.5, abs=0.01)
        assert page.locator("#injected").count() == 0
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 390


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
        assert page.inner_text("#position") == "Reply 1 of 1"
        assert page.inner_text("#reply") == "One side is 10. So x is 20."
        page.click(".undecided summary")
        assert "2:Text Only." in page.inner_text(".undecided")
