"""The table of backends: the contract that every real entry keeps, and toy entries beside them."""

import asyncio
import json
import subprocess
import sys
from dataclasses import dataclass, field, replace

import pytest

from _chartbench.runners.contract import ModelSpec, Reply, Request, Usage
from _chartbench.runners.event_loop import Driver
from _chartbench.runners.models.backends import BACKENDS, Backend
from _chartbench.runners.models.catalog import resolve_models
from _chartbench.runners.options import RunOptions
from tests.runners.bench import read_truly


def loaded_pair(fixtures):
    from transformers import AutoModelForImageTextToText, AutoProcessor

    folder = fixtures.getfixturevalue("tiny_model")("qwen3_vl")
    return AutoModelForImageTextToText.from_pretrained(folder), AutoProcessor.from_pretrained(folder)


MODELS = {
    "baseline": lambda fixtures: "baseline:blind",
    "openai": lambda fixtures: "openai:any",
    "hf": lambda fixtures: f"hf:{fixtures.getfixturevalue('tiny_model')('qwen3_vl')}",
    "function": lambda fixtures: read_truly,
    "live": loaded_pair,
}


@dataclass
class Case:
    name: str
    source: object
    flags: dict

    def resolve(self):
        options = RunOptions.from_keywords(models=[self.name], **self.flags)
        sources = {} if self.name == self.source else {self.name: self.source}
        [spec] = resolve_models(replace(options, sources=sources))
        return spec


@pytest.fixture(
    params=[pytest.param(key, marks=[pytest.mark.model] * (key in ("hf", "live"))) for key in BACKENDS]
)
def case(request):
    key, source = request.param, MODELS[request.param](request)
    flags = {"function": {}, "live": {"max_tokens": 8}}.get(key, {"max_tokens": 8, "dtype": "float32"})
    return Case(source if isinstance(source, str) else key, source, flags)


def test_a_spec_needs_no_key_and_its_settings_survive_storage(case):
    spec = case.resolve()

    assert spec.name == case.name
    assert json.loads(json.dumps(spec.settings)) == case.resolve().settings


def test_a_model_gives_one_reply_for_each_request_in_order(case, bench):
    requests = [
        Request(row["sample_id"], (bench.image(row), "?" * 9**n), 8) for n, row in enumerate(bench.rows[:2])
    ]

    async def ask(model):
        json.dumps(await model.open())
        assert model.concurrency >= 1
        size = model.batch_size
        batched = [
            each for start in range(0, 2, size) for each in await model.answer(requests[start:][:size])
        ]
        single = [each for request in requests for each in await model.answer([request])]
        await model.close()
        answers.extend([(reply.text, reply.usage) for reply in replies] for replies in (batched, single))

    answers = []
    Driver(ask(case.resolve().create()), on_abort=pytest.fail).run()
    batched, single = answers

    assert batched == single
    assert batched[0] != batched[1]


def test_a_run_records_the_replies_under_the_models_name_and_resumes(case, bench):
    for count in (1, 2):
        assert bench.call({case.name: case.source}, max_samples=count, **case.flags).missing == []

    [folder] = (bench.folder / "models").iterdir()
    logged = [(line["model"], line["sample_id"]) for line in bench.response_log(model=folder.name)]
    assert logged == [(case.name, "cb_1"), (case.name, "cb_2")]


@pytest.mark.slow
def test_naming_a_model_imports_neither_its_sdk_nor_another_backend():
    program = """
import sys
from _chartbench.runners.run import RunOptions
from _chartbench.runners.models.catalog import resolve_models
resolve_models(RunOptions(models=("gpt-5.2",)))
print({"openai", "torch", "_chartbench.runners.models.hf"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


@dataclass
class Toy:
    """Signs each reply with its name. A reply costs a million output tokens."""

    name: str
    batch_size: int
    concurrency: int
    calls: list = field(default_factory=list)
    in_flight: int = 0
    most_in_flight: int = 0

    async def open(self):
        return {}

    async def answer(self, requests):
        self.calls.append(len(requests))
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        await asyncio.sleep(0.01)
        self.in_flight -= 1
        return [Reply(text=f"{self.name} {request.id}", usage=Usage(0, 10**6)) for request in requests]

    async def close(self):
        pass


@pytest.fixture
def toys(bench, monkeypatch):
    """Runs the models `batching` ($2 a reply), `plain` ($3) and `free`, each on a backend of its own."""
    models = {"batching": Toy("batching", 4, 4), "plain": Toy("plain", 1, 2), "free": Toy("free", 1, 4)}

    def model_spec(choice, options):
        return ModelSpec(name=choice.name, create=lambda: models[choice.entry.id], settings={})

    monkeypatch.setattr(sys.modules[__name__], "model_spec", model_spec, raising=False)
    for key in models:
        backend = Backend(
            factory=f"{__name__}:model_spec", example=f"{key}:", paid=key != "free", pooled=True
        )
        monkeypatch.setitem(BACKENDS, key, backend)
    registry = bench.write_registry(
        batching={"provider": "batching", "prices": {"input": 0, "output": 2}},
        plain={"provider": "plain", "prices": {"input": 0, "output": 3}},
        free={"provider": "free"},
    )

    def run(names, *flags):
        return bench.run("--registry", registry, "--models", names, *flags), models

    return run


@pytest.mark.parametrize("names", ["batching,plain", "plain,batching"])
def test_a_batching_backend_beside_a_plain_one_keeps_its_own_replies_and_costs(bench, toys, names):
    finished, models = toys(names)

    assert finished.code == 0
    assert (models["batching"].calls, models["plain"].calls) == ([4, 2], [1] * 6)
    for name in ("batching", "plain"):
        logged = {line["sample_id"]: line["response"] for line in bench.response_log(model=name)}
        assert logged == {f"cb_{number}": f"{name} cb_{number}" for number in range(1, 7)}
    costs = {model["model"]: model["cost"] for model in bench.json("run_summary.json")["models"]}
    assert costs == {"batching": 12, "plain": 18}


def test_a_whole_batch_counts_against_max_cost_and_a_free_pooled_model_goes_on(toys):
    finished, models = toys("batching,free", "--max-cost", 5, "--max-workers", 1)

    assert (models["batching"].calls, models["free"].calls) == ([4], [1] * 6)
    assert "$8.00 spent" in finished.stderr


def test_a_pooled_model_gets_no_more_calls_at_once_than_it_allows(toys):
    _, models = toys("plain", "--max-workers", 8)

    assert models["plain"].most_in_flight == 2
