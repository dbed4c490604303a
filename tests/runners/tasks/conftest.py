import json

import pytest

from tests.runners.bench import lines
from tests.runners.loopback import Loopback, Response, completion


class Trial:
    """`run` and `score` against a loopback provider, whose models are functions from a request to a text."""

    def __init__(self, root, cli, server):
        self.root, self.cli, self.server = root, cli, server
        self.folder = root / "runs" / "trial"
        self.model = self.judge = None
        server.respond = self._respond

    def _respond(self, received):
        said = (self.judge if received.model == "judge" else self.model)(received)
        return said if isinstance(said, Response) else completion(said)

    def run(self, *arguments):
        self.server.requests.clear()
        fixed = ["--models", "openai:reader", "--out", self.folder.parent, "--run-id", "trial"]
        return self.cli("run", *fixed, "--run-eval", "--max-retries", 0, *arguments)

    def score(self, *arguments):
        self.server.requests.clear()
        finished = self.cli("score", "--out", self.root / "scored.json", *arguments)
        assert finished.code == 0, finished.stderr
        return json.loads((self.root / "scored.json").read_text())

    def asked(self, model):
        return [received for received in self.server.requests if received.model == model]

    def file(self, name, repeat=1):
        [model] = (self.folder / "models").iterdir()
        return model / f"repeat_{repeat:02}" / name

    def report(self, repeat=1):
        return json.loads(self.file("report.json", repeat).read_text())

    def predictions(self):
        return {line["sample_id"]: line for line in lines(self.file("pred.jsonl"))}


@pytest.fixture
def trial(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "cache")
    with Loopback(None) as server:
        monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield Trial(tmp_path, cli, server)
