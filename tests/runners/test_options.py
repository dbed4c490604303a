import inspect
import shlex
from pathlib import Path

import numpy as np
import pytest

from _chartbench.cli.run import command
from _chartbench.engines import Engine
from _chartbench.errors import InputError
from _chartbench.runners.options import RunOptions, command_line


def test_every_flag_of_run_is_a_keyword_with_the_same_default():
    defaults = {name: each.default for name, each in inspect.signature(command).parameters.items()}
    del defaults["dry_run"]

    assert RunOptions.from_keywords(**defaults) == RunOptions(models=("all",))


def test_keywords_are_converted_and_sorted_into_their_groups():
    options = RunOptions.from_keywords(
        models="a,b", data=Path("charts"), out="runs", engine="ray", max_tokens=9, dtype="float32", max_cost=2
    )

    assert (options.models, options.out, options.engine) == (("a", "b"), Path("runs"), Engine.RAY)
    assert (options.task_options.data, options.decoding.max_tokens) == ("charts", 9)
    assert (options.local.dtype, options.limits.max_cost) == ("float32", 2.0)


def test_numpy_numbers_are_numbers():
    options = RunOptions.from_keywords(models="a", max_tokens=np.int64(9), max_cost=np.float32(0.5))

    assert (options.decoding.max_tokens, options.limits.max_cost) == (9, 0.5)


def test_the_command_line_has_a_flag_for_each_keyword():
    options = RunOptions.from_keywords(models=["a", "b"], max_tokens=9, run_eval=True, out="my runs")

    words = shlex.split(command_line(options))

    flags = ["--models", "a,b", "--max-tokens", "9", "--run-eval", "--out", "my runs"]
    assert words[words.index("run") + 1 :] == flags


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"max_sample": 3}, "Did you mean `max_samples`"),
        ({"limits": None}, "Unknown option `limits`"),
        ({"repeats": "3"}, "`repeats` cannot be '3'"),
        ({"engine": "spark"}, "`engine` cannot be 'spark'"),
        ({"out": 3}, "`out` cannot be 3"),
        ({"temperature": float("nan")}, "`temperature` is nan"),
        ({"shots": 1000}, "from 0 to 32"),
        ({"system_prompt": " "}, "`system_prompt` is empty"),
        ({"param": "top_p"}, "takes KEY=VALUE"),
        ({"param": ["a=1", "a=2"]}, "gives a twice"),
        ({"param": "a={'b': 1}"}, "not valid JSON"),
        ({"param": {"a": object()}}, "a dict of JSON values"),
        ({"param": "max_tokens=9"}, "a token limit goes in `max_tokens`"),
        ({"param": "temperature=1", "temperature": 0}, "Keep one"),
        ({"max_workers": 0}, "`max_workers` is 0"),
    ],
)
def test_a_bad_keyword_is_named_as_python_writes_it(keywords, message):
    with pytest.raises(InputError, match=message):
        RunOptions.from_keywords(**keywords)
