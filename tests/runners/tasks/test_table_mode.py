"""`--prompt-mode table`, and registry entries of models that reply in tables."""

import csv
import io
import json
import re
from html import escape
from itertools import product

import pytest

import chartbench_e
from _chartbench.dataset.row import Row
from _chartbench.dataset.taxonomy import ChartType, Split
from _chartbench.generator.options import make_recipe
from _chartbench.generator.samples import make_rows
from _chartbench.runners.contract import Replies, Reply
from _chartbench.runners.tasks.options import PromptMode, TaskOptions
from _chartbench.runners.tasks.read import ReadTask
from tests.analysis.charts import write_lines
from tests.runners.bench import serving
from tests.runners.loopback import completion

TABLE_MODE = ("--prompt-mode", "table")
PARSER = {"prompt": "Chart Recognition:", "reply_format": "table"}
IMPORTED = [
    Row(sample_id=str(number), values=values, series_names=series, categories=categories, title=title)
    for number, (values, series, categories, title) in enumerate(
        [
            ([[1.5, None, -3], [None, 2e6, 0]], ["Yes, often", "R&D"], ["<5", "5–10", ">10"], None),
            (
                [[7, None, 9]],
                ["Share of respondents"],
                ["Côte d'Ivoire", "Korea, South", "中国"],
                "Poll, 2020",
            ),
            ([[1, 2], [3, 4]], ["Product A", "Product B"], ["Imports", "Exports"], "Trade"),
            ([[2, 3, 1]], ["2019"], ["1", "2", "3"], "Rank, 2019"),
            ([[5], [6]], ["Men", "Women"], ["2020"], "Pay"),
            ([[5]], ["Value"], ["Chad"], "Value"),
        ]
    )
]


def as_markdown(lines, title):
    header, *body = (f"| {' | '.join(line)} |" for line in lines)
    return "\n".join([*([title] if title else []), header, "|---" * len(lines[0]) + "|", *body])


def as_pipes(lines, title):
    return "\n".join(map(" | ".join, [*([["TITLE", title]] if title else []), *lines]))


def as_csv(lines, title):
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    return f"{title}\n{text.getvalue()}" if title else text.getvalue()


def as_html(lines, title):
    rows = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in line)}</tr>" for line in lines)
    heading = f'<tr><th colspan="{len(lines[0])}">{escape(title)}</th></tr>' if title else ""
    return f"<table>{heading}{rows}</table>"


def perfect_tables(row):
    lone = (
        [["Value"], [row.unit or "%"], ["2024"], [""]] if len(row.values) == 1 < len(row.categories) else []
    )
    for series, corner in product([row.series_names, *lone], ["Category", ""]):
        cells = [["" if value is None else f"{value:,}" for value in values] for values in row.values]
        wide = [[corner, *row.categories], *([name, *each] for name, each in zip(series, cells, strict=True))]
        long = list(map(list, zip(*wide, strict=True)))
        for write, lines, title in product(
            [as_markdown, as_pipes, as_csv, as_html], [long, wide], {None, row.title}
        ):
            yield write(lines, title)


def task_of(rows, **options):
    return ReadTask(rows, TaskOptions(prompt_mode=PromptMode.TABLE, **options))


@pytest.fixture(scope="module")
def core_rows():
    rows = [row for index in range(18) for row in make_rows(make_recipe(), Split.TEST, index)]
    assert {row.chart_type for row in rows} == set(ChartType)
    return rows


@pytest.fixture
def bench(tmp_path, cli, monkeypatch):
    with serving(tmp_path, cli, monkeypatch) as bench:

        def table(received):
            [[north, south]] = bench.row(received)["values"]
            return completion(f"Region | Amount\nSouth | {south}\nNorth | {north}")

        bench.server.respond = table
        yield bench


def prompts(bench):
    parts = (part for each in bench.server.requests for part in each.body["messages"][0]["content"])
    return {part["text"] for part in parts if part["type"] == "text"}


def test_a_perfect_table_scores_100_on_both_measures(core_rows):
    task, imperfect = task_of([]), []
    for row in [*core_rows, *IMPORTED]:
        for text in perfect_tables(row):
            outcome = task.outcome(row, Replies(Reply(text=text)))
            if (outcome.score, outcome.rms_f1) != (1, 1):
                imperfect.append((outcome.score, outcome.rms_f1, text))
    assert imperfect == []


def test_the_prompt_gives_away_no_name(core_rows):
    requests = list(map(task_of(core_rows).request, core_rows))
    [prompt] = {request.parts[-1] for request in requests}
    names = {name for row in core_rows for name in (*row.series_names, *row.categories, row.title)}
    assert [name for name in names if name.lower() in prompt.lower()] == []


def test_the_token_limit_fits_a_table_even_at_one_token_for_each_digit_and_sign(core_rows):
    for row in core_rows:
        tokens = (len(re.findall(r"[A-Za-z]{1,3}|\S", text)) for text in perfect_tables(row))
        assert max(tokens) <= task_of([]).request(row).max_tokens


def test_a_run_places_replies_by_their_labels_and_reports_rms_f1(bench):
    finished = bench.run(*TABLE_MODE, "--run-eval")
    assert (finished.code, bench.report()["oa"], bench.report()["rms_f1"]) == (0, 1, 1)
    assert "RMS F1" in finished.stdout
    assert not any(name in prompt for prompt in prompts(bench) for name in ("Sales", "North"))
    assert bench.json("run_config.json")["options"]["prompt_mode"] == "table"


def test_a_mock_run_is_perfect(bench):
    bench.run(*TABLE_MODE, "--run-eval", "--mock-from-truth")
    assert (bench.report()["oa"], bench.report()["rms_f1"]) == (1, 1)


def test_a_resume_cannot_change_the_mode(bench):
    bench.run(*TABLE_MODE)
    assert (bench.run().code, bench.asked) == (2, [])
    assert (bench.run(*TABLE_MODE).code, bench.asked) == (0, [])


def test_prediction_files_are_scored_as_tables_and_a_missing_one_counts_0(bench, cli, tmp_path):
    text = "Region,Amount\nSouth,20\nNorth,10"
    pred, out = write_lines(tmp_path / "a.jsonl", [{"sample_id": "cb_1", "response": text}]), tmp_path / "out"
    cli("score", "--pred", pred, "--truth", bench.index, *TABLE_MODE, "--out", tmp_path / "a.json")
    report = json.loads((tmp_path / "a.json").read_text())
    assert (report["oa"], report["rms_f1"]) == (1 / 6, 1 / 6)
    cli("report", pred, "--truth", bench.index, *TABLE_MODE, "--out", out)
    [line] = csv.DictReader((out / "leaderboard.csv").read_text().splitlines())
    assert float(line["rms_f1"]) == 1 / 6
    assert chartbench_e.analyze([text], bench.rows[:1], prompt_mode="table")["rms_f1"] == 1


def test_charts_without_a_known_table_are_left_out_before_sampling(bench):
    for row in bench.rows[:2]:
        del row["categories"]
    bench.write_index()
    finished = bench.run(*TABLE_MODE, "--max-samples", 4)
    assert "leaves out 2 of 6 charts" in finished.stderr
    assert bench.asked == ["cb_3", "cb_4", "cb_5", "cb_6"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (TABLE_MODE, "--prompt-mode table does not apply to cap_0000001"),
        (["--models", "paddleocr-vl-1.5"], "can only turn a whole chart into a table"),
    ],
)
def test_capacity_charts_are_refused(cli, tmp_path, flags, message):
    cli("build", "--suite", "capacity", "--total-samples", 1, "--workers", 1, "--out", tmp_path / "charts")
    finished = cli("run", "--data", tmp_path / "charts", "--out", tmp_path, "--dry-run", *flags)
    assert (finished.code, message in finished.stderr) == (2, True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--models", "gpt-5.2+constrained"], "forces JSON"),
        (["--models", "paddleocr-vl-1.5", "--shots", 1], "has its own prompt"),
        (["--prompts-dir", "prompts"], "takes no --prompts-dir"),
    ],
)
def test_options_that_conflict_with_a_table_are_refused(bench, flags, message):
    finished = bench.run(*TABLE_MODE, *flags)
    assert (finished.code, message in finished.stderr, bench.asked) == (2, True, [])


@pytest.mark.parametrize("mode", [(), TABLE_MODE])
def test_an_entry_s_own_prompt_is_sent_in_any_mode_and_guarded(bench, mode):
    flags = ["--models", "parser", "--run-eval", *mode, "--registry"]
    bench.run(*flags, bench.write_registry(parser=PARSER))
    report = bench.report(model="parser")
    assert (prompts(bench), report["oa"], report["rms_f1"]) == ({"Chart Recognition:"}, 1, 1)
    finished = bench.run(*flags, bench.write_registry(parser=PARSER | {"prompt": "OCR:"}))
    assert (finished.code, "prompt was Chart Recognition:" in finished.stderr) == (2, True)


def test_a_run_that_began_before_the_entry_had_a_prompt_resumes_with_the_task_s(bench):
    plain = {name: value for name, value in PARSER.items() if name not in ("prompt", "reply_format")}
    bench.run("--models", "parser", "--max-samples", 2, "--registry", bench.write_registry(parser=plain))
    finished = bench.run("--models", "parser", "--registry", bench.write_registry(parser=PARSER))
    assert (finished.code, len(bench.server.requests)) == (0, 4)
    assert "Chart Recognition:" not in prompts(bench)


def test_paddleocr_gets_the_prompt_that_it_was_trained_on(bench, monkeypatch):
    monkeypatch.setenv("SILICONFLOW_API_KEY", "sk-test")
    monkeypatch.setenv("SILICONFLOW_BASE_URL", bench.server.url)
    bench.run("--models", "paddleocr-vl-1.5", "--run-eval")
    assert (prompts(bench), bench.report(model="paddleocr-vl-1.5")["rms_f1"]) == ({"Chart Recognition:"}, 1)
