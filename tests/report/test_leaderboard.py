import csv
import io
import json
from dataclasses import replace

import pytest

from _chartbench.report.leaderboard import leaderboard_csv, leaderboard_latex, leaderboard_table, rank_models
from _chartbench.report.writing import write_reports
from _chartbench.runners.contract import Finish, Prices, Usage
from _chartbench.runners.store.outputs import write_derived
from tests.analysis.read.ladders import ladder_rows, up_to
from tests.report.runs import exact, off_by, tagged_rows, write_run

ROWS = tagged_rows(40)


def shown(run):
    table = leaderboard_table(rank_models([run]))
    titles = [column.title for column in table.columns]
    return table, [dict(zip(titles, row, strict=True)) for row in table.rows]


def stored(run):
    return list(csv.DictReader(io.StringIO(leaderboard_csv(rank_models([run])))))


def test_ranks_that_cannot_be_told_apart_show_as_a_range(tmp_path):
    readers = {"poor": off_by(1.3), "nearly": off_by(1.3, lambda row: row == ROWS[0]), "exact": exact}
    table, rows = shown(write_run(tmp_path, ROWS, readers))
    assert [(row["Rank"], row["Model"], row["OA"]) for row in rows] == [
        ("1–2", "exact", "100.0"),
        ("1–2", "nearly", "97.5"),
        ("3", "poor", "0.0"),
    ]
    assert rows[0]["95% interval"] == "91.2–100.0"  # Wilson's: 40 / (40 + 1.96 ** 2)
    assert any(note.endswith(": exact from nearly.") for note in table.notes)


@pytest.mark.parametrize(
    ("misses", "ties"),
    [
        ((0, 0, 0), "all 3 models"),
        ((0, 0, 0, 40, 40), "a, b, c from one another; d from e"),
        ((0, 5, 10), "a from b; b from c"),
    ],
)
def test_the_note_names_each_tie_once(tmp_path, misses, ties):
    readers = [off_by(1.3, ROWS[:count].__contains__) for count in misses]
    table, _ = shown(write_run(tmp_path, ROWS, dict(zip("abcde", readers, strict=False))))
    assert table.notes[2].endswith(f": {ties}.")


def test_a_mock_and_an_incomplete_model_are_marked_in_every_format(tmp_path):
    readers = {"whole": exact, "half": lambda row: row.values if row in ROWS[:20] else None}
    run = write_run(tmp_path, ROWS, readers, model={"mock": True})
    table, rows = shown(run)
    assert table.title.endswith("(mock, incomplete)")
    assert [row["Model"] for row in rows] == ["whole (mock)", "half (mock, incomplete)"]
    assert [(row["mock"], row["complete"], row["missing"]) for row in stored(run)] == [
        ("true", "true", "0"),
        ("true", "false", "20"),
    ]


def test_tokens_cost_and_cut_off_replies_are_counted_over_all_repeats(tmp_path):
    def reader(row):
        finish = Finish.LENGTH if row in ROWS[:10] else Finish.STOP
        return {"response": "Well,", "finish_reason": finish, "usage": Usage(1000, 500)}

    run = write_run(tmp_path, ROWS, {"paid": reader}, repeats=2, model={"prices": Prices(input=2, output=10)})
    _, [row] = shown(run)
    assert (row["Cut off"], row["Tokens"], row["Cost"]) == ("25.0", "120,000", "$0.56")


def test_a_reply_cut_off_after_its_answer_is_not_truncated(tmp_path):
    def reader(row):
        return {"response": f"{row.values} The first bar", "finish_reason": Finish.LENGTH}

    run = write_run(tmp_path, ROWS, {"wordy": reader})
    [row] = stored(run)
    assert (row["cut_off"], row["truncated"], row["oa"]) == ("1.0", "0", "1.0")
    assert rank_models([run]).entries[0].report["truncated_share"] == 0


def test_the_csv_holds_fractions_with_their_intervals(tmp_path):
    [row] = stored(write_run(tmp_path, ROWS, {"half": off_by(1.3, lambda row: row in ROWS[:20])}))
    assert (float(row["oa"]), float(row["spr"]), row["n"], row["cost_usd"]) == (0.5, 1, "40", "")
    assert json.loads(row["intervals"])["oa"] == [float(row["oa_low"]), float(row["oa_high"])]
    assert (float(row["oa_low"]), float(row["oa_high"])) == pytest.approx((0.352, 0.648), abs=0.002)


@pytest.mark.parametrize("name", ["=1+1", "+a", "-a", "@a", " =a"])
def test_a_spreadsheet_takes_no_name_for_a_formula(tmp_path, name):
    rows = stored(write_run(tmp_path, ROWS[:2], {name: exact, "other": exact}))
    assert (rows[0]["model"], rows[1]["tied_with"]) == (f"'{name}", f"'{name}")


@pytest.mark.parametrize(("misses", "named"), [((0, 1, 9), ["a and b"]), ((0, 2, 9), [])])
def test_models_over_97_percent_on_core_are_pointed_to_capacity(tmp_path, misses, named):
    readers = [off_by(1.3, ROWS[:count].__contains__) for count in misses]
    table, _ = shown(write_run(tmp_path, ROWS, dict(zip("abc", readers, strict=True))))
    notices = [note for note in table.notes if "chartbench-e run --data capacity" in note]
    assert [notice.partition(" score over")[0] for notice in notices] == named


def test_the_latex_caption_has_no_advice_to_run_a_command(tmp_path):
    write_reports([write_run(tmp_path, ROWS, {"a": exact, "b": exact})], tmp_path)
    assert "saturated" in (tmp_path / "leaderboard.md").read_text("utf-8")
    assert "saturated" not in (tmp_path / "leaderboard.tex").read_text("utf-8")


def test_perfect_models_on_capacity_are_not_pointed_to_it(tmp_path):
    table, _ = shown(write_run(tmp_path, ladder_rows("trace"), {"a": exact, "b": exact}))
    assert "saturated" not in " ".join(table.notes)


def test_every_file_has_the_capacity_and_the_image_size(tmp_path):
    local = {"details": {"image_size": [512, 384]}}
    run = write_run(tmp_path, ladder_rows("heatmap", "trace"), {"a": up_to(heatmap=16, trace=0)}, model=local)
    write_derived(run)
    write_reports([run], tmp_path)
    assert "| a | 32 (16–64) | under 4 | 512×384 |" in (tmp_path / "leaderboard.md").read_text("utf-8")
    assert r"a & 32 (16--64) & under 4 & 512$\times$384" in (tmp_path / "leaderboard.tex").read_text("utf-8")
    [row] = stored(run)
    columns = ("heatmap", "heatmap_low", "heatmap_high", "trace", "trace_bound")
    assert [row[f"capacity_{column}"] for column in columns] == ["32.0", "16.0", "64.0", "", "below"]
    assert row["image_size"] == "512x384"
    assert json.loads((tmp_path / "models/a/repeat_01/report.json").read_text())["image_size"] == [512, 384]


def test_the_markdown_spells_out_each_abbreviation(tmp_path):
    write_reports([write_run(tmp_path, ROWS, {"a": exact})], tmp_path)
    text = (tmp_path / "leaderboard.md").read_text("utf-8")
    for words in ("OA: overall accuracy", "SPR: success parsing", "NRA: numerical", "ARE: average relative"):
        assert words in text


def test_the_latex_has_the_score_on_each_chart_type(tmp_path):
    run = write_run(tmp_path, ROWS, {"a": off_by(2, lambda row: row.chart_type == "pie")})
    latex = leaderboard_latex(rank_models([run]))
    assert r"Model & bar v & box & heatmap & line & pie & radar \\" in latex
    assert r"a & 100.0 & 100.0 & 100.0 & 100.0 & 0.0 & 100.0 \\" in latex
    assert r"Charts & 7 & 6 & 7 & 7 & 7 & 6 \\" in latex


@pytest.mark.parametrize(("name", "warned"), [("通义", True), ("Café – 2×", False)])
def test_a_name_that_pdflatex_cannot_set_gets_a_notice(tmp_path, capsys, name, warned):
    write_reports([write_run(tmp_path, ROWS[:2], {name: exact})], tmp_path)
    assert ("XeLaTeX" in capsys.readouterr().err) is warned


@pytest.mark.parametrize(
    ("conditions", "note"),
    [
        ({"model": {"settings": {"shots": 2}}}, "shots: none for Plain; 2 for Other"),
        (
            {"model": {"settings": {"system_prompt": "Look."}}},
            "system_prompt: none for Plain; prompt 1 for Other",
        ),
        ({"prompt_mode": "unified"}, "prompt_mode: default for Plain; unified for Other"),
    ],
)
def test_every_latex_table_names_the_rows_that_were_prompted_differently(tmp_path, conditions, note):
    rows = [replace(row, chart_type="line") for row in ladder_rows("trace")]
    plain = write_run(tmp_path / "plain", rows, {"a": exact})
    other = write_run(tmp_path / "other", rows, {"b": exact}, **conditions)
    latex = leaderboard_latex(rank_models([plain, other], models=["a=Plain", "b=Other"]))
    assert latex.replace("\\_", "_").count(f"The rows differ in {note}.") == latex.count("\\caption") == 3


def test_the_baseline_does_not_differ_in_how_it_was_prompted(tmp_path):
    runs = [
        write_run(tmp_path / "one", ROWS, {"a": exact}, model={"settings": {"shots": 2}}),
        write_run(tmp_path / "two", ROWS, {"baseline:blind": off_by(2)}),
    ]
    assert rank_models(runs).condition_notes == []


def test_nothing_is_claimed_about_the_prompt_behind_a_prediction_file(tmp_path, cli):
    write_run(tmp_path / "run", ROWS, {"a": exact}, model={"settings": {"shots": 2}})
    lines = (json.dumps({"sample_id": row.sample_id, "values": row.values}) for row in ROWS)
    (tmp_path / "b.jsonl").write_text("\n".join(lines))
    truth = ("--truth", tmp_path / "run/truth_subset.jsonl")
    result = cli("report", tmp_path / "run", tmp_path / "b.jsonl", *truth, "--out", tmp_path / "out")
    assert "The rows differ in shots: 2 for a; not recorded for b." in result.stdout


def test_a_file_without_finish_reasons_counts_its_truncated_replies_as_cut_off(tmp_path, cli):
    write_run(tmp_path / "run", ROWS[:4], {"a": exact})
    replies = ['{"values": [[1, 2', *(json.dumps({"values": row.values}) for row in ROWS[1:4])]
    lines = (json.dumps({"sample_id": f"cb_{n:04}", "response": text}) for n, text in enumerate(replies))
    (tmp_path / "b.jsonl").write_text("\n".join(lines))
    cli("report", tmp_path / "b.jsonl", "--truth", tmp_path / "run/truth_subset.jsonl", "--out", tmp_path)
    [row] = csv.DictReader(io.StringIO((tmp_path / "leaderboard.csv").read_text("utf-8")))
    assert (row["truncated"], row["cut_off"]) == ("1", "0.25")
