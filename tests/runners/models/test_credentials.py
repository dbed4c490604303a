import pytest

from _chartbench.errors import InputError
from _chartbench.runners.models.catalog import resolve_models
from _chartbench.runners.models.credentials import Credentials, find_credentials
from _chartbench.runners.models.registry import OPENAI, SILICONFLOW
from _chartbench.runners.options import RunOptions
from tests.runners.bench import KEY
from tests.runners.loopback import Loopback, Response, completion, error


def test_each_key_goes_to_its_own_address_with_nothing_of_the_other(bench, monkeypatch):
    with Loopback(bench.truth) as siliconflow:
        monkeypatch.setenv("SILICONFLOW_API_KEY", "sf-key-0123456789")
        monkeypatch.setenv("SILICONFLOW_BASE_URL", siliconflow.url)
        monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"authorization: Bearer {KEY}\nX-Gateway: private")
        bench.run("--models", "gpt-5.2,glm-4.6v", "--max-samples", 1)

    [ours], [theirs] = bench.server.requests, siliconflow.requests
    assert (ours.key, ours.model, ours.headers["openai-organization"]) == (KEY, "gpt-5.2", "org-private")
    assert (theirs.key, theirs.model) == ("sf-key-0123456789", "zai-org/GLM-4.6V")
    assert "private" not in str(theirs.headers)


def test_without_its_key_siliconflow_borrows_the_key_and_the_address_together(bench, monkeypatch):
    with Loopback(bench.truth) as siliconflow:
        monkeypatch.setenv("SILICONFLOW_BASE_URL", siliconflow.url)
        finished = bench.run("--models", "glm-4.6v", "--max-samples", 1)

    assert ([received.key for received in bench.server.requests], siliconflow.requests) == ([KEY], [])
    assert "SILICONFLOW_API_KEY is not set" in finished.stderr


def test_a_key_without_an_address_resolves_to_its_own_provider(monkeypatch):
    monkeypatch.setenv("SILICONFLOW_API_KEY", " sf-key\n")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")

    credentials = find_credentials(SILICONFLOW, "any")

    assert (credentials.key, credentials.base_url) == ("sf-key", "https://api.siliconflow.cn/v1")


def test_one_missing_key_stops_the_run_before_any_request(bench, monkeypatch):
    monkeypatch.setenv("SILICONFLOW_API_KEY", KEY)
    monkeypatch.setenv("SILICONFLOW_BASE_URL", bench.server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "")

    finished = bench.run("--models", "glm-4.6v,gpt-5.2")

    assert (finished.code, bench.asked, bench.folder.exists()) == (2, [], False)
    assert "OPENAI_API_KEY" in finished.stderr


@pytest.mark.parametrize(
    ("name", "value"), [("OPENAI_API_KEY", "sk-“secret”"), ("OPENAI_BASE_URL", "secret:80")]
)
def test_a_mistyped_variable_is_named_but_not_shown(bench, monkeypatch, name, value):
    monkeypatch.setenv(name, value)

    finished = bench.run()

    assert (finished.code, name in finished.stderr, "secret" in finished.stderr) == (2, True, False)


@pytest.mark.slow
def test_a_key_that_the_server_echoes_reaches_no_file_or_message(bench):
    echoes = [
        completion(f"Your key is {KEY}.", reasoning_content=KEY),
        Response({"model": KEY, "choices": [{"message": {"refusal": KEY}}]}),
        Response(f"<p>{'x' * 370}{KEY}</p>".encode(), 500),
        Response(b'{"detail": "%s"}' % KEY.replace("s", "\\u0073").encode(), 400),
        error(401, f"Incorrect API key: {KEY}"),
    ]
    bench.server.respond = lambda received: echoes[received.number - 1]

    finished = bench.run("--max-workers", 1, "--max-retries", 0, "--run-eval")

    written = [path.read_text() for path in bench.folder.rglob("*") if path.is_file()]
    assert all("[redacted]" in str(line) for line in bench.response_log())
    assert KEY[:12] not in "".join([*written, finished.stdout, finished.stderr])


@pytest.mark.parametrize("key", ["10", "-", ".", "0.5", "null", "*"])
def test_a_placeholder_key_never_alters_an_answer(key):
    credentials = Credentials(OPENAI, key, OPENAI.base_url)

    assert credentials.redact("*[[-10.5, null]]*") == "*[[-10.5, null]]*"
    assert credentials.redact_message(f"Bad key: {key}") == "Bad key: [redacted]"


def test_the_address_that_is_shown_has_no_password_or_query(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://me:secret@127.0.0.1:1/v1?token=secret")

    assert find_credentials(OPENAI, "any").address == "http://127.0.0.1:1/v1"


@pytest.mark.parametrize(
    ("prefix", "address"),
    [
        ("anthropic", "https://api.anthropic.com/v1"),
        ("gemini", "https://generativelanguage.googleapis.com/v1beta/openai"),
        ("dashscope", "https://dashscope.aliyuncs.com/compatible-mode/v1"),
        ("openrouter", "https://openrouter.ai/api/v1"),
    ],
)
def test_a_built_in_provider_needs_its_own_key_and_resolves_to_its_own_address(monkeypatch, prefix, address):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    [spec] = resolve_models(RunOptions(models=(f"{prefix}:org/model:free",)))
    with pytest.raises(InputError, match=f"{prefix.upper()}_API_KEY is not set"):
        spec.create()

    monkeypatch.setenv(f"{prefix.upper()}_API_KEY", "its-own")
    model = spec.create()

    assert (model.id, model.credentials.key, model.credentials.base_url) == (
        "org/model:free",
        "its-own",
        address,
    )


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/"])
def test_anthropics_address_may_be_written_as_for_its_own_tools(bench, monkeypatch, ending):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "its-own")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", bench.server.url.removesuffix("/v1") + ending)

    bench.run("--models", "anthropic:claude", "--max-samples", 1)

    assert [(each.key, each.path) for each in bench.server.requests] == [("its-own", "/v1/chat/completions")]


@pytest.mark.parametrize(
    ("name", "remedy"), [("mine", '"reasoning_effort"'), ("anthropic:claude+constrained", "+constrained")]
)
def test_a_setting_that_the_provider_would_ignore_is_refused(bench, name, remedy):
    registry = bench.write_registry(
        mine={"provider": "anthropic", "parameters": {"reasoning_effort": "high"}}
    )

    finished = bench.run("--registry", registry, "--models", name, "--dry-run")

    assert (finished.code, f"Remove {remedy}" in finished.stderr) == (2, True)
