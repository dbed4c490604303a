"""The hosted backend against a real OpenAI-compatible server."""

import json
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = [pytest.mark.model, pytest.mark.slow]


@pytest.fixture
def greedy_model(tiny_model, tmp_path):
    """The server follows the checkpoint's decoding settings."""
    folder = shutil.copytree(tiny_model("qwen2_5_vl"), tmp_path / "model")
    path = folder / "generation_config.json"
    path.write_text(json.dumps({"eos_token_id": json.loads(path.read_text())["eos_token_id"]}))
    return folder


@pytest.fixture
def server(greedy_model, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    options = ["--host", address[0], "--port", str(address[1]), "--device", "cpu"]
    command = [Path(sys.executable).with_name("transformers"), "serve", greedy_model, *options]
    log = tmp_path / "server.log"
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            while not is_listening(address):
                assert process.poll() is None, log.read_text()
                time.sleep(0.2)
            yield "http://{}:{}/v1".format(*address)
        finally:
            process.kill()


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_DISABLE_UPDATE_CHECK", "1")


def is_listening(address):
    with socket.socket() as client:
        return client.connect_ex(address) == 0


def test_a_served_model_says_what_it_says_in_process(
    server, greedy_model, built_set, cli, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_BASE_URL", server)
    monkeypatch.setenv("OPENAI_API_KEY", "any-key-will-do")
    models = f"openai:{greedy_model},hf:{greedy_model}"
    settings = ["--max-samples", 3, "--max-tokens", 12, "--max-pixels", 112**2, "--dtype", "float32"]
    finished = cli(
        "run", "--data", built_set, "--models", models, "--out", tmp_path, "--run-id", "r", *settings
    )
    assert finished.code == 0, finished.stderr

    first, second = (
        {
            record["sample_id"]: (record["response"].strip(), record["finish_reason"], record["usage"])
            for record in map(json.loads, path.read_bytes().splitlines())
        }
        for path in (tmp_path / "r").glob("models/*/repeat_01/raw_responses.jsonl")
    )
    assert first == second
    assert len({text for text, _, _ in first.values()}) == 3
