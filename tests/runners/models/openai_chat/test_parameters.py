import shlex
from io import BytesIO

import pytest
from PIL import Image

from _chartbench.errors import InputError
from _chartbench.runners.models.catalog import resolve_judge, resolve_models
from _chartbench.runners.options import RunOptions
from tests.runners.loopback import completion

NO_TEMPERATURE = "No temperature is sent, so the server's default applies"


def parameters(model, **keywords):
    [spec] = resolve_models(RunOptions.from_keywords(models=model, **keywords))
    return spec.settings["parameters"]


def test_the_flags_reach_the_server(bench):
    flags = ["--temperature", 0, "--reasoning-effort", "low", "--no-thinking", "--system-prompt", "Be exact."]
    flags += ["--param", "top_p=0.9", "--param", "service_tier=flex", "--param", 'stop=["a=b"]']

    finished = bench.run("--models", "openai:served", "--max-samples", 1, *flags)

    [body] = (received.body for received in bench.server.requests)
    assert body.pop("messages")[0] == {"role": "system", "content": "Be exact."}
    assert body == {
        "model": "served",
        "max_tokens": 4096,
        "temperature": 0,
        "reasoning_effort": "low",
        "chat_template_kwargs": {"enable_thinking": False},
        "top_p": 0.9,
        "service_tier": "flex",
        "stop": ["a=b"],
    }
    assert NO_TEMPERATURE not in finished.stderr


def test_the_user_is_told_that_no_temperature_is_sent(bench):
    assert bench.run().stderr.count(NO_TEMPERATURE) == 1


def test_min_pixels_scales_up_a_smaller_image_only(bench):
    bench.server.respond = lambda received: completion("[[1, 2]]")
    sizes = []
    for pixels in (100, 112 * 56):
        bench.run("--max-samples", 1, "--min-pixels", pixels, "--run-id", pixels)
        sizes.append(Image.open(BytesIO(bench.server.requests[0].images[0])).size)

    assert sizes == [(56, 28), (112, 56)]


@pytest.mark.parametrize(
    "flags",
    [
        ["--temperature", 0],
        ["--reasoning-effort", "low"],
        ["--no-thinking"],
        ["--system-prompt", "Be 'exact'.\nVery."],
        ["--param", 'user="7"'],
        ["--min-pixels", 10],
    ],
)
def test_a_run_resumes_with_its_stored_command_and_not_without_the_flag(bench, flags):
    bench.run("--max-samples", 1, *flags)
    stored = shlex.split(bench.json("run_config.json")["command"])

    assert (bench.run().code, bench.asked) == (2, [])
    assert bench.cli(*stored[stored.index("run") :], "--max-samples", 2).code == 0


@pytest.mark.parametrize(
    "secret", ["api_key=hunter2hunter2", 'headers={"X": "hunter2hunter2"}', "api_key=27182818284"]
)
def test_a_secret_is_sent_but_neither_written_nor_shown(bench, secret):
    finished = bench.run("--param", secret, "--run-eval")

    value = "27182818284" if "2718" in secret else "hunter2hunter2"
    written = [path.read_text() for path in bench.folder.rglob("*") if path.is_file()]
    assert value in str(bench.server.requests[0].body)
    assert not any(value in text for text in [*written, finished.stdout, finished.stderr])
    assert bench.run("--param", secret).code == 0
    stored = shlex.split(bench.json("run_config.json")["command"])
    assert "was not stored" in bench.cli(*stored[stored.index("run") :]).stderr


def test_a_model_that_thinks_although_told_not_to_is_reported(bench):
    bench.server.respond = lambda received: bench.truth(received, reasoning_content="Hmm.")
    assert "thought in spite of --no-thinking" in bench.run("--no-thinking").stderr


@pytest.mark.parametrize(
    ("model", "keywords", "expected"),
    [
        (
            "gpt-5.2-high",
            {"thinking": False, "temperature": 0},
            {"reasoning_effort": "none", "temperature": 0},
        ),
        ("gpt-5.2-high", {"thinking": True}, {"reasoning_effort": "high"}),
        ("glm-4.6v", {"thinking": False, "temperature": 0}, {"enable_thinking": False, "temperature": 0}),
        ("dashscope:qwen3-vl-plus", {"thinking": True}, {"enable_thinking": True}),
        ("anthropic:claude", {"thinking": False}, {"thinking": {"type": "disabled"}}),
        (
            "openrouter:a/b",
            {"thinking": True, "param": {"reasoning": {"max_tokens": 9}}},
            {"reasoning": {"enabled": True, "max_tokens": 9}},
        ),
    ],
)
def test_flags_override_the_registry_in_the_providers_own_words(model, keywords, expected):
    assert parameters(model, **keywords) == expected


@pytest.mark.parametrize(
    ("model", "keywords", "message"),
    [
        ("anthropic:claude", {"reasoning_effort": "high"}, "ignores reasoning_effort"),
        ("anthropic:claude", {"param": "response_format={}"}, "ignores response_format"),
        ("gpt-5.2", {"thinking": True}, "Use `reasoning_effort`"),
        ("gpt-5.2", {"thinking": False, "reasoning_effort": "high"}, "sets differently"),
        ("gpt-5.2-high", {"temperature": 0}, "rejects a temperature"),
        ("gpt-5", {"param": "temperature=0"}, "rejects a temperature"),
        ("qwen3-vl-30b-a3b-thinking", {"thinking": False}, "siliconflow rejects"),
    ],
)
def test_what_a_provider_ignores_or_rejects_is_refused(model, keywords, message):
    with pytest.raises(InputError, match=message):
        parameters(model, **keywords)


def test_the_judge_keeps_its_own_settings():
    options = RunOptions.from_keywords(temperature=1.5, system_prompt="Be exact.", param="top_p=0.5")
    assert resolve_judge("glm-4.6v", options).settings == resolve_judge("glm-4.6v", RunOptions()).settings
