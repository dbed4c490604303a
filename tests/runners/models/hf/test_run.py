"""How a run treats `hf:` models. Their weights are replaced here, to script what real ones rarely do."""

import pytest

from _chartbench.errors import InputError
from _chartbench.runners.contract import Reply
from tests.runners.bench import lines


class Weights:
    batch_size = 4
    concurrency = 1
    revision = "abc"

    def __init__(self, events, source, options, constrained):
        self.events, self.source, self.options, self.constrained = events, source, options, constrained

    async def open(self):
        if self.source == "org/gated":
            raise InputError("org/gated cannot be downloaded.")
        self.events.append(("open", self.source, self.options.dtype, self.constrained))
        return {"revision": self.revision}

    async def answer(self, requests):
        self.events.append(len(requests))
        return [Reply(text="[[1, 2]]")] * len(requests)

    async def close(self):
        self.events.append("close")


@pytest.fixture
def events(monkeypatch):
    happened = []
    monkeypatch.setattr(
        "_chartbench.runners.models.hf.backend.local_model",
        lambda source, options, decoding, *, constrained, engine: Weights(
            happened, source, options, constrained
        ),
    )
    return happened


def test_local_models_load_one_at_a_time_and_answer_in_batches(bench, events):
    assert bench.run("--models", "hf:org/a,hf:org/a+constrained").code == 0

    assert events == [
        ("open", "org/a", None, False),
        4,
        2,
        "close",
        ("open", "org/a", None, True),
        4,
        2,
        "close",
    ]


def test_a_finished_model_is_not_loaded_again(bench, events):
    bench.run("--models", "hf:org/a")
    events.clear()

    assert (bench.run("--models", "hf:org/a").code, events) == (0, [])


@pytest.mark.parametrize(("flags", "dtype"), [([], "float16"), (["--dtype", "float32"], "float32")])
def test_a_flag_overrides_the_parameters_of_a_local_entry(bench, events, flags, dtype):
    registry = bench.write_registry(
        mine={"provider": "hf", "id": "org/a", "parameters": {"dtype": "float16"}}
    )

    bench.run("--registry", registry, "--models", "mine", *flags)

    assert events[0] == ("open", "org/a", dtype, False)


@pytest.mark.parametrize("name", ["batch_size", "max_pixels", "temperature"])
def test_a_bad_parameter_of_a_local_entry_is_named(bench, events, name):
    registry = bench.write_registry(mine={"provider": "hf", "id": "org/a", "parameters": {name: -1}})

    finished = bench.run("--registry", registry, "--models", "mine")

    assert (finished.code, events, f"`{name}`" in finished.stderr) == (2, [], True)


def test_weights_that_cannot_be_had_are_bad_input_but_stop_no_other_model(bench, events):
    finished = bench.run("--models", "hf:org/gated,hf:org/a")

    assert (finished.code, events[1:]) == (2, [4, 2, "close"])
    assert finished.stderr.count("cannot be downloaded") == 1


def test_changed_weights_cannot_resume_an_earlier_run(bench, events, monkeypatch):
    bench.run("--models", "hf:org/a", "--max-samples", 1)
    monkeypatch.setattr(Weights, "revision", "def")

    finished = bench.run("--models", "hf:org/a")

    assert (finished.code, events[-2:]) == (2, [("open", "org/a", None, False), "close"])
    assert "revision was abc and is now def" in finished.stderr


@pytest.mark.parametrize(
    "flags",
    [["--temperature", 0.6], ["--param", "presence_penalty=1"], ["--no-thinking"], ["--min-pixels", 999]],
)
def test_a_changed_decoding_setting_is_refused_on_resume(bench, events, flags):
    bench.run("--models", "hf:org/a", "--max-samples", 1)

    finished = bench.run("--models", "hf:org/a", *flags)

    assert (finished.code, "a setting of hf:org/a has changed" in finished.stderr) == (2, True)


def test_temperature_zero_is_the_default_and_resumes_it(bench, events):
    bench.run("--models", "hf:org/a", "--max-samples", 1)
    assert bench.run("--models", "hf:org/a", "--temperature", 0).code == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--param", "logprobs=true"], "no parameter `logprobs`"),
        (["--param", "top_p=0.9"], "no effect on greedy decoding"),
        (["--temperature", 1, "--param", "top_p=2"], "`top_p`"),
        (["--min-pixels", 200, "--max-pixels", 100], "--min-pixels is above --max-pixels"),
    ],
)
def test_a_setting_that_a_local_model_cannot_honour_stops_the_hosted_ones_too(bench, events, flags, message):
    finished = bench.run("--models", "gpt-5.2,hf:org/a", *flags)

    assert (finished.code, message in finished.stderr, bench.asked) == (2, True, [])


@pytest.mark.model
def test_a_sampled_run_gives_the_same_replies_wherever_it_was_resumed(bench, qwen):
    def replies(run_id, *commands):
        for flags in commands:
            sampled = ["--temperature", 1, "--max-tokens", 8, "--dtype", "float32", "--run-id", run_id]
            assert bench.run("--models", f"hf:{qwen}", *sampled, *flags).code == 0
        logs = sorted((bench.folder.parent / run_id).glob("models/*/*/raw_responses.jsonl"))
        return [{line["sample_id"]: line["response"] for line in lines(log)} for log in logs]

    first, second = replies("whole", ["--repeats", 2])

    assert replies("resumed", ["--max-samples", 2], ["--repeats", 2, "--batch-size", 3]) == [first, second]
    assert all(first[name] != second[name] for name in first)
