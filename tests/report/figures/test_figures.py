import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import matplotlib
import pytest
from matplotlib.markers import CARETRIGHTBASE
from matplotlib.text import Text
from PIL import Image

from _chartbench.report.figures.style import model_style
from _chartbench.report.figures.writing import draw_figures, figure_style, write_figures
from _chartbench.report.leaderboard import rank_models
from tests.analysis.charts import chart
from tests.analysis.read.ladders import ladder_rows, up_to
from tests.report.runs import exact, off_by, right_at_the_top, write_run

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # a missing glyph, or a layout that failed

ROWS = [chart([[10, 20]], sample_id=f"c{n}", chart_type="pie" if n < 10 else "line") for n in range(20)]
READERS = {"half": off_by(1.12, lambda row: row.chart_type == "pie"), "exact": exact}


def board_of(folder, readers=READERS, rows=ROWS, *, keep_order=False, **options):
    return rank_models([write_run(folder, rows, readers, **options)], keep_order=keep_order)


def drawn(board, first=None):
    with figure_style():
        return dict(islice(draw_figures(board), first))


def text_of(figure):
    """All its text, without the spaces and line breaks that wrapping may change."""
    return "".join("".join(label.get_text().split()) for label in figure.findobj(Text))


def plotted(axes, model):
    line = next(line for line in axes.lines if line.get_color() == model_style(model)["color"])
    return list(line.get_xdata()), list(line.get_ydata())


@pytest.fixture(scope="module")
def figures(tmp_path_factory):
    return drawn(board_of(tmp_path_factory.mktemp("run"), keep_order=True, model={"mock": True}))


def test_only_the_figures_that_apply_are_drawn(figures):
    assert list(figures) == ["leaderboard", "trend", "tolerance", "slices_chart_type"]


def test_the_leaderboard_shows_each_score_with_its_interval_beside_its_name(figures):
    [axes] = figures["leaderboard"].axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["half (mock)", "exact (mock)"]
    half, whole = axes.get_yticks()
    assert (plotted(axes, 0), plotted(axes, 1)) == (([50], [half]), ([100], [whole]))
    [[low, _], [high, _]] = axes.collections[1].get_segments()[0]
    assert (low, high) == pytest.approx((100 * 20 / (20 + 1.96**2), 100), abs=0.01)  # Wilson's


def test_slices_show_the_score_on_each(figures):
    [axes] = figures["slices_chart_type"].axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["line (10)", "pie (10)"]
    assert plotted(axes, 0)[0] == [100, 0]


def test_the_tolerance_curve_rises_where_the_errors_lie(figures):
    curve = dict(zip(*plotted(figures["tolerance"].axes[0], 0), strict=True))
    assert (curve[0.1], curve[0.15]) == (50, 100)


def test_the_trend_keeps_the_order(figures):
    assert plotted(figures["trend"].axes[0], 0) == ([0, 1], [50, 100])


def test_every_figure_has_a_legend_and_the_caveats(figures):
    for figure in figures.values():
        assert len(figure.legends) == 1
        assert "half(mock)" in text_of(figure)
        assert "Theyarenotamodel'sresult" in text_of(figure)


def test_the_effect_of_a_variant_is_drawn_in_points(tmp_path):
    rows = [
        replace(row, sample_id=row.sample_id + variant, pair_id=row.sample_id, variant=variant)
        for row in ROWS
        for variant in ("base", "blur")
    ]
    reader = off_by(2, lambda row: (row.variant, row.chart_type) == ("blur", "pie"))
    [axes] = drawn(board_of(tmp_path, {"a": reader}, rows), 3)["effects"].axes
    assert (axes.get_yticklabels()[0].get_text(), plotted(axes, 0)[0]) == ("blur − base", [-50])


def test_capacity_has_a_curve_for_each_ladder_and_the_tolerance_is_in_margins(tmp_path):
    board = board_of(tmp_path, {"a": up_to(heatmap=16, trace=0)}, ladder_rows("heatmap", "trace"))
    figures = drawn(board, 3)
    heatmap, trace = figures["capacity"].axes
    assert plotted(heatmap, 0) == ([4, 16, 64, 256], [100, 100, 0, 0])
    assert plotted(trace, 0)[1] == [0, 0, 0, 0]
    assert "margin" in figures["tolerance"].axes[0].get_xlabel()


def test_a_ladder_without_replies_says_so(tmp_path):
    readers = {"a": lambda row: row.values if (row.ladder, row.size) == ("heatmap", 4) else None}
    heatmap, trace = drawn(board_of(tmp_path, readers, ladder_rows("heatmap", "trace")), 3)["capacity"].axes
    assert plotted(heatmap, 0) == ([4], [100])
    assert [label.get_text() for label in trace.texts] == ["No replies"]


def test_no_two_of_many_models_look_alike_even_in_grey():
    styles = list(map(model_style, range(40)))
    assert len({(style["marker"], style["linestyle"]) for style in styles}) == 40
    assert len({(style["marker"], style["color"]) for style in styles}) == 40


def test_any_name_is_shown_whole_and_inside_the_figure(tmp_path):
    names = ["_hidden", r"$\frac{$ a_b", "hf:/" + "long-path/" * 12 + "end", *(f"m{n}" for n in range(12))]
    for figure in drawn(board_of(tmp_path, dict.fromkeys(names, exact), keep_order=True)).values():
        assert [name for name in names if name.replace(" ", "") not in text_of(figure)] == []
        with figure_style():
            left, bottom, right, top = figure.get_tightbbox().extents
        assert min(left, bottom, figure.get_figwidth() - right, figure.get_figheight() - top) >= 0


def test_a_chinese_name_is_drawn_where_a_font_has_it(tmp_path):
    if not find_spec("mplfonts"):
        pytest.skip("The realistic extra brings the font.")
    [figure] = drawn(board_of(tmp_path, {"通义千问": exact}), 1).values()
    assert "通义千问" in text_of(figure)


def test_a_character_that_no_font_has_is_shown_as_its_code_with_a_notice(tmp_path, capsys):
    board = board_of(tmp_path, {"a\U0003fff0": exact}, ROWS[:2])
    write_figures(board, tmp_path / "figures")
    assert r"a\U0003fff0" in (tmp_path / "figures/leaderboard.svg").read_text("utf-8")
    assert "No installed font has every character" in capsys.readouterr().err


def test_the_files_are_the_same_in_another_process_with_other_settings(tmp_path):
    board = board_of(tmp_path / "run", rows=ROWS[:2])
    with matplotlib.rc_context({"font.family": "serif", "pdf.fonttype": 3, "savefig.bbox": "tight"}):
        write_figures(board, tmp_path / "a")
    command = [sys.executable, "-m", "_chartbench", "report", tmp_path / "run", "--figures", tmp_path / "b"]
    subprocess.run(command, check=True, capture_output=True, cwd=Path(__file__).parents[3])
    first, second = ({file.name: file.read_bytes() for file in (tmp_path / f).iterdir()} for f in "ab")
    assert sorted(first) == [f"{a}.{b}" for a in ("leaderboard", "tolerance") for b in ("pdf", "png", "svg")]
    assert first == second
    assert b"/FontFile2" in first["tolerance.pdf"]
    assert b"/Type3" not in first["tolerance.pdf"]
    with Image.open(tmp_path / "a/tolerance.png") as image:
        assert image.width == 3.25 * 300


def test_chosen_models_keep_their_labels_and_order_in_every_output(tmp_path, cli):
    write_run(tmp_path, ROWS[:12], {"left_out": exact, "raw_a": exact, "raw_b": off_by(2)})
    choice = ("--models", "raw_b=Worse,raw_a=Better", "--keep-order")
    result = cli("report", tmp_path, "--out", tmp_path / "out", "--figures", tmp_path / "out", *choice)
    files = [file for file in (tmp_path / "out").iterdir() if file.suffix not in (".pdf", ".png")]
    assert len(files) == 8
    for text in (result.stdout, *(file.read_text("utf-8") for file in files)):
        assert "left_out" not in text
        assert text.index("Worse") < text.index("Better")


def test_a_file_in_the_place_of_the_folder_is_refused_before_anything_is_written(tmp_path, cli):
    write_run(tmp_path, ROWS, READERS)
    (tmp_path / "plot.pdf").touch()
    result = cli("report", tmp_path, "--figures", tmp_path / "plot.pdf")
    assert (result.code, (tmp_path / "report.html").exists()) == (2, False)
    assert "Name a folder" in result.stderr


def test_every_figure_says_which_model_saw_solved_examples(tmp_path):
    runs = [
        write_run(tmp_path / "a", ROWS, {"a": exact}),
        write_run(tmp_path / "b", ROWS, {"b": exact}, model={"settings": {"shots": 2}}),
    ]
    for figure in drawn(rank_models(runs)).values():
        assert "differinshots:nonefora;2forb." in text_of(figure)


def test_figures_left_from_an_earlier_report_are_named_and_kept(tmp_path, capsys):
    (folder := tmp_path / "figures").mkdir()
    for name in ("trend.pdf", "trend.png", "slices_style.svg", "leaderboard.pdf", "architecture.pdf"):
        (folder / name).touch()
    write_figures(board_of(tmp_path / "run", rows=ROWS[:2]), folder)
    assert "also holds slices_style.* and trend.*, which" in " ".join(capsys.readouterr().err.split())
    assert (folder / "trend.pdf").exists()


def test_capacity_intervals_do_not_hide_each_other_and_an_open_end_is_an_arrow(tmp_path):
    readers = {"sharp": up_to(heatmap=16), "unsure": right_at_the_top(4)}
    [axes] = drawn(board_of(tmp_path, readers, ladder_rows("heatmap"), keep_order=True), 4)["capacity"].axes
    under = [line for line in axes.lines if max(line.get_ydata()) < 0]
    sharp, unsure = (line for line in under if len(line.get_xdata()) == 2)
    assert list(sharp.get_xdata()) == [16, 64]
    assert axes.get_ylim()[0] < unsure.get_ydata()[0] < sharp.get_ydata()[0]
    arrows = [line.get_xydata().tolist() for line in under if line.get_marker() == CARETRIGHTBASE]
    assert arrows == [[[256, unsure.get_ydata()[0]]]]


def test_only_a_bound_that_is_in_doubt_has_an_interval(tmp_path):
    readers = {"certain": exact, "in doubt": right_at_the_top(6)}
    [axes] = drawn(board_of(tmp_path, readers, ladder_rows("heatmap"), keep_order=True), 4)["capacity"].axes
    interval, *ends = (line for line in axes.lines if max(line.get_ydata()) < 0)
    assert interval.get_xdata()[1] == 256
    assert [end.get_marker() for end in ends] == ["|", CARETRIGHTBASE]
