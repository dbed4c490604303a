import base64
import json

import pytest
from PIL import Image

import chartbench_e
from _chartbench.dataset.sources import open_truth
from _chartbench.dataset.suites import SUITES
from _chartbench.dataset.truth import read_rows
from _chartbench.metric.tables import table_text
from tests.runners.loopback import completion

pytestmark = pytest.mark.slow

METRICS = ("oa", "spr", "nra", "are", "chart_accuracy", "n")


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    """Runs the task by its public name, with Inspect's mock provider giving `respond(sample_id)`."""
    import inspect_ai
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.solver._task_state import sample_state

    for variable in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path)

    def run(respond, epochs=1, **task_args):
        def output(*_):
            text, stop_reason = respond(sample_state().sample_id)
            reply = ModelOutput.from_content("mock", text, stop_reason=stop_reason)
            reply.usage = ModelUsage()  # or the provider would download a tokenizer to count
            return reply

        model = get_model("mockllm/model", custom_outputs=output)
        options = {"task_args": task_args, "epochs": epochs, "log_dir": str(tmp_path), "display": "none"}
        [log] = inspect_ai.eval("chartbench_e/read", model=model, **options)
        assert log.status == "success", log.error
        return log

    return run


def figures(log):
    return {name: metric.value for score in log.results.scores for name, metric in score.metrics.items()}


def test_inspect_gives_our_scores_for_the_same_replies(evaluate, built_set):
    rows = read_rows(built_set / "metadata" / "index.jsonl")[:54]
    styles = [
        lambda values: json.dumps({"values": values}),
        lambda values: f"Sure!\n```json\n{[[None, *row[1:]] for row in values]}\n```",
        lambda values: json.dumps([[cell * 1.08 for cell in row] for row in values]),
        lambda values: json.dumps([[*row, 1] for row in values]),
        lambda values: "I see no chart.",
    ]
    replies = {row.sample_id: styles[index % 5](row.values) for index, row in enumerate(rows)}
    log = evaluate(lambda sample_id: (replies[sample_id], "stop"), data=str(built_set), num_samples=10)

    asked = {sample.id for sample in log.samples}
    rows = [row for row in rows if row.sample_id in asked]
    ours = chartbench_e.score([replies[row.sample_id] for row in rows], [row.values for row in rows])
    assert 0 < ours["oa"] < ours["spr"] < 1
    assert {name: figures(log)[name] for name in METRICS} == pytest.approx(
        {name: ours[name] for name in METRICS}
    )
    image, text = next(sample for sample in log.samples if sample.id == rows[0].sample_id).messages[0].content
    assert (image.type, text.text) == ("image", rows[0].prompt)


def test_without_data_it_draws_the_first_charts_and_takes_no_draft_for_an_answer(evaluate, built_set):
    truth = {row.sample_id: row.values for row in read_rows(built_set / "metadata" / "index.jsonl")}
    endings = {"cb_0000001": "stop", "cb_0000002": "max_tokens"}
    log = evaluate(lambda id: (f"Perhaps {truth[id]}, so", endings[id]), epochs=2, num_samples=2)
    assert (figures(log)["oa"], figures(log)["nra"]) == (0.5, 1)
    assert {sample.scores["chart_score"].explanation for sample in log.samples} == {"ok", "truncated"}


def test_an_answer_that_follows_reasoning_counts_though_its_remarks_are_cut_off(evaluate, built_set):
    from inspect_ai.model import ContentReasoning, ContentText

    first, *_ = read_rows(built_set / "metadata" / "index.jsonl")
    content = [ContentReasoning(reasoning="Let me see."), ContentText(text=f"They are {first.values}, so")]
    log = evaluate(lambda _: (content, "max_tokens"), data=str(built_set), num_samples=1)
    assert figures(log)["oa"] == 1


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"data": "toy"}, 12),
        ({"suite": "toy"}, 12),
        ({"suite": "toy", "suite_options": {"shades": "grey"}}, 6),
    ],
)
def test_another_suite_is_asked_with_its_own_prompts_and_version(evaluate, monkeypatch, options, count):
    monkeypatch.setitem(SUITES, "toy", "tests.generator.toy_suite:SUITE")
    log = evaluate(lambda _: ("[[50, 50]]", "stop"), **options)
    first = log.samples[0]
    assert (len(log.samples), log.eval.task_version) == (count, 3)
    assert first.messages[0].content[1].text == "How long are the 2 strips?"
    assert (first.metadata["size"], first.metadata["row"]["margins"]) == (2, [[2, 2]])


def test_a_row_with_margins_is_scored_by_them(evaluate, monkeypatch):
    monkeypatch.setitem(SUITES, "toy", "tests.generator.toy_suite:SUITE")
    [[first, second]] = open_truth(None, data="toy").rows[0].values
    assert second > 42  # so an error of 2.1 is within 5%, but outside the margin of 2
    log = evaluate(lambda _: (f"[[{first + 1.9}, {second + 2.1}]]", "stop"), data="toy", num_samples=1)
    assert figures(log)["oa"] == 0.5
    assert [score.metadata["rule"] for score in log.samples[0].scores.values()] == ["margins"]
    with pytest.raises(ValueError, match="does not apply to the suite toy"):
        evaluate(None, data="toy", tolerance=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"challenge_level": "hard"}, "standard, advanced, extreme"),
        ({"seed": -1}, "The seed is -1"),
        ({"split": "dev"}, "train, validation, test"),
        ({"prompt_mode": "cot"}, "type_specific, unified"),
        ({"data": "mini", "seed": 7}, "seed=7 does not apply"),
        ({"data": "mini", "suite": "other"}, "Give one"),
        ({"num_samples": 0}, "1 or more"),
    ],
)
def test_bad_options_say_what_is_allowed(evaluate, options, message):
    with pytest.raises(chartbench_e.InputError, match=message):
        evaluate(None, **{"num_samples": 1} | options)


def test_inspect_sends_the_same_picture_as_run(bench):
    from _chartbench.integrations.inspect_task import read

    Image.new("RGBA", (4, 4), (0, 0, 0, 0)).save(bench.image(bench.rows[0]))
    bench.server.respond = lambda _: completion("")
    bench.run("--max-samples", 1)

    transparent, ordinary = (
        each.input[0].content[0].image for each in read(str(bench.index), num_samples=2).dataset
    )

    assert base64.b64decode(transparent.partition(",")[2]) == bench.server.requests[0].images[0]
    assert ordinary == str(bench.image(bench.rows[1]))


def test_table_mode_places_a_reply_by_its_labels(evaluate, built_set):
    rows = {row.sample_id: row for row in read_rows(built_set / "metadata" / "index.jsonl")}

    def table(sample_id):
        row = rows[sample_id]
        return table_text([each[::-1] for each in row.values], row.series_names, row.categories[::-1]), "stop"

    log = evaluate(table, data=str(built_set), num_samples=3, prompt_mode="table")
    assert (figures(log)["oa"], figures(log)["rms_f1"]) == (1, 1)
