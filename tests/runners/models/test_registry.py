import json
import re
from pathlib import Path

import pytest

from _chartbench.errors import InputError
from _chartbench.runners.models.registry import read_registry


def test_all_is_the_seven_hosted_models():
    registry = read_registry()

    assert registry.enabled == [
        *("gpt-5.2", "gpt-5.2-high", "gpt-5", "gpt-5-mini-high"),
        *("qwen3-vl-30b-a3b-thinking", "qwen2.5-vl-72b", "glm-4.6v"),
    ]
    assert {"deepseek-vl2", "paddleocr-vl-1.5"} <= registry.models.keys()


def test_the_classic_path_leads_to_the_same_registry():
    classic = Path(__file__).parents[3] / "scripts" / "model_registry.json"

    assert read_registry(classic).models == read_registry().models


@pytest.mark.parametrize(
    ("key", "entry", "told"),
    [
        ("mine", {"max_token": 5}, "max_token"),
        ("mine", {"max_tokens": 0}, "max_tokens"),
        ("mine", {"provider": "acme"}, "unknown provider"),
        ("mine", {"prices": {"input": -1, "output": 1}}, "prices.input"),
        ("mine", {"parameters": {"max_tokens": 5}}, "sets"),
        ("a,b", {}, "Rename"),
        ("all", {}, "Rename"),
        ("mine+constrained", {}, "Rename"),
        ("GOOD", {}, "case"),
    ],
)
def test_a_bad_entry_is_named(tmp_path, key, entry, told):
    good = {"provider": "openai", "id": "x"}
    path = tmp_path / "registry.json"
    path.write_text(json.dumps({"models": {key: good | entry, "good": good}}))

    with pytest.raises(InputError, match=f"model '{re.escape(key)}'.*{told}"):
        read_registry(path)


def test_a_registry_can_add_a_provider(bench, monkeypatch):
    path = bench.root / "registry.json"
    path.write_text(
        json.dumps(
            {"providers": {"lab": {"base_url": bench.server.url, "key_variable": "LAB_KEY"}}, "models": {}}
        )
    )
    monkeypatch.setenv("LAB_KEY", "lab-key")

    bench.run("--registry", path, "--models", "lab:llava", "--max-samples", 1)

    assert [(received.key, received.model) for received in bench.server.requests] == [("lab-key", "llava")]


def test_a_retired_model_is_named_before_the_run_starts(bench):
    told = bench.run("--models", "gpt-5.2,gpt-5", "--max-samples", 1).stderr

    assert re.findall(r"(\S+): Retired", told[: told.index("Run folder")]) == ["gpt-5"]
