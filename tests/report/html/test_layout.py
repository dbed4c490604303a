"""The findings, plots and tables of a report in Chromium: on a screen, on a phone and on paper."""

from dataclasses import replace

import pytest

from tests.analysis.read.ladders import ladder_rows, up_to
from tests.report.html.pages import MARKUP, opened, reported
from tests.report.runs import exact, off_by, right_at_the_top, tagged_rows

pytestmark = pytest.mark.browser

A4 = {"width": 703, "height": 1000}  # 186 mm between the margins


def test_it_opens_with_findings_whose_commands_can_be_copied(chromium, report):
    with opened(chromium, report) as page:
        page.select_option("#findings-model", "tenfold")
        findings = page.locator(".finding:visible")
        assert "Gets the power of ten wrong" in findings.first.inner_text()
        findings.first.get_by_role("button").click()
        findings.first.get_by_text("Copied").wait_for()
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied.startswith("chartbench-e build --chart-types stacked_bar_v,stacked_bar_h,stacked_area ")


def test_on_a_phone_the_models_names_stay_in_view_while_a_table_scrolls(chromium, report):
    with opened(chromium, report, viewport={"width": 390, "height": 800}) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        scrolled = page.eval_on_selector_all(
            ".scroll", "all => all.map(each => (each.scrollLeft = 999, each.scrollLeft))"
        )
        assert sum(map(bool, scrolled)) > 5
        boxes = page.eval_on_selector_all(
            ".scroll .model", "all => all.map(each => each.getBoundingClientRect())"
        )
        assert all(0 <= box["left"] < box["right"] < 250 for box in boxes)


def test_nothing_is_cut_off_on_a_sheet_of_a4(chromium, tmp_path):
    names = [f"a-long-name-with-its-checkpoint-step-{step:05}" for step in range(12)]
    wide = {"values": [[-1234567.8] * 30], "categories": ["W" * 25] * 30, "geometry": None}
    rows = [
        replace(row, **wide, theme_domain="W" * 8 * number) for number, row in enumerate(tagged_rows(18), 1)
    ]
    reply = {"response": "long\n" * 99, "usage": {"input_tokens": 10**7, "output_tokens": 1}}
    reported(tmp_path, rows, dict.fromkeys(names, exact) | {"a": lambda row: reply}, repeats=2)
    with opened(chromium, tmp_path, "#browser?model=a", viewport=A4) as page:
        page.emulate_media(media="print")
        cut = page.eval_on_selector_all(
            "html, .scroll, pre",
            "all => all.filter(each => each.scrollWidth > each.clientWidth + 1 || "
            "each.matches('pre') && each.scrollHeight > each.clientHeight + 1).map(each => each.innerText)",
        )
        assert cut == []


def test_the_page_is_dark_where_the_reader_prefers_that_but_not_on_paper(chromium, report):
    def lightness(part):
        return int(page.evaluate(f"getComputedStyle(document.body).{part}.match(/\\d+/)[0]"))

    with opened(chromium, report, color_scheme="dark") as page:
        assert lightness("backgroundColor") < 50 < 200 < lightness("color")
        page.emulate_media(media="print")
        assert lightness("color") < 50 < 200 < lightness("backgroundColor")


def test_a_capacity_report_opens_with_a_plot_and_a_sentence_for_each_ladder(chromium, tmp_path):
    readers = {MARKUP: up_to(heatmap=16, trace=0), "exact": exact, "down": lambda row: None}
    with opened(chromium, reported(tmp_path, ladder_rows("heatmap", "trace"), readers)) as page:
        heatmap, trace = page.locator("section").first.locator(".ladder").all()
        assert (
            f"exact reads heatmaps of 256 cells, the most that were tried; next best: {MARKUP}, 32 (16–64)."
            in heatmap.text_content()
        )
        assert "size: " in page.inner_text(".tags")
        assert (heatmap.locator("polyline").count(), trace.locator(".crossing").count()) == (3, 0)
        frame, dot = (heatmap.locator(part).bounding_box() for part in ("svg", ".crossing"))
        assert (dot["x"] + dot["width"] / 2 - frame["x"]) / frame["width"] == pytest.approx(0.5, abs=0.01)
        assert page.locator("#injected").count() == 0
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_capacity_intervals_do_not_hide_each_other_and_an_open_end_is_an_arrow(chromium, tmp_path):
    readers = {"sharp": up_to(heatmap=16), "unsure": right_at_the_top(4)}
    with opened(chromium, reported(tmp_path, ladder_rows("heatmap"), readers)) as page:
        lower, upper = page.locator(".whisker").evaluate_all(
            "all => all.map(each => each.getBoundingClientRect())"
        )
        assert upper["bottom"] < lower["top"]
        assert lower["bottom"] < page.locator(".ladder .x").first.bounding_box()["y"]
        slanted = page.locator(".ladder g:has(.whisker[d*=l]) title")
        assert slanted.all_text_contents() == ["unsure"]


def test_only_a_bound_that_is_in_doubt_has_an_interval(chromium, tmp_path):
    readers = {"certain": exact, "in doubt": right_at_the_top(6)}
    with opened(chromium, reported(tmp_path, ladder_rows("heatmap"), readers)) as page:
        assert page.locator(".ladder g:has(.whisker) title").all_text_contents() == ["in doubt"]
        assert page.locator(".crossing, .estimate").count() == 0


def test_the_widest_capacity_table_fits_on_a4(chromium, tmp_path):
    rows = ladder_rows("series", "heatmap", "stack", "panels", "search", "trace")
    readers = {"guesses": off_by(9, lambda row: int(row.sample_id[-1]) >= (6 if row.size < 64 else 4))}
    reported(tmp_path, rows, readers, model={"details": {"image_size": [1024, 1024]}})
    with opened(chromium, tmp_path, viewport=A4) as page:
        page.emulate_media(media="print")
        assert "under 4 to over 256" in page.inner_text("#capacity table")
        assert page.locator("#capacity .scroll").evaluate("each => each.scrollWidth - each.clientWidth") <= 1


def test_no_reading_is_broken_across_lines_on_a4(chromium, tmp_path):
    wide = {"values": [[97] * 14], "categories": list("abcdefghijklmn"), "geometry": None}
    reported(tmp_path, [replace(*tagged_rows(1), **wide)], {"a": off_by(-1000 / 3)})
    with opened(chromium, tmp_path, viewport=A4) as page:
        page.emulate_media(media="print")
        lines = page.locator(".values td").evaluate_all(
            """all => all.map(cell => {
                const range = new Range();
                range.selectNodeContents(cell);
                return range.getClientRects().length;
            })"""
        )
        assert lines == [1] * 28


def test_the_curves_of_twenty_models_can_be_told_apart(chromium, tmp_path):
    reported(tmp_path, tagged_rows(2), {f"step-{number}": exact for number in range(20)})
    with opened(chromium, tmp_path) as page:
        looks = page.locator("#tolerance polyline").evaluate_all(
            "all => all.map(each => getComputedStyle(each)).map(each => each.stroke + each.strokeDasharray)"
        )
        assert len(set(looks)) == 20
