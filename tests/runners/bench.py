"""A few tiny charts, a loopback provider that reads them perfectly, and `run` pointed at both."""

import json
import subprocess
import sys
from contextlib import contextmanager

from PIL import Image

import chartbench_e
from tests.runners.loopback import Loopback, completion

KEY = "sk-test-0123456789abcdef"
CHARTS = 6


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def read_truly(image, prompt):
    """A function that reads the bench's charts perfectly: their colour gives their values."""
    number = image.getpixel((0, 0))[0]
    return json.dumps({"values": [[10 * number, 20 * number]]})


class Bench:
    def __init__(self, root, cli, server):
        self.root, self.cli, self.server = root, cli, server
        self.index = root / "set" / "metadata" / "index.jsonl"
        self.folder = root / "runs" / "trial"
        self.rows = [self._chart(number) for number in range(1, CHARTS + 1)]
        self.write_index()
        self._by_image = {self.image(row).read_bytes(): row for row in self.rows}
        server.respond = self.truth

    def _chart(self, number):
        row = {
            "sample_id": f"cb_{number}",
            "fingerprint": f"print-{number}",
            "image": f"images/{number}.png",
            "values": [[10 * number, 20 * number]],
            "series_names": ["Sales"],
            "categories": ["North", "South"],
            "chart_type": ["bar_v", "line", "pie"][number % 3],
        }
        self.image(row).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (56, 28), (number, 0, 0)).save(self.image(row))
        return row

    def image(self, row):
        return self.root / "set" / row["image"]

    def write_index(self):
        self.index.parent.mkdir(exist_ok=True)
        self.index.write_text("".join(json.dumps(row) + "\n" for row in self.rows))

    def write_registry(self, **models):
        path = self.root / "registry.json"
        entries = {key: {"provider": "openai", "id": key} | entry for key, entry in models.items()}
        path.write_text(json.dumps({"models": entries}))
        return path

    def row(self, received):
        return self._by_image[received.images[0]]

    def sample(self, received):
        return self.row(received)["sample_id"]

    def truth(self, received, **options):
        return completion(json.dumps({"values": self.row(received)["values"]}), **options)

    def arguments(self, *more):
        """A later flag overrides an earlier one."""
        fixed = ["--truth-index", self.index, "--out", self.folder.parent, "--run-id", self.folder.name]
        return ["run", *map(str, [*fixed, "--models", "gpt-5.2", *more])]

    def run(self, *more):
        """Forgets the requests of earlier commands."""
        self.server.requests.clear()
        return self.cli(*self.arguments(*more))

    def call(self, models, **flags):
        """The same run through `chartbench_e.run`."""
        fixed = {"data": self.index, "out": self.folder.parent, "run_id": self.folder.name}
        return chartbench_e.run(models, **fixed | flags)

    @contextmanager
    def process(self, *more, **options):
        command = [sys.executable, "-m", "_chartbench", *self.arguments(*more)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
            try:
                yield process
            finally:
                process.kill()

    @property
    def asked(self):
        return sorted(self.sample(received) for received in self.server.requests)

    def file(self, name, model="gpt-5.2", repeat=1):
        return self.folder / "models" / model / f"repeat_{repeat:02}" / name

    def response_log(self, **where):
        return lines(self.file("raw_responses.jsonl", **where))

    def report(self, **where):
        return json.loads(self.file("report.json", **where).read_text())

    def json(self, name):
        return json.loads((self.folder / name).read_text())


@contextmanager
def serving(root, cli, monkeypatch):
    with Loopback(None) as server:
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setattr("_chartbench.runners.execution.pacing.FIRST_BACKOFF_SECONDS", 0.001)
        yield Bench(root, cli, server)
