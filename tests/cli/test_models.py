import re

import pytest

from tests.runners.bench import KEY
from tests.runners.loopback import completion, error

pytestmark = pytest.mark.slow


def test_the_list_has_the_retirement_notes_and_says_which_keys_are_set(bench, cli):
    finished = cli("models")

    assert re.search(r"gpt-5: .*2026-12-11", finished.stdout)
    assert re.search(r"deepseek-vl2 +disabled", finished.stdout)
    assert "OPENAI_API_KEY: set" in finished.stdout
    assert "SILICONFLOW_API_KEY: falls back to OPENAI_API_KEY" in finished.stdout
    assert (KEY in finished.stdout, bench.server.requests) == (False, [])


def test_the_check_sends_each_enabled_model_one_chart_and_names_those_that_fail(bench, cli):
    bench.server.respond = lambda got: error(404, "Retired") if got.model == "gpt-5" else completion("Hello.")

    finished = cli("models", "--check")

    assert [len(received.images) for received in bench.server.requests] == [1] * 7
    assert finished.code == 1
    assert "gpt-5: HTTP 404: Retired" in finished.stdout
    assert cli("models", "--check", "--models", "gpt-5.2").code == 0


def test_the_check_names_a_missing_key(cli):
    finished = cli("models", "--check", "--models", "gpt-5.2")

    assert (finished.code, "OPENAI_API_KEY is not set" in finished.stdout) == (1, True)
