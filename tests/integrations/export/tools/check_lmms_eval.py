import json
import sys
from hashlib import sha256
from io import BytesIO

import pytest
from lmms_eval.cli.dispatch import main
from PIL import Image

from tests.integrations.export.replies import reply
from tests.runners.loopback import Loopback, completion, error

MEASURES = {"read": ("oa", "spr", "nra", "are", "chart_accuracy"), "match": ("accuracy",)}


def responses(row):
    """Ways to answer, of which the charts of a set take turns."""
    return [
        completion(f"<think>Perhaps {reply(row, error=3)}</think>\n\nHere:\n\n{reply(row, error=0.9)}"),
        error(400, "The image is too large."),
        completion(reply(row, error=1.1)),
        completion("I cannot tell."),
        completion(""),
        completion(reply(row)[:-3], "length"),
    ]


def seen(request):
    """The order and content of a request's texts and pictures. lmms-eval encodes a picture again."""
    pixels = (
        sha256(Image.open(BytesIO(image)).convert("RGB").tobytes()).digest() for image in request.images
    )
    parts = request.body["messages"][0]["content"]
    return tuple(part["text"] if part["type"] == "text" else next(pixels) for part in parts)


@pytest.fixture
def lmms_eval(exported, readme_arguments, tmp_path, monkeypatch):
    """Runs the README's command, and gives the task's results."""

    def run(*arguments):
        readme = readme_arguments(exported("lmms-eval"), "lmms-eval eval")
        monkeypatch.setattr(sys, "argv", ["lmms-eval", "eval", *readme, *arguments])
        main()
        [results] = tmp_path.glob("output/lmms-eval/*/*_results.json")
        return json.loads(results.read_text())["results"]["chartbench_e"]

    return run


def test_the_requests_and_the_scores_are_those_of_run(lmms_eval, charts, rows, cli, tmp_path, monkeypatch):
    answers = {}  # by what was asked; `run` with one worker asks in the order of the rows

    def respond(request):
        if request.model == "ours":
            number = len(answers)
            return answers.setdefault(seen(request), responses(rows[number])[number % 6])
        return answers[seen(request)]

    with Loopback(respond) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        flags = ["--max-workers", 1, "--max-retries", 0, "--out", tmp_path, "--run-id", "r", "--run-eval"]
        cli("run", "--data", charts, "--models", "openai:ours", *flags)
        theirs = lmms_eval("--model_args", f"model=theirs,base_url={server.url},max_retries=1")
    [report] = tmp_path.glob("r/models/*/repeat_01/report.json")
    ours = json.loads(report.read_text())
    assert len(server.requests) == 2 * len(rows)
    assert ours[ours["headline"]] > 0
    for name in MEASURES[ours["task"]]:
        assert theirs[f"{name},none"] == pytest.approx(ours[name]), name
    assert theirs["failed_requests,none"] == ours["status_counts"]["request_failed"]
