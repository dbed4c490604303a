"""Resuming and growing a run."""

import json

import pytest
from PIL import Image

from tests.runners.bench import lines
from tests.runners.loopback import completion, error

pytestmark = pytest.mark.slow


def test_only_what_failed_is_asked_again(bench):
    bench.server.respond = lambda got: (
        error(400) if bench.sample(got) in ("cb_2", "cb_5") else bench.truth(got)
    )
    first = bench.run("--run-eval")
    assert (first.code, bench.report()["complete"]) == (1, False)
    assert "2 failed" in first.stderr
    assert [line["sample_id"] for line in lines(bench.file("failures.jsonl"))] == ["cb_2", "cb_5"]

    bench.server.respond = bench.truth
    second = bench.run()

    assert (second.code, bench.asked) == (0, ["cb_2", "cb_5"])
    assert (bench.report()["oa"], lines(bench.file("failures.jsonl"))) == (1, [])


def test_a_reply_without_an_answer_is_not_requested_twice(bench):
    bench.server.respond = lambda got: completion(
        ["", "No idea."][got.number % 2], ["stop", "length"][got.number > 3]
    )
    bench.run()

    assert (bench.run().code, bench.asked) == (0, [])


def test_a_run_with_more_samples_asks_only_for_the_new_ones(bench):
    bench.run("--max-samples", 2, "--run-eval")
    assert bench.asked == ["cb_1", "cb_2"]

    bench.run("--max-samples", 4)
    assert bench.asked == ["cb_3", "cb_4"]

    bench.run("--max-samples", 4, "--repeats", 2)
    assert bench.asked == ["cb_1", "cb_2", "cb_3", "cb_4"]

    bench.run("--max-samples", 4, "--models", "gpt-5")
    assert [received.model for received in bench.server.requests] == ["gpt-5"] * 4
    models = bench.json("run_summary.json")["models"]
    assert [(model["model"], model["repeats"], model["oa"]) for model in models] == [
        ("gpt-5.2", 2, 1),
        ("gpt-5", 1, 1),
    ]


def test_a_resume_renews_the_scores_that_report_wrote(bench, cli):
    bench.run("--max-samples", 1)
    cli("report", bench.folder)

    bench.run("--max-samples", 2)

    assert bench.report()["n"] == 2


def test_a_smaller_command_drops_no_reply_from_the_reports(bench):
    bench.run("--repeats", 2, "--run-eval")

    finished = bench.run("--max-samples", 1)

    assert (finished.code, bench.asked, bench.report(repeat=2)["n"]) == (0, [], 6)


def test_the_finishing_command_names_a_model_that_lacks_the_new_samples(bench):
    bench.run("--max-samples", 2)

    finished = bench.run("--models", "gpt-5")

    assert finished.code == 1
    assert "gpt-5.2 is incomplete: of 6 requests, 4 not asked" in finished.stderr
    assert "--models gpt-5,gpt-5.2" in finished.stderr.splitlines()[-1]


def test_a_misspelt_model_can_be_dropped_or_fixed(bench):
    registry = bench.write_registry(mine={"id": "typo"}, gone={"id": "typo"})
    bench.server.respond = lambda got: error(404) if got.model == "typo" else bench.truth(got)
    assert bench.run("--registry", registry, "--models", "mine,gone").code == 1

    bench.write_registry(mine={"id": "right"})

    assert bench.run("--registry", registry, "--models", "mine").code == 0


def test_a_higher_token_limit_asks_again_for_the_cut_off_replies_alone(bench):
    def respond(got):
        short = bench.sample(got) == "cb_3" and got.body["max_completion_tokens"] < 200
        return completion("", "length") if short else bench.truth(got)

    bench.server.respond = respond
    bench.run("--max-tokens", 100, "--run-eval")
    assert bench.report()["status_counts"]["truncated"] == 1

    bench.run("--max-tokens", 200)

    assert (bench.asked, bench.report()["oa"], len(bench.response_log())) == (["cb_3"], 1, 7)
    assert bench.json("run_summary.json")["models"][0]["usage"]["input_tokens"] == 7000


def test_a_cut_off_reply_stands_while_its_longer_one_fails(bench):
    bench.server.respond = lambda _: completion("", "length")
    bench.run("--max-samples", 1, "--max-tokens", 100, "--run-eval")
    bench.server.respond = lambda _: error(400)

    finished = bench.run("--max-samples", 1, "--max-tokens", 200)

    assert (finished.code, bench.report()["status_counts"]["truncated"]) == (1, 1)
    assert "1 cut off" in finished.stderr


def _another_image(bench):
    Image.new("RGB", (8, 8)).save(bench.image(bench.rows[0]))
    return []


def _another_template(bench):
    (bench.root / "chart_reading_prompt.txt").write_text("Read it: {json_example}")
    return ["--prompts-dir", bench.root]


def _another_parameter(bench):
    entry = {"parameters": {"reasoning_effort": "low"}, "max_tokens": 8192}
    return ["--registry", bench.write_registry(**{"gpt-5.2": entry})]


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (_another_image, "the image of cb_1"),
        (_another_template, "the prompt for cb_1"),
        (lambda _: ["--prompt-mode", "unified", "--models", "gpt-5"], "the prompt for cb_1"),
        (_another_parameter, "reasoning_effort"),
        (lambda _: ["--max-tokens", 10], "token limit"),
        (lambda _: ["--mock-from-truth"], "without --mock-from-truth"),
    ],
)
def test_a_change_that_would_mix_unlike_replies_is_refused(bench, change, told):
    bench.run("--max-samples", 2)
    before = {path: path.read_bytes() for path in bench.folder.rglob("*.json*")}

    finished = bench.run(*change(bench))

    assert (finished.code, bench.asked) == (2, [])
    assert told in finished.stderr
    assert {path: path.read_bytes() for path in bench.folder.rglob("*.json*")} == before


def test_other_samples_cannot_join_a_run_under_another_prompt_mode(bench):
    bench.run("--max-samples", 1, "--prompt-mode", "unified")
    del bench.rows[0]
    bench.write_index()

    finished = bench.run()

    assert (finished.code, bench.asked) == (2, [])
    assert "it ran with --prompt-mode unified" in finished.stderr


def test_a_moved_set_and_a_corrected_truth_cost_nothing(bench):
    bench.run("--run-eval")
    bench.rows[0]["values"] = [[10, 999]]
    bench.write_index()
    moved = (bench.root / "set").rename(bench.root / "moved")

    finished = bench.run("--truth-index", moved / "metadata" / "index.jsonl")

    assert (finished.code, bench.asked, bench.report()["oa"]) == (0, [], pytest.approx(5.5 / 6))


def test_stored_replies_whose_answer_is_in_the_reasoning_are_warned_of(bench):
    """Release 1 stored them like this, and they score 0."""
    bench.run()
    first, *others = bench.response_log()
    first |= {"response": "", "reasoning": first["response"]}
    bench.file("raw_responses.jsonl").write_text(
        "".join(json.dumps(line) + "\n" for line in [first, *others])
    )

    for finished in (bench.run("--run-eval"), bench.cli("report", bench.folder)):
        assert "gpt-5.2, 1 of its replies: there is reasoning but no answer" in finished.stderr


def as_from_release_1(bench):
    config = bench.json("run_config.json")
    del config["models"][0]["backend_version"]
    (bench.folder / "run_config.json").write_text(json.dumps(config))


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_resuming_release_1s_hosted_run_warns_only_if_it_sent_an_unprepared_image(bench, mode):
    for row in bench.rows:
        Image.new(mode, (56, 28)).save(bench.image(row))  # transparent in RGBA
    bench.server.respond = lambda _: completion("[[1, 2]]")
    bench.run("--max-samples", 1)
    assert "release 1" not in bench.run("--max-samples", 2).stderr
    as_from_release_1(bench)

    finished = bench.run()

    assert (finished.code, "without converting" in finished.stderr) == (0, mode == "RGBA")


@pytest.mark.model
def test_every_resume_of_release_1s_local_run_warns_of_the_changed_backend(bench, tiny_model):
    local = ["--models", f"hf:{tiny_model('qwen2_5_vl')}", "--max-tokens", 1]
    bench.run(*local, "--max-samples", 1)
    assert "release 1" not in bench.run(*local, "--max-samples", 2).stderr
    as_from_release_1(bench)

    for finished in (bench.run(*local, "--max-samples", 3), bench.run(*local)):
        assert (finished.code, "gave GLM-V half of its image budget" in finished.stderr) == (0, True)
