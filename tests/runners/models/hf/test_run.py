"""How a run treats `hf:` models. Their weights are replaced here, to script what real ones rarely do."""

import pytest

from _chartbench.errors import InputError
from _chartbench.runners.contract import Reply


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


def test_weights_that_have_changed_answer_nothing_in_an_earlier_run(bench, events, monkeypatch):
    bench.run("--models", "hf:org/a", "--max-samples", 1)
    monkeypatch.setattr(Weights, "revision", "def")

    finished = bench.run("--models", "hf:org/a")

    assert (finished.code, events[-2:]) == (2, [("open", "org/a", None, False), "close"])
    assert "revision was abc and is now def" in finished.stderr
