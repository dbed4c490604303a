import json

import pytest

from _chartbench.runners.secrets import without_secrets
from tests.runners.loopback import completion, error

SECRET = "gateway-0123456789"


@pytest.mark.parametrize(
    "parameters",
    [
        {"api_key": SECRET},
        {"apiKey": SECRET},
        {"token": SECRET},
        {"access_token": SECRET},
        {"extra_headers": {"X-Gateway": SECRET}},
        {"data_sources": [{"authentication": {"key": SECRET}}]},
        {"user": f"sk-{SECRET}"},
        {"callback": f"https://me:{SECRET}@127.0.0.1/hook"},
    ],
)
def test_a_secret_is_found_by_its_name_or_its_form(parameters):
    assert SECRET not in str(without_secrets(parameters))


def test_ordinary_parameters_are_kept():
    parameters = {"thinking_budget": 9, "eos_token": "</s>", "stop": ["]]"], "reasoning": {"effort": "low"}}

    assert without_secrets(parameters) == parameters


def flags(bench, key):
    return ["--registry", bench.write_registry(mine={"parameters": {"api_key": key}}), "--models", "mine"]


def written(bench):
    return "".join(path.read_text() for path in bench.folder.rglob("*") if path.is_file())


def test_a_secret_parameter_is_sent_but_neither_written_nor_shown(bench):
    echoes = [completion(f"You sent {SECRET}"), error(400, f"Bad api_key {SECRET}")]
    bench.server.respond = lambda received: echoes[received.number % 2]

    finished = bench.run(*flags(bench, SECRET), "--max-samples", 2, "--run-eval")

    assert bench.server.requests[0].body["api_key"] == SECRET
    assert SECRET not in written(bench) + finished.stdout + finished.stderr


def test_a_run_that_stored_its_secret_resumes_with_a_new_one_and_drops_the_old(bench):
    bench.run(*flags(bench, SECRET), "--max-samples", 1)
    config = bench.json("run_config.json")
    config["models"][0]["settings"]["parameters"]["api_key"] = SECRET
    (bench.folder / "run_config.json").write_text(json.dumps(config))

    finished = bench.run(*flags(bench, "another-0123456789"), "--max-samples", 2)

    assert (finished.code, bench.asked) == (0, ["cb_2"])
    assert SECRET not in written(bench)
