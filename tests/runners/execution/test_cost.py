import re

import pytest


@pytest.fixture
def flags(bench):
    entry = {"prices": {"input": 0, "output": 1000}, "max_tokens": 2000}
    return ["--registry", bench.write_registry(dear=entry, unpriced={}), "--models", "dear"]


def test_a_dry_run_needs_no_key_and_sends_and_writes_nothing(bench, flags, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")

    finished = bench.run(*flags, "--models", "all,baseline:blind", "--repeats", 2, "--dry-run")

    assert (finished.code, bench.asked, bench.folder.parent.exists()) == (0, [], False)
    assert re.search(r"dear +12 +\$\S+ +\$24\.00", finished.stdout)
    assert re.search(r"unpriced +12 +unknown", finished.stdout)
    assert re.search(r"total +36 ", finished.stdout)


def test_after_a_trial_the_estimate_rests_on_its_replies(bench, flags):
    bench.run(*flags, "--max-samples", 2)  # each reply has 100 tokens

    assert re.search(r"dear +4 +\$0\.40 +\$8\.00", bench.run(*flags, "--dry-run").stdout)


def test_a_dry_run_refuses_what_the_run_would_refuse(bench, flags):
    bench.run(*flags, "--max-samples", 2)

    finished = bench.run(*flags, "--max-tokens", 10, "--dry-run")

    assert (finished.code, "has fallen from 2000 to 10" in finished.stderr) == (2, True)


def test_reasoning_that_was_billed_beyond_the_token_limit_is_in_the_estimate(bench, flags):
    bench.server.respond = lambda received: bench.truth(received, tokens=(1000, 5000))
    bench.run(*flags, "--max-samples", 2)

    assert re.search(r"dear +4 +\$20\.00 +\$20\.00", bench.run(*flags, "--dry-run").stdout)
