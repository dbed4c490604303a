import json

import pytest

from _chartbench.dataset.truth import read_rows
from tests.runners.loopback import Loopback, completion


@pytest.fixture
def run_reader(cli, tmp_path, monkeypatch):
    """Run a built probe on a server that answers with `read(row)`, and give the report.

    The server knows a row only by the text and image that it is sent.
    """

    def run(folder, read):
        rows = {
            (row.prompt, *((folder / name).read_bytes() for name in row.image_names)): row
            for row in read_rows(folder / "metadata/index.jsonl")
        }

        def respond(received):
            return completion(json.dumps({"values": read(rows[received.text, *received.images])}))

        with Loopback(respond) as server:
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            monkeypatch.setenv("OPENAI_API_KEY", "sk-scripted-reader")
            options = ["--models", "openai:reader", "--run-eval", "--out", tmp_path, "--run-id", "run"]
            assert cli("run", "--truth-index", folder / "metadata/index.jsonl", *options).code == 0
        [report] = tmp_path.glob("run/models/*/repeat_01/report.json")
        return json.loads(report.read_text())

    return run
