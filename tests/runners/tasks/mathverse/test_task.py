import csv
import json
import shutil

import pytest

from _chartbench.runners.tasks.mathverse.grading.equivalence import Verdict
from _chartbench.runners.tasks.mathverse.grading.judge_verdict import read_verdict
from _chartbench.runners.tasks.mathverse.problems import load_problems
from _chartbench.runners.tasks.options import TaskOptions
from tests.runners.loopback import error
from tests.runners.tasks.published_sets import VERSIONS, mathverse_row, picture, write_json, write_mathverse

pytestmark = pytest.mark.slow  # whole runs against a loopback provider


@pytest.fixture
def data(tmp_path):
    return write_mathverse(tmp_path / "hub")


def run(trial, data, *more):
    return trial.run("--task", "mathverse", "--data", data, *more)


def output(number, version, reply):
    """A row of the authors' output format."""
    return mathverse_row(number, version) | {"model_answer": reply}


def test_all_six_versions_run_and_the_mock_is_marked(trial, data):
    assert run(trial, data, "--mock-from-truth").code == 0
    report = trial.report()
    assert (report["accuracy"], report["all"], report["n"], report["mock"]) == (1, 1, 24, True)
    assert set(report["slices"]["version"]) == {*VERSIONS, "Text Only", "All"}
    assert list(report["slices"]["subfield"]) == ["Plane Geometry: Angle", "Plane Geometry: Length"]
    assert json.loads(trial.file("slice_report.json").read_text())["slices"] == report["slices"]


@pytest.mark.parametrize(
    ("flags", "opening", "images"),
    [
        ([], "Reason first", 5),
        (["--prompt-mode", "direct"], "Answer directly", 5),
        (["--blind"], "Reason first", 0),
    ],
)
def test_a_sample_holds_a_whole_problem_asked_as_the_flags_say(trial, data, flags, opening, images):
    trial.model = lambda _: "B"
    run(trial, data, "--max-samples", 2, *flags)
    assert len({name.partition(":")[0] for name in trial.predictions()}) == 1
    assert [request.text.startswith(opening) for request in trial.asked("reader")] == [True] * 6
    assert sum(len(request.images) for request in trial.asked("reader")) == images


def test_the_gaps_find_a_model_that_reads_only_the_text(trial):
    rows = [
        output(number, version, f"So x = {10 * number if version.startswith('Text') else 1}.")
        for number in range(2, 62, 2)
        for version in [*VERSIONS, "Text Only"]
    ]
    report = trial.score("--task", "mathverse", "--pred", write_json(trial.root / "output.json", rows))
    assert (report["accuracy"], report["all"]) == (3 / 6, 2 / 5)
    assert {name: gap["difference"] for name, gap in report["gaps"].items() if gap["interval"][0] > 0} == {
        "Text Lite - Vision Intensive": 1,
        "Text Lite - Vision Dominant": 1,
        "Text Dominant - Vision Only": 1,
    }
    assert report["gaps"]["Text Dominant - Text Only"]["difference"] == 0


def test_score_asks_the_judge_once_about_what_rules_leave_open(trial, data):
    replies = {1: "It is 45 degrees.", 2: "It is a score of centimetres.", 4: "x = 41"}
    pred = write_json(
        trial.root / "output.json", [output(n, "Vision Only", text) for n, text in replies.items()]
    )
    arguments = "--task", "mathverse", "--data", data, "--pred", pred
    offline = trial.score(*arguments)
    assert offline["decided_by"] == {"rules": 2, "judge": 0, "undecided": 1, "judge_failed": 0}
    trial.judge = lambda _: "1"
    judged = trial.score(*arguments, "--judge", "openai:judge")
    [request] = trial.asked("judge")
    assert "Problem 2 as Text Dominant" in request.text
    assert (offline["accuracy"], judged["accuracy"]) == (1 / 24, 2 / 24)
    assert trial.score(*arguments, "--judge", "openai:judge") == judged
    assert not trial.asked("judge")


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        ("1", Verdict.RIGHT),
        ("**Judgement: 1**", Verdict.RIGHT),
        (r"\boxed{1}", Verdict.RIGHT),
        ("Yes, they agree.", Verdict.RIGHT),
        ("0\n\n1. The reply gives 5.\n2. The answer is 7.", Verdict.WRONG),
        ("0 (the reply gives 5)", Verdict.WRONG),
        ("1. The reply gives 5.\n2. The answer is 7.\n\n0", Verdict.WRONG),
        ("1. The reply gives 5.\n2. The answer is 7.", None),
        ("1/2 is not 3, so 0", None),
        ("1.5", None),
        ("Correct value: 7. The reply gives 5.", None),
        ("No difference, so 1.", None),
    ],
)
def test_a_judges_verdict_counts_only_where_it_stands_alone(said, verdict):
    assert read_verdict(said) is verdict


def test_glms_box_holds_the_answer_of_a_model_or_a_judge(trial, data):
    replies = {1: "Not 30°. {}B{}", 2: "With 7 and 13, x is {}20{}.", 4: "{}forty{}"}
    marks = "<|begin_of_box|>", "<|end_of_box|>"
    rows = [output(number, "Text Lite", text.format(*marks)) for number, text in replies.items()]
    trial.judge = lambda _: "1".join(marks)
    pred = write_json(trial.root / "output.json", rows)

    report = trial.score(
        "--task",
        "mathverse",
        "--pred",
        pred,
        "--split",
        "testmini",
        "--data",
        data,
        "--judge",
        "openai:judge",
    )

    assert (report["accuracy"], report["decided_by"]["rules"], report["decided_by"]["judge"]) == (
        3 / 20,
        2,
        1,
    )


def test_the_authors_json_finds_its_images_and_lends_vision_only_a_question(tmp_path):
    image = tmp_path / "images/images_version_1-4/image_1.png"
    image.parent.mkdir(parents=True)
    image.write_bytes(picture(1))
    file = write_json(tmp_path / "testmini.json", [mathverse_row(1, version) for version in VERSIONS])
    vision_only = load_problems(TaskOptions(data=str(file)))[-1]
    assert (vision_only.sample_id, vision_only.images) == ("1:Vision Only", (str(image.resolve()),))
    assert vision_only.options == ("30°", "45°", "60°", "90°")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--cot-score"], "--judge"),
        (["--alpha", 2], "--alpha"),
        (["--tolerance", 0.1], "--tolerance does not apply"),
        (["--shuffle-options"], "--shuffle-options does not apply"),
        (["--prompt-mode", "unified"], "direct or cot"),
        (["--split", "test"], "testmini_text_only"),
    ],
)
def test_options_that_do_not_fit_are_refused_before_any_request(trial, data, flags, message):
    finished = run(trial, data, *flags)
    assert (finished.code, message in finished.stderr, trial.server.requests) == (2, True, [])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"sample_id": "1:Text Only", "answer": "B"}, 'line 1: there is neither "response"'),
        ({"response": "B"}, 'no "sample_id"'),
        ({"sample_id": "1", "response": "B"}, "no sample_id matches"),
        ({"sample_id": "1:Text Only", "response": "B", "fingerprint": "other"}, "another question"),
    ],
)
def test_replies_that_cannot_be_matched_are_refused(trial, data, line, message):
    (trial.root / "pred.jsonl").write_text(json.dumps(line))
    finished = trial.cli("score", "--task", "mathverse", "--data", data, "--pred", trial.root / "pred.jsonl")
    assert (finished.code, message in finished.stderr) == (2, True)


def marking(*marks):
    """A judge that lists as many steps as there are marks, and then gives those."""

    def judge(received):
        if "List its key steps" in received.text:
            return json.dumps({"steps": [f"step {number}" for number in range(len(marks))]})
        entries = [{"reason": "so", "mark": mark, "error": None if mark else "Perception"} for mark in marks]
        return f"```json\n{json.dumps({'steps': entries})}\n```"

    return judge


@pytest.fixture
def stepped(trial):
    """Runs one multiple-choice problem, whose answer is B, in its five versions with an image."""
    data = write_mathverse(trial.root / "one", problems=1)
    return lambda *more: run(
        trial, data, "--split", "testmini", "--cot-score", "--judge", "openai:judge", *more
    )


def test_four_good_steps_of_six_and_a_wrong_answer_score_as_in_the_paper(trial, stepped):
    trial.model, trial.judge = lambda _: "I add the angles. The answer is C.", marking(1, 1, 1, 1, 0, 0)
    assert stepped().code == 0
    report = trial.report()
    assert (report["accuracy"], round(report["cot_score"], 2)) == (0, 0.47)
    assert report["cot"]["gap"]["difference"] == pytest.approx(0.7 * 4 / 6)
    assert report["cot"]["errors"]["perception"] == 2 * 5
    listings = [each for each in trial.asked("judge") if "I add the angles" in each.text]
    markings = [each for each in trial.asked("judge") if each not in listings]
    assert [(each.images, "Problem 1" in each.text) for each in listings] == [([], False)] * 5
    assert [(len(each.images), "Problem 1" in each.text) for each in markings] == [(1, True)] * 5


def test_right_answers_by_wrong_steps_are_counted_and_rescored_offline(trial, stepped):
    trial.model, trial.judge = lambda _: "The answer is B.", marking(1, 0)
    stepped("--alpha", 0.5)
    report = trial.report()
    assert (report["cot_score"], report["cot"]["right_by_wrong_steps"]) == (0.75, 5)
    assert trial.predictions()["1:Text Lite"]["steps"][1] == {
        "text": "step 1",
        "correct": False,
        "reason": "so",
        "error": "perception",
    }
    shutil.rmtree(trial.root / "one")
    shutil.rmtree(trial.root / "cache")
    trial.file("report.json").unlink()
    assert trial.cli("report", trial.folder).code == 0
    assert trial.report() == report


@pytest.mark.parametrize("fault", [error(500), "Looks fine to me.", '{"steps": [{"mark": 1}]}'])
def test_a_failed_marking_is_reported_and_never_a_zero(trial, stepped, fault):
    good = marking(1, 1)
    trial.model = lambda _: "The answer is B."
    trial.judge = lambda received: fault if received.images else good(received)
    assert stepped().code == 1
    report = trial.report()
    assert (report["accuracy"], report["cot_score"], report["cot"]["failed"], report["complete"]) == (
        1,
        None,
        5,
        False,
    )


def test_a_step_keeps_its_latex_and_half_a_character_stops_nothing(trial, stepped):
    listed = r'{"steps": ["\frac{1}{2} \u00b0 \ud835\udc65 \ud83d"]}'
    trial.model = lambda _: "The answer is B."
    trial.judge = lambda received: marking(1)(received) if received.images else listed
    assert stepped().code == 0
    [step] = trial.predictions()["1:Text Lite"]["steps"]
    assert step["text"] == "\\frac{1}{2} ° \U0001d465 \\ud83d"


def test_a_resumed_run_asks_only_for_the_markings_that_failed(trial, stepped):
    trial.model = lambda _: "The answer is B."
    trial.judge = lambda received: error(500) if received.images else marking(1)(received)
    stepped()
    trial.judge = marking(1)
    assert stepped().code == 0
    assert (len(trial.server.requests), trial.report()["cot_score"]) == (5, 1)


def test_a_stored_run_cannot_be_given_a_tolerance(cli, trial, data):
    assert run(trial, data, "--mock-from-truth").code == 0
    for command in (["report", trial.folder], ["compare", trial.folder, trial.folder]):
        finished = cli(*command, "--tolerance", 0.1)
        assert (finished.code, "does not apply to the task" in finished.stderr) == (2, True)


@pytest.fixture
def undecided_run(trial, data):
    """Runs four problems. The replies to problem 2 give no answer that the rules may read."""
    trial.model = lambda request: (
        "One side is 10. So x is 20." if "Problem 2" in request.text else "Answer: 7"
    )
    trial.judge = lambda _: "1"
    return lambda *more: run(trial, data, "--split", "testmini_text_only", *more)


def test_a_score_with_undecided_replies_is_called_a_lower_bound_everywhere(trial, data, undecided_run):
    shown = {"run": undecided_run().stdout}
    shown |= {
        name: (trial.folder / name).read_text()
        for name in ("leaderboard.md", "leaderboard.tex", "report.html")
    }
    shown["score"] = trial.cli(
        "score", "--task", "mathverse", "--data", data, "--pred", trial.file("pred.jsonl")
    ).stdout
    shown["compare"] = trial.cli("compare", trial.folder, trial.folder).stdout
    assert [name for name, text in shown.items() if "Lower bound: " not in text] == []
    [row] = csv.DictReader((trial.folder / "leaderboard.csv").read_text().splitlines())
    # Problem 2, and the two multiple-choice problems, of which 7 is no option.
    assert (row["lower_bound"], row["undecided"], trial.report()["lower_bound"]) == ("true", "0.75", True)


def test_resuming_with_a_judge_grades_the_undecided_replies_and_ends_the_notice(trial, undecided_run):
    undecided_run()
    finished = undecided_run("--judge", "openai:judge")
    assert (len(trial.asked("reader")), len(trial.asked("judge"))) == (0, 3)
    assert ("lower bound" in finished.stdout, trial.report()["lower_bound"]) == (False, False)
